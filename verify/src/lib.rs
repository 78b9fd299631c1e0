//! Judges AscendC kernels without an NPU.

mod problem;

pub use problem::{Batch, Dtype, Problem, ProblemError};

//! Judges AscendC kernels without an NPU.

mod chip;
mod problem;
pub mod timing;

pub use chip::{Basis, Chip, ChipError, L2State, TimingConstant};
pub use problem::{Batch, Dtype, Problem, ProblemError};
pub use timing::bound_us;

//! Judges AscendC kernels without an NPU.

mod check;
mod chip;
mod diagnostic;
mod finding;
mod judge;
mod machine;
mod numerics;
mod problem;
pub mod record;
pub mod schedule;
pub mod timing;
mod verdict;

pub use chip::{Basis, Chip, ChipError, L2State, TimingConstant};
pub use finding::{Code, Finding, Label, Location, Severity};
pub use judge::{JudgeError, judge};
pub use problem::{Batch, Dtype, Problem, ProblemError};
pub use timing::bound_us;
pub use verdict::{Inputs, Options, Status, Verdict};

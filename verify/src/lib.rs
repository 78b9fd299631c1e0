//! Judges AscendC kernels without an NPU: [`record::Build`] compiles a kernel's own text and records
//! its [`Schedule`], and [`judge()`] checks that, computes its output and models its time.
//!
//! ```no_run
//! use cubesmith_verify::record::{Build, FileProgram, Program, RecordLimits};
//! use cubesmith_verify::{Chip, Options, Problem, judge};
//!
//! let file = FileProgram::new("matmul.asc".into(), "matmul<<<32>>>(a, b, c)".into());
//! let build = Build::new(&Program::File(file))?;
//! let schedule = build.record(&Problem::new(512, 512, 512), None, &RecordLimits::default())?;
//! let verdict = judge(&schedule, &Chip::default(), &Options::default())?;
//! println!("{}", verdict.status);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Items that this documentation hides serve the `cubesmith` crate, and may change in any release.

mod check;
mod chip;
mod diagnostic;
mod finding;
mod judge;
mod machine;
mod numerics;
#[doc(hidden)]
pub mod problem;
pub mod record;
mod scales;
#[doc(hidden)]
pub mod schedule;
#[doc(hidden)]
pub mod timing;
mod verdict;

#[doc(hidden)]
pub use chip::{Basis, TimingConstant, toml_cause};
pub use chip::{Chip, ChipError, L2State};
pub use finding::{Code, Finding, Label, Location, Severity};
pub use judge::{JudgeError, judge};
pub use numerics::DataError;
#[doc(inline)]
pub use problem::{
    Batch, Dtype, Epilogue, Format, GroupAxis, GroupList, Problem, ProblemError, Scale, Strides,
};
#[doc(inline)]
pub use schedule::{Controls, Frame, Schedule};
#[doc(inline)]
pub use timing::{Busy, ProfiledPipe, Timing, bound_us};
pub use verdict::{Inputs, Options, Status, Verdict};

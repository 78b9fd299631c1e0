//! Plans, emits and verifies batch matmul kernels for the Ascend 950PR.
//!
//! The `cubesmith` program does everything. This library holds the part that a build script or
//! another tool needs: [`plan()`] for one problem, [`generate`] for a catalog, and [`verify`] for a
//! bundle.
//!
//! ```
//! use cubesmith::{Dtype, Pins, Problem, Target};
//!
//! let problem = Problem::new(4096, 4096, 4096).with_dtype(Dtype::Bf16);
//! let mut pins = Pins::default();
//! pins.set("grid_k", "1")?;
//! let plan = cubesmith::plan(&problem, &pins, &Target::default())?;
//! assert_eq!(plan.workspace_bytes(), 0);
//! assert!(plan.estimate_us() >= plan.bound_us());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod bundle;
mod catalog;
mod cli;
mod emit;
mod plan;
mod rules;
mod run;
mod text;
mod tools;

pub use api::{Error, Generated, generate, verify};
#[doc(hidden)]
pub use cli::run_command_line;
pub use cubesmith_verify::{
    Batch, Busy, Chip, ChipError, Code, Dtype, Epilogue, Finding, Format, GroupAxis, GroupList,
    Inputs, L2State, Label, Location, Options, Problem, ProblemError, ProfiledPipe, Scale,
    Severity, Status, Strides, Timing, Verdict,
};
pub use plan::{Api, Branch, PinError, Pins, Plan, PlanError, Policy, Target, plan};

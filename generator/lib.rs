//! Plans, emits and verifies batch matmul kernels for the Ascend 950PR.

mod bench;
mod bundle;
mod calibrate;
mod catalog;
mod cli;
mod describe;
mod diff;
mod emit;
mod error;
mod explain;
mod patch;
mod plan;
mod planned;
mod rules;
mod run;
mod sweep;
mod table;
mod text;
mod tune;

#[doc(hidden)]
pub use cli::run_command_line;
pub use plan::{Api, Branch, PinError, Pins, Plan, PlanError, Policy, Target, plan};

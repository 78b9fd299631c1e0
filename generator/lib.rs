//! Plans, emits and verifies batch matmul kernels for the Ascend 950PR.

mod emit;
mod plan;
mod rules;

pub use plan::{Api, Branch, PinError, Pins, Plan, PlanError, Policy, Target, plan};

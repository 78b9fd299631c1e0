//! Chooses a branch and a tiling, as a pure function of the problem, the pins and the chip.
//!
//! Each branch offers candidates or a typed rejection, a closed-form cost ranks them, and a policy
//! chooses.

pub(crate) mod branch;
pub(crate) mod capacity;
pub(crate) mod cost;
pub(crate) mod library;
pub(crate) mod outcome;
pub(crate) mod pins;
pub(crate) mod policy;
pub(crate) mod rejection;
pub(crate) mod request;
pub(crate) mod search;
pub(crate) mod variant;

#[cfg(test)]
mod tests;

pub use branch::Branch;
pub use outcome::Plan;
pub use pins::{PinError, Pins};
pub use policy::Policy;
pub use rejection::PlanError;
pub use request::{Api, Target};
pub(crate) use variant::{Kernel, Variant};

use cubesmith_verify::Problem;
use request::Request;

/// Plans one problem.
pub fn plan(problem: &Problem, pins: &Pins, target: &Target) -> Result<Plan, PlanError> {
    problem.validate()?;
    if let Some(field) = problem.extensions().keys().next() {
        return Err(PlanError::Form { reason: format!("no kernel takes `{field}`") });
    }
    if problem.is_quantised() {
        return Err(PlanError::Form { reason: format!("no kernel takes {}", problem.dtype) });
    }
    let request = Request::new(problem, pins, target);
    if problem.is_empty() {
        return Ok(Plan::empty(&request));
    }
    target.policy.choose(&request)
}

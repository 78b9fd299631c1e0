//! Chooses a branch and a tiling, as a pure function of the problem, the pins and the chip.
//!
//! Each branch offers candidates or a typed rejection, each candidate's family checks and costs it,
//! and a policy chooses.

pub(crate) mod backend;
pub(crate) mod branch;
pub(crate) mod capacity;
pub(crate) mod cost;
pub(crate) mod family;
pub(crate) mod figures;
pub(crate) mod outcome;
pub(crate) mod pin;
pub(crate) mod pins;
pub(crate) mod policy;
pub(crate) mod range;
pub(crate) mod rejection;
pub(crate) mod request;
pub(crate) mod search;
pub(crate) mod shape;
pub(crate) mod target;
pub(crate) mod variant;

#[cfg(test)]
mod tests;

pub use branch::kind::Branch;
pub use outcome::Plan;
pub use pins::{PinError, Pins};
pub use rejection::PlanError;
pub use target::{Api, Policy, Target};
pub(crate) use variant::Variant;

use cubesmith_verify::Problem;
use request::Request;

/// Plans one problem.
pub fn plan(problem: &Problem, pins: &Pins, target: &Target) -> Result<Plan, PlanError> {
    plan_routed(problem, None, pins, target)
}

/// The same, estimated and bounded for one routing of its groups. The plan serves any.
pub(crate) fn plan_routed(
    problem: &Problem,
    group_rows: Option<&[u64]>,
    pins: &Pins,
    target: &Target,
) -> Result<Plan, PlanError> {
    problem.validate()?;
    let problem = &problem.canonical();
    let request = Request { group_rows, ..Request::new(problem, pins, target) };
    let refused = |reason: rejection::Rejection| PlanError::Form { reason: reason.to_string() };
    family::serves(&request).and(request.backend.takes(problem)).map_err(refused)?;
    if problem.is_empty() {
        return Ok(Plan::empty(&request));
    }
    policy::choose(&request)
}

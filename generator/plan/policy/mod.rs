//! How one plan is chosen among those that would work.

pub(crate) mod analysis;
pub(crate) mod best;
mod listed;
mod near_ties;
#[cfg(test)]
mod tests;
pub(crate) mod vendor;

use crate::plan::outcome::Plan;
use crate::plan::rejection::PlanError;
use crate::plan::request::Request;
use crate::plan::target::Policy;

pub(super) fn choose(request: &Request) -> Result<Plan, PlanError> {
    match request.target.policy {
        Policy::Best => best::choose(request),
        Policy::Analysis => listed::choose(request, analysis::strategies),
        Policy::Vendor => listed::choose(request, vendor::strategies),
    }
}

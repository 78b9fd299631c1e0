//! How one plan is chosen among those that would work.

pub(crate) mod analysis;
pub(crate) mod best;
mod listed;
#[cfg(test)]
mod tests;
pub(crate) mod vendor;

use serde::{Deserialize, Serialize};

use super::request::Request;
use super::{Plan, PlanError};

/// Who chooses.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Policy {
    /// The lowest estimated time over all branches and tilings
    #[default]
    Best,
    /// The first branch whose entry conditions hold, with no search
    Analysis,
    /// The rules of the vendor's operator, as a baseline
    Vendor,
}

impl Policy {
    pub(super) fn choose(self, request: &Request) -> Result<Plan, PlanError> {
        match self {
            Self::Best => best::choose(request),
            Self::Analysis => listed::choose(request, analysis::strategies),
            Self::Vendor => listed::choose(request, vendor::strategies),
        }
    }
}

//! What plans are made for: the chip, the policy and the level of AscendC.

use cubesmith_verify::{Chip, L2State};
use serde::{Deserialize, Serialize};

use crate::rules::family::Family;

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

/// The level of AscendC that kernels are written in.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Api {
    /// Explicit copies, Mmad, Fixpipe and flags
    #[default]
    Basic,
    /// The vendor's high-level Matmul object
    Matmul,
}

impl Api {
    /// Whether `family` runs on the vendor's library, which takes a tiling of its own. The vector
    /// kernel is the same under both APIs.
    pub(crate) fn uses_library(self, family: &Family) -> bool {
        self == Self::Matmul && family.on_cube
    }
}

/// What plans are made for. Start from `Target::default()` and set fields.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Target {
    pub chip: Chip,
    pub policy: Policy,
    pub l2: L2State,
    pub api: Api,
}

impl Target {
    /// Whether its bundles search for the plan of a size that they do not list. The search knows
    /// only the basic API's pipeline.
    pub(crate) fn searches_at_run_time(&self) -> bool {
        self.policy == Policy::Best && self.api == Api::Basic
    }
}

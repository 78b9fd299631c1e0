//! The names of the branches.

use serde::{Deserialize, Serialize};

use crate::rules::choice::{
    BRANCH_ASW, BRANCH_ASW_REDUCED, BRANCH_GROUPED, BRANCH_ITER_BATCH, BRANCH_MERGE_BATCH,
    BRANCH_SPECIAL, BRANCH_STREAM_K, BRANCH_TO_MATMUL, Choice,
};

/// A way to spread a problem over the cores.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::FromRepr,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[repr(u64)]
#[non_exhaustive]
pub enum Branch {
    /// K of 0 or 1 on the vector cores, or an empty output.
    Special = BRANCH_SPECIAL,
    /// Batches folded into M, and planned as one plain matmul.
    ToMatmul = BRANCH_TO_MATMUL,
    /// Whole batches dealt to the cores.
    IterBatch = BRANCH_ITER_BATCH,
    /// Several batches in one Mmad.
    MergeBatch = BRANCH_MERGE_BATCH,
    /// Output blocks dealt to all cores.
    Asw = BRANCH_ASW,
    /// K split over cores.
    StreamK = BRANCH_STREAM_K,
    /// Output blocks dealt to fewer cores than there are.
    AswReduced = BRANCH_ASW_REDUCED,
    /// Groups, shared out on the device.
    Grouped = BRANCH_GROUPED,
}

impl Branch {
    /// Every branch for problems without groups. Of two that cost the same, the earlier wins.
    pub(crate) const ALL: &'static [Self] = &[
        Self::Special,
        Self::ToMatmul,
        Self::Asw,
        Self::AswReduced,
        Self::IterBatch,
        Self::MergeBatch,
        Self::StreamK,
    ];
    pub(crate) const NAMES: &'static [&'static str] = <Self as strum::VariantNames>::VARIANTS;

    pub(crate) fn of(choice: &Choice) -> Self {
        Self::from_repr(choice.branch).expect("the rules use only the BRANCH constants")
    }
}

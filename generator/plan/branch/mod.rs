//! The seven branches. Each file says which shapes its branch serves and offers candidates.

use serde::{Deserialize, Serialize};

use crate::rules::choice::{self, Choice};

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
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[repr(u64)]
#[non_exhaustive]
pub enum Branch {
    /// K of 0 or 1 on the vector cores, or an empty output.
    Special = choice::BRANCH_SPECIAL,
    /// Batches folded into M, and planned as one plain matmul.
    ToMatmul = choice::BRANCH_TO_MATMUL,
    /// Whole batches dealt to the cores.
    IterBatch = choice::BRANCH_ITER_BATCH,
    /// Several batches in one Mmad.
    MergeBatch = choice::BRANCH_MERGE_BATCH,
    /// Output blocks dealt to all cores.
    Asw = choice::BRANCH_ASW,
    /// K split over cores.
    StreamK = choice::BRANCH_STREAM_K,
    /// Output blocks dealt to fewer cores than there are.
    AswReduced = choice::BRANCH_ASW_REDUCED,
}

impl Branch {
    pub(crate) const ALL: &'static [Self] = <Self as strum::VariantArray>::VARIANTS;
    pub(crate) const NAMES: &'static [&'static str] = <Self as strum::VariantNames>::VARIANTS;

    pub(crate) fn of(choice: &Choice) -> Self {
        Self::from_repr(choice.branch).expect("the rules use only the BRANCH constants")
    }
}

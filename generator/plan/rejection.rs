//! Why a branch, or a whole problem, has no plan.

use std::fmt;

use cubesmith_verify::ProblemError;

use super::backend::lack::Lack;
use super::branch::kind::Branch;
use super::pin::Pin;

/// Why no plan could be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error("the pins ({pins}) cannot hold: in {branch}, {reason}")]
    #[non_exhaustive]
    Pins { pins: String, branch: Branch, reason: String },
    #[error("no plan fits this chip: in {branch}, {reason}")]
    #[non_exhaustive]
    Chip { branch: Branch, reason: String },
    /// The problem is valid, but no kernel computes its form.
    #[error("{reason}")]
    #[non_exhaustive]
    Form { reason: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            bytes if bytes > 0 && bytes.is_multiple_of(1024) => write!(f, "{} KiB", bytes / 1024),
            bytes => write!(f, "{bytes} bytes"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub(crate) enum Buffer {
    L1,
    L0A,
    L0B,
    L0C,
    #[strum(to_string = "the bias table")]
    BiasTable,
    #[strum(to_string = "UB")]
    Ub,
}

/// Why a branch or a candidate is out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("{buffer} needs {need}, has {have}")]
    Overflow { buffer: Buffer, need: Bytes, have: Bytes },
    #[error("{what} is {value}, above the instruction's limit of {limit}")]
    FieldRange { what: &'static str, value: u64, limit: u64 },
    #[error("{pin} is {value}, which is no multiple of {unit}")]
    NotMultiple { pin: Pin, value: u64, unit: u64 },
    #[error("{pin} can only be {}", pin.text(*value))]
    Fixed { pin: Pin, value: u64 },
    #[error("{pin} can be at most {limit}")]
    AtMost { pin: Pin, limit: u64 },
    #[error("{0} does not apply")]
    Inapplicable(Pin),
    #[error("another branch is pinned")]
    OtherBranch,
    #[error("K is 0, and the cube cannot clear its accumulator")]
    ZeroK,
    #[error("K is {0}, and the vector cores take only 0 or 1")]
    KAboveOne(u64),
    #[error("K of {k} cannot be cut into {grid_k} slices")]
    KTooShort { k: u64, grid_k: u64 },
    #[error("grid_k is 1, which forbids splitting K")]
    SplitForbidden,
    #[error("B differs between batches, so they cannot fold into M")]
    BNotShared,
    #[error("the batches of A or C do not follow on as rows")]
    RowsApart,
    #[error("there is only one batch")]
    OneBatch,
    #[error("the batches fold into M, which makes this to_matmul")]
    Folds,
    #[error("its blocks fill all {0} cores, which makes this asw")]
    FillsCores(u64),
    #[error("its blocks leave cores idle, which makes this asw_reduced")]
    LeavesCoresIdle,
    #[error("a batch count of {batches} leaves most of {cores} cores idle")]
    FewBatches { batches: u64, cores: u64 },
    #[error("the waves are full, so a split has no idle core to use")]
    WavesFull,
    #[error("UnitFlag needs one Fixpipe for each Mmad block, and these batches share one")]
    UnitFlagWithBatches,
    #[error("{slots} slots cannot feed {stages} stages without overwriting live data")]
    TooFewSlots { slots: u64, stages: u64 },
    #[error("no kernel takes {0}")]
    NoFamily(&'static str),
    #[error("its kernel does not take {0}")]
    Form(&'static str),
    #[error("the Matmul library {0}")]
    NotInLibrary(Lack),
}

/// Refuses a problem that has `what`.
pub(crate) fn declines(has_it: bool, what: &'static str) -> Result<(), Rejection> {
    if has_it { Err(Rejection::Form(what)) } else { Ok(()) }
}

/// `Ok` if `need` bytes fit in `have`.
pub(crate) fn fits(buffer: Buffer, need: u64, have: u64) -> Result<(), Rejection> {
    if need > have {
        return Err(Rejection::Overflow { buffer, need: Bytes(need), have: Bytes(have) });
    }
    Ok(())
}

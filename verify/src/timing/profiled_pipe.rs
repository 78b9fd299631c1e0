//! The pipes as the vendor's profiler names them.

use serde::{Deserialize, Serialize};

use crate::schedule::Pipe;

/// A pipe under the name that msprof gives it, as in `aic_mac_ratio` and `aiv_vec_ratio`.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumIter,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ProfiledPipe {
    /// Instruction issue.
    #[default]
    Scalar,
    /// From GM to L1 or UB.
    Mte2,
    /// From L1 to L0 or the bias table.
    Mte1,
    /// The cube's `Mmad`.
    Mac,
    /// From L0C.
    Fixpipe,
    /// Vector arithmetic.
    Vec,
    /// From UB.
    Mte3,
}

impl ProfiledPipe {
    pub(super) fn of(pipe: Pipe) -> Self {
        match pipe {
            Pipe::S => Self::Scalar,
            Pipe::Mte2 => Self::Mte2,
            Pipe::Mte1 => Self::Mte1,
            Pipe::M => Self::Mac,
            Pipe::Fix => Self::Fixpipe,
            Pipe::V => Self::Vec,
            Pipe::Mte3 => Self::Mte3,
        }
    }
}

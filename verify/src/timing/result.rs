//! What a simulation reports.

use serde::{Deserialize, Serialize, Serializer};
use strum::IntoEnumIterator;

use super::profiled_pipe::ProfiledPipe;
use super::timeline::Timeline;

/// Microseconds for which each pipe had an instruction in flight, as a mean over the cores in use.
/// Time spent waiting for a flag or a UnitFlag handover does not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Busy {
    /// The cube.
    pub mmad: f64,
    /// Loads from L1.
    pub mte1: f64,
    /// Loads from GM: the cube cores', or the vector cores' if no cube core loads.
    pub mte2: f64,
    /// Stores from L0C.
    pub fixpipe: f64,
    /// Vector arithmetic.
    pub vector: f64,
    /// Stores from UB.
    pub mte3: f64,
    /// Instruction issue, on the same cores as `mte2`.
    pub scalar: f64,
}

/// Under the fields' names and also under msprof's, so that `limiting_pipe` is always a key.
impl Serialize for Busy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { mmad, mte1, mte2, fixpipe, vector, mte3, scalar } = *self;
        serializer.collect_map([
            ("mmad", mmad),
            ("mte1", mte1),
            ("mte2", mte2),
            ("fixpipe", fixpipe),
            ("vector", vector),
            ("mte3", mte3),
            ("scalar", scalar),
            ("mac", mmad),
            ("vec", vector),
        ])
    }
}

impl Busy {
    /// The busy time of one pipe.
    pub fn of(&self, pipe: ProfiledPipe) -> f64 {
        match pipe {
            ProfiledPipe::Scalar => self.scalar,
            ProfiledPipe::Mte2 => self.mte2,
            ProfiledPipe::Mte1 => self.mte1,
            ProfiledPipe::Mac => self.mmad,
            ProfiledPipe::Fixpipe => self.fixpipe,
            ProfiledPipe::Vec => self.vector,
            ProfiledPipe::Mte3 => self.mte3,
        }
    }

    pub(super) fn busiest(&self) -> ProfiledPipe {
        let busier = |a, b| if self.of(b) > self.of(a) { b } else { a };
        ProfiledPipe::iter().fold(ProfiledPipe::Scalar, busier)
    }
}

/// The modelled time of one launch, and where it went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Timing {
    /// From the launch until the last result lands. Zero if nothing is launched.
    pub time_us: f64,
    /// Busy time by pipe.
    pub busy_us: Busy,
    /// The busiest pipe.
    pub limiting_pipe: ProfiledPipe,
    /// Bytes read from GM: the L2 misses.
    pub gm_read_bytes: u64,
    /// Bytes written to GM before the kernel ends: write-backs and bypassing writes.
    pub gm_write_bytes: u64,
    /// The share of bytes read that L2 held, from 0 to 1.
    pub l2_hit_rate: f64,
    /// How often A was read from GM: its missed bytes over its size.
    pub gm_reads_of_a: f64,
    /// How often B was read from GM.
    pub gm_reads_of_b: f64,
    /// What each pipe did when, if a trace was asked for.
    #[serde(skip)]
    #[doc(hidden)]
    pub timeline: Option<Timeline>,
}

/// A schedule that has no modelled time.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TimingError {
    /// Some pipe waits for ever.
    #[error("the schedule deadlocks: {core} waits for ever at its instruction {step}")]
    Deadlock {
        /// The first core that is stuck.
        core: String,
        /// The position of the waiting instruction in that core's program.
        step: usize,
    },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pipes_name_is_a_key_of_its_busy_time() {
        let busy = Busy {
            mmad: 1.0,
            mte1: 2.0,
            mte2: 3.0,
            fixpipe: 4.0,
            vector: 5.0,
            mte3: 6.0,
            scalar: 7.0,
        };
        let json = serde_json::to_value(busy).unwrap();
        ProfiledPipe::iter().for_each(|pipe| assert_eq!(json[pipe.to_string()], busy.of(pipe)));
        assert_eq!(serde_json::from_value::<Busy>(json).unwrap(), busy);
    }
}

//! What a simulation leaves beside its time: the critical path, and how much work was done where.

use super::memory::{Requester, Traffic};
use super::trail::{Hop, Moment, Unit};

#[derive(Default)]
pub(super) struct Outcome {
    /// Empty unless a trail was kept.
    pub path: Vec<Hop>,
    /// When the last result lands.
    pub end: Moment,
    /// How long before that the cube cores with work are done, on average.
    pub idle_at_end: f64,
    /// The cycles of work of each pipe of each core that has any.
    pub loads: Vec<(Unit, Requester, f64)>,
    pub ops: Vec<OpTally>,
    pub traffic: Traffic,
}

/// All the issues of one op.
#[derive(Clone, Copy, Default)]
pub(super) struct OpTally {
    pub count: f64,
    /// On its pipe, if no other core were in its way.
    pub cycles: f64,
    /// What L2 was charged for it.
    pub l2_bytes: f64,
    /// For a copy from or to GM: the bytes of one, and their cycles in long, aligned rows.
    pub full_rate: Option<(u64, f64)>,
}

impl OpTally {
    pub fn add(&mut self, cycles: f64) {
        self.count += 1.0;
        self.cycles += cycles;
    }
}

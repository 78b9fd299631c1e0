//! The part of a simulation that is not one core's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cost::Costs;
use super::memory::MemorySystem;
use super::signals::Signals;
use super::tally::OpTally;
use super::trail::Trail;
use crate::Chip;
use crate::schedule::{Launch, Pipe};

/// What all cores see.
pub(super) struct Shared<'a> {
    pub chip: &'a Chip,
    pub costs: &'a Costs,
    pub launch: &'a Launch,
    pub memory: MemorySystem<'a>,
    pub signals: Signals,
    /// Copies whose start is known, by time. Non-negative floats order as their bits do.
    pub copies: BinaryHeap<Reverse<(u64, usize, Pipe)>>,
    pub trail: Trail,
    /// By op.
    pub tally: Vec<OpTally>,
}

impl Shared<'_> {
    pub fn request_copy(&mut self, start: f64, core: usize, pipe: Pipe) {
        self.copies.push(Reverse((start.to_bits(), core, pipe)));
    }
}

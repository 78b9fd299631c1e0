//! One order of execution that honours every flag, for the passes that carry data.

use std::ops::Range;

use super::modes::Modes;
use super::program::{Place, Program};
use crate::machine::{Issue, Space};
use crate::schedule::Op;

/// What one block executes between two meetings of all blocks.
pub(crate) struct Turn {
    pub block: usize,
    /// Whether the block has nothing more to execute.
    pub is_last: bool,
    /// Runs of consecutive steps, each with its core.
    runs: Vec<(u32, Range<u32>)>,
}

impl Turn {
    pub(super) fn new(block: usize) -> Self {
        Self { block, is_last: false, runs: Vec::new() }
    }

    pub(super) fn push(&mut self, Place { core, step }: Place) {
        match self.runs.last_mut() {
            Some((last, steps)) if *last == core && steps.end == step => steps.end += 1,
            _ => self.runs.push((core, step..step + 1)),
        }
    }
}

/// A step that moves data.
pub(crate) struct Event<'a> {
    pub op: &'a Op,
    pub op_index: usize,
    pub place: Place,
    pub issue: Issue,
}

pub(crate) struct Execution<'a> {
    pub(super) program: Program<'a>,
    pub(super) modes: Modes,
    pub(super) rounds: Vec<Vec<Turn>>,
    pub(super) buffer_sizes: [usize; Space::COUNT],
}

impl Execution<'_> {
    /// Nothing orders the turns of one round, and each round may depend on those before it.
    pub fn rounds(&self) -> &[Vec<Turn>] {
        &self.rounds
    }

    pub fn block_count(&self) -> usize {
        self.program.blocks.len()
    }

    /// How much of each on-chip buffer is in use.
    pub fn buffer_sizes(&self) -> [usize; Space::COUNT] {
        self.buffer_sizes
    }

    /// Visits the steps of `turn` that move data and can be executed.
    pub fn replay(&self, turn: &Turn, mut visit: impl FnMut(Event)) {
        for (core, steps) in turn.runs.iter().cloned() {
            let sub_block = self.program.seats[core as usize].1.saturating_sub(1) as u32;
            let issued = &self.program.core(core).steps[steps.start as usize..steps.end as usize];
            for (step, issued) in steps.zip(issued) {
                let op_index = issued.op as usize;
                if self.program.ops[op_index].is_executable() {
                    let place = Place { core, step };
                    let issue = Issue {
                        gm_offset: issued.gm_offset,
                        sub_block,
                        mode: self.modes.at(place),
                    };
                    visit(Event {
                        op: &self.program.schedule.ops[op_index],
                        op_index,
                        place,
                        issue,
                    });
                }
            }
        }
    }
}

//! Runs a schedule on numbers, and compares its output with a reference.

mod arithmetic;
mod convert;
mod cube;
mod domain;
mod dump;
mod float;
mod inputs;
mod product;
mod reference;
mod small_float;
mod tensors;
mod tolerance;

use std::io;
use std::path::Path;

use rayon::prelude::*;

use self::domain::Numbers;
pub(crate) use self::reference::Mismatch;
use self::tensors::Tensors;
use crate::check::Execution;
use crate::machine::Machine;
use crate::schedule::{Blocked, Schedule};
use crate::{Inputs, Options};

/// The tensors of one case.
pub(crate) struct Numerics<'a> {
    schedule: &'a Schedule,
    inputs: Inputs,
    tensors: Tensors,
}

impl<'a> Numerics<'a> {
    /// Fills the inputs. The output and the workspace hold garbage.
    pub fn new(schedule: &'a Schedule, options: &Options) -> Self {
        let (problem, workspace) = (&schedule.problem, schedule.launch.workspace_bytes);
        let tensors = inputs::tensors(problem, options.inputs, options.seed, workspace);
        Self { schedule, inputs: options.inputs, tensors }
    }

    /// Runs the kernel. The tensors are row-major before and after.
    pub fn execute(&mut self, execution: &Execution, in_parallel: bool) {
        self.tensors.rearrange(self.schedule, Blocked::row_major);
        self.run_blocks(execution, in_parallel);
        self.tensors.rearrange(self.schedule, Blocked::stored);
    }

    /// Runs the blocks of each round in parallel, or, where their order could show in the result,
    /// one after another.
    fn run_blocks(&self, execution: &Execution, in_parallel: bool) {
        let mut parked: Vec<Option<Box<Machine<Numbers>>>> = Vec::new();
        parked.resize_with(execution.block_count(), || None);
        for round in execution.rounds() {
            let turns: Vec<_> =
                round.iter().map(|turn| (turn, parked[turn.block].take())).collect();
            let granule = if in_parallel { 1 } else { usize::MAX };
            let finished = turns.into_par_iter().with_min_len(granule).map(|(turn, machine)| {
                let fresh = || Machine::new(execution.buffer_sizes(), Numbers::new(&self.tensors));
                let mut machine = machine.unwrap_or_else(|| Box::new(fresh()));
                execution.replay(turn, |event| machine.execute(&event.op.instruction, event.issue));
                (turn.block, (!turn.is_last).then_some(machine))
            });
            for (block, machine) in finished.collect::<Vec<_>>() {
                parked[block] = machine;
            }
        }
    }

    pub fn compare(&self) -> Option<Mismatch> {
        reference::compare(&self.schedule.problem, &self.tensors, self.inputs)
    }

    pub fn dump(&self, folder: &Path) -> io::Result<()> {
        dump::write(folder, &self.schedule.problem, &self.tensors)
    }
}

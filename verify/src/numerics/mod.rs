//! Runs a schedule on numbers, and compares its output with a reference.

mod arithmetic;
mod convert;
mod cube;
mod data;
mod domain;
mod dump;
mod float;
mod inputs;
mod matrix;
mod npy;
mod product;
mod reference;
mod shared;
mod small_float;
mod tensors;
mod tolerance;

use std::io;
use std::path::Path;

use rayon::prelude::*;

pub use self::data::DataError;
use self::data::Folder;
use self::domain::Numbers;
use self::inputs::Generator;
use self::reference::Reference;
use self::tensors::Tensors;
use self::tolerance::Knowledge;
use crate::check::{Execution, Mismatch};
use crate::machine::{Bytes, Machine};
use crate::problem::{Role, Work};
use crate::schedule::{Placement, Schedule};
use crate::{Inputs, Options};

/// The tensors of one case.
pub(crate) struct Numerics<'a> {
    work: &'a Work,
    knowledge: Knowledge,
    tensors: Tensors,
    expected: Option<Bytes>,
}

impl<'a> Numerics<'a> {
    /// Fills the inputs. The workspace holds garbage, and so does an output that is not added to.
    pub fn new(schedule: &Schedule, work: &'a Work, options: &Options) -> Result<Self, DataError> {
        let (problem, controls) = (&schedule.problem, &schedule.controls);
        let control = |placement: &Placement| {
            let bytes = controls.bytes(problem, placement.tensor.role)?;
            let mut aligned = Bytes::default();
            aligned.resized(bytes.len()).copy_from_slice(&bytes);
            Some(aligned)
        };
        let Some(folder) = options.data.as_deref().map(Folder) else {
            let mut generator =
                Generator::new(work, options.inputs, options.seed, options.dump.is_some());
            let tensors =
                Tensors::new(schedule, |it| Ok(control(it).or_else(|| generator.tensor(it))))?;
            let knowledge = match options.inputs {
                Inputs::Exact => Knowledge::Exact,
                Inputs::Random => Knowledge::Independent,
            };
            return Ok(Self { work, knowledge, tensors, expected: None });
        };
        if controls.clone().with_data(problem, folder.0)? != *controls {
            let message = "the schedule was recorded with another group list or per-tensor scale";
            return Err(folder.error(message.to_owned()));
        }
        let tensors = Tensors::new(schedule, |placement| match placement.tensor.role {
            Role::ScaleC => Ok(None),
            Role::C if problem.accumulate => folder.require(dump::C_BEFORE, placement).map(Some),
            Role::C => folder.find(dump::C_BEFORE, placement),
            role if problem.is_control(role) => Ok(control(placement)),
            role => folder.require(role.into(), placement).map(Some),
        })?;
        let expected = folder.find("expected", tensors.placement(Role::C))?;
        Ok(Self { work, knowledge: Knowledge::Nothing, tensors, expected })
    }

    /// Runs the blocks of each round in parallel, or, where their order could show in the result,
    /// one after another.
    pub fn execute(&self, execution: &Execution, in_parallel: bool) {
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
        let Self { work, knowledge, ref tensors, ref expected } = *self;
        Reference { work, tensors, knowledge, expected: expected.as_deref() }.compare()
    }

    pub fn dump(&self, folder: &Path) -> io::Result<()> {
        dump::write(folder, &self.work.problem, &self.tensors)
    }
}

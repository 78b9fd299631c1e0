//! A schedule as it would be with one hold mended, to be timed and never judged.

use std::collections::BTreeMap;

use super::path::{Hold, Shares, stage};
use crate::Chip;
use crate::schedule::{Core, Instruction, Mutex, Op, Pipe, Schedule, Step};
use crate::timing::trail::Unit;

/// Names the second buffer's mutex. The chip's own ids are far below it.
const TWIN_MUTEX: u8 = 0x80;
/// So deep a queue is seldom full.
const DEEPER: u64 = 16;

/// Keeps the index of every op, so that what is blamed in it can be found in the original.
pub(super) struct Mended {
    pub schedule: Schedule,
    pub chip: Chip,
}

impl Mended {
    pub fn new(original: &Schedule, chip: &Chip) -> Self {
        let schedule = Schedule {
            problem: original.problem,
            controls: original.controls.clone(),
            launch: original.launch,
            ops: original.ops.clone(),
            cores: original.cores.clone(),
            raised: Vec::new(),
            sites: Default::default(),
            provenance: Default::default(),
        };
        Self { schedule, chip: chip.clone() }
    }

    /// A barrier or a wait for another core goes, and what a pipe waits to refill is there twice.
    pub fn mend(&mut self, hold: Hold, blamed: &Shares) {
        match hold {
            Hold::Barrier(pipe) => {
                self.remove(|it| matches!(it, Instruction::PipeBarrier(own) if own.pipe == pipe));
            }
            Hold::OtherCore => {
                let ops = blamed.keys().flatten().map(|&op| &self.schedule.ops[op as usize]);
                let waits: Vec<_> = ops.map(|op| op.instruction).collect();
                self.remove(|it| waits.contains(it));
            }
            Hold::Flag { from, to } => self.set_ahead(from, to),
            Hold::Mutex(pipe) => self.alternate_mutexes(pipe),
            Hold::UnitFlag => {
                for op in &mut self.schedule.ops {
                    if let Instruction::Fixpipe(fixpipe) = &mut op.instruction {
                        // It still follows the cube, which no longer waits for it.
                        fixpipe.unit_flag = fixpipe.unit_flag.min(2);
                    }
                }
            }
            Hold::FullQueue => self.chip.queue_depth *= DEEPER,
            Hold::NextBlock => {}
        }
    }

    fn remove(&mut self, goes: impl Fn(&Instruction) -> bool) {
        let goes: Vec<bool> = self.schedule.ops.iter().map(|op| goes(&op.instruction)).collect();
        for core in &mut self.schedule.cores {
            core.steps.retain(|step| !goes[step.op as usize]);
        }
    }

    /// With one more set at the start, each wait takes the set of the round before.
    fn set_ahead(&mut self, from: Pipe, to: Pipe) {
        let mut sets = BTreeMap::new();
        for (index, op) in (0..).zip(&self.schedule.ops) {
            match &op.instruction {
                Instruction::SetFlag(flag) if (flag.from, flag.to) == (from, to) => {
                    sets.entry(flag.id).or_insert(Step { op: index, gm_offset: 0 });
                }
                _ => {}
            }
        }
        for core in &mut self.schedule.cores {
            core.steps.splice(..0, sets.values().copied());
        }
    }

    /// Each time that `refilling` takes a mutex back from a later pipe, it takes its twin instead.
    fn alternate_mutexes(&mut self, refilling: Pipe) {
        let Schedule { ops, cores, .. } = &mut self.schedule;
        let mut twins: Vec<u32> = (0..ops.len() as u32).collect();
        for (index, twin) in twins.iter_mut().enumerate() {
            let other = |it: &Mutex| Mutex { id: it.id ^ TWIN_MUTEX, ..*it };
            let instruction = match &ops[index].instruction {
                Instruction::Lock(mutex) => Instruction::Lock(other(mutex)),
                Instruction::Unlock(mutex) => Instruction::Unlock(other(mutex)),
                _ => continue,
            };
            *twin = ops.len() as u32;
            ops.push(Op { instruction, site: ops[index].site });
        }
        for Core { id, steps } in cores {
            let stage_of = |pipe| stage(Unit { kind: id.kind, pipe });
            let mut states = [(Pipe::S, false); 1 << u8::BITS];
            for step in steps {
                let instruction = &ops[step.op as usize].instruction;
                let (Instruction::Lock(mutex) | Instruction::Unlock(mutex)) = instruction else {
                    continue;
                };
                let (holder, uses_twin) = &mut states[usize::from(mutex.id)];
                *uses_twin ^= mutex.pipe == refilling && stage_of(*holder) > stage_of(refilling);
                *holder = mutex.pipe;
                if *uses_twin {
                    step.op = twins[step.op as usize];
                }
            }
        }
    }
}

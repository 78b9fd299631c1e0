//! What each op means for the order of execution.

use rustc_hash::FxHashMap;

use crate::check::program::Program;
use crate::schedule::{CoreKind, CrossCoreFlag, Instruction, Pipe};

#[derive(Clone, Copy)]
pub(super) enum Action {
    Nothing,
    /// Reads or writes memory.
    Move,
    Set(usize),
    Wait(usize),
    Lock {
        lock: usize,
        blocks: bool,
    },
    Unlock {
        lock: usize,
        blocks: bool,
    },
    Barrier,
    BarrierAll,
    CrossCoreSet(CrossCoreFlag),
    CrossCoreWait(CrossCoreFlag),
    SyncAll {
        vector_only: bool,
    },
    ClearUnits,
}

pub(super) struct Actions {
    /// The pipe and action of each op, on a cube core and on a vector core.
    pub by_kind: [Vec<(Pipe, Action)>; 2],
    /// How many distinct flags and mutexes the actions number.
    pub events: usize,
    pub locks: usize,
}

impl Actions {
    pub fn new(program: &Program) -> Self {
        let (mut events, mut locks) = (FxHashMap::default(), FxHashMap::default());
        let by_kind = [CoreKind::Cube, CoreKind::Vector].map(|kind| {
            let ops = program.schedule.ops.iter().zip(&program.ops);
            let actions = ops.map(|(op, facts)| {
                let action = match op.instruction {
                    // The compiler drops a call that names a pipe which the core lacks.
                    _ if facts.is_void || !kind.has(facts.pipe) => {
                        return (Pipe::S, Action::Nothing);
                    }
                    Instruction::SetFlag(flag) | Instruction::WaitFlag(flag)
                        if !kind.has(flag.from) || !kind.has(flag.to) || flag.from == flag.to =>
                    {
                        Action::Nothing
                    }
                    Instruction::SetFlag(flag) => {
                        Action::Set(number(&mut events, (flag.from, flag.to, flag.id)))
                    }
                    Instruction::WaitFlag(flag) => {
                        Action::Wait(number(&mut events, (flag.from, flag.to, flag.id)))
                    }
                    Instruction::Lock(mutex) => Action::Lock {
                        lock: number(&mut locks, mutex.id),
                        blocks: !mutex.non_blocking,
                    },
                    Instruction::Unlock(mutex) => Action::Unlock {
                        lock: number(&mut locks, mutex.id),
                        blocks: !mutex.non_blocking,
                    },
                    Instruction::PipeBarrier(barrier) if barrier.pipe.is_some() => Action::Barrier,
                    Instruction::PipeBarrier(_) => Action::BarrierAll,
                    Instruction::CrossCoreSetFlag(flag) => Action::CrossCoreSet(flag),
                    Instruction::CrossCoreWaitFlag(flag) => Action::CrossCoreWait(flag),
                    Instruction::SyncAll(all) if !all.aiv_only || kind == CoreKind::Vector => {
                        Action::SyncAll { vector_only: all.aiv_only }
                    }
                    Instruction::ClearUnitFlags(_) => Action::ClearUnits,
                    _ if facts.accesses.is_empty() => Action::Nothing,
                    _ => Action::Move,
                };
                (facts.pipe, action)
            });
            actions.collect()
        });
        Self { by_kind, events: events.len(), locks: locks.len() }
    }
}

fn number<K: Eq + std::hash::Hash>(numbers: &mut FxHashMap<K, usize>, key: K) -> usize {
    let next = numbers.len();
    *numbers.entry(key).or_insert(next)
}

//! Which waits are to blame for the time that the critical path spends off the busiest pipe.
//!
//! Data flows one way through the pipes. Where the path goes with it, a pipe waits for its data, and
//! nothing else could be done. Where the path turns against it, something *holds* an earlier pipe
//! back, and the pipeline drains and has to fill again. Each such round is charged to the hold that
//! reaches furthest back. What comes before the first and after the last is filling and draining.

use std::collections::BTreeMap;

use crate::schedule::{CoreKind, Instruction, Op, Pipe};
use crate::timing::tally::Outcome;
use crate::timing::trail::{Hop, Unit, Via};

/// Waits that are mended together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hold {
    /// `None` is `PIPE_ALL`.
    Barrier(Option<Pipe>),
    Flag {
        from: Pipe,
        to: Pipe,
    },
    /// The pipe that locks in order to refill.
    Mutex(Pipe),
    UnitFlag,
    OtherCore,
    FullQueue,
    NextBlock,
}

/// Cycles off the busiest pipe, by the op that waited, if one did.
pub(super) type Shares = BTreeMap<Option<u32>, f64>;

#[derive(Default)]
pub(super) struct Blame {
    pub holds: BTreeMap<Hold, Shares>,
    pub fill_and_drain: Shares,
    /// The cycles before any pipe had an instruction.
    pub start_up: f64,
    /// The cycles that no wait explains: copies on the path shared L2 or GM with other cores.
    pub contention: f64,
}

/// A pipe's place in the flow of data.
pub(super) fn stage(Unit { kind, pipe }: Unit) -> u8 {
    let within = match pipe {
        Pipe::S => 0,
        Pipe::Mte2 => 1,
        Pipe::Mte1 | Pipe::V => 2,
        Pipe::M | Pipe::Mte3 => 3,
        Pipe::Fix => 4,
    };
    if kind == CoreKind::Cube { within } else { 5 + within }
}

impl Hold {
    /// What `hop` is, if it goes against the flow. The path was on `before`.
    fn of(hop: &Hop, before: Unit, ops: &[Op]) -> Option<Self> {
        let is_after = |unit| stage(unit) >= stage(hop.unit);
        let op = match hop.via {
            Via::NextBlock => return Some(Self::NextBlock),
            Via::Issue(_) => {
                return (before.pipe != Pipe::S && is_after(before)).then_some(Self::FullQueue);
            }
            Via::Wait(op) => &ops[op as usize],
        };
        match &op.instruction {
            Instruction::PipeBarrier(barrier) => Some(Self::Barrier(barrier.pipe)),
            Instruction::WaitFlag(flag) => is_after(Unit { pipe: flag.from, ..hop.unit })
                .then_some(Self::Flag { from: flag.from, to: flag.to }),
            Instruction::Lock(mutex) => is_after(before).then_some(Self::Mutex(mutex.pipe)),
            Instruction::Mmad(_) => Some(Self::UnitFlag),
            Instruction::CrossCoreWaitFlag(_) | Instruction::SyncAll(_) => {
                is_after(before).then_some(Self::OtherCore)
            }
            _ => None,
        }
    }
}

impl Blame {
    pub fn of(outcome: &Outcome, busiest: Unit, ops: &[Op]) -> Self {
        let (path, mut blame) = (&outcome.path, Self::default());
        let Some(first) = path.first() else { return blame };
        blame.start_up = first.moment.time;
        let befores = [Unit { pipe: Pipe::S, ..first.unit }].into_iter();
        let befores = befores.chain(path.iter().map(|hop| hop.unit));
        let holds = path.iter().zip(befores).map(|(hop, before)| Hold::of(hop, before, ops));
        let holds: Vec<Option<Hold>> = holds.collect();

        // The cycles that the path spends on the pipe that hop `at` enters, beyond the busiest's work.
        let lost = |at: usize| {
            let left = path.get(at + 1).map_or(outcome.end, |next| next.moment);
            let all = (left.time - path[at].moment.time).max(0.0);
            if path[at].unit == busiest { all.min(left.latency.into()) } else { all }
        };
        let op_of = |at: usize| match path.get(at)?.via {
            Via::Issue(op) if holds[at].is_some() => Some(op),
            Via::Wait(op) => Some(op),
            _ => None,
        };
        let mut valleys = (0..path.len()).filter_map(|at| Some((at, holds[at]?))).peekable();
        let valleys = std::iter::from_fn(|| {
            let mut deepest = valleys.next()?;
            while let Some(deeper) = valleys.next_if(|&(at, _)| {
                at == deepest.0 + 1 && stage(path[at].unit) < stage(path[deepest.0].unit)
            }) {
                deepest = deeper;
            }
            Some(deepest)
        });
        let (mut coming, mut passed) = (valleys.peekable(), None);
        for (at, hop) in path.iter().enumerate() {
            passed = coming.next_if(|valley| valley.0 == at).or(passed);
            let rises = holds.get(at + 1).is_some_and(Option::is_none);
            let feeds = rises && stage(hop.unit) < stage(busiest);
            let (shares, op) = match if feeds { passed } else { coming.peek().copied() } {
                Some((valley, hold)) => (blame.holds.entry(hold).or_default(), op_of(valley)),
                None if feeds => (&mut blame.fill_and_drain, op_of(at + 1)),
                None => (&mut blame.fill_and_drain, op_of(at).filter(|_| hop.unit != busiest)),
            };
            *shares.entry(op).or_default() += lost(at);
        }
        blame
    }

    pub fn total(&self) -> f64 {
        self.start_up + self.holds.values().chain([&self.fill_and_drain]).map(sum).sum::<f64>()
    }
}

pub(super) fn sum(shares: &Shares) -> f64 {
    shares.values().sum()
}

//! `SetFlag` and `WaitFlag`: one bit for each pair of pipes and id, on each core.

use std::collections::VecDeque;

use super::Context;
use super::clock::Clock;
use crate::check::program::Place;
use crate::check::report::{Account, Fault};
use crate::schedule::{Flag, Instruction};
use crate::{Code, Severity};

/// One bit. Sets that find it set are reported and then queued, so that one fault does not also show
/// as a hang.
#[derive(Clone, Default)]
pub(super) struct Event {
    sets: VecDeque<(Place, Clock)>,
    /// The last wait to clear the bit, and what must be complete for its pipe to reach it.
    cleared: Option<(Place, Clock)>,
    was_set_twice: bool,
}

impl Event {
    pub fn set(&mut self, place: Place, clock: Clock, context: &mut Context) {
        self.sets.push_back((place, clock));
        if self.sets.len() == 1 {
            self.check_next_set(None, context);
        }
    }

    /// Clears the bit and returns what its set knew, if it is set.
    pub fn wait(&mut self, place: Place, reached: Clock, context: &mut Context) -> Option<Clock> {
        let (set, clock) = self.sets.pop_front()?;
        self.cleared = Some((place, reached));
        self.check_next_set(Some(set), context);
        Some(clock)
    }

    pub fn exit(&self, context: &mut Context) {
        match (self.sets.front(), self.sets.get(1)) {
            (Some(first), Some(second)) => report_repeat(first.0, second.0, context),
            (Some(only), None) if !self.was_set_twice => context.left_set(only.0, Severity::Error),
            _ => {}
        }
    }

    /// Each set must happen after the wait that clears the one before, in every interleaving.
    ///
    /// If that wait is sure to be standing ready by then, only the few cycles that it takes to react
    /// are at stake. The vendor's measured samples count on those, so that is a warning.
    fn check_next_set(&mut self, before: Option<Place>, context: &mut Context) {
        let (Some((set, clock)), Some((wait, reached))) = (self.sets.front(), &self.cleared) else {
            return;
        };
        let (program, set, wait) = (context.program, *set, *wait);
        if context.horizons.view(program.seats[set.core as usize].0, clock).has_seen(program, wait)
        {
            return;
        }
        // A `TPipe` reuses an id as soon as its wait is issued, so every `TQue` kernel does this.
        let is_pooled =
            matches!(program.op(set).instruction, Instruction::SetFlag(Flag { pooled: true, .. }));
        if is_pooled && wait.step < set.step {
            return;
        }
        let is_ready = wait.step < set.step && clock.covers(reached, &mut context.horizons);
        self.was_set_twice |= !is_ready;
        if let Some(before) = before.filter(|_| set.step < wait.step) {
            return report_repeat(before, set, context);
        }
        let (severity, what) = match is_ready {
            true => (Severity::Warning, "is set again in the very moment that a wait clears it"),
            false => {
                (Severity::Error, "can be set a second time before the wait that clears it has run")
            }
        };
        report(severity, what, set, (wait, "nothing makes this wait come first"), context);
    }
}

fn report_repeat(first: Place, second: Place, context: &mut Context) {
    let what = "is set a second time before any wait clears it";
    report(Severity::Error, what, second, (first, "the set before"), context);
}

fn report(severity: Severity, what: &str, set: Place, rival: (Place, &str), context: &mut Context) {
    let (program, site) = (context.program, context.program.site(set));
    context.report.add(Fault::new(Code::Deadlock, severity, "set-twice").at(site), || {
        Account::new(format!("{} {what}", flag_name(&program.op(set).instruction)))
            .side(site, format!("{} sets it", program.actor(set)))
            .side(program.site(rival.0), rival.1)
            .help("a flag is one bit: a second set is lost, and its wait then hangs")
    });
}

/// Names what a flag, lock or barrier acts on.
pub(super) fn flag_name(instruction: &Instruction) -> String {
    match instruction {
        Instruction::SetFlag(Flag { from, to, id, .. })
        | Instruction::WaitFlag(Flag { from, to, id, .. }) => {
            format!("flag {from}_{to} {id}")
        }
        Instruction::CrossCoreSetFlag(flag) | Instruction::CrossCoreWaitFlag(flag) => {
            format!("cross-core flag {} (mode {})", flag.id, flag.mode)
        }
        Instruction::Lock(mutex) | Instruction::Unlock(mutex) => format!("mutex {}", mutex.id),
        Instruction::Mmad(_) | Instruction::Fixpipe(_) => "the unit flags of its tile".to_owned(),
        Instruction::PipeBarrier(_) => "all pipes".to_owned(),
        _ => instruction.name().to_owned(),
    }
}

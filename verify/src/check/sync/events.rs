//! `SetFlag` and `WaitFlag`: one bit for each pair of pipes and id, on each core.

use std::collections::VecDeque;

use super::context::{Context, flag_name, surplus};
use crate::check::cause::Stage;
use crate::check::clock::Clock;
use crate::check::program::{Place, Program};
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
        let fault = Fault::new(Code::Deadlock, severity, "set-early").in_stage(Stage::FlagPace);
        context.report.add(fault.at(program.site(set)), || {
            second_set(program, set, what)
                .side(program.site(wait), "nothing makes this wait come first")
        });
    }
}

fn report_repeat(first: Place, second: Place, context: &mut Context) {
    let program = context.program;
    context.report.add(Fault::error(Code::Deadlock, "set-twice").at(program.site(second)), || {
        let what =
            format!("is set a second time before any wait clears it{}", surplus(program, second));
        second_set(program, second, &what).side(program.site(first), "the set before")
    });
}

fn second_set(program: &Program, set: Place, what: &str) -> Account {
    Account::new(format!("{} {what}", flag_name(&program.op(set).instruction)))
        .side(program.site(set), format!("{} sets it", program.actor(set)))
        .help("a flag is one bit: each set needs its own wait before the next set")
}

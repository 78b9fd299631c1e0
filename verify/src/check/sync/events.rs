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
    /// The last wait to clear the bit.
    cleared: Option<Place>,
    was_set_twice: bool,
}

impl Event {
    /// Each set must happen after the wait that cleared the last, in every interleaving.
    pub fn set(&mut self, place: Place, clock: Clock, context: &mut Context) {
        let program = context.program;
        let view = context.horizons.view(program.seats[place.core as usize].0, &clock);
        let rival = match (self.sets.back(), self.cleared) {
            (Some(&(set, _)), _) => {
                Some((set, "is set a second time before any wait clears it", "the set before"))
            }
            (None, Some(wait)) if !view.has_seen(program, wait) => Some((
                wait,
                "can be set a second time before the wait that clears it has run",
                "nothing makes this wait come first",
            )),
            _ => None,
        };
        if let Some((rival, what, role)) = rival {
            self.was_set_twice = true;
            let site = program.site(place);
            context.report.add(Fault::error(Code::Deadlock, "set-twice").at(site), || {
                Account::new(format!("{} {what}", flag_name(&program.op(place).instruction)))
                    .side(site, format!("{} sets it", program.actor(place)))
                    .side(program.site(rival), role)
                    .help("a flag is one bit: a second set is lost, and its wait then hangs")
            });
        }
        self.sets.push_back((place, clock));
    }

    /// Clears the bit and returns what its set knew, if it is set.
    pub fn wait(&mut self, place: Place) -> Option<Clock> {
        let (_, clock) = self.sets.pop_front()?;
        self.cleared = Some(place);
        Some(clock)
    }

    pub fn exit(&self, context: &mut Context) {
        let Some(&(set, _)) = self.sets.back().filter(|_| !self.was_set_twice) else { return };
        context.left_set(set, Severity::Error);
    }
}

/// Names what a flag, lock or barrier acts on.
pub(super) fn flag_name(instruction: &Instruction) -> String {
    match instruction {
        Instruction::SetFlag(Flag { from, to, id })
        | Instruction::WaitFlag(Flag { from, to, id }) => {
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

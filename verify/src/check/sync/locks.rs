//! `Mutex::Lock` and `Unlock`: pipes take a lock in the order in which their requests were issued.

use std::collections::VecDeque;

use super::context::{Context, flag_name};
use crate::check::clock::Clock;
use crate::check::program::Place;
use crate::check::report::{Account, Fault};
use crate::schedule::Pipe;
use crate::{Code, Severity};

#[derive(Clone, Default)]
pub(super) struct Lock {
    /// The last `Lock` issued, until its `Unlock` is.
    open: Option<Place>,
    /// The steps of the requests that have not been granted.
    waiting: VecDeque<u32>,
    is_held: bool,
    released: Option<(Pipe, Clock)>,
}

impl Lock {
    /// Checks that locks and unlocks alternate in program order, each pair on one pipe.
    pub fn issue(&mut self, place: Place, locks: bool, context: &mut Context) {
        let program = context.program;
        let open = std::mem::replace(&mut self.open, locks.then_some(place));
        if locks {
            self.waiting.push_back(place.step);
        }
        let what = match open {
            Some(_) if locks => "is locked again before it is unlocked",
            None if !locks => "is unlocked without being locked",
            Some(lock) if program.facts(lock).pipe != program.facts(place).pipe => {
                "is unlocked on another pipe than it was locked on"
            }
            _ => return,
        };
        let site = program.site(place);
        context.report.add(Fault::error(Code::Deadlock, what).at(site), || {
            let name = flag_name(&program.op(place).instruction);
            let account = Account::new(format!("{name} {what}")).side(site, program.actor(place));
            open.into_iter()
                .fold(account, |account, lock| account.side(program.site(lock), "locked here"))
        });
    }

    /// Takes the lock if it is this request's turn. A pipe does not wait for its own last unlock.
    pub fn acquire(&mut self, step: u32, pipe: Pipe) -> Option<Clock> {
        if self.is_held || self.waiting.front() != Some(&step) {
            return None;
        }
        self.waiting.pop_front();
        self.is_held = true;
        Some(
            self.released
                .filter(|released| released.0 != pipe)
                .map(|released| released.1)
                .unwrap_or_default(),
        )
    }

    pub fn release(&mut self, pipe: Pipe, clock: Clock) {
        (self.is_held, self.released) = (false, Some((pipe, clock)));
    }

    pub fn exit(&self, context: &mut Context) {
        if let Some(lock) = self.open {
            context.left_set(lock, Severity::Error);
        }
    }
}

//! `Mutex::Lock` and `Unlock`: pipes take a lock in the order in which their requests were issued.
//!
//! A non-blocking pair does not wait for its turn. Its release counts once all those before it do.

use std::collections::VecDeque;

use super::context::{Context, flag_name};
use crate::check::clock::{Clock, Horizons};
use crate::check::program::Place;
use crate::check::report::{Account, Fault};
use crate::schedule::{Instruction, Mutex, Pipe};
use crate::{Code, Severity};

#[derive(Clone)]
struct Request {
    step: u32,
    /// Of a non-blocking pair whose `Unlock` has run.
    released: Option<(Pipe, Clock)>,
}

#[derive(Clone, Default)]
pub(super) struct Lock {
    /// The last `Lock` issued, until its `Unlock` is.
    open: Option<Place>,
    /// The requests whose turn has not come.
    waiting: VecDeque<Request>,
    is_held: bool,
    released: Option<(Pipe, Clock)>,
}

impl Lock {
    /// Checks that locks and unlocks alternate in program order, each pair on one pipe and in one mode.
    pub fn issue(&mut self, place: Place, locks: bool, context: &mut Context) {
        let program = context.program;
        let open = std::mem::replace(&mut self.open, locks.then_some(place));
        if locks {
            self.waiting.push_back(Request { step: place.step, released: None });
        }
        let mode = |place| match program.op(place).instruction {
            Instruction::Lock(Mutex { non_blocking, .. })
            | Instruction::Unlock(Mutex { non_blocking, .. }) => non_blocking,
            _ => false,
        };
        let what = match open {
            Some(_) if locks => "is locked again before it is unlocked",
            None if !locks => "is unlocked without being locked",
            Some(lock) if program.facts(lock).pipe != program.facts(place).pipe => {
                "is unlocked on another pipe than it was locked on"
            }
            Some(lock) if mode(lock) != mode(place) => {
                "is unlocked in another mode than it was locked in"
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
        if self.is_held || self.waiting.front().is_none_or(|first| first.step != step) {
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

    pub fn release(&mut self, pipe: Pipe, clock: Clock, horizons: &mut Horizons) {
        (self.is_held, self.released) = (false, Some((pipe, clock)));
        self.pass_on(horizons);
    }

    /// For the non-blocking `Unlock` at `step`.
    pub fn release_in_turn(
        &mut self,
        step: u32,
        pipe: Pipe,
        clock: Clock,
        horizons: &mut Horizons,
    ) {
        let earlier = self.waiting.partition_point(|request| request.step < step);
        if let Some(own) = earlier.checked_sub(1) {
            self.waiting[own].released = Some((pipe, clock));
        }
        self.pass_on(horizons);
    }

    fn pass_on(&mut self, horizons: &mut Horizons) {
        while !self.is_held
            && let Some((pipe, mut clock)) = self.waiting.front().and_then(|first| first.released)
        {
            self.waiting.pop_front();
            if let Some((_, earlier)) = &self.released {
                clock.join(earlier, horizons);
            }
            self.released = Some((pipe, clock));
        }
    }

    pub fn exit(&self, context: &mut Context) {
        if let Some(lock) = self.open {
            context.left_set(lock, Severity::Error);
        }
    }
}

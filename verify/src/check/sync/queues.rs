//! One core: the scalar unit issues steps in order, and each pipe runs its own until one must wait.

use std::collections::VecDeque;

use super::actions::Action;
use super::context::Context;
use super::cross_core::CrossCore;
use super::events::Event;
use super::locks::Lock;
use super::units::Units;
use crate::check::clock::{Clock, lane};
use crate::check::execution::Turn;
use crate::check::program::Place;
use crate::check::race::{LocalCell, Races};
use crate::schedule::{CoreKind, Pipe};

/// What a core shares with the others.
pub(super) struct Surroundings<'a, 'b> {
    pub context: &'a mut Context<'b>,
    pub cross_core: &'a mut CrossCore,
    pub races: &'a mut Races<'b>,
    pub cells: &'a mut [LocalCell],
    pub turn: &'a mut Turn,
}

#[derive(Default)]
struct Queue {
    /// What is complete before the pipe's next step starts.
    known: Clock,
    /// The last step that moved data.
    last_move: Option<u32>,
    /// A step that must wait, and those issued behind it.
    held: VecDeque<u32>,
    /// What the scalar unit learnt while the pipe was held, and at which step.
    news: VecDeque<(u32, Clock)>,
}

pub(super) struct CoreRun {
    core: u32,
    kind: CoreKind,
    block: usize,
    member: usize,
    issued: u32,
    queues: [Queue; Pipe::ALL.len()],
    held_steps: usize,
    /// Whether the core has signalled for the `SyncAll` that it waits in.
    is_in_sync_all: bool,
    events: Vec<Event>,
    locks: Vec<Lock>,
    pub units: Units,
}

impl CoreRun {
    pub fn new(core: u32, context: &Context) -> Self {
        let (block, member) = context.program.seats[core as usize];
        Self {
            core,
            kind: context.program.core(core).id.kind,
            block,
            member,
            issued: 0,
            queues: Default::default(),
            held_steps: 0,
            is_in_sync_all: false,
            events: vec![Event::default(); context.actions.events],
            locks: vec![Lock::default(); context.actions.locks],
            units: Units::default(),
        }
    }

    /// The first held step of each pipe, in program order. After [`Self::advance`], none means done.
    pub fn waits(&self) -> Vec<Place> {
        let mut steps: Vec<u32> =
            self.queues.iter().filter_map(|queue| queue.held.front().copied()).collect();
        steps.sort_unstable();
        steps.into_iter().map(|step| self.place(step)).collect()
    }

    /// Runs until nothing more can, and says whether anything did.
    pub fn advance(&mut self, around: &mut Surroundings) -> bool {
        let steps = &around.context.program.core(self.core).steps;
        let actions = &around.context.actions.by_kind[self.kind as usize];
        let before = (self.issued, self.held_steps, self.is_in_sync_all);
        self.retry(around);
        while self.queues[Pipe::S as usize].held.is_empty() {
            let Some(issued) = steps.get(self.issued as usize) else { break };
            let (step, (pipe, action)) = (self.issued, actions[issued.op as usize]);
            self.issued += 1;
            if let Action::Lock { lock, .. } | Action::Unlock { lock, .. } = action {
                let place = self.place(step);
                self.locks[lock].issue(
                    place,
                    matches!(action, Action::Lock { .. }),
                    around.context,
                );
            }
            if !self.queues[pipe as usize].held.is_empty()
                || !self.start(step, pipe, action, around)
            {
                self.queues[pipe as usize].held.push_back(step);
                self.held_steps += 1;
            } else if self.held_steps > 0 {
                self.retry(around);
            }
        }
        before != (self.issued, self.held_steps, self.is_in_sync_all)
    }

    /// Reports what the core leaves behind for the next kernel.
    pub fn exit(&self, context: &mut Context) {
        self.events.iter().for_each(|event| event.exit(context));
        self.locks.iter().for_each(|lock| lock.exit(context));
        self.units.exit(self.place(self.issued), context);
    }

    fn place(&self, step: u32) -> Place {
        Place { core: self.core, step }
    }

    fn retry(&mut self, around: &mut Surroundings) {
        let mut held_before = 0;
        while self.held_steps != 0 && self.held_steps != held_before {
            held_before = self.held_steps;
            for pipe in Pipe::ALL {
                while let Some(&step) = self.queues[pipe as usize].held.front() {
                    let op = around.context.program.op_index(self.place(step));
                    let (_, action) = around.context.actions.by_kind[self.kind as usize][op];
                    if !self.start(step, pipe, action, around) {
                        break;
                    }
                    self.queues[pipe as usize].held.pop_front();
                    self.held_steps -= 1;
                }
            }
        }
    }

    /// Executes the step at the head of `pipe`, unless it must wait.
    fn start(&mut self, step: u32, pipe: Pipe, action: Action, around: &mut Surroundings) -> bool {
        let (place, lane) = (self.place(step), lane(self.member, pipe));
        let (context, queue) = (&mut *around.context, &mut self.queues[pipe as usize]);
        while let Some((_, news)) = queue.news.pop_front_if(|news| news.0 < step) {
            queue.known.join(&news, &mut context.horizons);
        }
        let done = |known: Clock| known.completing(lane, step);
        // What the step lets its pipe learn, or `None` if it must wait.
        let awaited = match action {
            Action::Wait(event) => {
                let known = queue.known;
                let reached = queue.last_move.map_or(known, |last| known.completing(lane, last));
                self.events[event].wait(place, reached, context)
            }
            Action::Lock { lock, blocks: true } => self.locks[lock].acquire(step, pipe),
            Action::CrossCoreWait(flag) => around.cross_core.wait(flag, place),
            Action::Barrier => Some(done(queue.known)),
            Action::BarrierAll => self.drained(step, context),
            Action::SyncAll { vector_only } => self.drained(step, context).and_then(|drained| {
                if !std::mem::replace(&mut self.is_in_sync_all, true) {
                    around.cross_core.enter_sync_all(vector_only, place, drained, context);
                }
                let learnt = around.cross_core.leave_sync_all(vector_only, place);
                self.is_in_sync_all = learnt.is_none();
                learnt
            }),
            _ => {
                let done = done(queue.known);
                match action {
                    Action::Move => {
                        if !self.units.pass(place, &mut queue.known, done, context) {
                            return false;
                        }
                        queue.last_move = Some(step);
                        let view = context.horizons.view(self.block, &queue.known);
                        around.races.access(place, view, around.cells, context.report);
                    }
                    Action::Set(event) => self.events[event].set(place, done, context),
                    Action::Unlock { lock, blocks: true } => {
                        self.locks[lock].release(pipe, done, &mut context.horizons)
                    }
                    Action::Unlock { lock, blocks: false } => {
                        self.locks[lock].release_in_turn(step, pipe, done, &mut context.horizons)
                    }
                    Action::CrossCoreSet(flag) => around.cross_core.set(flag, place, done, context),
                    Action::ClearUnits => self.units.clear(),
                    _ => {}
                }
                around.turn.push(place);
                return true;
            }
        };
        let Some(learnt) = awaited else { return false };
        self.learn(step, pipe, learnt, context);
        around.turn.push(place);
        true
    }

    /// What is known once every pipe has finished all that was issued before `step`, if each has.
    fn drained(&self, step: u32, context: &mut Context) -> Option<Clock> {
        let mut drained = Clock::default();
        for pipe in Pipe::ALL.into_iter().filter(|&pipe| self.kind.has(pipe)) {
            let queue = &self.queues[pipe as usize];
            if pipe != Pipe::S && !queue.held.is_empty() {
                return None;
            }
            drained.join(
                &queue.known.completing(lane(self.member, pipe), step),
                &mut context.horizons,
            );
        }
        Some(drained)
    }

    /// What the scalar unit learns holds for every step that it issues afterwards.
    fn learn(&mut self, step: u32, pipe: Pipe, learnt: Clock, context: &mut Context) {
        if pipe != Pipe::S {
            return self.queues[pipe as usize].known.join(&learnt, &mut context.horizons);
        }
        let learnt = learnt.completing(lane(self.member, Pipe::S), step);
        for (pipe, queue) in Pipe::ALL.into_iter().zip(&mut self.queues) {
            match pipe == Pipe::S || queue.held.is_empty() {
                true => queue.known.join(&learnt, &mut context.horizons),
                false => queue.news.push_back((step, learnt)),
            }
        }
    }
}

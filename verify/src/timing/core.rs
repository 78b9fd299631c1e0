//! One physical core: in-order issue into per-pipe queues, and each pipe running its own in order.
//!
//! A core works out the times of all that it can, however far ahead, and stops only where another
//! core matters: at a copy from or to GM, and at a cross-core flag.

use std::collections::VecDeque;

use super::cost::{Action, UnitFlag};
use super::handover::{Followed, Handover, Pass};
use super::memory::Requester;
use super::mutex::MutexState;
use super::queue::{Issued, Queue};
use super::shared::Shared;
use super::signals::Channel;
use super::timeline::Recorder;
use super::trail::{Link, Moment, Unit, Via};
use crate::schedule::{Core, CoreKind, CrossCoreFlag, Pipe};

const SCALAR: usize = Pipe::S as usize;

pub(super) struct PhysicalCore<'a> {
    pub program: &'a Core,
    pub requester: Requester,
    next_step: usize,
    /// One bit for each pipe that this kind of core has.
    pipe_mask: u8,
    pub queues: [Queue; Pipe::ALL.len()],
    /// For each flag, the times of the sets that no wait has taken yet.
    flags: Vec<VecDeque<Moment>>,
    mutexes: Vec<MutexState>,
    /// L0C on its way from `Mmad` to Fixpipe, and back.
    filled: Handover,
    emptied: Handover,
    hf32: bool,
    /// Whether writes to GM add atomically.
    adds: bool,
    arrived_at_sync: bool,
    pub recorder: Option<Recorder>,
}

impl<'a> PhysicalCore<'a> {
    pub fn new(program: &'a Core, requester: Requester, shared: &Shared) -> Self {
        let present = Pipe::ALL.into_iter().filter(|&pipe| program.id.kind.has(pipe));
        Self {
            program,
            requester,
            next_step: 0,
            pipe_mask: present.map(|pipe| 1 << pipe as u8).sum(),
            queues: Pipe::ALL.map(|_| Queue::new(shared.chip.queue_depth as usize)),
            flags: vec![VecDeque::new(); shared.costs.flag_count],
            mutexes: vec![MutexState::default(); shared.costs.mutex_count],
            filled: Handover::default(),
            emptied: Handover::default(),
            hf32: false,
            adds: false,
            arrived_at_sync: false,
            recorder: None,
        }
    }

    /// Starts another block's program on this core at `time`.
    pub fn restart(&mut self, program: &'a Core, time: f64) {
        (self.program, self.next_step) = (program, 0);
        (self.filled, self.emptied) = Default::default();
        self.queues[SCALAR].free_at = time;
    }

    /// The first instruction that has not run, or `None` when the program is over.
    pub fn unfinished_step(&self) -> Option<usize> {
        let queued = self.queues.iter().filter_map(Queue::front).map(|it| it.step as usize);
        queued.chain((self.next_step < self.program.steps.len()).then_some(self.next_step)).min()
    }

    pub fn drained(&self) -> Moment {
        self.queues.iter().map(Queue::drained).fold(Moment::default(), Moment::latest)
    }

    pub fn drained_at(&self) -> f64 {
        self.drained().time
    }

    /// Notes that `pipe` can go on no sooner than `moment`.
    #[inline(always)]
    pub fn hold(&mut self, pipe: Pipe, moment: Moment, via: Via, shared: &mut Shared) {
        let unit = Unit { kind: self.program.id.kind, pipe };
        self.queues[pipe as usize].link = shared.trail.hop(moment, unit, via);
    }

    /// Runs until every pipe waits for another core or is done.
    pub fn advance(&mut self, shared: &mut Shared) {
        // MTE2 comes before MTE1, whose loads need to know whether L1 is being filled.
        let pipes: &[Pipe] = match self.program.id.kind {
            CoreKind::Cube => &[Pipe::Mte2, Pipe::Mte1, Pipe::M, Pipe::Fix],
            CoreKind::Vector => &[Pipe::Mte2, Pipe::V, Pipe::Mte3],
        };
        loop {
            let mut moved = self.issue(shared);
            for &pipe in pipes {
                moved |= self.run_queue(pipe, shared);
            }
            if !moved {
                return;
            }
        }
    }

    /// Issues until a queue is full or the scalar unit must wait. Returns whether it issued any.
    fn issue(&mut self, shared: &mut Shared) -> bool {
        let (first, costs, issue_cycles) = (self.next_step, shared.costs, shared.chip.issue_cycles);
        while let Some(step) = self.program.steps.get(self.next_step) {
            let cost = &costs.ops[step.op as usize];
            if cost.needs & self.pipe_mask == cost.needs {
                let time = self.queues[SCALAR].free_at + issue_cycles;
                let (step, op, link) = (self.next_step as u32, step.op, self.queues[SCALAR].link);
                let mut issued = Issued { time, link, step, op, carried: 0 };
                if cost.pipe == Pipe::S {
                    issued.carried = self.turn_at_mutex(&cost.action);
                    let Some(_) = self.run(Pipe::S, issued, &cost.action, shared) else { break };
                    self.note_issue(issued.step, &cost.action);
                } else {
                    let Some(room_at) = self.queues[cost.pipe as usize].room_at() else { break };
                    let at = Moment::at(time, link).latest(room_at);
                    (issued.time, issued.link) = (at.time, at.link);
                    issued.carried = self.note_issue(issued.step, &cost.action);
                    self.queues[cost.pipe as usize].push(issued);
                    (self.queues[SCALAR].free_at, self.queues[SCALAR].link) = (at.time, at.link);
                }
                self.queues[SCALAR].busy += issue_cycles;
            }
            self.next_step += 1;
        }
        self.next_step > first
    }

    fn turn_at_mutex(&self, action: &Action) -> u32 {
        match *action {
            Action::Lock { mutex, .. } => self.mutexes[mutex].locks_issued,
            Action::Unlock { mutex } => self.mutexes[mutex].locks_issued.saturating_sub(1),
            _ => 0,
        }
    }

    /// Does what depends on program order, and returns what the instruction carries to its pipe.
    fn note_issue(&mut self, step: u32, action: &Action) -> u32 {
        match *action {
            Action::Mmad { unit_flag, .. } => {
                if let Some(UnitFlag { span, releases: true }) = unit_flag {
                    self.filled.announce(step, span);
                }
                return self.hf32.into();
            }
            Action::Drain { unit_flag, .. } | Action::Transfer { unit_flag, .. } => {
                if let Some(UnitFlag { span, releases: true }) = unit_flag {
                    self.emptied.announce(step, span);
                }
                return self.adds.into();
            }
            Action::Lock { mutex, .. } => {
                self.mutexes[mutex].locks_issued += 1;
                return self.mutexes[mutex].locks_issued - 1;
            }
            Action::Unlock { .. } => return self.turn_at_mutex(action),
            _ => {}
        }
        0
    }

    /// Runs a pipe until it must wait. Returns whether it ran anything.
    fn run_queue(&mut self, pipe: Pipe, shared: &mut Shared) -> bool {
        let (costs, mut moved) = (shared.costs, false);
        if self.queues[pipe as usize].copy_at.is_some() {
            return false;
        }
        while let Some(issued) = self.queues[pipe as usize].front() {
            let action = &costs.ops[issued.op as usize].action;
            let Some(left_at) = self.run(pipe, issued, action, shared) else { break };
            self.queues[pipe as usize].pop(left_at);
            moved = true;
            if let Action::Set { to: Pipe::Mte2, .. } = action {
                // The copy that this frees may slow the next load.
                break;
            }
        }
        moved
    }

    /// Runs one instruction and returns when it left its queue, or `None` if it must wait.
    #[inline(always)]
    fn run(&mut self, pipe: Pipe, it: Issued, action: &Action, shared: &mut Shared) -> Option<f64> {
        let chip = shared.chip;
        if pipe != Pipe::S && it.time > self.queues[pipe as usize].free_at {
            self.queues[pipe as usize].free_at = it.time;
            self.hold(pipe, Moment::at(it.time, it.link), Via::Issue(it.op), shared);
        }
        let queue = &self.queues[pipe as usize];
        let ready = queue.free_at.max(it.time);
        let at_once = Moment::at(ready, queue.link);
        let landed = at_once.latest(queue.landed);
        let id = self.program.id;
        let resume = match *action {
            Action::Nothing => at_once,
            Action::Work { cycles, latency } => {
                let pass = Pass { start: ready, end: ready + cycles };
                self.count(pipe, it.op, cycles, shared);
                return Some(self.work(pipe, it.op, pass, cycles, latency));
            }
            Action::Load { cycles } => {
                let filling = &self.queues[Pipe::Mte2 as usize];
                if filling.copy_at.is_some_and(|start| start <= ready) {
                    return None;
                }
                let overlap = (filling.landed.time - ready).clamp(0.0, cycles);
                let cycles = cycles + overlap * chip.l1_contention;
                let pass = Pass { start: ready, end: ready + cycles };
                self.count(pipe, it.op, cycles, shared);
                return Some(self.work(pipe, it.op, pass, cycles, chip.mte1_latency_cycles));
            }
            Action::Mmad { cycles, unit_flag } => {
                let (cycles, latency) = (cycles[it.carried as usize], chip.mmad_latency_cycles);
                let followed = follow(&mut self.emptied, it.step, unit_flag, ready, cycles)?;
                let (pass, link) = self.behind(pipe, it.op, followed, cycles, shared);
                if unit_flag.is_some_and(|flag| flag.releases) {
                    let landing = Pass { start: pass.start + latency, end: pass.end + latency };
                    self.filled.release(landing, link);
                }
                return Some(self.work(pipe, it.op, pass, cycles, latency));
            }
            Action::Drain { cycles, unit_flag } => {
                let followed = follow(&mut self.filled, it.step, unit_flag, ready, cycles)?;
                let (pass, link) = self.behind(pipe, it.op, followed, cycles, shared);
                if unit_flag.is_some_and(|flag| flag.releases) {
                    self.emptied.release(pass, link);
                }
                return Some(self.work(pipe, it.op, pass, cycles, chip.mte1_latency_cycles));
            }
            Action::Transfer { ref transfer, unit_flag } => {
                let cycles = transfer.own_cycles();
                let (Pass { start, .. }, leader) =
                    follow(&mut self.filled, it.step, unit_flag, ready, cycles)?;
                if let Some(link) = leader {
                    self.hold(pipe, Moment::at(start, link), Via::Wait(it.op), shared);
                }
                self.queues[pipe as usize].copy_at = Some(start);
                shared.request_copy(start, self.requester.core, pipe);
                return None;
            }
            Action::Set { flag, .. } => {
                self.flags[flag].push_back(landed);
                at_once
            }
            Action::Wait { flag } => self.flags[flag].pop_front()?.delayed(chip.flag_cycles),
            Action::Lock { blocks: false, .. } => at_once,
            Action::Lock { mutex, .. } => {
                self.mutexes[mutex].free_at(it.carried)?.delayed(chip.flag_cycles)
            }
            Action::Unlock { mutex } => {
                self.mutexes[mutex].unlock(it.carried, landed);
                at_once
            }
            Action::Barrier => landed,
            Action::BarrierAll => self.idle_at()?,
            Action::Signal(flag) => {
                shared.signals.send(Channel::of(flag, id, shared.launch, false), id, landed);
                at_once
            }
            Action::Await(flag) => {
                // Modes 0 to 2 raise one counter, so a wait in any of them hears all three.
                let signalled = (if flag.mode == 4 { 4..=4 } else { 0..=2 }).find_map(|mode| {
                    let channel =
                        Channel::of(CrossCoreFlag { mode, ..flag }, id, shared.launch, true);
                    shared.signals.hear(channel, id, self.requester.core)
                })?;
                signalled.delayed(chip.cross_core_cycles)
            }
            Action::SyncAll { vector_only: true } if id.kind == CoreKind::Cube => at_once,
            Action::SyncAll { vector_only } => self.sync_all(vector_only, at_once, shared)?,
            Action::SetModes { hf32, adds } => {
                (self.hf32, self.adds) = (hf32.unwrap_or(self.hf32), adds.unwrap_or(self.adds));
                at_once
            }
        };
        if resume.time > ready {
            self.hold(pipe, resume, Via::Wait(it.op), shared);
        }
        let resume = resume.time.max(ready);
        self.queues[pipe as usize].free_at = resume;
        Some(resume)
    }

    /// Runs the copy at the head of `pipe`, now that no other core's starts earlier.
    pub fn copy(&mut self, pipe: Pipe, shared: &mut Shared) {
        let queue = &mut self.queues[pipe as usize];
        let (Some(start), Some(it)) = (queue.copy_at.take(), queue.front()) else { return };
        let Action::Transfer { ref transfer, unit_flag } = shared.costs.ops[it.op as usize].action
        else {
            return;
        };
        let offset = self.program.steps[it.step as usize].gm_offset;
        let served = shared.memory.serve(transfer, offset, it.carried != 0, self.requester, start);
        let handed = follow(&mut self.filled, it.step, unit_flag, start, transfer.own_cycles());
        let pass = Pass { start, end: handed.map_or(served.end, |it| it.0.end.max(served.end)) };
        if unit_flag.is_some_and(|flag| flag.releases) {
            self.emptied.release(pass, self.queues[pipe as usize].link);
        }
        self.count(pipe, it.op, served.own_cycles, shared);
        shared.tally[it.op as usize].l2_bytes += served.l2_bytes;
        self.work(pipe, it.op, pass, served.end - start, served.latency);
        self.queues[pipe as usize].pop(start);
    }

    /// Accounts for `cycles` of work on L0C, and returns its pass and what that follows from.
    fn behind(
        &mut self,
        pipe: Pipe,
        op: u32,
        (pass, leader): Followed,
        cycles: f64,
        shared: &mut Shared,
    ) -> (Pass, Link) {
        if let Some(link) = leader {
            self.hold(pipe, Moment::at(pass.end - cycles, link), Via::Wait(op), shared);
        }
        self.count(pipe, op, cycles, shared);
        (pass, self.queues[pipe as usize].link)
    }

    fn count(&mut self, pipe: Pipe, op: u32, cycles: f64, shared: &mut Shared) {
        self.queues[pipe as usize].load += cycles;
        shared.tally[op as usize].add(cycles);
    }

    /// Occupies `pipe` for a pass, of which `cycles` are work and the rest waiting for UnitFlag.
    fn work(&mut self, pipe: Pipe, op: u32, pass: Pass, cycles: f64, latency: f64) -> f64 {
        self.queues[pipe as usize].work(cycles, pass.end, latency);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(pipe, op, pass.start, pass.end + latency);
        }
        pass.start
    }

    /// When all pipes are idle, or `None` while any has instructions queued.
    fn idle_at(&self) -> Option<Moment> {
        self.queues.iter().all(|queue| queue.front().is_none()).then(|| self.drained())
    }

    fn sync_all(
        &mut self,
        vector_only: bool,
        ready: Moment,
        shared: &mut Shared,
    ) -> Option<Moment> {
        let (channel, id) = (Channel::SyncAll { vector_only }, self.program.id);
        if !self.arrived_at_sync {
            shared.signals.send(channel, id, ready.latest(self.idle_at()?));
            self.arrived_at_sync = true;
        }
        let last_arrival = shared.signals.hear(channel, id, self.requester.core)?;
        self.arrived_at_sync = false;
        Some(last_arrival.delayed(shared.chip.cross_core_cycles))
    }
}

/// The pass of an instruction over L0C, behind the other pipe if it takes part in UnitFlag.
fn follow(
    leader: &mut Handover,
    step: u32,
    unit_flag: Option<UnitFlag>,
    ready: f64,
    cycles: f64,
) -> Option<Followed> {
    match unit_flag {
        Some(flag) => leader.follow(step, flag.span, ready, cycles),
        None => Some((Pass { start: ready, end: ready + cycles }, None)),
    }
}

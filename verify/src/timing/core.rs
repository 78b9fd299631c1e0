//! One physical core: in-order issue into per-pipe queues, and each pipe running its own in order.
//!
//! A core works out the times of all that it can, however far ahead, and stops only where another
//! core matters: at a copy from or to GM, and at a cross-core flag.

use std::collections::VecDeque;

use super::cost::{Action, UnitFlag};
use super::handover::{Handover, Pass};
use super::memory::Requester;
use super::queue::{Issued, Queue};
use super::shared::Shared;
use super::signals::Channel;
use super::timeline::Recorder;
use crate::schedule::{Core, CoreKind, CrossCoreFlag, Pipe};

const SCALAR: usize = Pipe::S as usize;

#[derive(Clone, Copy, Default)]
struct MutexState {
    locks_issued: u32,
    unlocks: u32,
    unlocked_at: f64,
}

pub(super) struct PhysicalCore<'a> {
    pub program: &'a Core,
    requester: Requester,
    next_step: usize,
    /// One bit for each pipe that this kind of core has.
    pipe_mask: u8,
    pub queues: [Queue; Pipe::ALL.len()],
    /// For each flag, the times of the sets that no wait has taken yet.
    flags: Vec<VecDeque<f64>>,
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

    pub fn drained_at(&self) -> f64 {
        self.queues.iter().map(Queue::drained_at).fold(0.0, f64::max)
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
                let mut issued =
                    Issued { time, step: self.next_step as u32, op: step.op, carried: 0 };
                if cost.pipe == Pipe::S {
                    issued.carried = self.turn_at_mutex(&cost.action);
                    let Some(_) = self.run(Pipe::S, issued, &cost.action, shared) else { break };
                    self.note_issue(issued.step, &cost.action);
                } else {
                    let Some(room_at) = self.queues[cost.pipe as usize].room_at() else { break };
                    issued.time = time.max(room_at);
                    issued.carried = self.note_issue(issued.step, &cost.action);
                    self.queues[cost.pipe as usize].push(issued);
                    self.queues[SCALAR].free_at = issued.time;
                }
                self.queues[SCALAR].busy += issue_cycles;
            }
            self.next_step += 1;
        }
        self.next_step > first
    }

    fn turn_at_mutex(&self, action: &Action) -> u32 {
        if let Action::Lock { mutex } = *action { self.mutexes[mutex].locks_issued } else { 0 }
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
            Action::Lock { mutex } => {
                self.mutexes[mutex].locks_issued += 1;
                return self.mutexes[mutex].locks_issued - 1;
            }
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
        let queue = &self.queues[pipe as usize];
        let ready = queue.free_at.max(it.time);
        let landed = queue.landed_at.max(ready);
        let id = self.program.id;
        let resume = match *action {
            Action::Nothing => ready,
            Action::Work { cycles, latency } => {
                let pass = Pass { start: ready, end: ready + cycles };
                return Some(self.work(pipe, it.op, pass, cycles, latency));
            }
            Action::Load { cycles } => {
                let filling = &self.queues[Pipe::Mte2 as usize];
                if filling.copy_at.is_some_and(|start| start <= ready) {
                    return None;
                }
                let overlap = (filling.landed_at - ready).clamp(0.0, cycles);
                let cycles = cycles + overlap * chip.l1_contention;
                let pass = Pass { start: ready, end: ready + cycles };
                return Some(self.work(pipe, it.op, pass, cycles, chip.mte1_latency_cycles));
            }
            Action::Mmad { cycles, unit_flag } => {
                let (cycles, latency) = (cycles[it.carried as usize], chip.mmad_latency_cycles);
                let pass = follow(&mut self.emptied, it.step, unit_flag, ready, cycles)?;
                if unit_flag.is_some_and(|flag| flag.releases) {
                    self.filled
                        .release(Pass { start: pass.start + latency, end: pass.end + latency });
                }
                return Some(self.work(pipe, it.op, pass, cycles, latency));
            }
            Action::Drain { cycles, unit_flag } => {
                let pass = follow(&mut self.filled, it.step, unit_flag, ready, cycles)?;
                if unit_flag.is_some_and(|flag| flag.releases) {
                    self.emptied.release(pass);
                }
                return Some(self.work(pipe, it.op, pass, cycles, chip.mte1_latency_cycles));
            }
            Action::Transfer { ref transfer, unit_flag } => {
                let cycles = transfer.own_cycles();
                let start = follow(&mut self.filled, it.step, unit_flag, ready, cycles)?.start;
                self.queues[pipe as usize].copy_at = Some(start);
                shared.request_copy(start, self.requester.core, pipe);
                return None;
            }
            Action::Set { flag, .. } => {
                self.flags[flag].push_back(landed);
                ready
            }
            Action::Wait { flag } => ready.max(self.flags[flag].pop_front()? + chip.flag_cycles),
            Action::Lock { mutex } => match self.mutexes[mutex] {
                MutexState { unlocks, .. } if unlocks < it.carried => return None,
                MutexState { unlocked_at, .. } => ready.max(unlocked_at + chip.flag_cycles),
            },
            Action::Unlock { mutex } => {
                self.mutexes[mutex].unlocks += 1;
                self.mutexes[mutex].unlocked_at = landed;
                ready
            }
            Action::Barrier => landed,
            Action::BarrierAll => ready.max(self.idle_at()?),
            Action::Signal(flag) => {
                shared.signals.send(Channel::of(flag, id, shared.launch, false), id, landed);
                ready
            }
            Action::Await(flag) => {
                // Modes 0 to 2 raise one counter, so a wait in any of them hears all three.
                let signalled = (if flag.mode == 4 { 4..=4 } else { 0..=2 }).find_map(|mode| {
                    let channel =
                        Channel::of(CrossCoreFlag { mode, ..flag }, id, shared.launch, true);
                    shared.signals.hear(channel, id, self.requester.core)
                })?;
                ready.max(signalled + chip.cross_core_cycles)
            }
            Action::SyncAll { vector_only: true } if id.kind == CoreKind::Cube => ready,
            Action::SyncAll { vector_only } => self.sync_all(vector_only, ready, shared)?,
            Action::SetModes { hf32, adds } => {
                (self.hf32, self.adds) = (hf32.unwrap_or(self.hf32), adds.unwrap_or(self.adds));
                ready
            }
        };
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
        let pass = Pass { start, end: handed.map_or(served.end, |it| it.end.max(served.end)) };
        if unit_flag.is_some_and(|flag| flag.releases) {
            self.emptied.release(pass);
        }
        self.work(pipe, it.op, pass, served.end - start, served.latency);
        self.queues[pipe as usize].pop(start);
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
    fn idle_at(&self) -> Option<f64> {
        self.queues.iter().all(|queue| queue.front().is_none()).then(|| self.drained_at())
    }

    fn sync_all(&mut self, vector_only: bool, ready: f64, shared: &mut Shared) -> Option<f64> {
        let (channel, id) = (Channel::SyncAll { vector_only }, self.program.id);
        if !self.arrived_at_sync {
            shared.signals.send(channel, id, ready.max(self.idle_at()?));
            self.arrived_at_sync = true;
        }
        let last_arrival = shared.signals.hear(channel, id, self.requester.core)?;
        self.arrived_at_sync = false;
        Some(last_arrival + shared.chip.cross_core_cycles)
    }
}

/// The pass of an instruction over L0C, behind the other pipe if it takes part in UnitFlag.
fn follow(
    leader: &mut Handover,
    step: u32,
    unit_flag: Option<UnitFlag>,
    ready: f64,
    cycles: f64,
) -> Option<Pass> {
    match unit_flag {
        Some(flag) => leader.follow(step, flag.span, ready, cycles),
        None => Some(Pass { start: ready, end: ready + cycles }),
    }
}

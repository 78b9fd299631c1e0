//! The event loop: places blocks on cores, and serves all cores' copies in order of time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::core::PhysicalCore;
use super::cost::Costs;
use super::memory::{MemorySystem, Requester, Traffic};
use super::shared::Shared;
use super::signals::Signals;
use super::start::Start;
use super::tally::{OpTally, Outcome};
use super::timeline::Recorder;
use super::trail::{Moment, Trail, Unit, Via};
use super::{Busy, Timeline, Timing, TimingError};
use crate::schedule::{Buffer, Core, CoreKind, Pipe, Schedule};
use crate::{Chip, L2State, Problem};

/// Models the time of a schedule. With `trace`, the result holds a [`Timeline`].
///
/// The same arguments always give the same result. Only the times are modelled: a schedule with
/// races or bad operands still gets one, and [`TimingError`] is for one that never ends.
pub fn simulate(
    schedule: &Schedule,
    chip: &Chip,
    l2: L2State,
    trace: bool,
) -> Result<Timing, TimingError> {
    run(schedule, chip, l2, trace, Trail::new(false)).map(|(timing, _)| timing)
}

/// [`simulate`], with what it takes to say where the time went.
pub(super) fn run(
    schedule: &Schedule,
    chip: &Chip,
    l2: L2State,
    trace: bool,
    trail: Trail,
) -> Result<(Timing, Outcome), TimingError> {
    if schedule.cores.is_empty() {
        let timing = Timing { timeline: trace.then(Timeline::default), ..Timing::default() };
        return Ok((timing, Outcome::default()));
    }
    let costs = Costs::new(&schedule.ops, chip);
    let mut shared = Shared {
        chip,
        costs: &costs,
        launch: &schedule.launch,
        memory: MemorySystem::new(schedule, &costs, chip, l2),
        signals: Signals::new(schedule.launch),
        copies: BinaryHeap::new(),
        trail,
        tally: vec![OpTally::default(); schedule.ops.len()],
    };
    let mut placement = Placement::new(schedule, &shared, Start::of(schedule, chip, l2));
    if trace {
        let count = placement.cores.len();
        for core in &mut placement.cores {
            core.recorder = Some(Recorder::new(core.program.id, chip, count));
        }
    }
    placement.run(&mut shared);

    let cores = placement.cores;
    if let Some((core, step)) = cores.iter().find_map(|it| Some((it, it.unfinished_step()?))) {
        return Err(TimingError::Deadlock { core: core.program.id.to_string(), step });
    }
    let mut timing = summarise(&cores, &shared.memory.traffic, &schedule.problem, chip);
    let outcome = outcome(&cores, shared);
    timing.timeline = trace.then(|| Timeline::new(cores.into_iter().filter_map(|it| it.recorder)));
    Ok((timing, outcome))
}

/// The blocks of a launch on the cores of a chip. Blocks beyond the chip's cores run in waves.
struct Placement<'a> {
    /// The cores of one block are neighbours.
    cores: Vec<PhysicalCore<'a>>,
    /// All programs, in the same order.
    programs: Vec<&'a Core>,
    per_block: usize,
    /// For each physical core, its current program's index.
    running: Vec<usize>,
}

impl<'a> Placement<'a> {
    fn new(schedule: &'a Schedule, shared: &Shared, start: Start) -> Self {
        let launch = &schedule.launch;
        let mut programs = Vec::from_iter(&schedule.cores);
        programs.sort_by_key(|core| (launch.place_of(core.id).0, core.id));
        let cubes = launch.kind.cores_per_block(CoreKind::Cube) as usize;
        let per_block = cubes + launch.kind.cores_per_block(CoreKind::Vector) as usize;
        let per_pair = if cubes == 0 { 2 } else { per_block };
        let first_wave = programs.iter().take(shared.chip.cube_cores as usize * per_pair);
        let cores: Vec<_> = (first_wave.enumerate())
            .map(|(core, program)| {
                let pair = core / per_pair;
                let mut core = PhysicalCore::new(program, Requester { core, pair }, shared);
                core.restart(program, start.on(pair));
                core
            })
            .collect();
        Self { running: (0..cores.len()).collect(), cores, programs, per_block }
    }

    fn run(&mut self, shared: &mut Shared) {
        shared.signals.woken.extend((0..self.cores.len()).rev());
        loop {
            let core = if let Some(core) = shared.signals.woken.pop() {
                core
            } else if let Some(Reverse((_, core, pipe))) = shared.copies.pop() {
                self.cores[core].copy(pipe, shared);
                core
            } else {
                return;
            };
            self.cores[core].advance(shared);
            if self.running[core] + self.cores.len() < self.programs.len() {
                self.start_next_block(core, shared);
            }
        }
    }

    /// If the block on `core` is over, starts the one that follows it there.
    fn start_next_block(&mut self, core: usize, shared: &mut Shared) {
        let first = core - core % self.per_block;
        let block = &self.cores[first..first + self.per_block];
        if block.iter().any(|core| core.unfinished_step().is_some()) {
            return;
        }
        let over = block.iter().map(PhysicalCore::drained).fold(Moment::default(), Moment::latest);
        for core in first..first + self.per_block {
            self.running[core] += self.cores.len();
            if let Some(program) = self.programs.get(self.running[core]) {
                self.cores[core].restart(program, over.time);
                self.cores[core].hold(Pipe::S, over, Via::NextBlock, shared);
                shared.signals.woken.push(core);
            }
        }
    }
}

fn outcome(cores: &[PhysicalCore], shared: Shared) -> Outcome {
    let queues = cores.iter().flat_map(|core| &core.queues);
    // A path that ended with the last instruction would blame the kernel's closing waits.
    let end = queues.map(|queue| queue.landed).fold(Moment::default(), Moment::latest);
    let loads = cores.iter().flat_map(|core| {
        Pipe::ALL.map(|pipe| {
            let queue = &core.queues[pipe as usize];
            let cycles = if pipe == Pipe::S { queue.busy } else { queue.load };
            (Unit { kind: core.program.id.kind, pipe }, core.requester, cycles)
        })
    });
    let op = |(op, tally)| OpTally {
        full_rate: shared.costs.transfer(op).map(|it| (it.pattern.moved, it.full_rate_cycles)),
        ..tally
    };
    let cubes = cores.iter().filter(|core| core.program.id.kind == CoreKind::Cube);
    let done = cubes.map(|core| core.queues.iter().map(|it| it.landed.time).fold(0.0, f64::max));
    let idle = Vec::from_iter(done.filter(|&time| time > 0.0).map(|time| end.time - time));
    Outcome {
        idle_at_end: idle.iter().sum::<f64>() / idle.len().max(1) as f64,
        path: shared.trail.path_to(end),
        end,
        loads: loads.filter(|load| load.2 > 0.0).collect(),
        ops: (0..).zip(shared.tally).map(op).collect(),
        traffic: shared.memory.traffic,
    }
}

fn summarise(cores: &[PhysicalCore], traffic: &Traffic, problem: &Problem, chip: &Chip) -> Timing {
    let mean_us = |kind: CoreKind, pipe: Pipe| {
        let works = |core: &&PhysicalCore| core.queues.iter().any(|queue| queue.landed.time > 0.0);
        let in_use = cores.iter().filter(|core| core.program.id.kind == kind).filter(works);
        let (count, cycles) = in_use
            .fold((0, 0.0), |(count, sum), it| (count + 1, sum + it.queues[pipe as usize].busy));
        cycles / f64::from(count.max(1)) / chip.cycles_per_us()
    };
    let cubes_load = mean_us(CoreKind::Cube, Pipe::Mte2) > 0.0;
    let loading = if cubes_load { CoreKind::Cube } else { CoreKind::Vector };
    let busy_us = Busy {
        mmad: mean_us(CoreKind::Cube, Pipe::M),
        mte1: mean_us(CoreKind::Cube, Pipe::Mte1),
        mte2: mean_us(loading, Pipe::Mte2),
        fixpipe: mean_us(CoreKind::Cube, Pipe::Fix),
        vector: mean_us(CoreKind::Vector, Pipe::V),
        mte3: mean_us(CoreKind::Vector, Pipe::Mte3),
        scalar: mean_us(loading, Pipe::S),
    };
    let cycles = cores.iter().map(PhysicalCore::drained_at).fold(0.0, f64::max);
    let gm_read_bytes = traffic.missed.iter().sum();
    let ratio = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
    Timing {
        time_us: chip.launch_us + cycles / chip.cycles_per_us(),
        busy_us,
        limiting_pipe: busy_us.busiest(),
        gm_read_bytes,
        gm_write_bytes: traffic.gm_written as u64,
        l2_hit_rate: ratio(traffic.read - gm_read_bytes, traffic.read),
        gm_reads_of_a: ratio(traffic.missed[Buffer::A as usize], problem.a_bytes()),
        gm_reads_of_b: ratio(traffic.missed[Buffer::B as usize], problem.b_bytes()),
        timeline: None,
    }
}

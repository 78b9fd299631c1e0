//! The time of a cube kernel: the slowest of its pipes, plus filling and draining the pipeline.

use cubesmith_verify::L2State;

use super::gm::{GmTraffic, gm_traffic};
use super::load::Load;
use super::operand::{Operand, operands};
use super::{Estimate, vector};
use crate::plan::{Kernel, Target};
use crate::rules::choice::Choice;
use crate::rules::order::block_count;

/// The larger of two times that overlap through a queue. Near a tie the queue sometimes runs dry,
/// so the result is a little more than either: 4.4% at a tie, and 0.2% at a ratio of 0.8.
fn overlapped(a: f64, b: f64) -> f64 {
    let (less, more) = (a.min(b), a.max(b));
    more * (1.0 + 0.044 * (less / more).powi(14))
}

/// The slowest core's copies from GM, in cycles.
struct Copies {
    /// At its own rate, with nothing shared holding it back.
    own: f64,
    /// With its waits for L2 and GM: all of them, the first job's, and the first stage's.
    all: f64,
    first_job: f64,
    first_stage: f64,
    /// The mean latency of a stage.
    latency: f64,
    gm: GmTraffic,
}

impl Copies {
    fn of(choice: &Choice, target: &Target, load: &Load, operands: &[Operand; 2]) -> Self {
        let (chip, layout) = (&target.chip, &choice.tiling.layout);
        let cores = (choice.tiling.cores as f64).min(load.all_jobs.ceil());
        let copied = |side: usize, panels: f64, cores: f64| {
            let (run, per_core) = (operands[side].run, panels / cores);
            if run > 1.0 { cores * (per_core / run).ceil().min(per_core.max(1.0)) } else { panels }
        };
        let panel = operands.map(|it| {
            (it.panel_bytes * it.charge.core / chip.mte2_bytes_per_cycle)
                .max(it.chunks * chip.l1_copy_min_cycles)
        });
        let own =
            copied(0, load.panels[0], 1.0) * panel[0] + copied(1, load.panels[1], 1.0) * panel[1];
        let bytes = [0, 1]
            .map(|side| copied(side, load.all_panels[side], cores) * operands[side].panel_bytes);
        let gm = gm_traffic(choice, target, operands, bytes, load.jobs);

        let at_l2 = operands.map(|it| {
            it.charge.l2 * (cores / it.panels_per_wave / chip.same_address_cores).max(1.0)
        });
        let output = (layout.batches * layout.m * layout.n * choice.shape.out_bytes) as f64;
        let early_output = output * (1.0 - load.jobs.recip());
        let l2 =
            (bytes[0] * at_l2[0] + bytes[1] * at_l2[1] + early_output) / chip.l2_bytes_per_cycle();
        let first_l2 = cores
            * (operands[0].panel_bytes * at_l2[0] + operands[1].panel_bytes * at_l2[1])
            / chip.l2_bytes_per_cycle();
        let slowest = |own: f64, l2: f64, gm_bytes: f64| {
            overlapped(own.max(l2), gm_bytes / chip.gm_bytes_per_cycle())
        };

        // The first wave finds L2 empty and the last may be thin, and no wave makes up for another.
        let first_own = (panel[0] + panel[1]).min(own);
        let first_job = slowest(first_own, first_l2.min(l2), gm.first_wave);
        let later = if load.jobs > 1.0 {
            slowest(own - first_own, (l2 - first_l2).max(1.0), gm.total - gm.first_wave)
        } else {
            0.0
        };
        let first_stage_own = panel[0] / operands[0].chunks + panel[1] / operands[1].chunks;
        let missing = (gm.total / (bytes[0] + bytes[1])).min(1.0).sqrt();
        Self {
            own,
            all: (first_job + later).max(gm.total / chip.gm_bytes_per_cycle()),
            first_job,
            first_stage: first_job * first_stage_own / (panel[0] + panel[1]),
            latency: chip.read_latency_cycles + miss_latency(target) * missing,
            gm,
        }
    }
}

pub(super) fn miss_latency(target: &Target) -> f64 {
    if target.l2 == L2State::Warm { 0.0 } else { target.chip.gm_latency_cycles }
}

/// From the first copy's start to the last Mmad's end, without the first copy's latency.
fn pipeline_cycles(l1_stages: f64, load: &Load, copies: &Copies, stages_per_job: f64) -> f64 {
    let stages = stages_per_job * load.jobs;
    let working = load.busy - load.stall;
    let (job, stage) = (working / load.jobs, working / stages);
    let late_start = copies.first_stage.max(copies.first_job - job + stage);
    let by_cube = late_start + load.busy - load.last.stall;

    // A stage of whole batches holds several blocks, with their waits for L0C between them.
    let last_stage = if stages_per_job > 1.0 {
        load.last.k_loop / stages_per_job
    } else {
        (load.busy / load.jobs - load.last.stall).max(stage)
    };
    let by_copies = copies.all + last_stage;

    // A stage is refilled only once it is drained, so few or small stages expose the latency.
    let round_trip = (copies.own + working) / stages + copies.latency;
    let by_latency = copies.first_stage
        + (stages - l1_stages).max(0.0) / l1_stages * round_trip
        + stage * l1_stages.min(stages);
    if stages <= l1_stages {
        by_cube.max(by_copies)
    } else {
        overlapped(overlapped(by_cube, by_copies), by_latency)
    }
}

pub(super) fn estimate(choice: &Choice, target: &Target) -> Estimate {
    let (chip, tiling) = (&target.chip, &choice.tiling);
    let load = Load::of(choice, chip);
    let operands = operands(choice, chip);
    let copies = Copies::of(choice, target, &load, &operands);
    let stages_per_job = operands[0].chunks.max(operands[1].chunks);
    let pipeline = pipeline_cycles(tiling.l1_stages as f64, &load, &copies, stages_per_job);
    let fill = chip.read_latency_cycles + miss_latency(target) + load.last.lead;

    let is_split = Kernel::of(choice) == Kernel::StreamK;
    let reduce = is_split.then(|| vector::reduce(choice, target, copies.gm.workspace_in_l2));
    // Whole blocks run after the slices, and hide that much of the sum.
    let whole_rounds = ((block_count(tiling) - tiling.split.blocks) / tiling.cores) as f64;
    let exposed =
        reduce.map_or(0.0, |(_, cycles)| (cycles - whole_rounds * load.last.k_loop).max(0.0));

    let us = |cycles: f64| cycles / chip.cycles_per_us();
    Estimate {
        total_us: chip.launch_us + us(fill + pipeline + load.last.tail + exposed),
        mmad_us: us(load.mmad),
        mte1_us: us(load.mte1),
        mte2_us: us(copies.all),
        fixpipe_us: us(load.fixpipe),
        vector_us: reduce.map_or(0.0, |(parts, _)| parts.sum_us),
        l0c_stall_us: us(load.stall - load.last.stall),
        gm_bytes: copies.gm.total,
        reduce: reduce.map(|(parts, _)| parts),
    }
}

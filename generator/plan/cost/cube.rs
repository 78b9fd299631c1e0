//! The time of a cube kernel: the slowest of its pipes, plus filling and draining the pipeline.

use cubesmith_verify::{Chip, L2State};

use super::block::{BlockCost, Work};
use super::traffic::{self, Operand};
use super::{Estimate, vector};
use crate::plan::{Kernel, Target};
use crate::rules::arith::padded;
use crate::rules::choice::{ACCUMULATOR_BYTES, Choice};
use crate::rules::order::{block_count, blocks_per_batch, group_count};
use crate::rules::tiling::DEAL_RUNS;

/// What the slowest core does. A *job* is what passes through L1 as a unit: a block, or a group of
/// whole batches.
#[derive(Debug, Clone, Copy, Default)]
struct Load {
    jobs: f64,
    /// All cores' jobs.
    all_jobs: f64,
    /// Cycles in each pipe, and `busy` in all of them with their waits for each other.
    mmad: f64,
    mte1: f64,
    fixpipe: f64,
    stall: f64,
    busy: f64,
    /// Full panels of A and of B that it copies, before any is kept.
    panels: [f64; 2],
    /// The same for all cores.
    all_panels: [f64; 2],
    last: BlockCost,
}

impl Load {
    /// Adds `count` blocks, of which each copies these shares of a panel.
    fn add(&mut self, count: f64, block: BlockCost, panels: [f64; 2]) {
        if count > 0.0 {
            self.mmad += count * block.mmad;
            self.mte1 += count * block.mte1;
            self.fixpipe += count * block.fixpipe;
            self.stall += count * block.stall;
            self.busy += count * (block.k_loop + block.stall);
            self.panels = [0, 1].map(|side| self.panels[side] + count * panels[side]);
            self.last = block;
        }
    }
}

/// The mean block's share of a full one, along M and along N.
fn fullness(choice: &Choice) -> [f64; 2] {
    let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
    [(layout.m, tiling.base_m), (layout.n, tiling.base_n)].map(|(extent, base)| {
        padded(extent) as f64 / (extent.div_ceil(base) * base.min(padded(extent))) as f64
    })
}

/// The load of a kernel that deals whole batches.
fn batch_load(choice: &Choice, chip: &Chip) -> Load {
    let tiling = &choice.tiling;
    let per_group = tiling.batch_l1 as f64;
    let batches = if tiling.order.deal == DEAL_RUNS {
        tiling.layout.batches.div_ceil(tiling.cores) as f64
    } else {
        (group_count(tiling).div_ceil(tiling.cores) * tiling.batch_l1).min(tiling.layout.batches)
            as f64
    };
    let [tall, wide] = fullness(choice);
    let blocks = blocks_per_batch(tiling) as f64;
    let block = BlockCost::of_largest(choice, chip);
    let mut load = Load::default();
    if Kernel::of(choice) == Kernel::IterBatchStreamed {
        load.add(batches * blocks * tall * wide, block, [1.0 / wide, 1.0 / tall]);
        (load.jobs, load.all_jobs) = (batches * blocks, block_count(tiling) as f64);
        load.all_panels = [tall, wide].map(|share| share * load.all_jobs);
    } else {
        load.add(batches / tiling.batch_l0 as f64 * blocks * tall * wide, block, [0.0; 2]);
        (load.jobs, load.all_jobs) =
            ((batches / per_group).ceil(), tiling.layout.batches as f64 / per_group);
        (load.panels, load.all_panels) = ([batches / per_group; 2], [load.all_jobs; 2]);
    }
    load
}

/// The load of a kernel that deals blocks, the last of them perhaps cut.
fn block_load(choice: &Choice, chip: &Chip) -> Load {
    let (tiling, split, k) = (&choice.tiling, &choice.tiling.split, choice.tiling.layout.k);
    let whole = block_count(tiling) - split.blocks;
    let parts = split.blocks * split.grid_m * split.grid_n * split.grid_k;
    let rounds = (whole + parts).div_ceil(tiling.cores);
    let whole_rounds = whole.div_ceil(tiling.cores);
    let [tall, wide] = fullness(choice);
    // Over a few rounds some core gets only full blocks; over many, each gets its share of edges.
    let mixing = 1.0 - (4.0 / whole_rounds.max(4) as f64).sqrt();
    let mean = |share: f64| 1.0 - mixing * (1.0 - share);
    let full = Work::largest(choice, k, choice.shape.out_bytes);
    let whole_block = BlockCost::of(choice, chip, full);
    let add_whole = |load: &mut Load| {
        load.add(
            whole_rounds as f64 * mean(tall * wide),
            whole_block,
            [1.0 / mean(wide), 1.0 / mean(tall)],
        );
    };

    let mut load =
        Load { jobs: rounds as f64, all_jobs: (whole + parts) as f64, ..Load::default() };
    let (mut cut_a, mut cut_b) = (split.grid_n as f64, split.grid_m as f64);
    let part_rounds = (rounds - whole_rounds) as f64;
    if split.grid_k > 1 {
        // With no whole block, a panel is one slice deep.
        let depth = if whole == 0 { 1.0 } else { split.slice_k as f64 / k as f64 };
        let slice = Work::largest(choice, split.slice_k, ACCUMULATOR_BYTES);
        load.add(part_rounds, BlockCost::of(choice, chip, slice), [depth; 2]);
        add_whole(&mut load);
        cut_a = depth * k as f64 / split.slice_k as f64;
        cut_b = cut_a;
    } else {
        add_whole(&mut load);
        let (rows, cols) =
            (padded(full.rows.div_ceil(split.grid_m)), padded(full.cols.div_ceil(split.grid_n)));
        let shares = [rows as f64 / full.rows as f64, cols as f64 / full.cols as f64];
        let output_bytes = (full.output_bytes as f64 * shares[0] * shares[1]) as u64;
        if part_rounds > 0.0 {
            load.add(
                part_rounds,
                BlockCost::of(choice, chip, Work { rows, cols, k, output_bytes }),
                shares,
            );
        }
    }
    let cut = split.blocks as f64;
    load.all_panels = [tall * (whole as f64 + cut * cut_a), wide * (whole as f64 + cut * cut_b)];
    load
}

/// Cycles of one core's MTE2 for a panel, when nothing shared holds it back.
fn panel_cycles(chip: &Chip, operand: &Operand, cores: f64) -> f64 {
    let crowding = (cores / operand.panels_per_wave / chip.same_address_cores).max(1.0);
    let moving = operand.panel_bytes * operand.charge.core / chip.mte2_bytes_per_cycle;
    (moving * crowding).max(operand.chunks * chip.l1_copy_min_cycles)
}

pub(super) fn estimate(choice: &Choice, target: &Target) -> Estimate {
    let (chip, tiling) = (&target.chip, &choice.tiling);
    let load = match Kernel::of(choice) {
        Kernel::Asw | Kernel::StreamK => block_load(choice, chip),
        _ => batch_load(choice, chip),
    };
    let operands = traffic::operands(choice, target);
    let cores = (tiling.cores as f64).min(load.all_jobs.ceil());
    let kept = |side: usize, panels: f64, cores: f64| {
        let run = operands[side].run;
        let per_core = panels / cores;
        if run > 1.0 { cores * (per_core / run).ceil().min(per_core.max(1.0)) } else { panels }
    };
    let panel = [0, 1].map(|side| panel_cycles(chip, &operands[side], cores));
    let own = kept(0, load.panels[0], 1.0) * panel[0] + kept(1, load.panels[1], 1.0) * panel[1];
    let copied =
        [0, 1].map(|side| kept(side, load.all_panels[side], cores) * operands[side].panel_bytes);
    let gm = traffic::gm_traffic(choice, target, &operands, copied, load.jobs);
    let layout = &tiling.layout;
    let output = (layout.batches * layout.m * layout.n * choice.shape.out_bytes) as f64;
    let early_output = output * (1.0 - 1.0 / load.jobs);
    let l2_bytes =
        copied[0] * operands[0].charge.l2 + copied[1] * operands[1].charge.l2 + early_output;
    let l2 = l2_bytes / chip.l2_bytes_per_cycle();
    let (gm_cycles, first_gm_cycles) =
        (gm.total / chip.gm_bytes_per_cycle(), gm.first_wave / chip.gm_bytes_per_cycle());

    // A stage is refilled only once it is drained, so few or small stages expose the latency.
    let stages_per_job = operands[0].chunks.max(operands[1].chunks);
    let stages = stages_per_job * load.jobs;
    let miss_latency = if target.l2 == L2State::Warm { 0.0 } else { chip.gm_latency_cycles };
    let missed = (gm.total / (copied[0] + copied[1])).min(1.0);
    let busy = load.busy - load.last.stall;
    let in_turn = (own + busy - load.stall
        + stages * (chip.read_latency_cycles + miss_latency * missed.sqrt()))
        / tiling.l1_stages as f64;
    let refills = (1.0 - tiling.l1_stages as f64 / stages).max(0.0);

    // The first wave finds L2 empty, and later waves cannot make up for its waits.
    let first_own = panel[0] + panel[1];
    let first_copies = first_own.max(first_gm_cycles).max(l2 / load.jobs);
    let first_stage =
        (panel[0] / operands[0].chunks + panel[1] / operands[1].chunks) * first_copies / first_own;
    let stage_work = (load.busy - load.stall) / stages;
    let first_job = (load.busy - load.stall) / load.jobs;
    let late_start = first_stage.max(first_copies - first_job + stage_work);
    let copies = own.max(l2).max(gm_cycles).max(first_copies + (own - first_own).max(0.0));
    let last_stage =
        if stages_per_job > 1.0 { load.last.k_loop / stages_per_job } else { stage_work };
    let group_writes = if stages_per_job == 1.0 {
        (load.busy / load.jobs - last_stage - load.last.stall).max(0.0)
    } else {
        0.0
    };
    let pipeline = (late_start + busy).max(copies + last_stage + group_writes).max(
        first_stage + in_turn * refills + stage_work * tiling.l1_stages as f64 * refills.ceil(),
    );
    let mut cycles =
        chip.read_latency_cycles + miss_latency + load.last.lead + pipeline + load.last.tail;

    let reduce = (Kernel::of(choice) == Kernel::StreamK)
        .then(|| vector::reduce(choice, target, gm.workspace_in_l2));
    let us = |cycles: f64| cycles / chip.cycles_per_us();
    let mut vector_us = 0.0;
    if let Some((parts, after_slices)) = reduce {
        // Whole blocks run after the slices, and hide that much of the sum.
        let whole_rounds = (block_count(tiling) - tiling.split.blocks) / tiling.cores;
        cycles += (after_slices - whole_rounds as f64 * load.last.k_loop).max(0.0);
        vector_us = parts.sum_us;
    }
    Estimate {
        total_us: chip.launch_us + us(cycles),
        mmad_us: us(load.mmad),
        mte1_us: us(load.mte1),
        mte2_us: us(copies),
        fixpipe_us: us(load.fixpipe),
        vector_us,
        l0c_stall_us: us(load.stall - load.last.stall),
        gm_bytes: gm.total,
        reduce: reduce.map(|reduce| reduce.0),
    }
}

//! The work that falls on the slowest cube core.

use cubesmith_verify::Chip;

use super::block::{BlockCost, Work};
use crate::plan::Kernel;
use crate::rules::arith::padded;
use crate::rules::choice::{ACCUMULATOR_BYTES, Choice};
use crate::rules::order::{block_count, blocks_per_batch, group_count};
use crate::rules::tiling::DEAL_RUNS;

/// What the slowest core does. A *job* is what passes through L1 as a unit: a block, or a group of
/// whole batches.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Load {
    pub jobs: f64,
    /// All cores' jobs.
    pub all_jobs: f64,
    /// Cycles in each pipe, and `busy` in all of them with their waits for each other.
    pub mmad: f64,
    pub mte1: f64,
    pub fixpipe: f64,
    pub stall: f64,
    pub busy: f64,
    /// Full panels of A and of B that it copies, before any is kept.
    pub panels: [f64; 2],
    /// The same for all cores.
    pub all_panels: [f64; 2],
    pub last: BlockCost,
}

impl Load {
    pub fn of(choice: &Choice, chip: &Chip) -> Self {
        match Kernel::of(choice) {
            Kernel::Asw | Kernel::StreamK => block_load(choice, chip),
            _ => batch_load(choice, chip),
        }
    }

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

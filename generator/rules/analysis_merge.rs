//! The analysis's merge_batch: idle cube time buys larger copies.

use super::analysis_block::{deepened, stage_depth};
use super::analysis_terms::{
    Condition, Figures, at_least, at_most, balance_point, below, intensity,
};
use super::arith::{FRACTAL, max, min, padded};
use super::choice::{BRANCH_MERGE_BATCH, Choice, Resources, l0c_buffers, plain_choice};
use super::family::MERGE_BATCH;
use super::layout::shares_fixpipe;
use super::memory::placed_in_l1;
use super::shape::{ACCUMULATOR_BYTES, Shape, input_bytes, must_stream};
use super::tiling::{DEAL_RUNS, Layout};

/// Merging starts at two batches.
pub const FEWEST_MERGED: u64 = 2;

/// The five conditions for merging some number of batches, and the room that it takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MergeConditions {
    /// Each core has two groups, so that one loads while the other computes.
    pub core_batches: Condition,
    /// Two merged products fit L0C, padding included.
    pub product_bytes: Condition,
    /// Each core loads enough to keep GM busy.
    pub core_bytes: Condition,
    /// The larger of a stage's two copies is efficient.
    pub tile_bytes: Condition,
    /// The loads still hide the cube, though it discards all but the diagonal.
    pub intensity: Condition,
    /// The merged operands fit the core at least one fractal deep.
    pub depth: Condition,
}

fn merged_rows(shape: &Shape, merged: u64) -> u64 {
    padded(merged * (if shape.trans_a { padded(shape.m) } else { shape.m }))
}

pub fn merge_conditions(
    shape: &Shape,
    layout: &Layout,
    resources: &Resources,
    figures: &Figures,
    merged: u64,
) -> MergeConditions {
    let core_batches = layout.batches / resources.cores;
    let rows = merged_rows(shape, merged);
    let cols = merged * padded(shape.n);
    let depth = stage_depth(shape, resources, rows, cols);
    let batch_bytes = input_bytes(shape, (shape.m + shape.n) * shape.k);
    let tile_bytes = input_bytes(shape, merged * max(shape.m, shape.n) * min(depth, shape.k));
    MergeConditions {
        core_batches: at_least(core_batches, 2 * merged),
        product_bytes: at_most(2 * rows * cols * ACCUMULATOR_BYTES, resources.l0c),
        core_bytes: at_least(core_batches * batch_bytes, figures.min_core_bytes),
        tile_bytes: at_least(tile_bytes, figures.min_tile_bytes),
        intensity: below(intensity(shape.m, shape.n), balance_point(shape, figures) / merged),
        depth: at_least(depth, FRACTAL),
    }
}

fn merge_holds(conditions: &MergeConditions) -> bool {
    conditions.core_batches.met
        && conditions.product_bytes.met
        && conditions.core_bytes.met
        && conditions.tile_bytes.met
        && conditions.intensity.met
        && conditions.depth.met
}

/// The most batches for which the conditions hold; 1 if they fail for two.
pub fn merged_batches(
    shape: &Shape,
    layout: &Layout,
    resources: &Resources,
    figures: &Figures,
) -> u64 {
    let mut merged = 1;
    while merged < layout.axis0.count
        && shares_fixpipe(layout)
        && !must_stream(shape)
        && merge_holds(&merge_conditions(shape, layout, resources, figures, merged + 1))
    {
        merged += 1;
    }
    merged
}

pub fn merging_choice(
    shape: &Shape,
    layout: &Layout,
    resources: &Resources,
    merged: u64,
) -> Choice {
    let single = plain_choice(shape, layout, resources, padded(shape.m), padded(shape.n));
    let rows = merged_rows(shape, merged);
    let cols = merged * padded(shape.n);
    let mut choice = deepened(&single, resources, rows, cols);
    choice.branch = BRANCH_MERGE_BATCH;
    choice.family = MERGE_BATCH;
    choice.unit_flag = false;
    choice.tiling.db_l0c = l0c_buffers(rows, cols, resources.l0c);
    choice.tiling.batch_l1 = merged;
    choice.tiling.batch_l0 = merged;
    choice.tiling.order.deal = DEAL_RUNS;
    placed_in_l1(&choice, resources)
}

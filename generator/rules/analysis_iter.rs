//! The analysis's iter_batch: whole batches dealt to the cores, each input read only once.

use super::analysis_block::{MAX_FIELD_ELEMENTS, full_block_choice};
use super::analysis_terms::{Condition, Figures, THOUSANDTHS, at_least, at_most};
use super::arith::{ceil_div, max, min, round_down};
use super::choice::{BRANCH_ITER_BATCH, Choice, Resources};
use super::family::{ITER_BATCH, ITER_BATCH_STREAMED};
use super::layout::shares_fixpipe;
use super::memory::{l0c_bytes, l1_bytes, placed_in_l1};
use super::order::blocks_per_batch;
use super::shape::{Shape, input_bytes, padded_k};
use super::tiling::{DEAL_RUNS, Layout, SWIZZLE_NONE};

/// Every form would read an input twice.
pub const L1_FORM_NONE: u64 = 0;
/// Forms a and b: a core's only batch is resident, or two batches take turns.
pub const L1_FORM_WHOLE: u64 = 1;
/// Form c: one side is resident, and the other is cut along K.
pub const L1_FORM_ONE_SIDE: u64 = 2;
/// Form d: both sides are cut along K.
pub const L1_FORM_STREAMED: u64 = 3;

/// The first two conditions, and one of the forms, must hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IterConditions {
    pub batches: Condition,
    /// The share of the cores that have work, over all rounds, in thousandths.
    pub balance: Condition,
    /// Bytes of L1 for forms a and b.
    pub whole_bytes: Condition,
    /// Bytes of L1 for form c.
    pub one_side_bytes: Condition,
    /// Form d reads each input once only if a batch is one block.
    pub batch_blocks: Condition,
}

fn busiest_core_batches(layout: &Layout, resources: &Resources) -> u64 {
    ceil_div(layout.batches, resources.cores)
}

/// Form d, which the others start from.
fn dealt_batches(shape: &Shape, layout: &Layout, resources: &Resources) -> Choice {
    let mut choice = full_block_choice(shape, layout, resources);
    choice.branch = BRANCH_ITER_BATCH;
    choice.family = ITER_BATCH_STREAMED;
    choice.tiling.cores = min(resources.cores, layout.batches);
    choice.tiling.order.deal = DEAL_RUNS;
    choice
}

/// Forms a and b, with one batch in a stage.
fn whole_batches(streamed: &Choice, resources: &Resources) -> Choice {
    let stages = min(2, busiest_core_batches(&streamed.tiling.layout, resources));
    let mut choice = *streamed;
    choice.family = ITER_BATCH;
    choice.tiling.l1_stages = stages;
    choice.tiling.a.k = padded_k(&streamed.shape, streamed.shape.k);
    choice.tiling.a.slots = stages;
    choice.tiling.b = choice.tiling.a;
    choice
}

/// Moves small batches together until a copy is efficient, while leaving each core two stages.
fn grouped_batches(single: &Choice, resources: &Resources, figures: &Figures) -> Choice {
    let shape = single.shape;
    let tiling = single.tiling;
    let copy_bytes = input_bytes(&shape, max(shape.m, shape.n) * shape.k);
    let wanted = min(ceil_div(figures.min_tile_bytes, copy_bytes), MAX_FIELD_ELEMENTS);
    let on_hand = ceil_div(busiest_core_batches(&tiling.layout, resources), 2);
    let room = resources.l1 / l1_bytes(single);
    let mut choice = *single;
    choice.tiling.batch_l1 = min(min(wanted, room), min(on_hand, tiling.layout.axis0.count));
    if blocks_per_batch(&tiling) == 1 && shape.k <= tiling.base_k && shares_fixpipe(&tiling.layout)
    {
        let row_bytes = input_bytes(&shape, 2 * tiling.base_k);
        let in_l0a = resources.l0a / (tiling.base_m * row_bytes);
        let in_l0b = resources.l0b / (tiling.base_n * row_bytes);
        let in_l0c = resources.l0c / (2 * l0c_bytes(single));
        let stacked = min(min(in_l0a, in_l0b), min(in_l0c, choice.tiling.batch_l1));
        // Batches that share a Fixpipe cannot use UnitFlag, and fall back on two L0C buffers.
        if stacked > 1 {
            choice.tiling.batch_l0 = stacked;
            choice.unit_flag = false;
            choice.tiling.db_l0c = 2;
        }
    }
    choice
}

/// Form c with slots `depth` deep, keeping A or else B.
fn keeping_one_side(streamed: &Choice, resources: &Resources, keep_a: bool, depth: u64) -> Choice {
    let tiling = streamed.tiling;
    let chunks = ceil_div(padded_k(&streamed.shape, tiling.layout.k), depth);
    let kept_blocks = if keep_a {
        ceil_div(tiling.layout.m, tiling.base_m)
    } else {
        ceil_div(tiling.layout.n, tiling.base_n)
    };
    let mut kept = tiling.a;
    kept.k = depth;
    kept.whole = 1;
    // The next batch's side arrives while this one is in use.
    kept.slots = max(2, chunks * min(2, busiest_core_batches(&tiling.layout, resources)));
    let mut other = tiling.a;
    other.k = depth;
    // A panel that several blocks share must stay until the last of them.
    other.slots = if kept_blocks > 1 { max(2, chunks) } else { 2 };

    let mut choice = *streamed;
    if keep_a {
        choice.tiling.a = kept;
        choice.tiling.b = other;
        choice.tiling.order.rows = kept_blocks;
    } else {
        choice.tiling.a = other;
        choice.tiling.b = kept;
        choice.tiling.order.swizzle = SWIZZLE_NONE;
    }
    choice
}

/// Form c keeps the smaller side, at the deepest slots that fit, or else at the shallowest.
fn one_side_batches(streamed: &Choice, resources: &Resources) -> Choice {
    let keep_a = streamed.shape.m <= streamed.shape.n;
    let base_k = streamed.tiling.base_k;
    let mut depth = streamed.tiling.a.k;
    let mut choice = keeping_one_side(streamed, resources, keep_a, depth);
    while depth > base_k && l1_bytes(&choice) > resources.l1 {
        depth = round_down(depth - 1, base_k);
        choice = keeping_one_side(streamed, resources, keep_a, depth);
    }
    choice
}

pub fn iter_conditions(
    shape: &Shape,
    layout: &Layout,
    resources: &Resources,
    figures: &Figures,
) -> IterConditions {
    let streamed = dealt_batches(shape, layout, resources);
    let places = resources.cores * busiest_core_batches(layout, resources);
    IterConditions {
        batches: at_least(layout.batches, max(2, resources.cores)),
        balance: at_least(layout.batches * THOUSANDTHS / places, figures.min_balance),
        whole_bytes: at_most(l1_bytes(&whole_batches(&streamed, resources)), resources.l1),
        one_side_bytes: at_most(l1_bytes(&one_side_batches(&streamed, resources)), resources.l1),
        batch_blocks: at_most(blocks_per_batch(&streamed.tiling), 1),
    }
}

/// The first form that reads each input only once, if the batches fill the cores.
pub fn l1_form(conditions: &IterConditions) -> u64 {
    if !conditions.batches.met || !conditions.balance.met {
        return L1_FORM_NONE;
    }
    if conditions.whole_bytes.met {
        return L1_FORM_WHOLE;
    }
    if conditions.one_side_bytes.met {
        return L1_FORM_ONE_SIDE;
    }
    if conditions.batch_blocks.met { L1_FORM_STREAMED } else { L1_FORM_NONE }
}

pub fn iterating_choice(
    shape: &Shape,
    layout: &Layout,
    resources: &Resources,
    figures: &Figures,
    form: u64,
) -> Choice {
    let mut choice = dealt_batches(shape, layout, resources);
    if form == L1_FORM_WHOLE {
        choice = grouped_batches(&whole_batches(&choice, resources), resources, figures);
    } else if form == L1_FORM_ONE_SIDE {
        choice = one_side_batches(&choice, resources);
    }
    placed_in_l1(&choice, resources)
}

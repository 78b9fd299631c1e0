//! The plan of a size that nobody declared, under `best`: a few dozen cuts that fill the cores, and the
//! planner's usual pipeline for the fastest.

use super::analysis_block::{FULL_BLOCK_SIDE, deepened, full_block_choice, mmad_depth};
use super::analysis_stream::MIN_SLICE_BYTES;
use super::arith::{ceil_div, max, min, round_down, round_up};
use super::choice::{Choice, Resources, plain_choice};
use super::layout::{can_fold, folded};
use super::memory::{
    LEAST_SCALE_DEPTH, deepest_scales, l1_bytes, most_epilogue_cols, placed_in_l1, scale_depth,
};
use super::order::block_count;
use super::search_cost::{Cut, Rates, costed_cut};
use super::shape::{
    ACCUMULATOR_BYTES, Shape, elements_in, grain_k, grain_m, grain_n, input_bytes, padded_m,
    padded_n,
};
use super::split::{may_split_k, slice_length, split_along_k};
use super::tiling::Layout;
use super::vector::{HANDED_OVER_BYTES, REDUCE_MAX_ELEMENTS, ub_bytes};

/// A block is at most this much longer on one side than a full one, and shorter on the other.
const LONGEST_SIDE: u64 = 2 * FULL_BLOCK_SIDE;
const MOST_STAGES: u64 = 4;
/// A stage this large keeps a core's path from GM busy through the latency of the next.
pub const USUAL_STAGE_BYTES: u64 = 32 * 1024;
/// With this many, no more cores read one address than do in the window.
pub const STARTS_ALONG_K: u64 = 4;
/// Past this many blocks for each core, evening out the last wave gains nothing.
const MANY_WAVES: u64 = 64;

fn cheaper(held: &Cut, other: &Cut) -> Cut {
    if other.cycles < held.cycles { *other } else { *held }
}

/// The widest block of `rows` that fits a core; 0 if none does.
fn widest(shape: &Shape, layout: &Layout, resources: &Resources, rows: u64) -> u64 {
    let in_l0c = resources.l0c / (rows * ACCUMULATOR_BYTES);
    let side = if shape.one_order { FULL_BLOCK_SIDE } else { LONGEST_SIDE };
    let most = min(
        min(in_l0c, 2 * HANDED_OVER_BYTES / (rows * ACCUMULATOR_BYTES)),
        most_epilogue_cols(shape, side),
    );
    let cols = min(round_down(min(most, side), grain_n(shape)), padded_n(shape, layout.n));
    if rows > side || cols == 0 || mmad_depth(shape, resources, rows, cols) == 0 { 0 } else { cols }
}

/// The best of `held` and the cuts with `down` blocks along M.
fn best_of_height(
    shape: &Shape,
    layout: &Layout,
    resources: &Resources,
    rates: &Rates,
    most_slices: u64,
    down: u64,
    held: &Cut,
) -> Cut {
    let cores = resources.cores;
    let rows = padded_m(shape, ceil_div(layout.m, down));
    let most_cols = widest(shape, layout, resources, rows);
    if most_cols == 0 {
        return *held;
    }
    // Rows of B that are copied along N are whole sectors.
    let is_by_rows = !shape.trans_b && !shape.nz_b;
    let unit = min(
        if is_by_rows {
            max(grain_n(shape), elements_in(shape, rates.sector_bytes))
        } else {
            grain_n(shape)
        },
        most_cols,
    );
    let full_cols = if most_cols >= layout.n { most_cols } else { round_down(most_cols, unit) };
    let mut best = cheaper(held, &costed_cut(shape, layout, cores, rates, rows, full_cols, 1));

    // The widths that just fill the fewest waves, and one wave more.
    let strips = layout.batches * ceil_div(layout.m, rows);
    let blocks = strips * ceil_div(layout.n, full_cols);
    let mut waves = ceil_div(blocks, cores);
    while waves <= ceil_div(blocks, cores) + 1 {
        let cols = min(round_up(ceil_div(layout.n, waves * cores / strips), unit), full_cols);
        if cols < full_cols {
            best = cheaper(&best, &costed_cut(shape, layout, cores, rates, rows, cols, 1));
        }
        waves += 1;
    }

    let longest = min(most_slices, input_bytes(shape, layout.k) / MIN_SLICE_BYTES);
    let mut width = full_cols;
    while longest > 1 && 2 * strips * ceil_div(layout.n, width) <= cores {
        let slices = min(
            min(longest, cores / (strips * ceil_div(layout.n, width))),
            REDUCE_MAX_ELEMENTS / width,
        );
        best = cheaper(&best, &costed_cut(shape, layout, cores, rates, rows, width, slices));
        if width < 2 * unit {
            break;
        }
        width = round_down(width / 2, unit);
    }
    best
}

/// Stages as shallow as still copy well, and as many as fit.
fn with_usual_stages(choice: &Choice, resources: &Resources) -> Choice {
    let shape = choice.shape;
    let rows = choice.tiling.base_m;
    let cols = choice.tiling.base_n;
    let mut staged = deepened(choice, resources, rows, cols);
    let mut depth = grain_k(&shape);
    while input_bytes(&shape, depth) < MIN_SLICE_BYTES
        || input_bytes(&shape, 2 * depth * (rows + cols)) <= USUAL_STAGE_BYTES
    {
        depth *= 2;
    }
    if depth < staged.tiling.a.k {
        let mut base_k = depth;
        while base_k > staged.tiling.base_k {
            base_k /= 2;
        }
        staged.tiling.base_k = base_k;
        staged.tiling.a.k = depth;
        staged.tiling.b.k = depth;
    }
    staged.tiling.scales.k = scale_depth(&staged, LEAST_SCALE_DEPTH);
    let mut stages = MOST_STAGES;
    while stages >= 2 {
        staged.tiling.l1_stages = stages;
        staged.tiling.a.slots = stages;
        staged.tiling.b.slots = stages;
        if l1_bytes(&staged) <= resources.l1 {
            break;
        }
        stages -= 1;
    }
    staged.tiling.scales.k = deepest_scales(&staged, resources);
    staged
}

/// An asw or stream_k choice with UnitFlag, for a problem without groups whose K and output are not
/// empty. `most_slices` limits the split of K.
pub fn searched_choice(
    shape: &Shape,
    stored: &Layout,
    resources: &Resources,
    rates: &Rates,
    most_slices: u64,
) -> Choice {
    let layout = if can_fold(shape, stored) { folded(stored) } else { *stored };
    let full = full_block_choice(shape, &layout, resources);
    let mut best =
        Cut { rows: full.tiling.base_m, cols: full.tiling.base_n, pieces: 1, slices: 1, cycles: 0 };
    // This also keeps the costs within 64 bits.
    if block_count(&full.tiling) <= MANY_WAVES * resources.cores {
        best = costed_cut(shape, &layout, resources.cores, rates, best.rows, best.cols, 1);
        let can_split = may_split_k(shape) && resources.ub >= ub_bytes(shape);
        let slices = if can_split { most_slices } else { 1 };
        let usual = ceil_div(layout.m, full.tiling.base_m);
        let mut down = max(1, usual - 1);
        while down <= usual + 2 && (down - 1) * grain_m(shape) < layout.m {
            best = best_of_height(shape, &layout, resources, rates, slices, down, &best);
            down += 1;
        }
        // A narrow output fills the cores only with short blocks.
        let filling = resources.cores / (layout.batches * ceil_div(layout.n, full.tiling.base_n));
        if filling >= down {
            best = best_of_height(shape, &layout, resources, rates, slices, filling, &best);
        }
    }

    let mut choice = plain_choice(shape, &layout, resources, best.rows, best.cols);
    let blocks = block_count(&choice.tiling);
    if best.slices > 1 {
        choice = split_along_k(&choice, resources, blocks, slice_length(shape, best.slices));
    } else if best.pieces > 1 {
        choice.tiling.split.blocks = blocks % resources.cores;
        choice.tiling.split.grid_m = 2;
        choice.tiling.split.grid_n = best.pieces / 2;
    }
    choice = with_usual_stages(&choice, resources);
    let is_one_line = layout.m <= best.rows || layout.n <= best.cols;
    if !shape.one_order && is_one_line && best.slices == 1 {
        choice.tiling.stagger = STARTS_ALONG_K;
    }
    placed_in_l1(&choice, resources)
}

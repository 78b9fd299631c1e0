//! StreamK: blocks cut along K, their workspace, and the sharing out of their sums.

use super::arith::{ceil_div, max, min, round_up};
use super::choice::{BRANCH_STREAM_K, Choice, Resources};
use super::family::STREAM_K;
use super::memory::mmad_cols;
use super::order::{block_count, slice_elements};
use super::shape::{
    ACCUMULATOR_BYTES, STEP_QUANTISE, Shape, elements_in, grain_k, has_step, padded_k,
    slices_on_grains,
};
use super::vector::{REDUCE_MAX_ELEMENTS, VECTOR_MAX_ROWS};

/// A slice that starts on such a boundary does not share a sector of L2 with its neighbour.
const SECTOR_BYTES: u64 = 128;

/// K elements in each of `grid_k` slices, on the coarsest boundary that leaves no slice empty.
pub fn slice_length(shape: &Shape, grid_k: u64) -> u64 {
    let k = shape.k;
    let even = ceil_div(k, grid_k);
    let mut unit = elements_in(shape, SECTOR_BYTES);
    while unit >= grain_k(shape) {
        if round_up(even, unit) * (grid_k - 1) < k {
            return round_up(even, unit);
        }
        unit /= 2;
    }
    if slices_on_grains(shape) { padded_k(shape, even) } else { even }
}

/// Cuts the last `blocks` blocks of an asw choice into slices of `slice_k`, which is less than K.
pub fn split_along_k(choice: &Choice, resources: &Resources, blocks: u64, slice_k: u64) -> Choice {
    let mut split = *choice;
    let grid_k = ceil_div(choice.tiling.layout.k, slice_k);
    split.branch = BRANCH_STREAM_K;
    split.family = STREAM_K;
    split.tiling.split.blocks = blocks;
    split.tiling.split.grid_k = grid_k;
    split.tiling.split.slice_k = slice_k;
    let whole = block_count(&choice.tiling) - blocks;
    split.tiling.cores = min(resources.cores, max(whole, blocks * grid_k));
    // Bands small enough to give every vector core one, and to fit a UB stage.
    let bands = max(1, 2 * split.tiling.cores / blocks);
    let fair = ceil_div(min(choice.tiling.base_m, choice.tiling.layout.m), bands);
    let fits = min(VECTOR_MAX_ROWS, REDUCE_MAX_ELEMENTS / (grid_k * mmad_cols(choice)));
    split.tiling.reduce_rows = if fits == 0 { 0 } else { ceil_div(fair, ceil_div(fair, fits)) };
    split
}

/// Whether the vector cores can finish this form from slices, and are free to.
pub fn may_split_k(shape: &Shape) -> bool {
    !shape.one_order && !shape.needs_fixpipe && !shape.widens_b && !has_step(shape, STEP_QUANTISE)
}

/// Bytes of GM for the partial sums, one padded block for each slice, or for values that wait to be
/// quantised.
pub fn workspace_bytes(choice: &Choice) -> u64 {
    let layout = choice.tiling.layout;
    if has_step(&choice.shape, STEP_QUANTISE) {
        return layout.batches * layout.m * (layout.n / 2) * ACCUMULATOR_BYTES;
    }
    if !choice.family.splits_k {
        return 0;
    }
    let slots = choice.tiling.split.blocks * choice.tiling.split.grid_k;
    slots * slice_elements(&choice.tiling) * ACCUMULATOR_BYTES
}

//! The analysis's tiling, which needs no search: the largest block, as deep as its buffers allow.

use super::arith::{max, min, round_down};
use super::choice::{Choice, Resources, deepest_base_k, plain_choice};
use super::family::ASW;
use super::memory::{DEEPEST_SCALES, deepest_scales, scale_stage_bytes};
use super::shape::{
    ACCUMULATOR_BYTES, Shape, grain_k, grain_m, grain_n, input_bytes, must_stream, padded_k,
    padded_m, padded_n,
};
use super::tiling::Layout;
use super::vector::{ub_bytes, uses_vector_cores};

/// The side of a full block, whose accumulators fill the L0C of a 950.
pub const FULL_BLOCK_SIDE: u64 = 256;
/// The most whole fractals that an instruction's 12-bit size field can count, in elements.
pub const MAX_FIELD_ELEMENTS: u64 = 4080;

/// The most K elements for which two L1 stages of such a block fit, with their biases and scales.
fn two_stage_depth(shape: &Shape, resources: &Resources, rows: u64, cols: u64) -> u64 {
    let stage = resources.l1 / 2;
    let bias = if shape.bias { cols * shape.bias_bytes } else { 0 };
    let scales = scale_stage_bytes(shape, rows, cols, min(shape.k, DEEPEST_SCALES));
    (stage - min(stage, bias + scales)) / input_bytes(shape, rows + cols)
}

/// K elements in one Mmad of such a block; 0 if the block is too large for a core's operands.
pub fn mmad_depth(shape: &Shape, resources: &Resources, rows: u64, cols: u64) -> u64 {
    let bias_fits = !shape.bias || 2 * cols * ACCUMULATOR_BYTES <= resources.bias_table;
    if !bias_fits || max(rows, cols) > MAX_FIELD_ELEMENTS {
        return 0;
    }
    let in_l1 = round_down(
        min(two_stage_depth(shape, resources, rows, cols), MAX_FIELD_ELEMENTS),
        grain_k(shape),
    );
    min(deepest_base_k(shape, resources, rows, cols), in_l1)
}

/// K elements in the deepest L1 stage that fits twice; 0 where `mmad_depth` is.
pub fn stage_depth(shape: &Shape, resources: &Resources, rows: u64, cols: u64) -> u64 {
    let base_k = mmad_depth(shape, resources, rows, cols);
    if base_k == 0 {
        return 0;
    }
    let mut room = two_stage_depth(shape, resources, rows, cols);
    // A stage of scales is whole stages of the operands, and has room for no more than this.
    if shape.mx {
        room = min(room, DEEPEST_SCALES);
    }
    let k = padded_k(shape, shape.k);
    if room >= k { k } else { round_down(room, base_k) }
}

/// Whether the least block of this form fits a core twice over, as the rules need.
pub fn fits_chip(shape: &Shape, resources: &Resources) -> bool {
    let rows = grain_m(shape);
    let cols = grain_n(shape);
    let has_ub = !uses_vector_cores(shape, &ASW) || ub_bytes(shape) <= resources.ub;
    let fits = rows * cols * ACCUMULATOR_BYTES <= resources.l0c
        && mmad_depth(shape, resources, rows, cols) > 0;
    !must_stream(shape) || (has_ub && fits)
}

/// Sets the depths of a choice whose Mmad is `rows` by `cols`.
pub fn deepened(choice: &Choice, resources: &Resources, rows: u64, cols: u64) -> Choice {
    let mut deep = *choice;
    deep.tiling.base_k = mmad_depth(&choice.shape, resources, rows, cols);
    deep.tiling.a.k = stage_depth(&choice.shape, resources, rows, cols);
    deep.tiling.b.k = deep.tiling.a.k;
    deep.tiling.scales.k = deepest_scales(&deep, resources);
    deep
}

/// Full blocks clipped to the padded problem, on the asw kernel. L1 has no addresses yet.
pub fn full_block_choice(shape: &Shape, layout: &Layout, resources: &Resources) -> Choice {
    let mut rows = min(padded_m(shape, layout.m), FULL_BLOCK_SIDE);
    let mut cols = min(padded_n(shape, layout.n), FULL_BLOCK_SIDE);
    // Smaller buffers get a smaller block. The least fits, where `fits_chip` holds.
    while rows * cols * ACCUMULATOR_BYTES > resources.l0c
        || mmad_depth(shape, resources, rows, cols) == 0
    {
        if rows >= cols && rows > grain_m(shape) {
            rows = padded_m(shape, rows / 2);
        } else if cols > grain_n(shape) {
            cols = padded_n(shape, cols / 2);
        } else if rows > grain_m(shape) {
            rows = padded_m(shape, rows / 2);
        } else {
            break;
        }
    }
    deepened(&plain_choice(shape, layout, resources, rows, cols), resources, rows, cols)
}

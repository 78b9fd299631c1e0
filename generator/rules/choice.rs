//! A kernel and its tiling: what every policy produces, and what a launch needs.

use serde::Serialize;

use super::arith::{max, min, round_down};
use super::family::{ASW, Family};
use super::order::block_count;
use super::shape::{
    ACCUMULATOR_BYTES, Shape, elements_in, fixed_depth, goes_through_ub, grain_k, grain_m, grain_n,
    padded_k,
};
use super::tiling::{
    DEAL_TURNS, Grain, Groups, L1Ring, L2Bypass, Layout, Order, SWIZZLE_WINDOW, ScaleStages, Split,
    Tiling,
};

pub const BRANCH_SPECIAL: u64 = 0;
pub const BRANCH_TO_MATMUL: u64 = 1;
pub const BRANCH_ITER_BATCH: u64 = 2;
pub const BRANCH_MERGE_BATCH: u64 = 3;
pub const BRANCH_ASW: u64 = 4;
pub const BRANCH_STREAM_K: u64 = 5;
pub const BRANCH_ASW_REDUCED: u64 = 6;
pub const BRANCH_GROUPED: u64 = 7;

/// The cores that a plan may use, and the bytes in each buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Resources {
    pub cores: u64,
    pub vector_cores: u64,
    pub l1: u64,
    pub l0a: u64,
    pub l0b: u64,
    pub l0c: u64,
    pub bias_table: u64,
    pub ub: u64,
    pub l2: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Choice {
    /// The problem as the kernel is to read it. A single row or column reads the same either way
    /// round, so the transposes may differ from the caller's.
    pub shape: Shape,
    /// One of the BRANCH constants.
    pub branch: u64,
    pub family: Family,
    pub unit_flag: bool,
    pub tiling: Tiling,
}

/// The height of the sliding window: the largest factor of `cores` that is at most its square root,
/// which makes a wave as square as it can be.
pub fn window_rows(cores: u64) -> u64 {
    let mut rows = 1;
    let mut factor = 2;
    while factor * factor <= cores {
        if cores / factor * factor == cores {
            rows = factor;
        }
        factor += 1;
    }
    rows
}

/// dbL0C: two buffers only if two blocks fit L0C.
pub fn l0c_buffers(base_m: u64, base_n: u64, l0c_bytes: u64) -> u64 {
    if base_m * base_n * ACCUMULATOR_BYTES * 2 <= l0c_bytes { 2 } else { 1 }
}

/// The most K elements for which blocks of these sizes fit half of L0A and of L0B.
pub fn deepest_base_k(shape: &Shape, resources: &Resources, rows: u64, cols: u64) -> u64 {
    let fits_a = elements_in(shape, resources.l0a / 2) / rows;
    let fits_b = elements_in(shape, resources.l0b / 2) / cols;
    let wanted =
        if shape.one_order { fixed_depth(shape) } else { padded_k(shape, max(shape.k, 1)) };
    min(round_down(min(fits_a, fits_b), grain_k(shape)), wanted)
}

/// The asw kernel on blocks of the given size, with UnitFlag, two stages of one Mmad each and the
/// sliding window. Callers change what they need and then call `placed_in_l1`.
pub fn plain_choice(
    shape: &Shape,
    layout: &Layout,
    resources: &Resources,
    base_m: u64,
    base_n: u64,
) -> Choice {
    let base_k = deepest_base_k(shape, resources, base_m, base_n);
    let ring = L1Ring { k: base_k, slots: 2, whole: 0, address: 0, odd_offset: 0, pair_stride: 0 };
    let mut tiling = Tiling {
        layout: *layout,
        cores: resources.cores,
        base_m,
        base_n,
        base_k,
        batch_l1: 1,
        batch_l0: 1,
        l1_stages: 2,
        l0_stages: 2,
        db_l0c: 1,
        a: ring,
        b: ring,
        bias_address: 0,
        bias_stride: 0,
        order: Order {
            swizzle: SWIZZLE_WINDOW,
            rows: window_rows(resources.cores),
            cols: 1,
            deal: DEAL_TURNS,
        },
        stagger: 1,
        split: Split { blocks: 0, grid_m: 1, grid_n: 1, grid_k: 1, slice_k: layout.k },
        reduce_rows: 0,
        bypass: L2Bypass { a: 0, b: 0, c: 0 },
        grain: Grain { rows: grain_m(shape), cols: grain_n(shape) },
        scales: ScaleStages { k: 0, address: 0, stride: 0 },
        groups: Groups {
            count: 0,
            cumulative: 0,
            along_k: 0,
            adapts: 0,
            stretch: 0,
            unit: 0,
            least_cols: 0,
            enough_cores: 0,
        },
        first_k: 0,
    };
    tiling.cores = min(resources.cores, block_count(&tiling));
    Choice { shape: *shape, branch: BRANCH_ASW, family: ASW, unit_flag: true, tiling }
}

fn digit(flag: bool) -> u64 {
    if flag { 1 } else { 0 }
}

/// Names a kernel variant by one decimal digit each for: the family, the input type, fp32 output,
/// the two transposes, bias, and UnitFlag plus 2 for output through UB. Any digits before those are
/// the form's code. The vector kernel has no transposes and no UnitFlag.
pub fn tiling_key(shape: &Shape, family: &Family, unit_flag: bool) -> u64 {
    let mut key = shape.form_code * 10 + family.id;
    key = key * 10 + shape.dtype % 10;
    key = key * 10 + digit(shape.out_bytes == ACCUMULATOR_BYTES);
    key = key * 10 + digit(family.on_cube && shape.trans_a);
    key = key * 10 + digit(family.on_cube && shape.trans_b);
    key = key * 10 + digit(shape.bias);
    key * 10 + digit(family.on_cube && unit_flag) + 2 * digit(goes_through_ub(shape))
}

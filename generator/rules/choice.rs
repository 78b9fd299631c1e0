//! A kernel and its tiling: what every policy produces, and what a launch needs.

use serde::Serialize;

use super::arith::{FRACTAL, max, min, padded, round_down};
use super::layout::Shape;
use super::order::block_count;
use super::tiling::{DEAL_TURNS, L1Ring, L2Bypass, Layout, Order, SWIZZLE_WINDOW, Split, Tiling};

pub const BRANCH_SPECIAL: u64 = 0;
pub const BRANCH_TO_MATMUL: u64 = 1;
pub const BRANCH_ITER_BATCH: u64 = 2;
pub const BRANCH_MERGE_BATCH: u64 = 3;
pub const BRANCH_ASW: u64 = 4;
pub const BRANCH_STREAM_K: u64 = 5;
pub const BRANCH_ASW_REDUCED: u64 = 6;

/// Blocks dealt to the cores, each streamed along K.
pub const KERNEL_ASW: u64 = 1;
/// The same, with the last blocks cut along K and summed by the vector cores.
pub const KERNEL_STREAM_K: u64 = 2;
/// Batches dealt to the cores, and whole in L1.
pub const KERNEL_ITER_BATCH: u64 = 3;
/// Batches dealt to the cores, with one operand or both streamed along K.
pub const KERNEL_ITER_BATCH_STREAMED: u64 = 4;
/// Several batches in one Mmad.
pub const KERNEL_MERGE_BATCH: u64 = 5;
/// K of 0 or 1, on the vector cores.
pub const KERNEL_SPECIAL: u64 = 6;

/// L0C accumulates in fp32 whatever the types.
pub const ACCUMULATOR_BYTES: u64 = 4;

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
    /// One of the KERNEL constants.
    pub kernel: u64,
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
    let fits_a = resources.l0a / 2 / shape.in_bytes / rows;
    let fits_b = resources.l0b / 2 / shape.in_bytes / cols;
    min(round_down(min(fits_a, fits_b), FRACTAL), max(padded(shape.k), FRACTAL))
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
    };
    tiling.cores = min(resources.cores, block_count(&tiling));
    Choice { shape: *shape, branch: BRANCH_ASW, kernel: KERNEL_ASW, unit_flag: true, tiling }
}

fn digit(flag: bool) -> u64 {
    if flag { 1 } else { 0 }
}

/// Names a kernel variant by one decimal digit each for: the kernel, the input type, fp32 output,
/// the two transposes, bias and UnitFlag. The vector kernel has no transposes and no UnitFlag.
pub fn tiling_key(shape: &Shape, kernel: u64, unit_flag: bool) -> u64 {
    let on_cube = kernel != KERNEL_SPECIAL;
    let mut key = kernel * 10 + shape.dtype;
    key = key * 10 + digit(shape.out_bytes == ACCUMULATOR_BYTES);
    key = key * 10 + digit(on_cube && shape.trans_a);
    key = key * 10 + digit(on_cube && shape.trans_b);
    key = key * 10 + digit(shape.bias);
    key * 10 + digit(on_cube && unit_flag)
}

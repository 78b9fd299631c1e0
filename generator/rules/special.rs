//! The tiling of the vector kernel.

use super::arith::{ceil_div, max, min, padded};
use super::choice::{BRANCH_SPECIAL, Choice, Resources, plain_choice};
use super::family::SPECIAL;
use super::order::{blocks_per_batch, group_count};
use super::shape::{Shape, must_stream};
use super::tiling::{Layout, SWIZZLE_NONE};
use super::vector::{VECTOR_MAX_COLS, VECTOR_MAX_ELEMENTS, VECTOR_MAX_ROWS};

/// Whether the vector kernel can read the operands, which it takes as runs of elements.
pub fn has_plain_vectors(shape: &Shape, layout: &Layout) -> bool {
    let is_run_a = shape.trans_a || layout.m == 1 || layout.pitch_a == 1;
    let is_run_b = !shape.trans_b || layout.n == 1 || layout.pitch_b == 1;
    !must_stream(shape) && (shape.k == 0 || (is_run_a && is_run_b && !shape.nz_b))
}

/// The vector kernel for K of 0 or 1, on a non-empty output.
pub fn special_choice(shape: &Shape, layout: &Layout, resources: &Resources) -> Choice {
    let cols = padded(ceil_div(layout.n, ceil_div(layout.n, VECTOR_MAX_COLS)));
    let most_rows = min(VECTOR_MAX_ROWS, VECTOR_MAX_ELEMENTS / cols);
    let fair_rows =
        ceil_div(layout.batches * layout.m * ceil_div(layout.n, cols), resources.vector_cores);
    let rows = min(most_rows, fair_rows);
    let mut choice = plain_choice(shape, layout, resources, min(rows, layout.m), cols);
    choice.branch = BRANCH_SPECIAL;
    choice.family = SPECIAL;
    choice.unit_flag = false;
    choice.tiling.base_k = 0;
    choice.tiling.order.swizzle = SWIZZLE_NONE;
    choice.tiling.order.rows = 1;
    // Whole matrices that follow one another in every tensor move together.
    let dense = layout.axis0.stride_a == layout.m * layout.k
        && layout.axis0.stride_b == layout.k * layout.n
        && layout.axis0.stride_c == layout.m * layout.pitch_c;
    if dense && layout.n <= cols {
        choice.tiling.batch_l1 = max(1, min(rows / layout.m, layout.axis0.count));
    }
    let items = group_count(&choice.tiling) * blocks_per_batch(&choice.tiling);
    choice.tiling.cores = min(resources.vector_cores, items);
    choice
}

//! The tiling of a grouped problem. The host knows only the capacity, so it sets the largest block
//! and the figures by which the device then shares the work.

use super::analysis_block::{MAX_FIELD_ELEMENTS, full_block_choice};
use super::arith::{max, min, padded};
use super::choice::{BRANCH_GROUPED, Choice, Resources};
use super::family::GROUPED;
use super::memory::{l1_bytes, most_epilogue_cols, placed_in_l1};
use super::shape::{ACCUMULATOR_BYTES, Shape, elements_in, grain_n, halves, input_bytes};
use super::tiling::{Groups, Layout};

/// Widths of a B that is copied along N are whole sectors, and its pieces two, which copy at the full rate.
const SECTOR_BYTES_IN_UNIT: u64 = 128;
/// Other pieces are this wide, so that an Mmad is worth its instructions.
const LEAST_COLS: u64 = 32;
/// All cores may read the rows of one strip, and half of them can do so in step at full speed.
pub const STARTS_IN_A_STRIP: u64 = 2;

/// Whether a narrower block copies B in shorter rows.
pub fn copies_b_by_rows(shape: &Shape) -> bool {
    !shape.trans_b && !shape.nz_b
}

/// Makes `choice`, an asw choice on the stored layout, the grouped kernel's.
pub fn with_groups(choice: &Choice, resources: &Resources) -> Choice {
    let shape = choice.shape;
    let base_n = choice.tiling.base_n;
    let mut grouped = *choice;
    grouped.branch = BRANCH_GROUPED;
    grouped.family = GROUPED;
    grouped.tiling.cores = resources.cores;
    grouped.tiling.split.slice_k = 0;
    if !shape.groups_along_k {
        grouped.tiling.layout.batches = 1;
    }
    let is_by_rows = copies_b_by_rows(&shape);
    let in_sector = halves(&shape) * elements_in(&shape, SECTOR_BYTES_IN_UNIT);
    let unit = min(if is_by_rows { in_sector } else { grain_n(&shape) }, base_n);
    // No block whose sides sum to those of a square is larger than it, or twice as long.
    let in_table = !shape.bias || 4 * base_n * ACCUMULATOR_BYTES <= resources.bias_table;
    let is_square = choice.tiling.base_m == base_n && base_n <= min(shape.n, padded(shape.m));
    let stretches = is_square
        && in_table
        && 2 * base_n <= most_epilogue_cols(&shape, MAX_FIELD_ELEMENTS)
        && !shape.one_order;
    grouped.tiling.groups = Groups {
        count: shape.groups,
        cumulative: if shape.cumulative { 1 } else { 0 },
        along_k: if shape.groups_along_k { 1 } else { 0 },
        adapts: 1,
        stretch: if stretches { 2 * base_n } else { 0 },
        unit,
        least_cols: if is_by_rows { 2 * unit } else { max(unit, LEAST_COLS) },
        enough_cores: 0,
    };
    grouped
}

/// Full blocks, which serve any routing.
pub fn full_grouped_choice(shape: &Shape, stored: &Layout, resources: &Resources) -> Choice {
    let mut choice = with_groups(&full_block_choice(shape, stored, resources), resources);
    // Its stages are as deep as fit beside one block's bias.
    if l1_bytes(&choice) > resources.l1 {
        choice.tiling.groups.stretch = 0;
    }
    if !shape.one_order {
        choice.tiling.stagger = STARTS_IN_A_STRIP;
    }
    let all_weights = input_bytes(shape, shape.groups * shape.n * shape.k);
    if !shape.groups_along_k && all_weights > resources.l2 {
        choice.tiling.bypass.b = 1;
    }
    placed_in_l1(&choice, resources)
}

//! Which block comes when, and on which core.

use super::arith::{aligned, ceil_div, max, min, padded};
use super::tiling::{
    BatchAxis, DEAL_RUNS, Layout, Order, SWIZZLE_DIAGONAL, SWIZZLE_WINDOW, Tiling,
};

/// A place in the grid of blocks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GridPlace {
    pub row: u64,
    pub col: u64,
}

/// A rectangle of the output, in elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Block {
    pub batch: u64,
    pub row: u64,
    pub col: u64,
    pub rows: u64,
    pub cols: u64,
}

/// A core's items: `first`, then every `step`, up to but without `end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Share {
    pub first: u64,
    pub end: u64,
    pub step: u64,
}

/// The items that `core` takes out of `count`.
pub fn share_of(tiling: &Tiling, core: u64, count: u64) -> Share {
    if tiling.order.deal == DEAL_RUNS {
        let each = count / tiling.cores;
        let extra = count % tiling.cores;
        let first = core * each + min(core, extra);
        return Share { first, end: (core + 1) * each + min(core + 1, extra), step: 1 };
    }
    Share { first: core, end: count, step: tiling.cores }
}

/// The sliding window: down a few rows, then one column on, so that a wave of cores touches few
/// bands of A and B. Odd windows run backwards along N, to start on the bands of B that the last
/// window left in L2. The last window also takes the rows that would not fill another.
pub fn window_place(window: u64, rows: u64, cols: u64, index: u64) -> GridPlace {
    let usual = min(window, rows);
    let last = rows / usual - 1;
    let number = min(index / (usual * cols), last);
    let height = if number == last { rows - last * usual } else { usual };
    let within = index - number * usual * cols;
    let forwards = within / height;
    let col = if number % 2 == 1 { cols - 1 - forwards } else { forwards };
    GridPlace { row: number * usual + within % height, col }
}

/// Regions in row order, and diagonals within each, so that few cores read one band at a time.
pub fn diagonal_place(order: &Order, rows: u64, cols: u64, index: u64) -> GridPlace {
    let top = index / (order.rows * cols) * order.rows;
    let height = min(order.rows, rows - top);
    let in_band = index - top * cols;
    let left = in_band / (height * order.cols) * order.cols;
    let width = min(order.cols, cols - left);
    let within = in_band - left * height;
    let row = within % height;
    GridPlace { row: top + row, col: left + (within / height + row) % width }
}

/// Where block `index` lies in a grid of `rows` by `cols`.
pub fn place_in_grid(order: &Order, rows: u64, cols: u64, index: u64) -> GridPlace {
    if order.swizzle == SWIZZLE_WINDOW {
        return window_place(order.rows, rows, cols, index);
    }
    if order.swizzle == SWIZZLE_DIAGONAL {
        return diagonal_place(order, rows, cols, index);
    }
    GridPlace { row: index / cols, col: index % cols }
}

/// Blocks in one output matrix.
pub fn blocks_per_batch(tiling: &Tiling) -> u64 {
    ceil_div(tiling.layout.m, tiling.base_m) * ceil_div(tiling.layout.n, tiling.base_n)
}

/// Blocks in the whole output.
pub fn block_count(tiling: &Tiling) -> u64 {
    tiling.layout.batches * blocks_per_batch(tiling)
}

/// Block `index` of the order. Blocks on the edges are smaller.
pub fn block_at(tiling: &Tiling, index: u64) -> Block {
    let rows = ceil_div(tiling.layout.m, tiling.base_m);
    let cols = ceil_div(tiling.layout.n, tiling.base_n);
    let place = place_in_grid(&tiling.order, rows, cols, index % (rows * cols));
    let row = place.row * tiling.base_m;
    let col = place.col * tiling.base_n;
    Block {
        batch: index / (rows * cols),
        row,
        col,
        rows: min(tiling.base_m, tiling.layout.m - row),
        cols: min(tiling.base_n, tiling.layout.n - col),
    }
}

/// Whole blocks, and then the pieces of those that are cut along M and N.
pub fn piece_count(tiling: &Tiling) -> u64 {
    block_count(tiling) + tiling.split.blocks * (tiling.split.grid_m * tiling.split.grid_n - 1)
}

/// The pieces that `core` takes after its whole blocks. They are dealt in turns whatever the deal
/// of those, starting at the first core that is a block short.
pub fn cut_share_of(tiling: &Tiling, core: u64) -> Share {
    let whole = block_count(tiling) - tiling.split.blocks;
    let turn = (core + tiling.cores - whole % tiling.cores) % tiling.cores;
    Share { first: whole + turn, end: piece_count(tiling), step: tiling.cores }
}

/// Piece `index` of `piece_count`. Pieces start on grains, so one of an edge block may be empty.
pub fn piece_at(tiling: &Tiling, index: u64) -> Block {
    let whole = block_count(tiling) - tiling.split.blocks;
    if index < whole {
        return block_at(tiling, index);
    }
    let pieces = tiling.split.grid_m * tiling.split.grid_n;
    let block = block_at(tiling, whole + (index - whole) / pieces);
    let piece = (index - whole) % pieces;
    let height = aligned(ceil_div(block.rows, tiling.split.grid_m), tiling.grain.rows);
    let width = aligned(ceil_div(block.cols, tiling.split.grid_n), tiling.grain.cols);
    let top = min(piece % tiling.split.grid_m * height, block.rows);
    let left = min(piece / tiling.split.grid_m * width, block.cols);
    Block {
        batch: block.batch,
        row: block.row + top,
        col: block.col + left,
        rows: min(height, block.rows - top),
        cols: min(width, block.cols - left),
    }
}

/// A core's way along K. Requests for one address are served one by one, so cores that share an
/// operand go round its whole chunks from different starts. A last, shorter chunk stays last.
#[derive(Debug, Clone, Copy)]
pub struct Rotation {
    pub start: u64,
    /// The elements in whole chunks.
    pub round: u64,
}

/// K elements that rotate as one: a stage of the operands, or of their scales if that is deeper.
pub fn rotated_chunk(tiling: &Tiling) -> u64 {
    max(tiling.a.k, tiling.scales.k)
}

/// For a K of `k`. Its divisions are slow on the scalar unit, so it is worked out once a block.
pub fn rotation_of(tiling: &Tiling, core: u64, k: u64) -> Rotation {
    if tiling.stagger == 1 {
        return Rotation { start: 0, round: 0 };
    }
    let chunk = rotated_chunk(tiling);
    let chunks = k / chunk;
    let first = core % tiling.stagger * chunks / tiling.stagger;
    Rotation { start: first * chunk, round: chunks * chunk }
}

/// Where the chunk is read that is summed `done` elements into K.
pub fn rotated_k(rotation: &Rotation, done: u64) -> u64 {
    if done >= rotation.round {
        return done;
    }
    let ahead = rotation.start + done;
    if ahead >= rotation.round { ahead - rotation.round } else { ahead }
}

/// Elements of workspace for one slice of a block that is cut along K.
pub fn slice_elements(tiling: &Tiling) -> u64 {
    min(tiling.base_m, padded(tiling.layout.m))
        * min(tiling.base_n, aligned(tiling.layout.n, tiling.grain.cols))
}

/// Groups of `batch_l1` batches. A group stays within the innermost axis, where strides are even.
pub fn group_count(tiling: &Tiling) -> u64 {
    let inner = tiling.layout.axis0.count;
    tiling.layout.batches / inner * ceil_div(inner, tiling.batch_l1)
}

/// The first batch of group `index`.
pub fn group_start(tiling: &Tiling, index: u64) -> u64 {
    let inner = tiling.layout.axis0.count;
    let groups = ceil_div(inner, tiling.batch_l1);
    index / groups * inner + index % groups * tiling.batch_l1
}

/// How many batches from `first` on can move together, if `end` is the first that may not.
pub fn group_size(tiling: &Tiling, first: u64, end: u64) -> u64 {
    let inner = tiling.layout.axis0.count;
    min(min(tiling.batch_l1, end - first), inner - first % inner)
}

/// Where one batch starts in each tensor, in elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Offsets {
    pub a: u64,
    pub b: u64,
    pub c: u64,
    pub scale_a: u64,
    pub scale_b: u64,
}

fn moved_along(offsets: &Offsets, axis: &BatchAxis, index: u64) -> Offsets {
    Offsets {
        a: offsets.a + index * axis.stride_a,
        b: offsets.b + index * axis.stride_b,
        c: offsets.c + index * axis.stride_c,
        scale_a: offsets.scale_a + index * axis.stride_scale_a,
        scale_b: offsets.scale_b + index * axis.stride_scale_b,
    }
}

pub fn batch_offsets(layout: &Layout, batch: u64) -> Offsets {
    let mut offsets = Offsets { a: 0, b: 0, c: 0, scale_a: 0, scale_b: 0 };
    offsets = moved_along(&offsets, &layout.axis0, batch % layout.axis0.count);
    let outer = batch / layout.axis0.count;
    // Most problems have one axis, and division is slow on the scalar unit.
    if outer > 0 {
        offsets = moved_along(&offsets, &layout.axis1, outer % layout.axis1.count);
        offsets =
            moved_along(&offsets, &layout.axis2, outer / layout.axis1.count % layout.axis2.count);
        offsets =
            moved_along(&offsets, &layout.axis3, outer / layout.axis1.count / layout.axis2.count);
    }
    offsets
}

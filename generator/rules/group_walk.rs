//! How cores share the work of groups that only they can see.
//!
//! Each group is cut into strips of even height, and each strip into blocks that are as much wider
//! than a square as they are shorter. So all blocks copy about the same bytes, and dealing them in
//! turn is even. Those of the last wave are cut into narrower pieces, which also fills the cores when
//! few groups are live.

use super::arith::{ceil_div, max, min, padded, round_down, round_up};
use super::order::{Block, place_in_grid};
use super::tiling::Tiling;

/// The pieces of the last wave may take this many rounds, so that 24 blocks fill 32 cores in quarters.
const MOST_PIECE_ROUNDS: u64 = 3;
/// The cube keeps up with the copies of a block this short.
const SHORT_ROWS: u64 = 64;

/// A group's rows, or its stretch of K.
#[derive(Debug, Clone, Copy)]
pub struct Group {
    pub index: u64,
    pub first: u64,
    pub size: u64,
}

/// Group `index`, whose entry in the list is `entry`. A total that falls gives an empty group, and
/// nothing passes the capacity.
pub fn group_after(tiling: &Tiling, previous: &Group, index: u64, entry: u64) -> Group {
    let capacity = if tiling.groups.along_k == 1 { tiling.layout.k } else { tiling.layout.m };
    let first = previous.first + previous.size;
    let size = if tiling.groups.cumulative == 1 { entry - min(entry, first) } else { entry };
    Group { index, first, size: min(size, capacity - first) }
}

/// The blocks of one group: `down` strips of `height`, each of `across` blocks of `width`.
#[derive(Debug, Clone, Copy)]
pub struct Strips {
    /// Its rows, padded; 0 before the first group.
    pub rows: u64,
    pub down: u64,
    pub height: u64,
    pub across: u64,
    pub width: u64,
}

fn strips_in(tiling: &Tiling, rows: u64, down: u64) -> Strips {
    let mut height = tiling.base_m;
    let mut width = tiling.base_n;
    if tiling.groups.adapts == 1 {
        let stretch = tiling.groups.stretch;
        let unit = tiling.groups.unit;
        height = padded(ceil_div(rows, down));
        let most = round_down(if stretch > 0 { stretch - height } else { tiling.base_n }, unit);
        width = round_up(ceil_div(tiling.layout.n, ceil_div(tiling.layout.n, most)), unit);
    }
    Strips { rows, down, height, across: ceil_div(tiling.layout.n, width), width }
}

/// Elements that its blocks copy for each step along K.
fn copied_by(tiling: &Tiling, strips: &Strips) -> u64 {
    strips.down * tiling.layout.n + strips.across * strips.rows
}

/// The strips of a group of `size`, which is not empty. Division is slow on the scalar unit, and most
/// groups of a decode step have those of the `last`.
pub fn strips_of(tiling: &Tiling, last: &Strips, size: u64) -> Strips {
    let rows = padded(if tiling.groups.along_k == 1 { tiling.layout.m } else { size });
    if rows == last.rows {
        return *last;
    }
    let usual = strips_in(tiling, rows, ceil_div(rows, tiling.base_m));
    // One strip fewer reads the weights once less, if the taller blocks are still wide enough.
    let tallest = tiling.groups.stretch
        - min(tiling.groups.stretch, max(tiling.groups.unit, tiling.base_n / 2));
    if usual.down > 1 && rows <= (usual.down - 1) * tallest {
        let taller = strips_in(tiling, rows, usual.down - 1);
        if copied_by(tiling, &taller) < copied_by(tiling, &usual) {
            return taller;
        }
    }
    usual
}

/// A core's place among the blocks of all groups.
#[derive(Debug, Clone, Copy)]
pub struct GroupCursor {
    /// Its next item. The items are `whole` blocks, and then `pieces` of each of the others.
    pub item: u64,
    pub whole: u64,
    pub pieces: u64,
    /// The block that the item is, or is a piece of.
    pub block: u64,
}

fn at_item(cursor: &GroupCursor, item: u64) -> GroupCursor {
    let mut moved = *cursor;
    moved.item = item;
    moved.block = item;
    if item > cursor.whole {
        moved.block = cursor.whole + (item - cursor.whole) / cursor.pieces;
    }
    moved
}

/// The blocks of some groups: how many, and their longest sides.
#[derive(Debug, Clone, Copy)]
pub struct Census {
    pub blocks: u64,
    pub tallest: u64,
    pub widest: u64,
}

pub fn counted_in(census: &Census, strips: &Strips) -> Census {
    Census {
        blocks: census.blocks + strips.down * strips.across,
        tallest: max(census.tallest, strips.height),
        widest: max(census.widest, strips.width),
    }
}

/// Into how many pieces each of the `left` blocks of the last wave is cut. Finer pieces copy A more
/// often and B in shorter rows, so they are taken only for cores that would be missed.
fn pieces_of(tiling: &Tiling, all: &Census, left: u64) -> u64 {
    let most = max(1, all.widest / tiling.groups.least_cols);
    let mut pieces = min(most, tiling.cores / left);
    if tiling.groups.enough_cores > 0 && all.tallest <= SHORT_ROWS {
        return min(pieces, ceil_div(tiling.groups.enough_cores, left));
    }
    let mut rounds = 1;
    while rounds < MOST_PIECE_ROUNDS
        && 3 * left * pieces < 2 * rounds * tiling.cores
        && (rounds + 1) * tiling.cores / left <= most
    {
        rounds += 1;
        pieces = rounds * tiling.cores / left;
    }
    pieces
}

/// The first item of `core`, given the census of all groups.
pub fn first_cursor(tiling: &Tiling, all: &Census, core: u64) -> GroupCursor {
    let left = all.blocks % tiling.cores;
    let pieces =
        if tiling.groups.adapts == 1 && left > 0 { pieces_of(tiling, all, left) } else { 1 };
    at_item(&GroupCursor { item: 0, whole: all.blocks - left, pieces, block: 0 }, core)
}

pub fn next_cursor(tiling: &Tiling, cursor: &GroupCursor) -> GroupCursor {
    at_item(cursor, cursor.item + tiling.cores)
}

/// The cursor's item, in the group whose first block is `first`. A piece may have no columns.
pub fn block_at_cursor(
    tiling: &Tiling,
    cursor: &GroupCursor,
    group: &Group,
    strips: &Strips,
    first: u64,
) -> Block {
    let place = place_in_grid(&tiling.order, strips.down, strips.across, cursor.block - first);
    let along_k = tiling.groups.along_k == 1;
    let top = place.row * strips.height;
    let mut col = place.col * strips.width;
    let mut cols = min(strips.width, tiling.layout.n - col);
    if cursor.item >= cursor.whole && cursor.pieces > 1 {
        let width = max(
            round_up(ceil_div(cols, cursor.pieces), tiling.groups.unit),
            tiling.groups.least_cols,
        );
        let left = min((cursor.item - cursor.whole) % cursor.pieces * width, cols);
        col += left;
        cols = min(width, cols - left);
    }
    Block {
        batch: group.index,
        row: (if along_k { 0 } else { group.first }) + top,
        col,
        rows: min(strips.height, (if along_k { tiling.layout.m } else { group.size }) - top),
        cols,
    }
}

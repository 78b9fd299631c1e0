//! How cores share the work of groups that only they can see.
//!
//! Each group is cut into strips of even height, and each strip into units of a few columns. All
//! units lie on one line, each as long as it takes. The line is cut into equal segments, which are
//! dealt in turn, so every core has the same work whatever the routing, and blocks narrow by
//! themselves when little is live. With `DEAL_TURNS`, a unit is a full block and so is a segment.

use super::arith::{ceil_div, max, min, padded, round_up};
use super::order::{Block, GridPlace, place_in_grid};
use super::tiling::{DEAL_TURNS, Tiling};

/// What a group along K costs besides its own length, in steps along K: writing its result.
const STORE_STEPS: u64 = 128;
/// A segment is at least this many full blocks, so that few of its blocks are cut by its ends.
const LEAST_SEGMENT_BLOCKS: u64 = 2;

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

#[derive(Debug, Clone, Copy)]
pub struct Strips {
    pub count: u64,
    pub height: u64,
    /// The length of one unit on the line.
    pub unit_cost: u64,
}

fn unit_cols(tiling: &Tiling) -> u64 {
    if tiling.order.deal == DEAL_TURNS { tiling.base_n } else { tiling.groups.unit }
}

/// The strips of a group of `size`, which is not empty.
pub fn strips_of(tiling: &Tiling, size: u64) -> Strips {
    let along_k = tiling.groups.along_k == 1;
    let rows = if along_k { tiling.layout.m } else { size };
    let mut strips = Strips { count: 1, height: padded(rows), unit_cost: 1 };
    // Decode has many groups of one strip, and division is slow on the scalar unit.
    if rows > tiling.base_m {
        strips.count = ceil_div(rows, tiling.base_m);
        strips.height = tiling.base_m;
        if tiling.order.deal != DEAL_TURNS {
            strips.height = padded(ceil_div(rows, strips.count));
        }
    }
    if tiling.order.deal != DEAL_TURNS {
        let depth = if along_k { size + STORE_STEPS } else { 1 };
        strips.unit_cost = max(strips.height, tiling.groups.least_rows) * depth;
    }
    strips
}

/// Sums over groups.
#[derive(Debug, Clone, Copy)]
pub struct GroupLoad {
    pub size: u64,
    pub strips: u64,
    /// Of one unit of each strip.
    pub cost: u64,
    /// What L2 should keep while they are worked on.
    pub kept_bytes: u64,
}

pub fn with_group(tiling: &Tiling, load: &GroupLoad, size: u64) -> GroupLoad {
    if size == 0 {
        return *load;
    }
    let strips = strips_of(tiling, size);
    let weights = if strips.count > 1 { tiling.groups.weight_bytes } else { 0 };
    GroupLoad {
        size: load.size + size,
        strips: load.strips + strips.count,
        cost: load.cost + strips.count * strips.unit_cost,
        kept_bytes: load.kept_bytes + size * tiling.groups.row_bytes + weights,
    }
}

/// A core's place on the line.
#[derive(Debug, Clone, Copy)]
pub struct GroupCursor {
    /// It takes the units that start from `start` and before `end`.
    pub start: u64,
    pub end: u64,
    pub segment: u64,
    /// Units in a strip.
    pub units: u64,
    /// The group that it has come to.
    pub group_start: u64,
    pub group_end: u64,
    pub strips: Strips,
}

/// Before the first group. A round gives each core a segment; there are as many as keep a round's
/// data in L2.
pub fn first_cursor(tiling: &Tiling, load: &GroupLoad, core: u64) -> GroupCursor {
    let units = ceil_div(tiling.layout.n, unit_cols(tiling));
    let mut segment = 1;
    if tiling.order.deal != DEAL_TURNS {
        let blocks = load.strips * tiling.layout.n / tiling.base_n;
        let most = blocks / (LEAST_SEGMENT_BLOCKS * tiling.cores);
        let rounds = max(1, min(ceil_div(load.kept_bytes, tiling.groups.round_bytes), most));
        segment = max(1, ceil_div(load.cost * units, rounds * tiling.cores));
    }
    GroupCursor {
        start: core * segment,
        end: (core + 1) * segment,
        segment,
        units,
        group_start: 0,
        group_end: 0,
        strips: Strips { count: 0, height: 0, unit_cost: 1 },
    }
}

pub fn entering_group(tiling: &Tiling, cursor: &GroupCursor, size: u64) -> GroupCursor {
    let mut next = *cursor;
    next.group_start = cursor.group_end;
    if size > 0 {
        next.strips = strips_of(tiling, size);
        next.group_end += next.strips.count * cursor.units * next.strips.unit_cost;
    }
    next
}

/// Moves to the start of the core's next unit in this group, or past the group if it has none.
pub fn at_next_work(tiling: &Tiling, cursor: &GroupCursor) -> GroupCursor {
    let mut next = *cursor;
    while next.start < next.group_end {
        next.start =
            next.group_start + round_up(next.start - next.group_start, next.strips.unit_cost);
        if next.start < next.end {
            break;
        }
        next.end += next.segment * tiling.cores;
        next.start = next.end - next.segment;
    }
    next
}

/// The block that starts there. Units go along a band, down the strips, and then to the next band.
/// A run of them is cut into blocks of even width.
pub fn block_at_cursor(tiling: &Tiling, cursor: &GroupCursor, group: &Group) -> Block {
    let strips = cursor.strips;
    let unit = unit_cols(tiling);
    let index = (cursor.start - cursor.group_start) / strips.unit_cost;
    let mut place = GridPlace { row: 0, col: 0 };
    let mut units = 1;
    if tiling.order.deal == DEAL_TURNS {
        place = place_in_grid(&tiling.order, strips.count, cursor.units, index);
    } else {
        let left = index / (strips.count * tiling.groups.band) * tiling.groups.band;
        let width = min(tiling.groups.band, cursor.units - left);
        let within = index - left * strips.count;
        place.row = within / width;
        place.col = left + within % width;
        let run =
            min(left + width - place.col, ceil_div(cursor.end - cursor.start, strips.unit_cost));
        units = ceil_div(run, ceil_div(run, tiling.base_n / unit));
    }
    let along_k = tiling.groups.along_k == 1;
    let top = place.row * strips.height;
    let col = place.col * unit;
    Block {
        batch: group.index,
        row: (if along_k { 0 } else { group.first }) + top,
        col,
        rows: min(strips.height, (if along_k { tiling.layout.m } else { group.size }) - top),
        cols: min(units * unit, tiling.layout.n - col),
    }
}

pub fn past_block(tiling: &Tiling, cursor: &GroupCursor, block: &Block) -> GroupCursor {
    let mut next = *cursor;
    next.start += ceil_div(block.cols, unit_cols(tiling)) * cursor.strips.unit_cost;
    next
}

//! The tiles by which L2 is tracked.
//!
//! Following every 512-byte line would cost more than all the rest of the simulation. Instead each
//! buffer is seen as a matrix and cut wherever some copy of the schedule starts or ends. Every copy
//! then covers whole tiles, most often one, and copies of different shapes still meet in the tiles
//! that they share.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::cost::Costs;
use super::transfer::Transfer;
use crate::Chip;
use crate::schedule::{Buffer, Pattern, Schedule};

/// The pitch of a buffer that no copy strides over: all of it is one row.
const ONE_ROW: u64 = 1 << 62;
/// Cuts that cross multiply. Beyond this many tiles a copy, neighbouring tiles are merged.
const MAX_TILES_PER_COPY: usize = 16;
const MAX_TILES: usize = 1 << 21;

/// Half-open ranges of rows, and of bytes within a row.
#[derive(Clone, Copy)]
struct Rectangle {
    rows: [u64; 2],
    columns: [u64; 2],
}

/// How the addresses of one buffer become rectangles.
#[derive(Clone, Copy)]
struct Shape {
    bytes: u64,
    pitch: u64,
    /// Reads are widened to whole sectors, where sectors line up from row to row.
    read_unit: u64,
}

impl Shape {
    /// Visits the rectangles of a copy. A copy that leaves the buffer has none.
    fn rectangles(&self, copy: &Transfer, offset: i64, mut visit: impl FnMut(Rectangle)) {
        let Pattern { start, run, axes, .. } = &copy.pattern;
        if offset + start < 0 || offset + copy.end > self.bytes as i64 {
            return;
        }
        let unit = if copy.writes { 1 } else { self.read_unit };
        let mut emit = |row: u64, rows: u64, from: u64, to: u64| {
            let columns = [from - from % unit, to.next_multiple_of(unit).min(self.bytes)];
            visit(Rectangle { rows: [row, row + rows], columns });
        };
        let (rows, outer) = match axes.split_first() {
            Some((inner, outer)) if inner.stride == self.pitch => (inner.count, outer),
            _ => (1, &axes[..]),
        };
        for mut index in 0..outer.iter().fold(1, |count, axis| axis.count.saturating_mul(count)) {
            let mut address = (offset + start) as u64;
            for axis in outer {
                address += index % axis.count * axis.stride;
                index /= axis.count;
            }
            let (mut row, column) = (address / self.pitch, address % self.pitch);
            let mut left = *run;
            if column > 0 || left < self.pitch {
                let head = left.min(self.pitch - column);
                emit(row, rows, column, column + head);
                (row, left) = (row + 1, left - head);
            }
            if left >= self.pitch {
                emit(row, left / self.pitch, 0, self.pitch);
                (row, left) = (row + left / self.pitch, left % self.pitch);
            }
            if left > 0 {
                emit(row, rows, 0, left);
            }
        }
    }
}

/// The tiles of one buffer.
struct Grid {
    shape: Shape,
    row_cuts: Vec<u64>,
    column_cuts: Vec<u64>,
    first_tile: usize,
}

impl Grid {
    fn tile_count(&self) -> usize {
        self.row_cuts.len().saturating_sub(1) * self.column_cuts.len().saturating_sub(1)
    }

    /// Drops every other cut of the finer axis, but not its last.
    fn coarsen(&mut self) {
        let finer_rows = self.row_cuts.len() > self.column_cuts.len();
        let cuts = if finer_rows { &mut self.row_cuts } else { &mut self.column_cuts };
        let last = cuts.len() - 1;
        *cuts = (0..=last).filter(|&i| i % 2 == 0 || i == last).map(|i| cuts[i]).collect();
    }
}

/// The intervals between `cuts` that overlap `range`.
fn covering(cuts: &[u64], range: [u64; 2]) -> std::ops::Range<usize> {
    let first = cuts.partition_point(|&cut| cut <= range[0]) - 1;
    first..first + cuts[first..].iter().take_while(|&&cut| cut < range[1]).count()
}

/// Numbers the tiles of all buffers from 0.
pub(super) struct Tiles {
    grids: Vec<Grid>,
}

impl Tiles {
    pub fn new(schedule: &Schedule, costs: &Costs, chip: &Chip) -> Self {
        let shapes = Buffer::ALL.map(|buffer| {
            let pitch = main_pitch(costs, buffer);
            let lined_up = pitch == ONE_ROW || pitch.is_multiple_of(chip.sector_bytes);
            let read_unit = if lined_up { chip.sector_bytes } else { 1 };
            Shape { bytes: schedule.buffer_bytes(buffer), pitch, read_unit }
        });
        let mut cuts = Buffer::ALL.map(|_| (FxHashSet::default(), FxHashSet::default(), 0));
        for &step in schedule.cores.iter().flat_map(|core| &core.steps) {
            let Some(copy) = costs.transfer(step.op) else { continue };
            let (rows, columns, copies) = &mut cuts[copy.buffer as usize];
            shapes[copy.buffer as usize].rectangles(copy, step.gm_offset, |rectangle| {
                for edge in 0..2 {
                    rows.insert(rectangle.rows[edge]);
                    columns.insert(rectangle.columns[edge]);
                }
                *copies += 1;
            });
        }
        let sorted = |set: FxHashSet<u64>| {
            let mut cuts = Vec::from_iter(set);
            cuts.sort_unstable();
            cuts
        };
        let mut first_tile = 0;
        let grids = shapes.into_iter().zip(cuts).map(|(shape, (rows, columns, copies))| {
            let mut grid =
                Grid { shape, row_cuts: sorted(rows), column_cuts: sorted(columns), first_tile };
            while grid.tile_count() > MAX_TILES.min(copies * MAX_TILES_PER_COPY) {
                grid.coarsen();
            }
            first_tile += grid.tile_count();
            grid
        });
        Self { grids: grids.collect() }
    }

    pub fn count(&self) -> usize {
        self.grids.iter().map(Grid::tile_count).sum()
    }

    /// Visits the number and size of each tile under a copy of the schedule.
    pub fn under(&self, copy: &Transfer, offset: i64, mut visit: impl FnMut(usize, u64)) {
        let Grid { shape, row_cuts, column_cuts, first_tile } = &self.grids[copy.buffer as usize];
        shape.rectangles(copy, offset, |rectangle| {
            let columns = covering(column_cuts, rectangle.columns);
            for row in covering(row_cuts, rectangle.rows) {
                let height = row_cuts[row + 1] - row_cuts[row];
                for column in columns.clone() {
                    let width = column_cuts[column + 1] - column_cuts[column];
                    visit(first_tile + row * (column_cuts.len() - 1) + column, height * width);
                }
            }
        });
    }
}

/// The row pitch that the most rows of a buffer's distinct copies have.
fn main_pitch(costs: &Costs, buffer: Buffer) -> u64 {
    let mut rows_by_pitch = BTreeMap::<u64, u64>::new();
    let copies = (0..costs.ops.len() as u32).filter_map(|op| costs.transfer(op));
    for copy in copies.filter(|copy| copy.buffer == buffer) {
        if let Some(inner) = copy.pattern.axes.first() {
            *rows_by_pitch.entry(inner.stride).or_default() += inner.count;
        }
    }
    rows_by_pitch.into_iter().max_by_key(|&(_, rows)| rows).map_or(ONE_ROW, |(pitch, _)| pitch)
}

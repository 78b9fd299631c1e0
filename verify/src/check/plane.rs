//! State for the bytes of a buffer in GM, kept by rectangle.
//!
//! The buffer is folded into rows at the pitch that most of its accesses use. A stored tile is then
//! one cell, whatever its size, and a tensor of many gigabytes costs as much as its tiles.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::program::Program;
use crate::schedule::{Axis, Buffer, Memory, Pattern};

/// The bytes `row * pitch + column`.
#[derive(Clone)]
pub(super) struct Area {
    rows: Range<u64>,
    columns: Range<u64>,
    pitch: u64,
}

impl Area {
    pub fn runs(&self) -> impl Iterator<Item = Range<u64>> {
        let start = |row: u64| row * self.pitch;
        self.rows
            .clone()
            .map(move |row| start(row) + self.columns.start..start(row) + self.columns.end)
    }

    pub fn first_run(&self) -> Range<u64> {
        let start = self.rows.start * self.pitch;
        start + self.columns.start..start + self.columns.end
    }

    pub fn bytes(&self) -> u64 {
        (self.rows.end - self.rows.start) * (self.columns.end - self.columns.start)
    }
}

pub(super) struct Plane<T> {
    pitch: u64,
    /// From the first row of each band to its cells, each under its first column.
    bands: BTreeMap<u64, BTreeMap<u64, T>>,
}

impl<T: Clone + Default> Plane<T> {
    pub fn new(program: &Program, buffer: Buffer) -> Self {
        let mut runs_by_pitch = FxHashMap::<u64, u64>::default();
        for facts in &program.ops {
            let Some(access) =
                facts.gm().filter(|access| access.operand.memory == Memory::Gm(buffer))
            else {
                continue;
            };
            for axis in &access.pattern.axes {
                *runs_by_pitch.entry(axis.stride).or_default() += axis.count * facts.uses();
            }
        }
        let commonest = runs_by_pitch.into_iter().max_by_key(|&(pitch, runs)| (runs, pitch));
        Self::with_pitch(commonest.map_or(u64::MAX, |(pitch, _)| pitch))
    }

    fn with_pitch(pitch: u64) -> Self {
        Self { pitch, bands: BTreeMap::from([(0, BTreeMap::from([(0, T::default())]))]) }
    }

    /// Visits the cells of `pattern`, moved by `offset`, after cutting them to fit it.
    pub fn update(&mut self, pattern: &Pattern, offset: i64, mut visit: impl FnMut(&Area, &mut T)) {
        areas(self.pitch, pattern, offset, &mut |area| self.update_area(area, &mut visit));
    }

    pub fn update_run(&mut self, run: Range<u64>, visit: &mut impl FnMut(&Area, &mut T)) {
        areas_of_run(self.pitch, run, &mut |area| self.update_area(area, visit));
    }

    fn update_area(&mut self, area: Area, visit: &mut impl FnMut(&Area, &mut T)) {
        for (rows, band) in cut(&mut self.bands, area.rows) {
            for (columns, cell) in cut(band, area.columns.clone()) {
                visit(&Area { rows: rows.clone(), columns, pitch: self.pitch }, cell);
            }
        }
    }

    /// Visits the part of each cell that lies under `pattern`, moved by `offset`.
    pub fn visit(&self, pattern: &Pattern, offset: i64, mut visit: impl FnMut(&Area, &T)) {
        areas(self.pitch, pattern, offset, &mut |area| {
            for (rows, band) in under(&self.bands, area.rows) {
                for (columns, cell) in under(band, area.columns.clone()) {
                    visit(&Area { rows: rows.clone(), columns, pitch: self.pitch }, cell);
                }
            }
        });
    }

    /// About how many areas `pattern` has here, which is what it costs to visit.
    pub fn area_count(&self, pattern: &Pattern) -> u64 {
        let down = pattern.axes.iter().find(|axis| axis.stride == self.pitch);
        pattern.run_count() / down.map_or(1, |axis| axis.count)
    }
}

/// Visits rectangles that together are `pattern`, moved by `offset`.
fn areas(pitch: u64, pattern: &Pattern, offset: i64, visit: &mut impl FnMut(Area)) {
    let mut starts = pattern.clone();
    let down = starts.axes.iter().position(|axis| axis.stride == pitch);
    let rows = down.map(|axis| starts.axes.remove(axis).count);
    each_start(&starts.axes, (starts.start + offset) as u64, &mut |start| {
        let Some(rows) = rows else {
            return areas_of_run(pitch, start..start + pattern.run, visit);
        };
        let (row, column) = (start / pitch, start % pitch);
        let end = column + pattern.run;
        let parts = [
            (row..row + rows, column..end.min(pitch)),
            (row + 1..row + 1 + rows, 0..end.saturating_sub(pitch)),
        ];
        visit_parts(pitch, parts, visit);
    });
}

/// A tensor has more axes than any one instruction.
fn each_start(axes: &[Axis], start: u64, visit: &mut impl FnMut(u64)) {
    let Some((outer, inner)) = axes.split_last() else { return visit(start) };
    (0..outer.count).for_each(|index| each_start(inner, start + index * outer.stride, visit));
}

fn areas_of_run(pitch: u64, run: Range<u64>, visit: &mut impl FnMut(Area)) {
    let (top, left) = (run.start / pitch, run.start % pitch);
    let (bottom, right) = (run.end / pitch, run.end % pitch);
    if top == bottom {
        return visit_parts(pitch, [(top..top + 1, left..right)], visit);
    }
    let whole = top + u64::from(left > 0);
    let parts =
        [(top..whole, left..pitch), (whole..bottom, 0..pitch), (bottom..bottom + 1, 0..right)];
    visit_parts(pitch, parts, visit);
}

fn visit_parts<const N: usize>(
    pitch: u64,
    parts: [(Range<u64>, Range<u64>); N],
    visit: &mut impl FnMut(Area),
) {
    for (rows, columns) in parts {
        if !rows.is_empty() && !columns.is_empty() {
            visit(Area { rows, columns, pitch });
        }
    }
}

/// The entries that `range` meets, each with its part of the range.
fn under<V>(map: &BTreeMap<u64, V>, range: Range<u64>) -> impl Iterator<Item = (Range<u64>, &V)> {
    let first = map.range(..=range.start).next_back().map_or(0, |(&start, _)| start);
    let mut entries = map.range(first..range.end).peekable();
    std::iter::from_fn(move || {
        let (&start, value) = entries.next()?;
        Some((start.max(range.start)..entries.peek().map_or(range.end, |next| *next.0), value))
    })
}

/// Splits the entries that hold the ends of `range`, and yields those inside it with their extents.
fn cut<V: Clone>(
    map: &mut BTreeMap<u64, V>,
    range: Range<u64>,
) -> impl Iterator<Item = (Range<u64>, &mut V)> {
    for at in [range.start, range.end] {
        if let Some((_, value)) = map.range(..=at).next_back().filter(|(start, _)| **start != at) {
            map.insert(at, value.clone());
        }
    }
    let mut entries = map.range_mut(range.start..=range.end).peekable();
    std::iter::from_fn(move || {
        let (&start, value) = entries.next()?;
        Some((start..*entries.peek()?.0, value))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plane_agrees_with_an_array_of_bytes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for pitch in [1, 7, 16, 40, u64::MAX] {
            let (mut plane, mut bytes) = (Plane::<u32>::with_pitch(pitch), vec![0; 1024]);
            for value in 1..200 {
                let stride = *rng.choice(&[7, 16, 23, 40]).unwrap();
                let axes = [(rng.u64(1..6), stride), (rng.u64(1..3), 250)];
                let pattern = Pattern::new(rng.i64(0..100), rng.u64(1..30), &axes).unwrap();
                let offset = rng.i64(0..300);
                plane.update(&pattern, offset, |_, cell| *cell = value);
                for start in pattern.run_starts() {
                    bytes[(start + offset) as usize..][..pattern.run as usize].fill(value);
                }
            }
            let mut seen = vec![u32::MAX; bytes.len()];
            plane.visit(&Pattern::new(0, bytes.len() as u64, &[]).unwrap(), 0, |area, cell| {
                area.runs().for_each(|run| seen[run.start as usize..run.end as usize].fill(*cell));
            });
            assert_eq!(seen, bytes, "pitch {pitch}");
        }
    }
}

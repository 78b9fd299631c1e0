//! The product of the logical matrices, compared with the output a tile at a time.
//!
//! Nothing here knows of fractals, tilings or schedules.

use std::ops::Range;

use rayon::prelude::*;

use super::float::{element_of, narrow, widen};
use super::product::{View, add_product};
use super::tensors::Tensors;
use super::tolerance::Tolerance;
use crate::machine::{Bytes, size_of_element};
use crate::{Inputs, Problem};

/// Tiles have sides in this range: as long as leaves every thread some work.
const SIDES: Range<usize> = 128..1024;
/// K elements in one product.
const DEPTH: usize = 512;

/// The first element of C that is wrong, and how many are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mismatch {
    pub index: u64,
    pub actual: f32,
    pub expected: f32,
    pub tolerance: f32,
    pub count: u64,
}

impl Mismatch {
    fn merge(self, other: Self) -> Self {
        let first = if self.index < other.index { self } else { other };
        Self { count: self.count + other.count, ..first }
    }
}

pub(super) fn compare(problem: &Problem, tensors: &Tensors, inputs: Inputs) -> Option<Mismatch> {
    let (m, n) = (problem.m as usize, problem.n as usize);
    let tiles =
        |side: usize| problem.batch().count() as usize * m.div_ceil(side) * n.div_ceil(side);
    let mut side = SIDES.end;
    while side > SIDES.start && tiles(side) < 2 * rayon::current_num_threads() {
        side /= 2;
    }
    let (down, across) = (m.div_ceil(side), n.div_ceil(side));
    let band = |index: usize, extent: usize| index * side..extent.min((index + 1) * side);
    let tolerance = (inputs == Inputs::Random).then(|| Tolerance::of(problem));
    let worker = || Worker { problem, tensors, tolerance, buffers: Buffers::default() };
    let results = (0..tiles(side)).into_par_iter().map_init(worker, |worker, index| {
        let matrix = (index / across / down) as u64;
        let tile =
            Tile { matrix, rows: band(index / across % down, m), columns: band(index % across, n) };
        worker.compute(&tile);
        worker.compare(&tile)
    });
    results.flatten().reduce_with(Mismatch::merge)
}

struct Tile {
    matrix: u64,
    rows: Range<usize>,
    columns: Range<usize>,
}

struct Worker<'a> {
    problem: &'a Problem,
    tensors: &'a Tensors,
    /// `None` asks for equality.
    tolerance: Option<Tolerance>,
    buffers: Buffers,
}

#[derive(Default)]
struct Buffers {
    a: Vec<f32>,
    b: Vec<f32>,
    sums: Vec<f32>,
    row: Vec<f32>,
    stored_row: Bytes,
}

/// One matrix of an input, as it is stored.
struct Stored<'a> {
    problem: &'a Problem,
    bytes: &'a [u8],
    /// The logical rows and columns.
    shape: [usize; 2],
    matrix: u64,
    transposed: bool,
}

impl Stored<'_> {
    fn view<'a>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        dst: &'a mut Vec<f32>,
    ) -> View<'a> {
        let (outer, inner, width) = match self.transposed {
            true => (columns, rows, self.shape[0]),
            false => (rows, columns, self.shape[1]),
        };
        let element = element_of(self.problem.dtype);
        let size = size_of_element(element);
        let first = self.matrix as usize * self.shape[0] * self.shape[1] + inner.start;
        // A pitch that is a power of two would map every row to one cache set.
        let pitch = inner.len() + 16;
        dst.resize(outer.len() * pitch, 0.0);
        for (line, dst) in outer.zip(dst.chunks_exact_mut(pitch)) {
            let stored = &self.bytes[(first + line * width) * size..][..inner.len() * size];
            widen(element, stored, &mut dst[..inner.len()]);
        }
        let view = View::row_major(dst, pitch);
        if self.transposed { view.transposed() } else { view }
    }
}

impl Worker<'_> {
    fn compute(&mut self, tile: &Tile) {
        let (problem, buffers) = (self.problem, &mut self.buffers);
        let [m, n, k] = [problem.m, problem.n, problem.k].map(|extent| extent as usize);
        let (rows, columns) = (tile.rows.len(), tile.columns.len());
        buffers.row.clear();
        buffers.row.resize(columns, 0.0);
        if problem.bias {
            let size = problem.out_dtype.bytes() as usize;
            let stored = &self.tensors.bias[tile.columns.start * size..tile.columns.end * size];
            widen(element_of(problem.out_dtype), stored, &mut buffers.row);
        }
        buffers.sums.clear();
        (0..rows).for_each(|_| buffers.sums.extend_from_slice(&buffers.row));

        let a = Stored {
            problem,
            bytes: &self.tensors.a,
            shape: [m, k],
            matrix: problem.batch_a.source_of(&problem.batch(), tile.matrix),
            transposed: problem.trans_a,
        };
        let b = Stored {
            problem,
            bytes: &self.tensors.b,
            shape: [k, n],
            matrix: problem.batch_b.source_of(&problem.batch(), tile.matrix),
            transposed: problem.trans_b,
        };
        for start in (0..k).step_by(DEPTH) {
            let depth = start..k.min(start + DEPTH);
            let left = a.view(tile.rows.clone(), depth.clone(), &mut buffers.a);
            let right = b.view(depth.clone(), tile.columns.clone(), &mut buffers.b);
            add_product(&mut buffers.sums, columns, left, right, [rows, columns, depth.len()]);
        }
    }

    fn compare(&mut self, tile: &Tile) -> Option<Mismatch> {
        let Buffers { sums, row: actual, stored_row, .. } = &mut self.buffers;
        let element = element_of(self.problem.out_dtype);
        let stored = stored_row.resized(tile.columns.len() * size_of_element(element));
        let rows = tile.rows.clone().zip(sums.chunks_exact_mut(tile.columns.len()));
        let mismatches = rows.filter_map(|(row, expected)| {
            let first = (tile.matrix * self.problem.m + row as u64) * self.problem.n
                + tile.columns.start as u64;
            if self.tolerance.is_none() {
                narrow(expected, element, stored);
                widen(element, stored, expected);
            }
            self.tensors.c.read((first * element.bytes()) as usize, stored);
            widen(element, stored, actual);
            let allowed = |expected| self.tolerance.map_or(0.0, |bound| bound.around(expected));
            let is_right =
                |(actual, &expected): (&f32, &f32)| (actual - expected).abs() <= allowed(expected);
            let pairs = || actual.iter().zip(&*expected);
            let count = pairs().filter(|&pair| !is_right(pair)).count() as u64;
            let column = (count > 0).then(|| pairs().position(|pair| !is_right(pair)))??;
            Some(Mismatch {
                index: first + column as u64,
                actual: actual[column],
                expected: expected[column],
                tolerance: allowed(expected[column]),
                count,
            })
        });
        mismatches.reduce(Mismatch::merge)
    }
}

//! The products of the logical matrices, compared with the outputs a tile at a time.
//!
//! Nothing here knows of fractals, tilings or schedules.

mod compare;
mod estimate;
mod quantise;
mod steps;
mod sums;

use std::ops::Range;

use rayon::prelude::*;

use self::compare::{Comparer, Wanted};
use self::estimate::Estimate;
use self::steps::Columns;
use self::sums::Sums;
use super::matrix::{Matrix, Source};
use super::tensors::Tensors;
use super::tolerance::{Knowledge, Tolerance};
use crate::check::Mismatch;
use crate::problem::{Product, Role, Step, Work};
use crate::{Dtype, Scale};

/// Tiles have sides in this range: as long as leaves every thread some work.
const SIDES: Range<u64> = 128..1024;

pub(super) struct Reference<'a> {
    pub work: &'a Work,
    pub tensors: &'a Tensors,
    pub knowledge: Knowledge,
    /// The caller's own result, laid out as C.
    pub expected: Option<&'a [u8]>,
}

/// The buffers of one thread.
#[derive(Default)]
struct Worker {
    /// Of the columns of C, and, under a gate, of those that multiply them.
    halves: [(Sums, Estimate); 2],
    wanted: Wanted,
    comparer: Comparer,
}

impl Reference<'_> {
    pub fn compare(&self) -> Option<Mismatch> {
        let (work, problem) = (self.work, &self.work.problem);
        if problem.is_empty() {
            return None;
        }
        let (products, n) = (work.product_count(), problem.c().columns);
        let height = |index| work.product(index).rows.count() as u64;
        let tallest = (0..problem.groups.unwrap_or(1)).map(height).max().unwrap_or(0);
        let tiles = |side: u64| products * tallest.div_ceil(side) * n.div_ceil(side);
        let mut side = SIDES.end;
        while side > SIDES.start && tiles(side) < 2 * rayon::current_num_threads() as u64 {
            side /= 2;
        }
        // A row's scale depends on all of the row.
        let by_row = problem.tensor(Role::ScaleC).is_some() && problem.scale_a != Scale::Mx;
        let (high, wide) =
            if by_row { ((side * side).div_ceil(n.max(side)), n) } else { (side, side) };
        let (down, across) = (tallest.div_ceil(high), n.div_ceil(wide));
        let tiles = (0..products * down * across).into_par_iter();
        let results = tiles.map_init(Worker::default, |worker, index| {
            let mut product = work.product(index / across / down);
            let (top, left) =
                (product.rows.start + index / across % down * high, index % across * wide);
            product.rows = top..product.rows.end.min(top + high);
            (!product.rows.is_empty())
                .then(|| self.tile(worker, &product, left..n.min(left + wide)))?
        });
        results.flatten().reduce_with(Mismatch::merge)
    }

    /// Compares these columns of C, in the rows of `product`.
    fn tile(
        &self,
        worker: &mut Worker,
        product: &Product,
        columns: Range<u64>,
    ) -> Option<Mismatch> {
        let (problem, tensors) = (&self.work.problem, self.tensors);
        let Worker { halves, wanted, comparer } = worker;
        let depth = product.depth.end - product.depth.start;
        let tolerance = Tolerance::new(self.knowledge, problem.dtype, depth);
        let shifts = &[0, problem.n / 2][..if problem.epilogue.is_gated() { 2 } else { 1 }];
        let prepare = |(shift, (sums, _)): (&u64, &mut (Sums, Estimate))| {
            let columns = columns.start + shift..columns.end + shift;
            sums.compute(problem, tensors, product, columns.clone(), tolerance);
            Columns::new(problem, tensors, product, columns, tolerance)
        };
        let steps = Vec::from_iter(shifts.iter().zip(halves.iter_mut()).map(prepare));
        let quantises = problem.steps().any(|step| step == Step::Quantise);
        let c = tensors.matrix(Role::C, product.c);
        let given =
            |bytes| Matrix::new(tensors.placement(Role::C), Source::Fixed(bytes), product.c);
        let given = self.expected.map(given);
        let mismatches = product.rows.clone().enumerate().flat_map(|(index, row)| {
            let place = [product.c, row, columns.start];
            if problem.out_dtype == Dtype::Int32 {
                let sums = halves[0].0.integers(index);
                let has_relu = problem.steps().any(|step| step == Step::Relu);
                return [None, comparer.integers(c, place, sums, has_relu, given)];
            }
            for (steps, (sums, estimate)) in steps.iter().zip(halves.iter_mut()) {
                sums.row(index, estimate);
                steps.apply(row, estimate);
            }
            let [(_, estimate), (_, gate)] = halves;
            if problem.epilogue.is_gated() {
                estimate.swiglu(gate);
            }
            wanted.set(estimate);
            let scales = quantises.then(|| quantise::apply(problem, tensors, place, wanted));
            [scales.flatten(), comparer.floats(c, place, wanted, given)]
        });
        mismatches.flatten().reduce(Mismatch::merge)
    }
}

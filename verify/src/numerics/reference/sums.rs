//! The sums of one tile, with their MX scales.

use std::ops::Range;

use super::super::matrix::Matrix;
use super::super::product::{View, add_product};
use super::super::tensors::Tensors;
use super::super::tolerance::Tolerance;
use super::estimate::Estimate;
use crate::machine::Bytes;
use crate::problem::{Product, Role, Step};
use crate::{Dtype, Problem, Scale};

/// K elements in one product. So many products of int8 still sum exactly in fp32.
const DEPTH: u64 = 512;
/// Elements of K under one MX scale.
const MX_GROUP: usize = 32;

#[derive(Default)]
pub(super) struct Sums {
    width: usize,
    floats: Vec<f32>,
    /// Empty unless the inputs are integers.
    integers: Vec<i32>,
    panels: [Panel; 2],
    /// The error of a sum over the lengths of its row and its column.
    of_lengths: f32,
}

/// Rows of A, or columns of B, over a stretch of K.
#[derive(Default)]
struct Panel {
    values: Vec<f32>,
    scales: Vec<f32>,
    staging: Bytes,
    /// The Euclidean length of each over its finite values; squared until the last stretch is done.
    lengths: Vec<f64>,
}

/// A or B.
struct Operand<'a> {
    values: Matrix<'a>,
    mx_scales: Option<Matrix<'a>>,
    k_is_contiguous: bool,
    lines: Range<u64>,
}

impl Sums {
    /// An integer sum includes a bias that it starts from.
    pub fn compute(
        &mut self,
        problem: &Problem,
        tensors: &Tensors,
        product: &Product,
        columns: Range<u64>,
        tolerance: Tolerance,
    ) {
        let operand = |[role, scales]: [Role; 2], matrix, k_is_contiguous, lines| Operand {
            values: tensors.matrix(role, matrix),
            mx_scales: (problem.scale_a == Scale::Mx).then(|| tensors.matrix(scales, matrix)),
            k_is_contiguous,
            lines,
        };
        let a = operand([Role::A, Role::ScaleA], product.a, !problem.trans_a, product.rows.clone());
        let b = operand([Role::B, Role::ScaleB], product.b, problem.trans_b, columns.clone());
        let [height, width] = [&a, &b].map(|operand| operand.lines.clone().count());
        (self.width, self.of_lengths) = (width, tolerance.of_lengths);
        self.floats.clear();
        self.floats.resize(height * width, 0.0);
        self.integers.clear();
        if problem.dtype == Dtype::Int8 {
            let bias = match problem.steps().any(|step| step == Step::StartFromBias) {
                true => tensors.matrix(Role::Bias, product.weights).words(0, columns),
                false => vec![0; width],
            };
            (0..height).for_each(|_| self.integers.extend(bias.iter().map(|&word| word as i32)));
        }
        let [left, right] = &mut self.panels;
        for (panel, lines) in [(&mut *left, height), (&mut *right, width)] {
            panel.lengths = vec![0.0; if self.of_lengths > 0.0 { lines } else { 0 }];
        }
        for start in product.depth.clone().step_by(DEPTH as usize) {
            let depth = start..product.depth.end.min(start + DEPTH);
            let sizes = [height, width, depth.clone().count()];
            let (left, right) = (left.load(&a, depth.clone()), right.load(&b, depth));
            add_product(&mut self.floats, width, left, right.transposed(), sizes);
            for (sum, part) in self.integers.iter_mut().zip(&mut self.floats) {
                *sum = sum.saturating_add(whole(std::mem::take(part)));
            }
        }
        left.lengths
            .iter_mut()
            .chain(&mut right.lengths)
            .for_each(|length| *length = length.sqrt());
    }

    pub fn integers(&self, row: usize) -> &[i32] {
        &self.integers[row * self.width..][..self.width]
    }

    /// One row, in fp32.
    pub fn row(&self, row: usize, estimate: &mut Estimate) {
        estimate.values.clear();
        estimate.errors.clear();
        match self.integers.is_empty() {
            true => estimate.values.extend(&self.floats[row * self.width..][..self.width]),
            false => estimate.values.extend(self.integers(row).iter().map(|&sum| sum as f32)),
        }
        if let Some(length) = self.panels[0].lengths.get(row) {
            let error = |other: &f64| (f64::from(self.of_lengths) * length * other) as f32;
            estimate.errors.extend(self.panels[1].lengths.iter().map(error));
        }
    }
}

/// Unlike `as`, this vectorises.
fn whole(sum: f32) -> i32 {
    // SAFETY: a sum of `DEPTH` products of int8 is finite, and at most 2²³.
    unsafe { sum.to_int_unchecked() }
}

impl Panel {
    /// The operand's lines as rows, and `depth` as columns.
    fn load(&mut self, operand: &Operand, depth: Range<u64>) -> View<'_> {
        let (rows, columns) = match operand.k_is_contiguous {
            true => (operand.lines.clone(), depth),
            false => (depth, operand.lines.clone()),
        };
        let width = columns.clone().count();
        // A pitch that is a power of two would map every row to one cache set.
        let pitch = width + 16;
        self.values.resize(rows.clone().count() * pitch, 0.0);
        for (index, (row, dst)) in rows.zip(self.values.chunks_exact_mut(pitch)).enumerate() {
            let dst = &mut dst[..width];
            operand.values.values(row, columns.start, dst, &mut self.staging);
            match operand.mx_scales {
                None => {}
                Some(scales) if operand.k_is_contiguous => {
                    self.scales.resize(width.div_ceil(MX_GROUP), 0.0);
                    let first = columns.start / MX_GROUP as u64;
                    scales.values(row, first, &mut self.scales, &mut self.staging);
                    for (group, scale) in dst.chunks_mut(MX_GROUP).zip(&self.scales) {
                        group.iter_mut().for_each(|value| *value *= scale);
                    }
                }
                Some(scales) => {
                    if index.is_multiple_of(2 * MX_GROUP) {
                        self.scales.resize(2 * width, 0.0);
                        let pair = row / (2 * MX_GROUP as u64);
                        scales.values(pair, 2 * columns.start, &mut self.scales, &mut self.staging);
                    }
                    let scales = self.scales.as_chunks::<2>().0;
                    let half = index / MX_GROUP % 2;
                    dst.iter_mut().zip(scales).for_each(|(value, pair)| *value *= pair[half]);
                }
            }
            let square = |&it: &f32| if it.is_finite() { f64::from(it).powi(2) } else { 0.0 };
            match (operand.k_is_contiguous, self.lengths.is_empty()) {
                (_, true) => {}
                (true, _) => self.lengths[index] += dst.iter().map(square).sum::<f64>(),
                (false, _) => {
                    self.lengths.iter_mut().zip(&*dst).for_each(|(sum, it)| *sum += square(it))
                }
            }
        }
        let view = View::row_major(&self.values, pitch);
        if operand.k_is_contiguous { view } else { view.transposed() }
    }
}

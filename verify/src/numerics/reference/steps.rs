//! The steps that take each sum on its own, in the order and with the roundings of the vendor's.

use std::iter::repeat;
use std::ops::Range;

use super::super::matrix::Matrix;
use super::super::tensors::Tensors;
use super::super::tolerance::Tolerance;
use super::estimate::Estimate;
use crate::machine::Bytes;
use crate::problem::{Product, Role, Step};
use crate::scales::StoredScale;
use crate::{Dtype, Problem, Scale};

/// The bits of an fp32 scale that Fixpipe keeps.
const FIXPIPE_SCALE: u32 = !0 << 13;

/// Some columns of a product, with their bias and scales.
pub(super) struct Columns<'a> {
    problem: &'a Problem,
    steps: Vec<Step>,
    first: u64,
    bias: Vec<f32>,
    scale_a: Option<Matrix<'a>>,
    scale_b: Vec<StoredScale>,
    c_before: Option<Matrix<'a>>,
    tolerance: Tolerance,
}

impl<'a> Columns<'a> {
    pub fn new(
        problem: &'a Problem,
        tensors: &'a Tensors,
        product: &Product,
        columns: Range<u64>,
        tolerance: Tolerance,
    ) -> Self {
        let (first, width) = (columns.start, columns.clone().count());
        let mut bias = vec![0.0; if problem.bias { width } else { 0 }];
        if problem.bias {
            let matrix = tensors.matrix(Role::Bias, product.weights);
            matrix.values(0, first, &mut bias, &mut Bytes::default());
        }
        let scales = |columns| {
            let matrix = tensors.matrix(Role::ScaleB, product.weights);
            let word = |bits| StoredScale::from_bits(bits, matrix.dtype());
            Vec::from_iter(matrix.words(0, columns).into_iter().map(word))
        };
        let scale_b = match problem.scale_b {
            Scale::Tensor => scales(0..1).repeat(width),
            Scale::Channel | Scale::Token => scales(columns),
            Scale::None | Scale::Mx => Vec::new(),
        };
        let has_scale_a = matches!(problem.scale_a, Scale::Tensor | Scale::Token);
        let c_before = tensors.initial(Role::C);
        Self {
            problem,
            steps: problem.steps().collect(),
            first,
            bias,
            scale_a: has_scale_a.then(|| tensors.matrix(Role::ScaleA, 0)),
            scale_b,
            c_before: c_before.map(|it| Matrix::new(tensors.placement(Role::C), it, product.c)),
            tolerance,
        }
    }

    pub fn apply(&self, row: u64, estimate: &mut Estimate) {
        let Tolerance { of_addend, of_step, .. } = self.tolerance;
        let (mut staging, mut scale_a) = (Bytes::default(), [1.0]);
        if let Some(scales) = self.scale_a {
            let index = if self.problem.scale_a == Scale::Token { row } else { 0 };
            scales.values(0, index, &mut scale_a, &mut staging);
        }
        for step in &self.steps {
            match step {
                Step::StartFromBias if self.problem.dtype == Dtype::Int8 => {}
                Step::StartFromBias => estimate.add(&self.bias, of_addend),
                Step::ScaleInFixpipe => self.scale_in_fixpipe(scale_a[0], estimate),
                Step::ScaleByB => estimate.multiply(self.scale_b.iter().map(|it| it.factor)),
                Step::ScaleByA => estimate.multiply(repeat(scale_a[0])),
                Step::AddBias => estimate.add(&self.bias, 0.0),
                Step::Relu => estimate.relu(),
                Step::AddToOutput => {
                    let mut before = vec![0.0; estimate.values.len()];
                    let c = self.c_before.expect("C has values when it is added to");
                    c.values(row, self.first, &mut before, &mut staging);
                    estimate.add(&before, of_addend);
                }
                // These take several sums together, and come last.
                Step::Swiglu | Step::Quantise => {}
            }
            if matches!(step, Step::ScaleByB | Step::ScaleByA | Step::AddBias | Step::AddToOutput) {
                estimate.round(of_step);
            }
        }
    }

    fn scale_in_fixpipe(&self, scale_a: f32, estimate: &mut Estimate) {
        let cut =
            |word: &StoredScale| f32::from_bits((word.factor * scale_a).to_bits() & FIXPIPE_SCALE);
        estimate.multiply(self.scale_b.iter().map(cut));
        if self.problem.out_dtype != Dtype::Int8 {
            return;
        }
        for (value, word) in estimate.values.iter_mut().zip(&self.scale_b) {
            let shifted = value.round_ties_even().clamp(-256.0, 255.0) + f32::from(word.offset);
            *value = f32::from(if word.is_signed { shifted as i8 } else { shifted as u8 as i8 });
        }
    }
}

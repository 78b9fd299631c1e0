//! The scales that `swiglu_quant` finds, by the rules of the vendor's `GroupedMatmulSwigluQuantV2`.
//!
//! A scale is checked against those that right values could give. The values are then divided by
//! the kernel's own scale, so that one near a boundary does not make its whole block look wrong.

use std::ops::Range;

use half::bf16;

use super::super::tensors::Tensors;
use super::super::tolerance::FP32_ROUNDING;
use super::compare::Wanted;
use crate::check::Mismatch;
use crate::problem::Role;
use crate::{Dtype, Problem, Scale};

const MX_GROUP: usize = 32;
const E8M0_NAN: u32 = 0xff;
/// A division within one unit in the last place, or a product with such a reciprocal.
const DIVISION_ROUNDING: f32 = 4.0 * FP32_ROUNDING;

/// Checks the scales of the row at `place`, and divides `wanted` by them.
pub(super) fn apply(
    problem: &Problem,
    tensors: &Tensors,
    place: [u64; 3],
    wanted: &mut Wanted,
) -> Option<Mismatch> {
    let [matrix, row, column] = place;
    let scales = tensors.matrix(Role::ScaleC, matrix);
    if problem.scale_a != Scale::Mx {
        let scale = f32::from_bits(scales.words(0, row..row + 1)[0] as u32);
        return by_token(scale, [matrix, 0, row], wanted);
    }
    let (first, width) = (column / MX_GROUP as u64, wanted.values().len());
    let count = width.div_ceil(MX_GROUP).next_multiple_of(2) as u64;
    let groups = (0..).zip(scales.words(row, first..first + count)).filter_map(|(index, byte)| {
        let columns = width.min(index * MX_GROUP)..width.min((index + 1) * MX_GROUP);
        by_group(
            problem.out_dtype,
            byte as u32,
            [matrix, row, first + index as u64],
            columns,
            wanted,
        )
    });
    groups.reduce(Mismatch::merge)
}

fn by_token(scale: f32, place: [u64; 3], wanted: &mut Wanted) -> Option<Mismatch> {
    let all = 0..wanted.values().len();
    let [least, usual, most] = wanted.largest_magnitude(all.clone()).map(|it| it / 127.0);
    if !most.is_finite() {
        wanted.allow_anything();
        return None;
    }
    let (least, most) = (least * (1.0 - DIVISION_ROUNDING), most * (1.0 + DIVISION_ROUNDING));
    wanted.map(all, |value| if scale == 0.0 { 0.0 } else { value / scale });
    wanted.widen(DIVISION_ROUNDING);
    let is_right = least - f32::MIN_POSITIVE <= scale && scale <= most;
    (!is_right).then(|| Mismatch::new(Role::ScaleC, place, scale, [least, usual, most]))
}

fn by_group(
    dtype: Dtype,
    byte: u32,
    place: [u64; 3],
    columns: Range<usize>,
    wanted: &mut Wanted,
) -> Option<Mismatch> {
    let largest = if dtype == Dtype::Fp8E4m3 { 448f32 } else { 57344.0 };
    let exponent = |value: f32| value.to_bits() >> 23 & 0xff;
    wanted.map(columns.clone(), |value| bf16::from_f32(value).to_f32());
    let bytes = wanted.largest_magnitude(columns.clone()).map(|value| match exponent(value) {
        E8M0_NAN => E8M0_NAN,
        exponent_field => exponent_field.saturating_sub(exponent(largest) - 127),
    });
    let scale = |byte: u32| if byte == E8M0_NAN { f64::NAN } else { 2f64.powi(byte as i32 - 127) };
    let divisor = scale(byte);
    wanted.map(columns.clone(), |it| ((f64::from(it) / divisor) as f32).clamp(-largest, largest));
    if byte == 0 {
        // The vendor's kernel gives zeros under the smallest scale.
        wanted.allow_zero(columns);
    }
    let is_right = (bytes[0]..=bytes[2]).contains(&byte);
    (!is_right).then(|| Mismatch::new(Role::ScaleC, place, divisor, bytes.map(scale)))
}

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

#[cfg(test)]
mod tests {
    use super::super::estimate::Estimate;
    use super::*;

    fn wanted(values: &[f32]) -> Wanted {
        let errors = values.iter().map(|value| value.abs() * 1e-6).collect();
        let mut wanted = Wanted::default();
        wanted.set(&Estimate { values: values.to_vec(), errors });
        wanted
    }

    /// The scale bytes that pass for a group.
    fn right_bytes(dtype: Dtype, values: &[f32]) -> Vec<u32> {
        let check = |byte| by_group(dtype, byte, [0; 3], 0..values.len(), &mut wanted(values));
        (0..=255).filter(|&byte| check(byte).is_none()).collect()
    }

    #[test]
    fn an_mx_scale_follows_the_largest_value_in_bf16() {
        assert_eq!(right_bytes(Dtype::Fp8E4m3, &[1.0, -7.9]), [127 + 2 - 8]);
        assert_eq!(right_bytes(Dtype::Fp8E4m3, &[1.0, -7.99]), [127 + 3 - 8]);
        assert_eq!(right_bytes(Dtype::Fp8E5m2, &[1.0, 8.0]), [127 + 3 - 15]);
        assert_eq!(right_bytes(Dtype::Fp8E4m3, &[7.984_375]), [127 + 2 - 8, 127 + 3 - 8]);
        assert_eq!(right_bytes(Dtype::Fp8E4m3, &[]), [0]);
        assert_eq!(right_bytes(Dtype::Fp8E4m3, &[1.0, f32::NAN]), [255]);
        let mut values = wanted(&[1.0, -7.9]);
        by_group(Dtype::Fp8E4m3, 121, [0; 3], 0..2, &mut values);
        assert_eq!(values.values(), [64.0, -448.0]);
    }

    #[test]
    fn a_rows_scale_is_its_largest_value_over_127() {
        let passes = |scale, values: &[f32]| by_token(scale, [0; 3], &mut wanted(values)).is_none();
        assert!(passes(2.0, &[5.0, -254.0]) && passes(0.0, &[0.0]));
        assert!(![2.0001, 254.0 / 128.0, f32::NAN].iter().any(|&it| passes(it, &[5.0, -254.0])));
    }
}

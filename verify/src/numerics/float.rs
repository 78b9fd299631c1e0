//! Conversions between stored numbers and `f32`.

use bytemuck::{cast_slice, cast_slice_mut};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

use super::small_float::SmallFloat;
use crate::Dtype;
use crate::machine::with_simd;
use crate::schedule::{Element, Round};

pub(super) fn element_of(dtype: Dtype) -> Element {
    match dtype {
        Dtype::Fp16 => Element::F16,
        Dtype::Bf16 => Element::Bf16,
        Dtype::Fp32 | Dtype::Hf32 => Element::F32,
        Dtype::Int8 => Element::I8,
        Dtype::Int32 => Element::I32,
        Dtype::Fp8E4m3 => Element::E4m3,
        Dtype::Fp8E5m2 => Element::E5m2,
        Dtype::Hif8 => Element::Hif8,
        Dtype::Fp4E2m1 => Element::E2m1,
        Dtype::Fp4E1m2 => Element::E1m2,
        Dtype::E8m0 => Element::E8m0,
        Dtype::Packed | Dtype::Int64 => Element::U64,
    }
}

/// Reads numbers of type `element`. An integer past 2²⁴ rounds to nearest even.
pub(super) fn widen(element: Element, src: &[u8], dst: &mut [f32]) {
    with_simd(
        #[inline(always)]
        || widen_inline(element, src, dst),
    );
}

/// [`widen`] for a caller that is already inside [`with_simd`].
#[inline(always)]
pub(super) fn widen_inline(element: Element, src: &[u8], dst: &mut [f32]) {
    match element {
        Element::F32 => cast_slice_mut(dst).copy_from_slice(src),
        Element::F16 => read_each(src, dst, |bytes| from_f16(u16::from_ne_bytes(bytes))),
        Element::Bf16 => {
            read_each(src, dst, |bytes| f32::from_bits(u32::from(u16::from_ne_bytes(bytes)) << 16))
        }
        Element::I8 => read_each(src, dst, |bytes| i8::from_ne_bytes(bytes).into()),
        Element::U8 => read_each(src, dst, |bytes| u8::from_ne_bytes(bytes).into()),
        Element::I16 => read_each(src, dst, |bytes| i16::from_ne_bytes(bytes).into()),
        Element::U16 => read_each(src, dst, |bytes| u16::from_ne_bytes(bytes).into()),
        Element::I32 => read_each(src, dst, |bytes| i32::from_ne_bytes(bytes) as f32),
        Element::U32 => read_each(src, dst, |bytes| u32::from_ne_bytes(bytes) as f32),
        Element::U64 => read_each(src, dst, |bytes| u64::from_ne_bytes(bytes) as f32),
        _ => SmallFloat::of(element).widen(src, dst),
    }
}

#[inline(always)]
fn read_each<const N: usize>(src: &[u8], dst: &mut [f32], read: impl Fn([u8; N]) -> f32) {
    dst.iter_mut().zip(src.as_chunks().0).for_each(|(value, &bytes)| *value = read(bytes));
}

fn write_each<const N: usize>(src: &[f32], dst: &mut [u8], write: impl Fn(f32) -> [u8; N]) {
    with_simd(
        #[inline(always)]
        || dst.as_chunks_mut().0.iter_mut().zip(src).for_each(|(at, &value)| *at = write(value)),
    );
}

/// `half` makes a call for every eight values, which would be a tenth of the verifier's time.
#[inline(always)]
fn from_f16(bits: u16) -> f32 {
    const INFINITY: u32 = 0x7c00;
    /// 2¹¹², the ratio of the two formats' exponent biases.
    const REBIAS: f32 = f32::from_bits((127 + 112) << 23);
    let (sign, magnitude) = (u32::from(bits) >> 15 << 31, u32::from(bits) & 0x7fff);
    let scaled = (f32::from_bits(magnitude << 13) * REBIAS).to_bits();
    let special = if magnitude >= INFINITY { f32::INFINITY.to_bits() } else { 0 };
    f32::from_bits(sign | scaled | special)
}

/// Writes numbers of type `element`, rounding to nearest even, or for hif8 away from zero as the chip
/// does. Integers and 4-bit floats saturate, and other floats overflow. `dst` must be aligned.
pub(super) fn narrow(src: &[f32], element: Element, dst: &mut [u8]) {
    let whole = f32::round_ties_even;
    match element {
        Element::F32 => dst.copy_from_slice(cast_slice(src)),
        Element::F16 => cast_slice_mut::<u8, f16>(dst).convert_from_f32_slice(src),
        Element::Bf16 => cast_slice_mut::<u8, bf16>(dst).convert_from_f32_slice(src),
        Element::I8 => write_each(src, dst, |value| (whole(value) as i8).to_ne_bytes()),
        Element::U8 => write_each(src, dst, |value| (whole(value) as u8).to_ne_bytes()),
        Element::I16 => write_each(src, dst, |value| (whole(value) as i16).to_ne_bytes()),
        Element::U16 => write_each(src, dst, |value| (whole(value) as u16).to_ne_bytes()),
        Element::I32 => write_each(src, dst, |value| (whole(value) as i32).to_ne_bytes()),
        Element::U32 => write_each(src, dst, |value| (whole(value) as u32).to_ne_bytes()),
        Element::U64 => write_each(src, dst, |value| (whole(value) as u64).to_ne_bytes()),
        Element::Hif8 => SmallFloat::of(element).narrow(src, Round::Round, dst),
        _ => SmallFloat::of(element).narrow(src, Round::Rint, dst),
    }
}

/// Rounds to the 10 fraction bits of HF32.
#[inline(always)]
pub(super) fn round_to_hf32(value: f32, ties_away: bool) -> f32 {
    const DROPPED: u32 = 13;
    if value.is_nan() {
        return value;
    }
    let bits = value.to_bits();
    let tie = if ties_away { 1 } else { (bits >> DROPPED) & 1 };
    f32::from_bits((bits + (1 << (DROPPED - 1)) - 1 + tie) >> DROPPED << DROPPED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_f16_widens_as_half_has_it() {
        for bits in 0..=u16::MAX {
            let (ours, theirs) = (from_f16(bits), f16::from_bits(bits).to_f32());
            assert!(
                ours.to_bits() == theirs.to_bits() || ours.is_nan() && theirs.is_nan(),
                "{bits:#x}"
            );
        }
    }

    #[test]
    fn integers_round_to_even_and_saturate() {
        let (mut stored, mut values) = ([0; 5], [0.0; 5]);
        narrow(&[2.5, -3.5, 127.5, -1e9, f32::NAN], Element::I8, &mut stored);
        widen(Element::I8, &stored, &mut values);
        assert_eq!(values, [2.0, -4.0, 127.0, -128.0, 0.0]);
    }

    #[test]
    fn hf32_ties_follow_the_mode() {
        let step = 2f32.powi(-10);
        assert_eq!(round_to_hf32(1.0 + step / 2.0, true), 1.0 + step);
        assert_eq!(round_to_hf32(-1.0 - step / 2.0, true), -1.0 - step);
        assert_eq!(round_to_hf32(1.0 + step / 2.0, false), 1.0);
        assert_eq!(round_to_hf32(1.0 + step * 1.5, false), 1.0 + step * 2.0);
        assert_eq!(round_to_hf32(1.0 + step * 0.49, true), 1.0);
    }
}

//! Conversions between stored floats and `f32`.

use bytemuck::{cast_slice, cast_slice_mut};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

use crate::Dtype;
use crate::machine::with_simd;
use crate::schedule::Element;

pub(super) fn element_of(dtype: Dtype) -> Element {
    match dtype {
        Dtype::Fp16 => Element::F16,
        Dtype::Bf16 => Element::Bf16,
        Dtype::Fp32 | Dtype::Hf32 => Element::F32,
        Dtype::Int32 => Element::B32,
        Dtype::Packed | Dtype::Int64 => Element::B64,
        Dtype::Int8 | Dtype::Fp8E4m3 | Dtype::Fp8E5m2 | Dtype::Hif8 | Dtype::E8m0 => Element::B8,
        Dtype::Fp4E2m1 | Dtype::Fp4E1m2 => Element::B8,
    }
}

/// Reads floats of type `element`.
pub(super) fn widen(element: Element, src: &[u8], dst: &mut [f32]) {
    with_simd(
        #[inline(always)]
        || widen_inline(element, src, dst),
    );
}

/// [`widen`] for a caller that is already inside [`with_simd`].
#[inline(always)]
pub(super) fn widen_inline(element: Element, src: &[u8], dst: &mut [f32]) {
    let pairs =
        dst.iter_mut().zip(src.as_chunks().0.iter().map(|&bytes| u16::from_ne_bytes(bytes)));
    match element {
        Element::F16 => pairs.for_each(|(value, bits)| *value = from_f16(bits)),
        Element::Bf16 => {
            pairs.for_each(|(value, bits)| *value = f32::from_bits(u32::from(bits) << 16))
        }
        _ => cast_slice_mut(dst).copy_from_slice(src),
    }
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

/// Writes floats of type `element`, rounding to nearest even. `dst` must be aligned for it.
pub(super) fn narrow(src: &[f32], element: Element, dst: &mut [u8]) {
    match element {
        Element::F16 => cast_slice_mut::<u8, f16>(dst).convert_from_f32_slice(src),
        Element::Bf16 => cast_slice_mut::<u8, bf16>(dst).convert_from_f32_slice(src),
        _ => dst.copy_from_slice(cast_slice(src)),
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
    fn hf32_ties_follow_the_mode() {
        let step = 2f32.powi(-10);
        assert_eq!(round_to_hf32(1.0 + step / 2.0, true), 1.0 + step);
        assert_eq!(round_to_hf32(-1.0 - step / 2.0, true), -1.0 - step);
        assert_eq!(round_to_hf32(1.0 + step / 2.0, false), 1.0);
        assert_eq!(round_to_hf32(1.0 + step * 1.5, false), 1.0 + step * 2.0);
        assert_eq!(round_to_hf32(1.0 + step * 0.49, true), 1.0);
    }
}

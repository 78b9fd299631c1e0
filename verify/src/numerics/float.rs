//! Conversions between stored floats and `f32`.

use bytemuck::{cast_slice, cast_slice_mut};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

use crate::Dtype;
use crate::schedule::Element;

pub(super) fn element_of(dtype: Dtype) -> Element {
    match dtype {
        Dtype::Fp16 => Element::F16,
        Dtype::Bf16 => Element::Bf16,
        Dtype::Fp32 | Dtype::Hf32 => Element::F32,
    }
}

/// Reads floats of type `element`. `src` must be aligned for it.
pub(super) fn widen(element: Element, src: &[u8], dst: &mut [f32]) {
    match element {
        Element::F16 => cast_slice::<u8, f16>(src).convert_to_f32_slice(dst),
        Element::Bf16 => {
            for (value, &bits) in dst.iter_mut().zip(cast_slice::<u8, u16>(src)) {
                *value = f32::from_bits(u32::from(bits) << 16);
            }
        }
        _ => cast_slice_mut(dst).copy_from_slice(src),
    }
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
    fn hf32_ties_follow_the_mode() {
        let step = 2f32.powi(-10);
        assert_eq!(round_to_hf32(1.0 + step / 2.0, true), 1.0 + step);
        assert_eq!(round_to_hf32(-1.0 - step / 2.0, true), -1.0 - step);
        assert_eq!(round_to_hf32(1.0 + step / 2.0, false), 1.0);
        assert_eq!(round_to_hf32(1.0 + step * 1.5, false), 1.0 + step * 2.0);
        assert_eq!(round_to_hf32(1.0 + step * 0.49, true), 1.0);
    }
}

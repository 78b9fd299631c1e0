//! `Cast` and Fixpipe's conversions on numbers, in every mode of rounding and overflow.

use bytemuck::{cast_slice, cast_slice_mut};

use super::float::{narrow, widen};
use super::small_float::SmallFloat;
use crate::machine::{Conversion, with_simd};
use crate::schedule::{Element, Round, ScaleWord};

/// `values` is scratch space.
pub(super) fn convert(conversion: Conversion, src: &[u8], dst: &mut [u8], values: &mut Vec<f32>) {
    let Conversion { from, to, round, saturates, .. } = conversion;
    let is_nearest_even = matches!(round, Round::None | Round::Rint);
    if from == to && round == Round::None && !saturates {
        return dst.copy_from_slice(src);
    } else if from.is_integer() && to.is_integer() {
        return write_integers(read_integers(from, src), to, saturates, dst);
    } else if from == Element::F32 && to != from && to.is_float() && is_nearest_even && !saturates {
        return narrow(cast_slice(src), to, dst);
    }
    values.resize(src.len() * 8 / from.bits() as usize, 0.0);
    if from.is_integer() && !is_nearest_even {
        let rounded = read_integers(from, src).map(|whole| round_to_float(whole as f64, to, round));
        values.iter_mut().zip(rounded).for_each(|(value, rounded)| *value = rounded);
    } else {
        widen(from, src, values);
    }
    if to.is_integer() || from == to && round != Round::None {
        round_to_whole(values, round);
    } else if to.is_float() && !is_nearest_even {
        values.iter_mut().for_each(|value| *value = round_to_float((*value).into(), to, round));
    }
    if to.is_integer() && !saturates {
        return write_integers(values.iter().map(|&value| value as i64), to, false, dst);
    } else if saturates && !to.is_integer() {
        saturate(values, to, conversion.keeps_nan && matches!(to, Element::E4m3 | Element::E5m2));
    }
    match to.is_float() || to.is_integer() {
        true => narrow(values, to, dst),
        false => SmallFloat::of(to).narrow(values, round, dst),
    }
}

/// See [`crate::machine::Domain::scale`]. The sum rounds to `f32`, and so does its product.
pub(super) fn scale(from: Element, sums: &mut [u8], words: &[u8], to: Element) {
    let words = words.as_chunks().0.iter().map(|&word| ScaleWord(u64::from_le_bytes(word)));
    for (value, word) in cast_slice_mut::<u8, f32>(sums).iter_mut().zip(words.cycle()) {
        let sum = if from == Element::I32 { value.to_bits() as i32 as f32 } else { *value };
        *value = sum * word.scale();
        if to.is_integer() {
            let shifted = (value.round_ties_even() as i16).clamp(-256, 255) + word.offset();
            let (low, high) = if word.is_signed() { (-128, 127) } else { (0, 255) };
            *value = shifted.clamp(low, high).into();
        }
    }
}

/// Keeps `values` within the finite range of a float type.
pub(super) fn saturate(values: &mut [f32], element: Element, keeps_nan: bool) {
    let largest = largest(element);
    for value in values {
        *value = if value.is_nan() && !keeps_nan { 0.0 } else { value.clamp(-largest, largest) };
    }
}

fn largest(element: Element) -> f32 {
    match element {
        Element::F16 => half::f16::MAX.to_f32(),
        Element::Bf16 => half::bf16::MAX.to_f32(),
        Element::F32 => f32::MAX,
        _ => SmallFloat::of(element).largest(),
    }
}

fn round_to_whole(values: &mut [f32], round: Round) {
    with_simd(
        #[inline(always)]
        || match round {
            Round::Floor => values.iter_mut().for_each(|value| *value = value.floor()),
            Round::Ceil => values.iter_mut().for_each(|value| *value = value.ceil()),
            Round::Round => values.iter_mut().for_each(|value| *value = value.round()),
            Round::Trunc => values.iter_mut().for_each(|value| *value = value.trunc()),
            _ => values.iter_mut().for_each(|value| *value = value.round_ties_even()),
        },
    );
}

/// Rounds to a value of `half`, `bfloat16_t` or `float`.
fn round_to_float(value: f64, to: Element, round: Round) -> f32 {
    if !value.is_finite() {
        return value as f32;
    }
    let (fraction_bits, least_exponent) = match to {
        Element::F16 => (10, -14),
        Element::Bf16 => (7, -126),
        _ => (23, -126),
    };
    let (magnitude, largest) = (value.abs(), f64::from(largest(to)));
    let finite = magnitude.min(largest);
    let exponent = ((finite.to_bits() >> 52) as i32 - 1023).max(least_exponent);
    let step = 2f64.powi(exponent - fraction_bits);
    let steps = (finite / step).floor();
    let is_away = round.goes_away(value < 0.0, steps % 2.0 == 1.0, magnitude - steps * step, step);
    ((steps + f64::from(u8::from(is_away))) * step).copysign(value) as f32
}

fn is_signed(element: Element) -> bool {
    matches!(element, Element::I8 | Element::I16 | Element::I32)
}

fn read_integers(element: Element, src: &[u8]) -> impl Iterator<Item = i64> {
    let unused = 64 - element.bits();
    src.chunks_exact(element.bytes() as usize).map(move |bytes| {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | i64::from(byte));
        if is_signed(element) { bits << unused >> unused } else { bits }
    })
}

fn write_integers(src: impl Iterator<Item = i64>, to: Element, saturates: bool, dst: &mut [u8]) {
    let low = if is_signed(to) { -1 << (to.bits() - 1) } else { 0 };
    let high = low + (1 << to.bits()) - 1;
    for (whole, slot) in src.zip(dst.chunks_exact_mut(to.bytes() as usize)) {
        let whole = if saturates { whole.clamp(low, high) } else { whole };
        slot.iter_mut().zip(whole.to_le_bytes()).for_each(|(slot, byte)| *slot = byte);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::Bytes;
    use crate::schedule::Element::*;

    fn cast<T: bytemuck::Pod, const N: usize>(src: [T; N], conversion: Conversion) -> [f32; N] {
        let mut stored = Bytes::filled(conversion.to.bytes_of(N as u64) as usize, 0);
        convert(conversion, cast_slice(&src), &mut stored, &mut Vec::new());
        let mut values = [0.0; N];
        widen(conversion.to, &stored, &mut values);
        values
    }

    fn mode(from: Element, to: Element, round: Round, saturates: bool) -> Conversion {
        Conversion { round, saturates, ..Conversion::plain(from, to) }
    }

    #[test]
    fn floats_round_in_each_mode() {
        let to_half = |round| cast([2049.0f32, -2051.0, 1e9], mode(F32, F16, round, false));
        assert_eq!(to_half(Round::Rint), [2048.0, -2052.0, f32::INFINITY]);
        assert_eq!(to_half(Round::Round), [2050.0, -2052.0, f32::INFINITY]);
        assert_eq!(to_half(Round::Floor), [2048.0, -2052.0, 65504.0]);
        assert_eq!(to_half(Round::Ceil), [2050.0, -2050.0, f32::INFINITY]);
        assert_eq!(to_half(Round::Trunc), [2048.0, -2050.0, 65504.0]);
        assert_eq!(to_half(Round::Odd), [2050.0, -2050.0, 65504.0]);
        assert_eq!(cast([2.5f32, -0.7], mode(F32, F32, Round::Rint, false)), [2.0, -1.0]);
        assert_eq!(cast([(1 << 24) + 1], mode(I32, F32, Round::Ceil, false)), [16777218.0]);
    }

    #[test]
    fn overflow_follows_the_mode() {
        let wild = [1e9, f32::NEG_INFINITY, f32::NAN];
        assert_eq!(cast(wild, mode(F32, F16, Round::Rint, true)), [65504.0, -65504.0, 0.0]);
        assert_eq!(cast(wild, mode(F32, E4m3, Round::Rint, true)), [448.0, -448.0, 0.0]);
        assert!(cast(wild, mode(F32, E4m3, Round::Rint, false)).iter().all(|it| it.is_nan()));
        let keeping = Conversion { keeps_nan: true, ..mode(F32, E5m2, Round::Rint, true) };
        assert!(cast([f32::NAN], keeping)[0].is_nan());
        assert_eq!(cast([300, -1], mode(I32, U8, Round::None, true)), [255.0, 0.0]);
        assert_eq!(cast([300, -1], mode(I32, U8, Round::None, false)), [44.0, 255.0]);
    }

    #[test]
    fn a_scale_has_ten_fraction_bits_and_its_word_picks_the_range() {
        let scaled = |word: u64, to| {
            let mut sums = [1000i32, -1000, 5];
            scale(I32, cast_slice_mut(&mut sums), &word.to_le_bytes(), to);
            sums.map(|bits| f32::from_bits(bits as u32))
        };
        let half = u64::from(0.5f32.to_bits());
        assert_eq!(scaled(half | 0x1fff, F16), [500.0, -500.0, 2.5]);
        assert_eq!(scaled(half, I8), [255.0, 0.0, 2.0]);
        let less_200 = (512 - 200) << 37;
        assert_eq!(scaled(half | less_200 | 1 << 46, I8), [55.0, -128.0, -128.0]);
    }
}

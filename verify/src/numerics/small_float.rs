//! The 8-bit and 4-bit floats, as tables.
//!
//! `microfloat` gives the standard formats' values. e1m2 and hif8 are the vendor's own, and follow
//! its page on built-in types. Rounding is written here once, since the chip has several modes.

use std::sync::{LazyLock, OnceLock};

use microfloat::{f4e2m1fn, f8e4m3fn, f8e5m2, f8e8m0fnu};
use strum::EnumCount;

use crate::schedule::{Element, Round};

pub(super) struct SmallFloat {
    element: Element,
    /// The value of each byte; of its low nibble, for a 4-bit format.
    values: [f32; 256],
    /// The finite magnitudes in order, with their codes.
    ladder: Vec<(f32, u8)>,
    /// The code of an overflow. A format without one saturates.
    overflow: Option<u8>,
    nan: u8,
    /// For each way to round, the code of each [`key`].
    codes: [OnceLock<Box<[u8]>>; Round::COUNT],
}

impl SmallFloat {
    /// # Panics
    ///
    /// If `element` is not a float of 8 or 4 bits.
    #[inline]
    pub fn of(element: Element) -> &'static Self {
        static FORMATS: LazyLock<[SmallFloat; 6]> = LazyLock::new(|| {
            use Element::*;
            [
                SmallFloat::new(E4m3, |code| f8e4m3fn::from_bits(code).to_f32(), Some(0x7f), 0x7f),
                SmallFloat::new(E5m2, |code| f8e5m2::from_bits(code).to_f32(), Some(0x7c), 0x7f),
                SmallFloat::new(Hif8, hif8, Some(0x6f), 0x80),
                SmallFloat::new(E2m1, |code| f4e2m1fn::from_bits(code & 15).to_f32(), None, 0),
                SmallFloat::new(E1m2, e1m2, None, 0),
                SmallFloat::new(E8m0, |code| f8e8m0fnu::from_bits(code).to_f32(), Some(0xff), 0xff),
            ]
        });
        FORMATS.iter().find(|format| format.element == element).expect("a small float")
    }

    fn new(element: Element, value: fn(u8) -> f32, overflow: Option<u8>, nan: u8) -> Self {
        let values = std::array::from_fn(|code| value(code as u8));
        let codes = (0..=u8::MAX).take(1 << element.bits());
        let mut ladder: Vec<_> = values.into_iter().zip(codes).collect();
        ladder.retain(|(value, _)| value.is_finite() && value.is_sign_positive());
        ladder.sort_by(|low, high| low.0.total_cmp(&high.0));
        Self { element, values, ladder, overflow, nan, codes: Default::default() }
    }

    #[inline(always)]
    pub fn value(&self, code: u8) -> f32 {
        self.values[usize::from(code)]
    }

    pub fn largest(&self) -> f32 {
        self.ladder[self.ladder.len() - 1].0
    }

    #[inline(always)]
    pub fn widen(&self, src: &[u8], dst: &mut [f32]) {
        if self.element.bits() == 8 {
            return dst.iter_mut().zip(src).for_each(|(value, &code)| *value = self.value(code));
        }
        let (pairs, odd) = dst.as_chunks_mut();
        for (pair, &codes) in pairs.iter_mut().zip(src) {
            *pair = [self.value(codes), self.value(codes >> 4)];
        }
        if let [last] = odd {
            *last = self.value(src[pairs.len()]);
        }
    }

    /// After an odd count of 4-bit values, the last nibble is 0.
    pub fn narrow(&self, src: &[f32], round: Round, dst: &mut [u8]) {
        let codes = self.codes[round as usize].get_or_init(|| {
            (0..1 << 16).map(|key| self.encode(f32::from_bits(key << 16), round)).collect()
        });
        if self.element.bits() == 8 {
            return dst.iter_mut().zip(src).for_each(|(code, &value)| *code = codes[key(value)]);
        }
        for (byte, pair) in dst.iter_mut().zip(src.chunks(2)) {
            *byte = codes[key(pair[0])] | pair.get(1).map_or(0, |&high| codes[key(high)] << 4);
        }
    }

    fn encode(&self, value: f32, round: Round) -> u8 {
        if value.is_nan() {
            return self.nan;
        }
        let (magnitude, is_negative) = (value.abs(), value.is_sign_negative());
        let rung = self.ladder.partition_point(|rung| rung.0 <= magnitude).saturating_sub(1);
        let (low, low_code) = self.ladder[rung];
        let (step, high_code) = match self.ladder.get(rung + 1) {
            Some(&(high, code)) => (high - low, code),
            None => (self.last_step(), self.overflow.unwrap_or(low_code)),
        };
        let excess = f64::from(magnitude) - f64::from(low);
        let is_away = round.goes_away(is_negative, low_code % 2 == 1, excess, step.into());
        let code = if is_away || value.is_infinite() { high_code } else { low_code };
        let has_sign = match self.element {
            Element::E8m0 => false,
            // What would be its negative zero is its NaN.
            Element::Hif8 => code != 0,
            _ => true,
        };
        code | u8::from(is_negative && has_sign) << (self.element.bits() - 1)
    }

    /// From the largest magnitude to the one that the format would have next.
    fn last_step(&self) -> f32 {
        let [.., (before, _), (last, _)] = self.ladder[..] else { return 0.0 };
        let starts_a_binade = last.to_bits() << 9 == 0;
        (last - before) * if starts_a_binade { 2.0 } else { 1.0 }
    }
}

/// The top 16 bits, rounded to odd: more than enough to round to 3 fraction bits in any mode.
#[inline(always)]
fn key(value: f32) -> usize {
    let bits = value.to_bits();
    (bits >> 16 | u32::from(bits & 0xffff != 0)) as usize
}

fn e1m2(code: u8) -> f32 {
    f32::from(code & 7) * if code & 8 == 0 { 0.25 } else { -0.25 }
}

/// After the sign, a prefix tells how the other bits are shared between exponent and fraction.
fn hif8(code: u8) -> f32 {
    let (sign, bits) = (if code < 0x80 { 1.0 } else { -1.0 }, i32::from(code & 0x7f));
    let (exponent_bits, fraction_bits) = match bits {
        0 if code == 0 => return 0.0,
        0 => return f32::NAN,
        0x6f => return sign * f32::INFINITY,
        0x01..0x08 => return sign * 2f32.powi(bits - 23),
        0x08..0x10 => (0, 3),
        0x10..0x20 => (1, 3),
        0x20..0x40 => (2, 3),
        0x40..0x60 => (3, 2),
        _ => (4, 1),
    };
    // The field's top bit is the exponent's sign, and stands where its magnitude has a hidden 1.
    let field = bits >> fraction_bits & ((1 << exponent_bits) - 1);
    let top = (1 << exponent_bits) >> 1;
    let exponent = if field & top == 0 { field | top } else { -field };
    let significand = 1 << fraction_bits | bits & ((1 << fraction_bits) - 1);
    sign * significand as f32 * 2f32.powi(exponent - fraction_bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(element: Element, value: f32, round: Round) -> f32 {
        let (format, mut code) = (SmallFloat::of(element), [0]);
        format.narrow(&[value], round, &mut code);
        format.value(code[0])
    }

    #[test]
    fn the_standard_formats_round_as_microfloat_does() {
        for bits in (0..1 << 16).flat_map(|top: u32| [top << 16, top << 16 | 1]) {
            let value = f32::from_bits(bits);
            let same = |element, theirs: f32| {
                let ours = rounded(element, value, Round::Rint);
                assert!(ours == theirs || ours.is_nan() && theirs.is_nan(), "{element} {value:e}");
            };
            // This tie goes to the even 448, but `microfloat` overflows.
            let e4m3 = if value.abs() == 464.0 { 448f32.copysign(value) } else { value };
            same(Element::E4m3, f8e4m3fn::from_f32(e4m3).to_f32());
            same(Element::E5m2, f8e5m2::from_f32(value).to_f32());
            same(Element::E2m1, f4e2m1fn::from_f32(value).to_f32());
        }
    }

    #[test]
    fn hif8_has_the_documented_values_and_limits() {
        let format = SmallFloat::of(Element::Hif8);
        let codes = [0x2e, 0x08, 0x18, 0x6e, 0x7e, 0x01, 0x87];
        let [smallest, largest_subnormal] = [2f32.powi(-22), 2f32.powi(-16)];
        let values = [14.0, 1.0, 0.5, 32768.0, 2f32.powi(-15), smallest, -largest_subnormal];
        assert_eq!(codes.map(|code| format.value(code)), values);
        assert!(format.ladder.len() == 127 && format.ladder.is_sorted_by(|a, b| a.0 < b.0));
        let away = |value| rounded(Element::Hif8, value, Round::Round);
        let expected = [1.125, 32768.0, f32::INFINITY, smallest, 0.0];
        assert_eq!([1.0625, 40959.0, 40960.0, smallest / 2.0, -1e-9].map(away), expected);
    }

    #[test]
    fn each_mode_picks_its_neighbour() {
        use crate::schedule::Round::*;
        let of = |round| [0.625, -0.625, 9.0].map(|value| rounded(Element::E1m2, value, round));
        assert_eq!(of(Rint), [0.5, -0.5, 1.75]);
        assert_eq!(of(Round), [0.75, -0.75, 1.75]);
        assert_eq!(of(Floor), [0.5, -0.75, 1.75]);
        assert_eq!(of(Ceil), [0.75, -0.5, 1.75]);
        assert_eq!(of(Trunc), [0.5, -0.5, 1.75]);
    }

    #[test]
    fn the_first_of_two_values_takes_the_low_nibble() {
        let (format, mut stored, mut values) = (SmallFloat::of(Element::E2m1), [9; 2], [0.0; 3]);
        format.narrow(&[0.5, -6.0, 1.0], Round::Rint, &mut stored);
        format.widen(&stored, &mut values);
        assert_eq!((stored, values), ([0xf1, 0x02], [0.5, -6.0, 1.0]));
    }
}

//! What Fixpipe converts on the way out of L0C.

use strum::{Display, EnumString};

use super::element::Element;

/// `QuantMode_t`, less the leading `V` that asks for a scale for each column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[allow(missing_docs, non_camel_case_types, clippy::upper_case_acronyms)]
#[non_exhaustive]
pub enum Quant {
    NoQuant,
    F322F16,
    F322BF16,
    DEQF16,
    REQ8,
    QS322BF16_PRE,
    QF322B8_PRE,
    QF322FP8_PRE,
    QF322HIF8_PRE,
    QF322F16_PRE,
    QF322BF16_PRE,
    QF322F32_PRE,
}

impl Quant {
    /// The types that it gives for sums of type `sum`; none if it does not take those.
    pub fn outputs(self, sum: Element) -> &'static [Element] {
        use Element::*;
        match (sum, self) {
            (I32, Self::NoQuant) => &[I32],
            (F32, Self::NoQuant | Self::QF322F32_PRE) => &[F32],
            (I32, Self::DEQF16) | (F32, Self::F322F16 | Self::QF322F16_PRE) => &[F16],
            (I32, Self::QS322BF16_PRE) | (F32, Self::F322BF16 | Self::QF322BF16_PRE) => &[Bf16],
            (I32, Self::REQ8) | (F32, Self::QF322B8_PRE) => &[I8, U8],
            (F32, Self::QF322FP8_PRE) => &[E4m3],
            (F32, Self::QF322HIF8_PRE) => &[Hif8],
            _ => &[],
        }
    }

    /// Whether it multiplies by a scale.
    pub fn is_scaled(self) -> bool {
        !matches!(self, Self::NoQuant | Self::F322F16 | Self::F322BF16)
    }
}

/// The 64 bits that scale a column.
#[derive(Clone, Copy)]
pub(crate) struct ScaleWord(pub u64);

impl ScaleWord {
    /// Bits 31 to 13: a float with 10 fraction bits.
    pub fn scale(self) -> f32 {
        f32::from_bits(self.0 as u32 >> 13 << 13)
    }

    /// Bits 45 to 37, which only 8-bit integers get added.
    pub fn offset(self) -> i16 {
        ((self.0 << 18) as i64 >> 55) as i16
    }

    /// Bit 46, which decides the range of 8-bit integers whatever the tensor's type.
    pub fn is_signed(self) -> bool {
        self.0 >> 46 & 1 == 1
    }
}

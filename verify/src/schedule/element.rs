//! The types of a tensor's elements, and the ways to round between them.

use strum::{Display, EnumCount, EnumString};

/// The C++ element type of a tensor. A type that is not listed counts as the unsigned integer of
/// its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Element {
    F16,
    Bf16,
    F32,
    E4m3,
    E5m2,
    Hif8,
    /// Two to a byte, the first in the low nibble.
    E2m1,
    E1m2,
    /// An MX scale.
    E8m0,
    I8,
    I16,
    I32,
    #[strum(serialize = "b8")]
    U8,
    #[strum(serialize = "b16")]
    U16,
    #[strum(serialize = "b32")]
    U32,
    /// Also Fixpipe's word of scale and offset.
    #[strum(serialize = "b64")]
    U64,
}

impl Element {
    /// The width of one element.
    pub fn bits(self) -> u64 {
        match self {
            Self::E2m1 | Self::E1m2 => 4,
            Self::E4m3 | Self::E5m2 | Self::Hif8 | Self::E8m0 | Self::I8 | Self::U8 => 8,
            Self::F16 | Self::Bf16 | Self::I16 | Self::U16 => 16,
            Self::F32 | Self::I32 | Self::U32 => 32,
            Self::U64 => 64,
        }
    }

    /// The type's `sizeof`, in which copies count. That of a 4-bit type is a pair of elements.
    pub fn bytes(self) -> u64 {
        self.bytes_of(1)
    }

    /// Bytes that `count` elements in a row take.
    pub fn bytes_of(self, count: u64) -> u64 {
        count.saturating_mul(self.bits()).div_ceil(8)
    }

    /// Whether this is `half`, `bfloat16_t` or `float`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32)
    }

    /// Whether this is an integer type, signed or not.
    pub fn is_integer(self) -> bool {
        use Element::*;
        matches!(self, I8 | I16 | I32 | U8 | U16 | U32 | U64)
    }

    /// Elements in a 32-byte block: the vendor's C0.
    pub fn per_block(self) -> u64 {
        256 / self.bits()
    }
}

/// `RoundMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, EnumCount)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Round {
    /// For exact conversions; otherwise as `Rint`.
    None,
    /// To nearest, ties to even.
    Rint,
    /// Down.
    Floor,
    /// Up.
    Ceil,
    /// To nearest, ties away from zero.
    Round,
    /// Towards zero.
    Trunc,
    /// To the neighbour whose last bit is 1.
    Odd,
}

impl Round {
    /// Whether a value rounds away from zero. It lies `excess` above a representable magnitude,
    /// whose last bit `is_odd` tells, and `step` is the distance from there to the next.
    pub(crate) fn goes_away(self, is_negative: bool, is_odd: bool, excess: f64, step: f64) -> bool {
        excess > 0.0
            && match self {
                Self::None | Self::Rint => 2.0 * excess > step || 2.0 * excess == step && is_odd,
                Self::Round => 2.0 * excess >= step,
                Self::Floor => is_negative,
                Self::Ceil => !is_negative,
                Self::Trunc => false,
                Self::Odd => !is_odd,
            }
    }
}

//! Tensor, channel and token scales as they lie in GM, and the values that tests give them.
//!
//! The interpreter reads a packed word on its own, so that a mistake here cannot agree with it.

use crate::problem::{Role, Tensor};
use crate::{Dtype, Problem};

const OFFSET_SHIFT: u32 = 37;
const OFFSET_BITS: u32 = 9;
const SIGNED: u64 = 1 << 46;

/// One scale. Only a packed word has an offset, or can ask for unsigned bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StoredScale {
    pub factor: f32,
    pub offset: i16,
    pub is_signed: bool,
}

impl StoredScale {
    pub fn new(factor: f32) -> Self {
        Self { factor, offset: 0, is_signed: true }
    }

    pub fn from_bits(bits: u64, dtype: Dtype) -> Self {
        let factor = f32::from_bits((bits as u32) << if dtype == Dtype::Bf16 { 16 } else { 0 });
        let offset = (bits << (64 - OFFSET_SHIFT - OFFSET_BITS)) as i64 >> (64 - OFFSET_BITS);
        let is_signed = dtype != Dtype::Packed || bits & SIGNED != 0;
        Self { factor, offset: offset as i16, is_signed }
    }

    pub fn to_bits(self, dtype: Dtype) -> u64 {
        let factor = u64::from(self.factor.to_bits());
        let offset = (self.offset as u64 & ((1 << OFFSET_BITS) - 1)) << OFFSET_SHIFT;
        match dtype {
            Dtype::Packed => factor | offset | if self.is_signed { SIGNED } else { 0 },
            Dtype::Bf16 => factor >> 16,
            _ => factor,
        }
    }
}

/// The bits of each scale of `tensor`. No two neighbours are equal.
///
/// B's have 12 significant bits, one more than Fixpipe keeps, and A's have 3. So a small sum times
/// both is exact in fp32 in either order, and yet a scale that is cut, or not cut, shows.
pub(crate) fn draw(problem: &Problem, tensor: &Tensor, rng: &mut fastrand::Rng) -> Vec<u64> {
    let mut factor = || match tensor.role {
        Role::ScaleA => f32::from(rng.u8(4..8)) / f32::from(4u8 << rng.u8(..4)),
        _ => f32::from(rng.u16(2048..4096) | 1) / f32::from(1024u16 << rng.u8(..4)),
    };
    let factors: Vec<f32> = std::iter::repeat_with(&mut factor)
        .scan(0, |last, factor| {
            let top = factor.to_bits() >> 16;
            Some((std::mem::replace(last, top) != top).then_some(factor))
        })
        .flatten()
        .take(tensor.elements() as usize)
        .collect();
    let word = |factor| {
        let offset = if problem.out_dtype == Dtype::Int8 { rng.i16(-40..=40) } else { 0 };
        StoredScale { offset, ..StoredScale::new(factor) }.to_bits(tensor.dtype)
    };
    factors.into_iter().map(word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_word_has_the_vendors_fields() {
        let word = StoredScale { factor: 1.5, offset: -3, is_signed: true };
        assert_eq!(word.to_bits(Dtype::Packed), 0x7fa0_3fc0_0000);
        assert_eq!(StoredScale::from_bits(0x7fa0_3fc0_0000, Dtype::Packed), word);
        assert!(!StoredScale::from_bits(0x3fc0_0000, Dtype::Packed).is_signed);
    }
}

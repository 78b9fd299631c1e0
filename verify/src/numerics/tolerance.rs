//! How far a right sum may lie from the reference's.
//!
//! The worst-case bound on a sum's rounding error grows as K², and soon exceeds the result. This is
//! the probabilistic one: rounding errors are independent within their limits, so a sum of `t` of
//! them stays within [`DEVIATIONS`]·σ·√t.

use crate::Dtype;

const DEVIATIONS: f32 = 8.0;
/// The largest relative error of one rounding to fp32.
pub(super) const FP32_ROUNDING: f32 = f32::EPSILON / 2.0;
/// The same for a product whose two factors were each rounded to 10 fraction bits.
const HF32_PRODUCT_ROUNDING: f32 = 1.0 / 1024.0;

/// What is known of the inputs' values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Knowledge {
    /// No sum is ever rounded.
    Exact,
    /// Their signs are independent, so sums stay near zero.
    Independent,
    Nothing,
}

/// The errors of sums of one length.
#[derive(Clone, Copy, Default)]
pub(super) struct Tolerance {
    /// Times the lengths of the row and the column, whose product no partial sum exceeds.
    pub of_lengths: f32,
    /// Times the magnitude of what the sum starts from.
    pub of_addend: f32,
    /// Times the result of one later step in fp32, which a kernel may take in another order.
    pub of_step: f32,
}

impl Tolerance {
    pub fn new(knowledge: Knowledge, dtype: Dtype, k: u64) -> Self {
        let k = k as f32;
        let largest_sum = match knowledge {
            Knowledge::Exact => return Self::default(),
            Knowledge::Independent => (DEVIATIONS / k.sqrt()).min(1.0),
            Knowledge::Nothing => 1.0,
        };
        let of_step = 2.0 * FP32_ROUNDING;
        if dtype == Dtype::Int8 {
            return Self { of_step, ..Self::default() };
        }
        // The kernel and the reference each round K products and K sums.
        let of_addend = DEVIATIONS * (4.0 * k / 3.0).sqrt() * FP32_ROUNDING;
        let operands = if dtype == Dtype::Hf32 { HF32_PRODUCT_ROUNDING } else { 0.0 };
        Self { of_lengths: (of_addend + operands) * largest_sum, of_addend, of_step }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_on_random_inputs_stays_far_below_a_typical_result() {
        for k in [1, 64, 4096, 400_000] {
            let (typical, lengths) = ((k as f32).sqrt() / 3.0, k as f32 / 3.0);
            let allowed =
                Tolerance::new(Knowledge::Independent, Dtype::Fp16, k).of_lengths * lengths;
            assert!(allowed < typical / 250.0, "{allowed} of {typical} at K = {k}");
        }
    }
}

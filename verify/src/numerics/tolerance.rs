//! How far a right result on random inputs may lie from the reference.
//!
//! The worst-case bound on a sum's rounding error grows as K², and soon exceeds the result. This is
//! the probabilistic one: inputs are independent and uniform in (-1, 1), and so are rounding errors
//! within their limits, so a sum of `t` of either stays within [`DEVIATIONS`]·σ·√t.

use crate::{Dtype, Problem};

const DEVIATIONS: f32 = 8.0;
/// The standard deviation of a product of two inputs.
const PRODUCT_SIGMA: f32 = 1.0 / 3.0;
/// The largest relative error of one rounding to fp32.
const FP32_ROUNDING: f32 = f32::EPSILON / 2.0;
/// The same for a product whose two factors were each rounded to 10 fraction bits.
const HF32_PRODUCT_ROUNDING: f32 = 1.0 / 1024.0;

#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// The error before the output is rounded.
    accumulated: f32,
    /// The largest relative error of that rounding.
    output_rounding: f32,
}

impl Tolerance {
    pub fn of(problem: &Problem) -> Self {
        let k = problem.k as f32;
        let products = k.min(DEVIATIONS * PRODUCT_SIGMA * k.sqrt());
        let largest_sum = products + 1.0;
        // The kernel and the reference each round K products and K sums.
        let roundings = DEVIATIONS * (4.0 * k / 3.0).sqrt();
        let operands = if problem.dtype == Dtype::Hf32 { HF32_PRODUCT_ROUNDING } else { 0.0 };
        Self {
            accumulated: roundings * FP32_ROUNDING * largest_sum + operands * products,
            output_rounding: match problem.out_dtype {
                Dtype::Fp16 => 2f32.powi(-11),
                Dtype::Bf16 => 2f32.powi(-8),
                _ => 0.0,
            },
        }
    }

    /// The largest error allowed in an element whose reference value is `expected`.
    pub fn around(self, expected: f32) -> f32 {
        self.accumulated + self.output_rounding * (expected.abs() + self.accumulated)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_stays_far_below_a_typical_result() {
        for k in [1, 64, 4096, 400_000] {
            let typical = PRODUCT_SIGMA * (k as f32).sqrt();
            let allowed = Tolerance::of(&Problem::new(1, 1, k)).around(typical);
            assert!(allowed < typical / 250.0, "{allowed} of {typical} at K = {k}");
        }
    }
}

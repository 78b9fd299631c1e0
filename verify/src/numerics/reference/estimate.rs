//! A row of values on its way to C, with how far a right kernel's may lie from each.

use super::super::tolerance::FP32_ROUNDING;

/// The chip's `Exp` and `Div` are each within one unit in the last place, and an addition and a
/// product are rounded too. That makes 6 roundings; the rest is for other arrangements of them.
const SWIGLU_ROUNDING: f32 = 16.0 * FP32_ROUNDING;
/// The largest slope of `silu`.
const SILU_SLOPE: f32 = 1.1;

#[derive(Default)]
pub(super) struct Estimate {
    pub values: Vec<f32>,
    /// Empty while every value is exact. An infinite error leaves a value unspecified.
    pub errors: Vec<f32>,
}

impl Estimate {
    fn errors(&mut self) -> impl Iterator<Item = (&mut f32, &mut f32)> {
        self.errors.resize(self.values.len(), 0.0);
        self.values.iter_mut().zip(&mut self.errors)
    }

    /// Allows for a rounding of this relative size.
    pub fn round(&mut self, relative: f32) {
        if relative > 0.0 {
            self.errors().for_each(|(value, error)| *error += relative * value.abs());
        }
    }

    pub fn multiply(&mut self, factors: impl Iterator<Item = f32> + Clone) {
        self.values.iter_mut().zip(factors.clone()).for_each(|(value, factor)| *value *= factor);
        self.errors.iter_mut().zip(factors).for_each(|(error, factor)| *error *= factor.abs());
    }

    /// Adds `addends`, each with an error of this relative size.
    pub fn add(&mut self, addends: &[f32], relative: f32) {
        self.values.iter_mut().zip(addends).for_each(|(value, addend)| *value += addend);
        if relative > 0.0 {
            self.errors().zip(addends).for_each(|((_, error), it)| *error += relative * it.abs());
        }
    }

    /// The vendor does not say what becomes of a NaN.
    pub fn relu(&mut self) {
        if self.values.iter().any(|value| value.is_nan()) {
            self.errors().filter(|(value, _)| value.is_nan()).for_each(|it| *it.1 = f32::INFINITY);
        }
        self.values.iter_mut().for_each(|value| *value = value.max(0.0));
    }

    pub fn swiglu(&mut self, gate: &mut Self) {
        for ((value, error), (&mut right, &mut right_error)) in self.errors().zip(gate.errors()) {
            let left = f64::from(*value);
            let silu = left / (1.0 + (-left).exp());
            // The chip flushes a subnormal quotient or product to zero.
            let flushed = f32::MIN_POSITIVE * (1.0 + value.abs()) * (1.0 + right.abs());
            *value = (silu * f64::from(right)) as f32;
            *error = SILU_SLOPE * *error * (right.abs() + right_error)
                + silu.abs() as f32 * right_error
                + SWIGLU_ROUNDING * value.abs()
                + flushed;
        }
    }
}

//! Compares a row of C with the values that a right kernel could have stored there.
//!
//! Rounding keeps order, so a stored value is right if it lies between the rounded ends of its
//! estimate. That takes no tolerance of the output's own, and is equality for an exact one.

use std::ops::Range;

use super::super::float::{element_of, narrow, widen};
use super::super::matrix::Matrix;
use super::estimate::Estimate;
use crate::Dtype;
use crate::check::Mismatch;
use crate::machine::Bytes;
use crate::problem::Role;

/// The least, the usual and the largest right value of each element. While all are exact, only the
/// usual ones are there.
#[derive(Default)]
pub(super) struct Wanted([Vec<f32>; 3]);

impl Wanted {
    pub fn set(&mut self, Estimate { values, errors }: &Estimate) {
        let [least, usual, most] = &mut self.0;
        usual.clone_from(values);
        for (ends, sign) in [(least, -1.0), (most, 1.0)] {
            let end = |(&value, &error): (&f32, &f32)| match value.is_finite() {
                true => value + sign * error,
                false => value,
            };
            ends.clear();
            ends.extend(values.iter().zip(errors).map(end));
        }
    }

    pub fn values(&self) -> &[f32] {
        &self.0[1]
    }

    /// Applies a function that keeps order.
    pub fn map(&mut self, columns: Range<usize>, function: impl Fn(f32) -> f32) {
        let values = self.0.iter_mut().flat_map(|row| &mut row[columns.clone()]);
        values.for_each(|value| *value = function(*value));
    }

    pub fn widen(&mut self, relative: f32) {
        self.0[0].iter_mut().for_each(|value| *value -= relative * value.abs());
        self.0[2].iter_mut().for_each(|value| *value += relative * value.abs());
    }

    pub fn allow_zero(&mut self, columns: Range<usize>) {
        self.0[0][columns.clone()].iter_mut().for_each(|value| *value = value.min(0.0));
        self.0[2][columns].iter_mut().for_each(|value| *value = value.max(0.0));
    }

    pub fn allow_anything(&mut self) {
        self.0[0].fill(f32::NEG_INFINITY);
        self.0[2].fill(f32::INFINITY);
    }

    /// The least, the usual and the largest that it can be. A NaN is larger than any number.
    pub fn largest_magnitude(&self, columns: Range<usize>) -> [f32; 3] {
        let of = |column: usize| {
            let [least, usual, most] = [0, 1, 2].map(|row| self.0[row][column]);
            let [near, far] = [least.abs().min(most.abs()), least.abs().max(most.abs())];
            [if least < 0.0 && most > 0.0 { 0.0 } else { near }, usual.abs(), far].map(f32::to_bits)
        };
        let larger = |a: [u32; 3], b: [u32; 3]| [0, 1, 2].map(|at| a[at].max(b[at]));
        columns.map(of).fold([0; 3], larger).map(f32::from_bits)
    }

    /// Moves each range that lacks the caller's value to that value, and widens it by the error and
    /// the one rounding that the caller's own arithmetic may have.
    fn defer_to(&mut self, given: &[f32], unrounded_widths: &[f32], dtype: Dtype) {
        let [least, usual, most] = &mut self.0;
        usual.copy_from_slice(given);
        let ranges = least.iter_mut().zip(most).zip(unrounded_widths);
        for (((least, most), &width), &given) in ranges.zip(given) {
            if !(*least <= given && given <= *most) {
                let is_rounded = width > 0.0 && width.is_finite() && given.is_finite();
                let slack = if is_rounded { width + spacing(dtype, given) } else { 0.0 };
                (*least, *most) = (given - slack, given + slack);
            }
        }
    }
}

/// At least the distance from a value of an output's type to its neighbours.
fn spacing(dtype: Dtype, value: f32) -> f32 {
    let (fraction_bits, smallest) = match dtype {
        Dtype::Int8 => return 1.0,
        Dtype::Fp8E5m2 => (2, -16),
        Dtype::Fp8E4m3 => (3, -9),
        Dtype::Bf16 => (7, -126),
        Dtype::Fp16 => (10, -24),
        _ => (23, -126),
    };
    (value.abs() / 2f32.powi(fraction_bits)).max(2f32.powi(smallest))
}

#[derive(Default)]
pub(super) struct Comparer {
    actual: Vec<f32>,
    staging: Bytes,
}

impl Comparer {
    /// `place` is that of the row's first element, and `given` the caller's own result.
    pub fn floats(
        &mut self,
        c: Matrix,
        place: [u64; 3],
        wanted: &mut Wanted,
        given: Option<Matrix>,
    ) -> Option<Mismatch> {
        let ([matrix, row, first], element) = (place, element_of(c.dtype()));
        self.actual.resize(wanted.values().len(), 0.0);
        let widths = wanted.0[2].iter().zip(&wanted.0[0]).map(|(most, least)| most - least);
        let given = given.map(|given| (given, Vec::from_iter(widths)));
        for values in wanted.0.iter_mut().filter(|values| !values.is_empty()) {
            let stored = self.staging.resized(element.bytes_of(values.len() as u64) as usize);
            narrow(values, element, stored);
            widen(element, stored, values);
        }
        if let Some((given, widths)) = given {
            given.values(row, first, &mut self.actual, &mut self.staging);
            wanted.defer_to(&self.actual, &widths, c.dtype());
        }
        c.values(row, first, &mut self.actual, &mut self.staging);
        let [least, usual, most] = &wanted.0;
        if self
            .actual
            .iter()
            .zip(usual)
            .fold(true, |same, (actual, usual)| same & (actual == usual))
        {
            return None;
        }
        let (least, most) = if least.is_empty() { (usual, usual) } else { (least, most) };
        let wrong = self.actual.iter().enumerate().filter_map(|(at, &actual)| {
            let range = [least[at], usual[at], most[at]];
            let is_right = match actual.is_nan() {
                true => {
                    range[1].is_nan() || [range[0], range[2]] == [f32::NEG_INFINITY, f32::INFINITY]
                }
                false => range[0] <= actual && actual <= range[2],
            };
            (!is_right)
                .then(|| Mismatch::new(Role::C, [matrix, row, first + at as u64], actual, range))
        });
        wrong.reduce(Mismatch::merge)
    }

    /// The same for int32, which fp32 cannot hold.
    pub fn integers(
        &mut self,
        c: Matrix,
        [matrix, row, first]: [u64; 3],
        sums: &[i32],
        has_relu: bool,
        given: Option<Matrix>,
    ) -> Option<Mismatch> {
        let columns = first..first + sums.len() as u64;
        let given = given.map(|given| given.words(row, columns.clone()));
        let actual = c.bytes(row, columns, &mut self.staging).as_chunks().0;
        let wrong = actual.iter().zip(sums).enumerate().filter_map(|(at, (&actual, &sum))| {
            let own = if has_relu { sum.max(0) } else { sum };
            let expected = given.as_ref().map_or(own, |words| words[at] as i32);
            let (actual, place) = (i32::from_le_bytes(actual), [matrix, row, first + at as u64]);
            (actual != expected).then(|| Mismatch::new(Role::C, place, actual, [expected; 3]))
        });
        wrong.reduce(Mismatch::merge)
    }
}

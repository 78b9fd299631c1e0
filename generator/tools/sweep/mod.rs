//! A logarithmic grid over batch, M, N and K, which shows where each branch lives.

mod map;

use cubesmith_verify::{Dtype, Problem};
pub(crate) use map::branch_map;

use crate::catalog::planned::Planned;
use crate::catalog::{Case, Place};
use crate::plan::Branch;

/// Points on each of the four axes.
const POINTS: usize = 12;
const LARGEST_BATCH: u64 = 2048;
const LARGEST_SIZE: u64 = 10240;

/// From 1 to `largest` in equal ratios, each rounded to the nearest whole number.
fn axis(largest: u64) -> [u64; POINTS] {
    let last = (POINTS - 1) as f64;
    std::array::from_fn(|point| (largest as f64).powf(point as f64 / last).round() as u64)
}

/// Every point of the grid. The batch varies slowest, then M, N and K.
fn problems() -> impl Iterator<Item = Problem> {
    let (batches, sizes) = (axis(LARGEST_BATCH), axis(LARGEST_SIZE));
    (0..POINTS.pow(4)).map(move |index| {
        let [batch, m, n, k] = [3, 2, 1, 0].map(|place| index / POINTS.pow(place) % POINTS);
        Problem::new(sizes[m], sizes[n], sizes[k]).with_batch(batches[batch])
    })
}

pub(crate) fn cases(dtype: Dtype) -> Vec<Case> {
    let place = Place::new("the sweep");
    problems().map(|it| Case::new(it.with_dtype(dtype), place.clone())).collect()
}

/// How many of `planned` each branch took, those that took none included.
pub(crate) fn counts(planned: &[Planned]) -> Vec<(Branch, usize)> {
    let count = |branch| planned.iter().filter(|it| it.plan.branch() == branch).count();
    Branch::ALL.iter().map(|&branch| (branch, count(branch))).collect()
}

/// `count` out of `total`, such as `35.2%`.
pub(crate) fn share(count: usize, total: usize) -> String {
    format!("{:.1}%", 100.0 * count as f64 / total as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axes_run_from_one_to_their_limits_in_equal_ratios() {
        assert_eq!(axis(LARGEST_BATCH), [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048]);
        assert_eq!(axis(LARGEST_SIZE), [1, 2, 5, 12, 29, 67, 154, 356, 825, 1911, 4423, 10240]);
    }
}

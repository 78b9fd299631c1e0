//! Sums up ratios of times.

use std::borrow::Borrow;

/// The speed-up below which `best` counts as behind: it then takes over 2% longer.
pub(super) const BEHIND: f64 = 1.0 / 1.02;

pub(super) fn geometric_mean(ratios: impl IntoIterator<Item: Borrow<f64>>) -> f64 {
    let logarithms = ratios.into_iter().map(|ratio| ratio.borrow().ln());
    let (sum, count) = logarithms.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    f64::exp(sum / count)
}

//! Ratios over many cases. Each is a geometric mean, so that no case outweighs another.

use serde::Serialize;
use strum::VariantArray;

use super::Row;
use super::kind::Kind;
use super::ratios::{BEHIND, geometric_mean};
use super::sensitivity::Outcome;

/// The ratios of one group of cases.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Figures {
    /// A kind, or `all`.
    pub kind: String,
    pub cases: usize,
    /// Speed-ups: `vendor`'s time over that of `best`, and of `analysis`.
    pub best_speedup: f64,
    pub analysis_speedup: f64,
    /// Times over the bound.
    pub best_over_bound: f64,
    pub analysis_over_bound: f64,
    pub vendor_over_bound: f64,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Summary {
    pub groups: Vec<Figures>,
    /// `best`'s speed-up over the quarter of the cases where it is greatest, and at its least.
    pub top_quarter_speedup: f64,
    pub least_speedup: f64,
    pub median_speedup: f64,
    /// The cases in which `best` is over 2% slower than `vendor`.
    pub behind: usize,
    /// How far the closed form is from the simulator, as a share of the simulated time.
    pub median_estimate_error: f64,
    pub p95_estimate_error: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuning_speedup: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moved_speedups: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sensitivity: Vec<Outcome>,
}

fn ascending(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

impl Figures {
    fn of(kind: String, rows: &[&Row]) -> Self {
        let mean = |ratio: fn(&Row) -> f64| geometric_mean(rows.iter().map(|row| ratio(row)));
        Self {
            kind,
            cases: rows.len(),
            best_speedup: mean(|row| row.vendor_us / row.best_us),
            analysis_speedup: mean(|row| row.vendor_us / row.analysis_us),
            best_over_bound: mean(|row| row.best_us / row.bound_us),
            analysis_over_bound: mean(|row| row.analysis_us / row.bound_us),
            vendor_over_bound: mean(|row| row.vendor_us / row.bound_us),
        }
    }
}

impl Summary {
    /// `None` if there are no rows.
    pub fn of(rows: &[Row], sensitivity: Vec<Outcome>) -> Option<Self> {
        let first = rows.first()?;
        let of_kind = Kind::VARIANTS.iter().map(|kind| {
            let members: Vec<&Row> = rows.iter().filter(|row| row.kinds.contains(kind)).collect();
            Figures::of(kind.to_string(), &members)
        });
        let all = Figures::of("all".to_owned(), &Vec::from_iter(rows));
        let speedups = ascending(rows.iter().map(|row| row.vendor_us / row.best_us));
        let errors = ascending(rows.iter().map(|row| (row.estimate_us / row.best_us - 1.0).abs()));
        let percentile = |percent: usize| errors[(errors.len() * percent).div_ceil(100) - 1];
        let tuning = rows.iter().filter_map(|row| Some(row.best_us / row.tuned_us?));
        let moved = |at: usize| geometric_mean(rows.iter().map(|row| row.moved_speedups[at]));
        Some(Self {
            groups: std::iter::once(all).chain(of_kind.filter(|group| group.cases > 0)).collect(),
            top_quarter_speedup: geometric_mean(
                speedups.iter().rev().take(rows.len().div_ceil(4)).copied(),
            ),
            least_speedup: speedups[0],
            median_speedup: (speedups[(rows.len() - 1) / 2] * speedups[rows.len() / 2]).sqrt(),
            behind: speedups.partition_point(|&speedup| speedup < BEHIND),
            sensitivity,
            median_estimate_error: percentile(50),
            p95_estimate_error: percentile(95),
            tuning_speedup: first.tuned_us.map(|_| geometric_mean(tuning)),
            moved_speedups: (0..first.moved_speedups.len()).map(moved).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Branch;

    fn row(kinds: &[Kind], best_us: f64, vendor_us: f64) -> Row {
        Row {
            name: String::new(),
            kinds: kinds.to_vec(),
            branch: Branch::Asw,
            bound_us: 1.0,
            estimate_us: 2.0,
            best_us,
            analysis_us: vendor_us,
            vendor_us,
            tuned_us: None,
            moved_speedups: Vec::new(),
        }
    }

    #[test]
    fn ratios_are_geometric_means_of_each_group() {
        let summary =
            Summary::of(&[row(&[Kind::Decode], 2.0, 16.0), row(&[], 8.0, 4.0)], Vec::new())
                .unwrap();
        let [all, decode] = &summary.groups[..] else { panic!("{summary:?}") };
        let found = [
            all.best_speedup,
            all.best_over_bound,
            decode.best_speedup,
            summary.top_quarter_speedup,
            summary.least_speedup,
            summary.median_speedup,
            summary.behind as f64,
            summary.median_estimate_error,
            summary.p95_estimate_error,
        ];
        for (found, expected) in
            found.into_iter().zip([2.0, 4.0, 8.0, 8.0, 0.5, 2.0, 1.0, 0.0, 0.75])
        {
            assert!((found - expected).abs() < 1e-12, "{summary:?}");
        }
    }
}

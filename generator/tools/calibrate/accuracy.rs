//! How far the model is from the measurements, row by row, by family and by duration.

use serde::Serialize;

use super::clock::Clock;

/// Families smaller than this are pooled: names that share no prefix would each be one.
const MIN_FAMILY: usize = 2;
/// From here on, no clock's offset is much of a time.
const LONG_US: f64 = 100.0;
const DURATIONS: [(&str, f64, f64); 3] = [
    ("under 10 us", 0.0, 10.0),
    ("10 to 100 us", 10.0, LONG_US),
    ("over 100 us", LONG_US, f64::MAX),
];

/// One row's measured and modelled times. The modelled ones include the clock's offset.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct RowResult {
    pub name: String,
    #[serde(skip)]
    pub family: String,
    pub clock: Clock,
    /// Whether the row had a say in the constants.
    pub fitted: bool,
    pub measured_us: f64,
    /// On the starting chip.
    pub before_us: f64,
    /// On the fitted chip.
    pub after_us: f64,
    /// On a chip fitted without this row.
    pub held_out_us: f64,
    /// On that chip too: modelled over measured busy time, less one.
    pub mac_error: Option<f64>,
    pub mte1_error: Option<f64>,
    pub mte2_error: Option<f64>,
    pub scalar_error: Option<f64>,
}

/// Sizes of relative errors.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Spread {
    pub median: f64,
    pub worst: f64,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct FamilyResult {
    pub name: String,
    pub rows: usize,
    pub before: Spread,
    pub after: Spread,
    pub held_out: Spread,
}

/// The held-out errors of the rows whose measured times lie in one range.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct DurationResult {
    pub name: &'static str,
    pub rows: usize,
    pub held_out: Spread,
    /// The median with signs: negative if the model is too fast.
    pub bias: f64,
    pub too_fast: usize,
}

/// Short rows count only with the profiler's clock: another's fitted offset would hide their error.
pub(super) fn by_duration(rows: &[RowResult]) -> Vec<DurationResult> {
    let summarise = |(name, from, to): (&'static str, f64, f64)| {
        let is_in = |row: &&RowResult| {
            (from..to).contains(&row.measured_us) && (row.clock == Clock::Task || from >= LONG_US)
        };
        let errors = rows.iter().filter(is_in).map(|row| row.held_out_us / row.measured_us - 1.0);
        let sizes = errors.clone().map(f64::abs);
        let worst = sizes.clone().reduce(f64::max)?;
        Some(DurationResult {
            name,
            rows: errors.clone().count(),
            held_out: Spread { median: median(sizes), worst },
            bias: median(errors.clone()),
            too_fast: errors.filter(|&error| error < 0.0).count(),
        })
    };
    DURATIONS.into_iter().filter_map(summarise).collect()
}

/// The families in order of appearance, then `all`.
pub(super) fn by_family(rows: &[RowResult]) -> Vec<FamilyResult> {
    let mut families: Vec<(&str, Vec<&RowResult>)> = Vec::new();
    for row in rows {
        let kin = rows.iter().filter(|other| other.family == row.family).count();
        let name = if kin < MIN_FAMILY { "other" } else { &row.family };
        match families.iter_mut().find(|family| family.0 == name) {
            Some((_, members)) => members.push(row),
            None => families.push((name, vec![row])),
        }
    }
    if families.len() == 1 {
        families.clear();
    }
    families.push(("all", rows.iter().collect()));
    let summarise = |(name, rows): (&str, Vec<&RowResult>)| {
        let spread = |time: fn(&RowResult) -> f64| {
            let errors = rows.iter().map(|row| (time(row) / row.measured_us - 1.0).abs());
            Spread { median: median(errors.clone()), worst: errors.fold(0.0, f64::max) }
        };
        FamilyResult {
            name: name.to_owned(),
            rows: rows.len(),
            before: spread(|row| row.before_us),
            after: spread(|row| row.after_us),
            held_out: spread(|row| row.held_out_us),
        }
    };
    families.into_iter().map(summarise).collect()
}

/// Of at least one value.
pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

//! Times as the JSON gives them.

use serde::Serialize;

/// To three decimals, as a plan's own times are.
pub(super) fn rounded(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}

/// For a total that the page shows too. Rounding it twice could make it differ from the plan's own.
pub(super) fn serialize_rounded<S: serde::Serializer>(
    us: &(impl Copy + Into<Option<f64>>),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    (*us).into().map(rounded).serialize(serializer)
}

//! What each column name means.

use unicode_normalization::UnicodeNormalization;

use crate::plan::Pins;
use crate::text::nearest;

/// The columns that `--format csv` adds to a catalog. They are results, so reading skips them.
pub(super) const RESULT_COLUMNS: [&str; 3] = ["workspace_bytes", "estimate_us", "bound_us"];

pub(super) const REQUIRED: [&str; 3] = ["m", "n", "k"];

pub(super) const PROBLEM_COLUMNS: [&str; 10] =
    ["batch_a", "batch_b", "m", "n", "k", "dtype", "out_dtype", "trans_a", "trans_b", "bias"];

const OTHER_COLUMNS: [&str; 4] = ["name", "batch", "count", "measured_us"];

/// A name without its letter case, spaces and punctuation: `Trans A`, `transA` and `trans_a` agree.
pub(super) fn fold(name: &str) -> String {
    name.nfkc().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn known(extra: &'static [&'static str]) -> impl Iterator<Item = &'static str> + Clone {
    let case = OTHER_COLUMNS.iter().chain(&PROBLEM_COLUMNS);
    case.chain(Pins::KEYS.iter()).chain(extra).chain(&RESULT_COLUMNS).copied()
}

/// The column that a user means by `name`, as the docs spell it.
pub(super) fn canonical(name: &str, extra: &'static [&'static str]) -> Option<&'static str> {
    match fold(name).as_str() {
        "b" => Some("batch"),
        "datatype" => Some("dtype"),
        folded => known(extra).find(|key| key.chars().filter(|&it| it != '_').eq(folded.chars())),
    }
}

pub(super) fn nearest_known(name: &str, extra: &'static [&'static str]) -> &'static str {
    nearest(&name.to_lowercase(), known(extra)).unwrap_or("name")
}

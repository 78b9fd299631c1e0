//! `group_rows`: a sample of how the groups share their axis.

use cubesmith_verify::{GroupAxis, Problem};

use super::value;
use crate::text::counted;

/// Counts parted by spaces. A list pasted from Python, with its brackets and commas, reads too.
pub(super) fn parse(text: &str) -> Result<Vec<u64>, String> {
    let plain = value::plain(text);
    let list = plain.trim_matches(['"', '\'', '[', ']', '(', ')']);
    let counts = list.split(|it: char| it.is_whitespace() || ",;".contains(it));
    counts.filter(|count| !count.is_empty()).map(value::whole).collect()
}

pub(crate) fn text(rows: &[u64]) -> String {
    Vec::from_iter(rows.iter().map(u64::to_string)).join(" ")
}

/// Whether `rows` has a count for each group of `problem`, and fits its capacity.
pub(crate) fn check(problem: &Problem, rows: &[u64]) -> Result<(), String> {
    let given = counted(rows.len(), "count");
    let groups =
        problem.groups.ok_or_else(|| format!("group_rows has {given}, but groups is not set"))?;
    if rows.len() as u64 != groups {
        return Err(format!("group_rows has {given}, but groups is {groups}"));
    }
    let axis = problem.group_axis;
    let capacity = if axis == GroupAxis::K { problem.k } else { problem.m };
    let sum: u128 = rows.iter().map(|&count| u128::from(count)).sum();
    if sum <= capacity.into() {
        return Ok(());
    }
    let are_totals = rows.is_sorted() && rows.last().is_some_and(|&last| last <= capacity);
    let advice = if are_totals { "; give each group's count, not running totals" } else { "" };
    Err(format!("group_rows adds up to {sum}, above the capacity {axis}={capacity}{advice}"))
}

//! Ranges of M: `1..8192`, and ranges made of the sizes that a catalog has for one weight.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::LazyLock;

use cubesmith_verify::Problem;
use regex::Regex;

use super::case::Case;
use super::value::{self, pattern};
use crate::plan::range::at_size;

/// A size or a range, as the lowest M of a range and the highest.
pub(super) fn parse(text: &str) -> Result<(Option<u64>, u64), String> {
    static DOTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s*\.{2,3}=?\s*"));
    static OTHERWISE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(\d+)\s*(?:[-–—~:]|to)\s*(\d+)$"));

    let plain = value::plain(text);
    if let Some(ends) = OTHERWISE.captures(&plain) {
        return Err(format!("`{text}` is no size; write a range as {}..{}", &ends[1], &ends[2]));
    }
    let (from, to) = match DOTS.split(&plain).collect::<Vec<_>>()[..] {
        [_] => return value::whole(text).map(|m| (None, m)),
        [from, to] if !from.is_empty() && !to.is_empty() => (from, to),
        _ => return Err(format!("`{text}` needs two ends, as 1..8192 has")),
    };
    let (from, to) = (value::whole(from)?, value::whole(to)?);
    if from > to {
        return Err(format!("`{text}` falls; write {to}..{from}"));
    }
    Ok(((to > 0).then_some(from), to))
}

/// A problem forgets a pitch or a stride that equals its default, and the default follows M. So one
/// that is dense at the top of a range would be taken to shrink with it.
pub(super) fn check(given: &Problem, m_from: u64) -> Result<(), String> {
    let [as_given, as_kept] =
        [*given, given.canonical()].map(|top| at_size(&top, m_from).canonical());
    if as_given == as_kept {
        return Ok(());
    }
    Err(format!(
        "a pitch or a stride is dense at m={0} and not below. Leave it out if it follows m; else \
         end the range lower, and give m={0} a row of its own",
        given.m
    ))
}

/// Joins the cases that differ only in M, each group in the place of its first case.
pub(super) fn joined(cases: Vec<Case>) -> Vec<Case> {
    let (mut joined, mut places) = (Vec::<Case>::new(), HashMap::new());
    for case in cases {
        if case.problem.is_empty() || case.group_rows.is_some() {
            joined.push(case);
            continue;
        }
        match places.entry((at_size(&case.problem, 0), case.pins)) {
            Entry::Vacant(place) => {
                place.insert(joined.len());
                joined.push(case);
            }
            Entry::Occupied(place) => {
                let range = &mut joined[*place.get()];
                range.m_from = Some(range.lowest_m().min(case.lowest_m()));
                range.problem.m = range.problem.m.max(case.problem.m);
                range.count = range.count.saturating_add(case.count);
                range.measured_us = None;
            }
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_reads_as_people_type_it_or_says_why_not() {
        for text in ["1..8192", "1 .. 8192", "1..=8192", "1…8192", "１．．８１９２", "1..8,192"]
        {
            assert_eq!(parse(text), Ok((Some(1), 8192)), "{text}");
        }
        assert_eq!(parse("4096.0"), Ok((None, 4096)));
        for (text, cause) in [
            ("1-8192", "write a range as 1..8192"),
            ("8..1", "write 1..8"),
            ("1..", "two ends"),
            ("1..2..3", "two ends"),
            ("-1..4", "negative"),
            ("1..max", "not a whole number"),
        ] {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}

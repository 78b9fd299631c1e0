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

fn may_join(case: &Case) -> bool {
    !case.problem.is_empty() && case.group_rows.is_none()
}

/// Joins the cases that differ only in M, each group in the place of its first case.
pub(super) fn joined(cases: Vec<Case>) -> Vec<Case> {
    let (mut joined, mut places) = (Vec::<Case>::new(), HashMap::new());
    for case in cases {
        if !may_join(&case) {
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

/// Says so if `cases`, which are joined, would join further without their pins.
pub(super) fn kept_apart_by_pins(cases: &[Case]) -> Option<String> {
    let mut firsts = HashMap::new();
    cases.iter().filter(|case| may_join(case)).find_map(|case| {
        let first: &Case = firsts.entry(at_size(&case.problem, 0)).or_insert(case);
        (first.pins != case.pins && first.problem.m != case.problem.m).then(|| {
            let line = first.place.line.unwrap_or(1);
            format!(
                "{}: --ranges does not join this row with line {line}, as their pins differ",
                case.place
            )
        })
    })
}

/// A warning for each range whose pins are lost at some sizes, because an earlier range has those.
pub(super) fn shadowed(cases: &[Case]) -> Vec<String> {
    let (mut earlier, mut warnings) = (HashMap::<_, Vec<&Case>>::new(), Vec::new());
    for case in cases.iter().filter(|case| case.m_from.is_some()) {
        let ranges = earlier.entry(at_size(&case.problem, 0)).or_default();
        if !case.pins.is_empty() {
            warnings.extend(ranges.iter().find_map(|first| lost_to(first, case)));
        }
        ranges.push(case);
    }
    warnings
}

/// Says which sizes of `case` get the other pins of `first`, an earlier range of the same weight.
fn lost_to(first: &Case, case: &Case) -> Option<String> {
    let [theirs, own] = [first, case].map(|it| (it.lowest_m(), it.problem.m));
    // A narrower range that comes first is an exception, and meant as one.
    let is_exception = own.0 <= theirs.0 && theirs.1 <= own.1 && theirs != own;
    // A top is a listed size, and so is found before any range.
    let (from, to) = (own.0.max(theirs.0), theirs.1.min(own.1 - 1));
    (first.pins != case.pins && !is_exception && from <= to).then(|| {
        format!(
            "{}: case `{}`: m={from}..{to} gets the plans and pins of the earlier `{}`; put the \
             narrower range first, or let them not overlap",
            case.place, case.name, first.name
        )
    })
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

//! How much of a profile's time its cases stand for.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use cubesmith_verify::Problem;
use serde::Serialize;

use super::case::Case;
use crate::text::describe::{microseconds, percent};

#[derive(Debug, Default)]
pub(crate) struct Share {
    other_us: f64,
    /// The time of each problem that became a case, by operator type.
    taken: HashMap<Problem, BTreeMap<String, f64>>,
    /// The time of the other matmuls, by operator type and reason.
    skipped: BTreeMap<(String, String), f64>,
}

#[derive(Serialize)]
struct Figures<'a> {
    total_us: f64,
    matmul_us: f64,
    taken_us: f64,
    skipped: Vec<Skipped<'a>>,
}

#[derive(Serialize)]
struct Skipped<'a> {
    r#type: &'a str,
    us: f64,
    reason: &'a str,
}

/// The profiler counts in nanoseconds; more digits would be noise.
pub(super) fn rounded(us: f64) -> f64 {
    (us * 1e3).round() / 1e3
}

impl Share {
    pub(super) fn add_other(&mut self, us: f64) {
        self.other_us += us;
    }

    pub(super) fn take(&mut self, op_type: &str, us: f64, problem: Problem) {
        *self.taken.entry(problem).or_default().entry(op_type.to_owned()).or_default() += us;
    }

    pub(super) fn skip(&mut self, op_type: &str, us: f64, reason: &str) {
        *self.skipped.entry((op_type.to_owned(), reason.to_owned())).or_default() += us;
    }

    /// Counts the problems of a case as skipped after all.
    pub(super) fn give_back(&mut self, case: &Case, reason: &str) {
        let mut held = Vec::from_iter(self.taken.extract_if(|problem, _| case.holds(problem)));
        held.sort_by_key(|(problem, _)| problem.m);
        for (op_type, us) in held.into_iter().flat_map(|(_, times)| times) {
            self.skip(&op_type, us, reason);
        }
    }

    fn figures(&self) -> Figures<'_> {
        // Whole nanoseconds add up alike in any order.
        let taken_ns = self.taken.values().flat_map(BTreeMap::values).map(|us| (us * 1e3).round());
        let taken_us = taken_ns.fold(0.0, |sum, ns| sum + ns) / 1e3;
        let matmul_us = rounded(self.skipped.values().fold(taken_us, |sum, us| sum + us));
        let skipped = self.skipped.iter();
        let mut skipped = Vec::from_iter(skipped.map(|((r#type, reason), &us)| Skipped {
            r#type,
            us: rounded(us),
            reason,
        }));
        skipped.sort_by(|a, b| b.us.total_cmp(&a.us));
        Figures { total_us: rounded(matmul_us + self.other_us), matmul_us, taken_us, skipped }
    }
}

impl Serialize for Share {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.figures().serialize(serializer)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Figures { total_us, matmul_us, taken_us, .. } = self.figures();
        if matmul_us == 0.0 {
            return write!(f, "The profile has no times for its matmuls.");
        }
        write!(
            f,
            "Matmuls take {} of the profile's {} us ({}), and these cases {} us of that ({}).",
            microseconds(matmul_us),
            microseconds(total_us),
            percent(matmul_us / total_us),
            microseconds(taken_us),
            percent(taken_us / matmul_us),
        )
    }
}

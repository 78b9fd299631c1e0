//! How much of a profile's time its cases stand for.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use cubesmith_verify::Problem;
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::issue::Place;
use crate::text::describe::{microseconds, percent};

#[derive(Debug, Default)]
pub(crate) struct Share {
    other_us: f64,
    /// The problems that became cases.
    taken: HashMap<Problem, Launches>,
    /// The time of the other matmuls, by operator type and reason.
    skipped: BTreeMap<(String, String), f64>,
}

/// The launches of one problem.
#[derive(Debug)]
pub(super) struct Launches {
    pub first: Place,
    pub count: u64,
    /// The most cube cores that one ran on, if the profile says.
    pub blocks: Option<u64>,
    timed: u64,
    us_by_type: BTreeMap<String, f64>,
}

impl Launches {
    pub fn add(&mut self, op_type: &str, us: Option<f64>, blocks: Option<u64>) {
        self.count += 1;
        self.blocks = self.blocks.max(blocks);
        self.timed += u64::from(us.is_some());
        *self.us_by_type.entry(op_type.to_owned()).or_default() += us.unwrap_or(0.0);
    }

    pub fn total_us(&self) -> f64 {
        self.us_by_type.values().sum()
    }

    pub fn mean_us(&self) -> Option<f64> {
        (self.timed > 0).then(|| self.total_us() / self.timed as f64)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Figures {
    total_us: f64,
    pub matmul_us: f64,
    taken_us: f64,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Skipped {
    pub r#type: String,
    pub us: f64,
    pub reason: String,
}

/// The profiler counts in nanoseconds; more digits would be noise.
pub(super) fn rounded(us: f64) -> f64 {
    (us * 1e3).round() / 1e3
}

impl Share {
    pub(super) fn add_other(&mut self, us: f64) {
        self.other_us += us;
    }

    /// The launches of `problem`, which are new if it was first seen at `place`.
    pub(super) fn take(&mut self, problem: Problem, place: Place) -> &mut Launches {
        let us_by_type = BTreeMap::new();
        let none = Launches { first: place, count: 0, blocks: None, timed: 0, us_by_type };
        self.taken.entry(problem).or_insert(none)
    }

    /// The largest total time first.
    pub(super) fn ranked(&self) -> Vec<(&Problem, &Launches)> {
        let mut ranked = Vec::from_iter(&self.taken);
        ranked.sort_by(|(_, a), (_, b)| {
            b.total_us().total_cmp(&a.total_us()).then(a.first.line.cmp(&b.first.line))
        });
        ranked
    }

    /// The sizes of a case that the profile has, by M.
    pub(super) fn launches_of(&self, case: &Case) -> Vec<(&Problem, &Launches)> {
        let mut held = match case.m_from {
            None => Vec::from_iter(self.taken.get_key_value(&case.problem)),
            Some(_) => Vec::from_iter(self.taken.iter().filter(|it| case.holds(it.0))),
        };
        held.sort_by_key(|(problem, _)| problem.m);
        held
    }

    pub(super) fn skip(&mut self, op_type: &str, us: f64, reason: &str) {
        *self.skipped.entry((op_type.to_owned(), reason.to_owned())).or_default() += us;
    }

    /// Counts the problems of a case as skipped after all.
    pub(super) fn give_back(&mut self, case: &Case, reason: &str) {
        let held = Vec::from_iter(self.launches_of(case).into_iter().map(|it| *it.0));
        let held = Vec::from_iter(held.iter().filter_map(|problem| self.taken.remove(problem)));
        for (op_type, us) in held.into_iter().flat_map(|launches| launches.us_by_type) {
            self.skip(&op_type, us, reason);
        }
    }

    pub(super) fn figures(&self) -> Figures {
        // Whole nanoseconds add up alike in any order.
        let taken_ns = self.taken.values().map(|launches| (launches.total_us() * 1e3).round());
        let taken_us = taken_ns.fold(0.0, |sum, ns| sum + ns) / 1e3;
        let matmul_us = rounded(self.skipped.values().fold(taken_us, |sum, us| sum + us));
        let skipped = self.skipped.iter();
        let mut skipped = Vec::from_iter(skipped.map(|((r#type, reason), &us)| Skipped {
            r#type: r#type.clone(),
            us: rounded(us),
            reason: reason.clone(),
        }));
        skipped.sort_by(|a, b| b.us.total_cmp(&a.us));
        Figures { total_us: rounded(matmul_us + self.other_us), matmul_us, taken_us, skipped }
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { total_us, matmul_us, taken_us, .. } = *self;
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

//! The sizes at which a range of M is run. Each is a job of its own, launched by its problem.

use std::collections::BTreeSet;

use serde_json::Value;

use super::job::Job;
use crate::plan::range::{at_size, routing_at_size, size_step};
use crate::text::describe::PlanFields;

/// Sizes that are drawn from a range whose intervals are not known.
const DRAWN_WITHOUT_INTERVALS: usize = 16;

impl Job {
    /// The lowest and highest M of each interval that its plan lists.
    pub fn intervals(&self) -> Vec<[u64; 2]> {
        let listed = self.plan.get("intervals").and_then(Value::as_array).into_iter().flatten();
        let ends = |it: &Value| Some([it["m_from"].as_u64()?, it["m_to"].as_u64()?]);
        listed.filter_map(ends).collect()
    }

    /// The ends of the range and of its intervals.
    pub fn ends(&self) -> BTreeSet<u64> {
        let range = [self.m_from.unwrap_or(self.problem.m), self.problem.m];
        range.into_iter().chain(self.intervals().into_flattened()).collect()
    }

    /// The ends, and a seeded size within each interval.
    pub fn sizes_to_judge(&self, seed: u64) -> BTreeSet<u64> {
        let mut spans = self.intervals();
        if spans.is_empty() {
            let range = [self.m_from.unwrap_or(self.problem.m), self.problem.m];
            spans = vec![range; DRAWN_WITHOUT_INTERVALS];
        }
        let drawn = (0u64..).zip(spans).filter_map(|(at, [from, to])| {
            let hash = blake3::hash([seed, at].map(u64::to_le_bytes).as_flattened());
            let draw = u64::from_le_bytes(*hash.as_bytes().first_chunk()?);
            Some(from + draw.checked_rem(to.checked_sub(from)?.checked_sub(1)?)? + 1)
        });
        drawn.chain(self.ends()).collect()
    }

    /// A job for each of `sizes` that the range holds. The top has the case's index, plan and count.
    pub fn at_sizes(&self, sizes: &BTreeSet<u64>) -> Vec<Self> {
        let (top, step) = (&self.problem, size_step(&self.problem));
        let within = sizes.range(self.m_from.unwrap_or(top.m)..=top.m);
        let valid = BTreeSet::from_iter(within.map(|m| m.next_multiple_of(step).min(top.m)));
        let job = |m: u64| {
            let is_top = m == top.m;
            let plan = self.plan.iter().filter(|(key, _)| is_top && *key != "intervals");
            Self {
                name: format!("{}@m={m}", self.name),
                problem: at_size(top, m).canonical(),
                m_from: None,
                group_rows: self.group_rows.as_ref().map(|rows| routing_at_size(top, rows, m)),
                controls: None,
                count: if is_top { self.count } else { 0 },
                measured_us: None,
                index: self.index.filter(|_| is_top),
                plan: PlanFields::from_iter(plan.map(|(key, it)| (key.clone(), it.clone()))),
            }
        };
        valid.into_iter().map(job).collect()
    }

    /// Itself, or the sizes at which its range is judged.
    pub fn to_judge(&self, seed: u64) -> Vec<Self> {
        match self.m_from {
            Some(_) => self.at_sizes(&self.sizes_to_judge(seed)),
            None => vec![self.clone()],
        }
    }

    /// [`Self::to_judge`] for each of `jobs`.
    pub fn all_to_judge(jobs: &[Self], seed: u64) -> Vec<Self> {
        jobs.iter().flat_map(|job| job.to_judge(seed)).collect()
    }
}

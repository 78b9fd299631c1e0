//! Records and judges both bundles, computing values only where the schedules differ.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::{Chip, L2State, Options, judge};

use super::case::{self, Outcome, Run};
use super::files;
use super::model::Diff;
use super::outline::Outline;
use crate::bundle::Bundle;
use crate::run::{Job, Recorded, Runner, ValueLimits};

pub(crate) struct Comparison<'a> {
    pub chip: &'a Chip,
    pub l2: L2State,
    pub runner: &'a Runner,
    pub values: ValueLimits,
    pub with_patch: bool,
    /// If there are any, they are compared in place of the bundles' cases.
    pub shapes: &'a [Job],
}

impl Comparison<'_> {
    pub fn of(&self, old: &Bundle, new: &Bundle) -> Result<Diff> {
        let (files, patch) = files::compare(old, new, self.with_patch)?;
        let without_values = ValueLimits { timing_only: true, ..self.values };
        let mut old_runs = self.runs(old, &self.jobs(old, new), without_values, &[])?;
        let new_runs = self.runs(new, &self.jobs(new, old), self.values, &old_runs)?;
        if !self.values.timing_only {
            self.compare_replaced_values(old, &mut old_runs, &new_runs)?;
        }

        let mut unmatched: HashMap<_, _> =
            old_runs.iter().map(|run| (&run.job.name, run)).collect();
        let mut cases: Vec<_> = new_runs
            .iter()
            .map(|run| case::compare(unmatched.remove(&run.job.name), Some(run)))
            .collect();
        let removed = old_runs.iter().filter(|run| unmatched.contains_key(&run.job.name));
        cases.extend(removed.map(|run| case::compare(Some(run), None)));
        let settings = case::fields(&old.manifest.settings(), &new.manifest.settings());
        Ok(Diff { chip: self.chip.name.clone(), settings, cases, files, patch })
    }

    /// A case that is a range in either bundle is compared at the ends of the intervals of both.
    fn jobs(&self, bundle: &Bundle, other: &Bundle) -> Vec<Job> {
        if !self.shapes.is_empty() {
            return Job::all_to_judge(self.shapes, 0);
        }
        let others = Job::listed(&other.manifest);
        let others: HashMap<_, _> = others.iter().map(|job| (&job.name, job)).collect();
        let sizes = |job: &Job| {
            let both = [Some(job), others.get(&job.name).copied()].into_iter().flatten();
            if both.clone().all(|it| it.m_from.is_none()) {
                return vec![job.clone()];
            }
            job.at_sizes(&both.flat_map(Job::ends).collect())
        };
        Job::listed(&bundle.manifest).iter().flat_map(sizes).collect()
    }

    /// Runs again, with values, each old kernel that a new one replaces: the change may be a repair.
    fn compare_replaced_values(&self, old: &Bundle, runs: &mut [Run], new: &[Run]) -> Result<()> {
        let names: HashSet<_> = new.iter().map(|run| &run.job.name).collect();
        let kept: HashSet<_> = new.iter().filter_map(Run::digest).collect();
        let is_replaced = |run: &&mut Run| {
            names.contains(&run.job.name) && run.digest().is_some_and(|it| !kept.contains(&it))
        };
        let replaced: Vec<&mut Run> = runs.iter_mut().filter(is_replaced).collect();
        let jobs: Vec<_> = replaced.iter().map(|run| run.job.clone()).collect();
        let again = self.runs(old, &jobs, self.values, &[])?;
        replaced.into_iter().zip(again).for_each(|(run, again)| *run = again);
        Ok(())
    }

    /// A schedule that one of `known` has is not judged again.
    fn runs(
        &self,
        bundle: &Bundle,
        jobs: &[Job],
        values: ValueLimits,
        known: &[Run],
    ) -> Result<Vec<Run>> {
        let known: HashMap<_, _> =
            known.iter().filter_map(|run| Some((run.digest()?, &run.outcome))).collect();
        let run = |position: usize, recorded: Recorded| {
            let job = jobs[position].clone();
            let schedule = match recorded {
                Ok(schedule) => schedule,
                Err(error) => {
                    return Ok(Run { job, outline: None, outcome: Outcome::unrecorded(&error) });
                }
            };
            let outline = Outline::of(&schedule);
            let outcome = match known.get(&outline.digest) {
                Some(&outcome) => Outcome { obstacle: None, ..outcome.clone() },
                None => self.outcome(&schedule, values)?,
            };
            Ok(Run { job, outline: Some(outline), outcome })
        };
        let memory = |job: &Job| values.memory_for(job.tensor_bytes());
        self.runner.record_each(&bundle.program()?, jobs, self.chip, memory, run)
    }

    fn outcome(&self, schedule: &Schedule, values: ValueLimits) -> Result<Outcome> {
        let (mut options, obstacle) = (Options::default(), values.obstacle(schedule));
        (options.timing_only, options.l2) = (obstacle.is_some(), self.l2);
        options.max_tensor_bytes = values.max_tensor_bytes;
        Ok(Outcome::of(&judge(schedule, self.chip, &options)?, obstacle))
    }
}

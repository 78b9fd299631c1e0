//! Records and judges both sides, computing values only where the schedules differ.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use cubesmith_verify::record::Program;
use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::{Chip, L2State, Options, judge};

use super::case::{self, Outcome, Run};
use super::files;
use super::model::Diff;
use super::outline::Outline;
use crate::bundle::Manifest;
use crate::run::{Job, Recorded, Runner, Subject, ValueLimits, chosen_plan, invariance};
use crate::text::describe::sizes_of_m;

pub(crate) struct Comparison<'a> {
    pub chip: &'a Chip,
    pub l2: L2State,
    pub runner: &'a Runner,
    pub values: ValueLimits,
    pub with_patch: bool,
    /// If there are any, they are compared in place of the bundles' cases.
    pub shapes: &'a [Job],
}

struct Side {
    program: Program,
    /// Between two bundles, the plans say what changed. Beside a source file, the causes do.
    attributes: bool,
}

impl Comparison<'_> {
    pub fn of(&self, old: &Subject, new: &Subject) -> Result<Diff> {
        let (files, patch) = files::compare(old, new, self.with_patch)?;
        let manifests = old.manifest().zip(new.manifest());
        let [old_jobs, new_jobs] = match manifests.filter(|_| self.shapes.is_empty()) {
            Some((old, new)) => listed_jobs(old, new),
            None => [(); 2].map(|()| Job::all_to_judge(self.shapes, 0)),
        };
        let side = |it: &Subject| {
            it.program().map(|program| Side { program, attributes: manifests.is_none() })
        };
        let (old, new) = (&side(old)?, &side(new)?);
        let without_values = ValueLimits { timing_only: true, ..self.values };
        let mut old_runs = self.runs(old, &old_jobs, without_values, &[])?;
        let mut new_runs = self.runs(new, &new_jobs, self.values, &old_runs)?;
        if !self.values.timing_only {
            self.compare_replaced_values(old, &mut old_runs, &new_runs)?;
        }
        for runs in [&mut old_runs, &mut new_runs] {
            let sums = runs.iter().map(|run| (&run.job, &run.summation));
            for (at, finding) in invariance::findings(sums) {
                let fault = format!("fails its checks ({})", finding.message);
                runs[at].outcome.fault.get_or_insert(fault);
            }
        }

        let mut unmatched: HashMap<_, _> =
            old_runs.iter().map(|run| (&run.job.name, run)).collect();
        let mut cases: Vec<_> = new_runs
            .iter()
            .map(|run| case::compare(unmatched.remove(&run.job.name), Some(run)))
            .collect();
        let removed = old_runs.iter().filter(|run| unmatched.contains_key(&run.job.name));
        cases.extend(removed.map(|run| case::compare(Some(run), None)));
        let settings = |own: &Manifest, other| {
            own.settings().into_iter().chain(own.namesake_constants(other)).collect()
        };
        let settings = manifests
            .map(|(old, new)| case::fields(&settings(old, new), &settings(new, old)))
            .unwrap_or_default();
        Ok(Diff { chip: self.chip.name.clone(), settings, cases, files, patch })
    }

    /// Runs again, with values, each old kernel that a new one replaces: the change may be a repair.
    fn compare_replaced_values(&self, old: &Side, runs: &mut [Run], new: &[Run]) -> Result<()> {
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
        side: &Side,
        jobs: &[Job],
        values: ValueLimits,
        known: &[Run],
    ) -> Result<Vec<Run>> {
        let known: HashMap<_, _> =
            known.iter().filter_map(|run| Some((run.digest()?, &run.outcome))).collect();
        let run = |position: usize, recorded: Recorded| {
            let mut job = jobs[position].clone();
            let schedule = match recorded {
                Ok(schedule) => schedule,
                Err(error) => {
                    let outcome = Outcome::unrecorded(&error);
                    return Ok(Run { job, outline: None, summation: None, outcome });
                }
            };
            if job.plan.is_empty() {
                job.plan = chosen_plan(&schedule);
            }
            let outline = Outline::of(&schedule);
            let outcome = match known.get(&outline.digest) {
                Some(&outcome) => Outcome { obstacle: None, ..outcome.clone() },
                None => self.outcome(&schedule, values, side.attributes)?,
            };
            Ok(Run {
                job,
                outline: Some(outline),
                summation: invariance::summation(&schedule),
                outcome,
            })
        };
        let memory = |job: &Job| values.memory_for(job.tensor_bytes());
        self.runner.record_each(&side.program, jobs, self.chip, memory, run)
    }

    fn outcome(
        &self,
        schedule: &Schedule,
        values: ValueLimits,
        attribute: bool,
    ) -> Result<Outcome> {
        let (mut options, obstacle) = (Options::default(), values.obstacle(schedule));
        (options.timing_only, options.l2) = (obstacle.is_some(), self.l2);
        (options.max_tensor_bytes, options.attribute) = (values.max_tensor_bytes, attribute);
        Ok(Outcome::of(&judge(schedule, self.chip, &options)?, obstacle))
    }
}

/// The old side's jobs, and the new side's.
fn listed_jobs(old: &Manifest, new: &Manifest) -> [Vec<Job>; 2] {
    let (mut old, new) = (Job::listed(old), Job::listed(new));
    follow_moved_ends(&mut old, &new);
    [sizes_to_compare(&old, &new), sizes_to_compare(&new, &old)]
}

/// A range that the catalog does not name has its ends in its name. It is still the same case if they move.
fn follow_moved_ends(old: &mut [Job], new: &[Job]) {
    let without_ends = |job: &Job| {
        let ends = sizes_of_m(&job.problem, Some(job.m_from?));
        job.name.split_once(&ends).map(|(before, after)| [before, after].join(".."))
    };
    let old_names = HashSet::<String>::from_iter(old.iter().map(|job| job.name.clone()));
    let new_names = HashSet::<&String>::from_iter(new.iter().map(|job| &job.name));
    let added = new.iter().filter(|job| !old_names.contains(&job.name));
    let mut added: HashMap<_, _> =
        added.filter_map(|job| Some((without_ends(job)?, &job.name))).collect();
    for job in old.iter_mut().filter(|job| !new_names.contains(&job.name)) {
        if let Some(name) = without_ends(job).and_then(|stem| added.remove(&stem)) {
            job.name.clone_from(name);
        }
    }
}

/// A case that is a range on either side is compared at the ends of the intervals of both.
fn sizes_to_compare(own: &[Job], others: &[Job]) -> Vec<Job> {
    let others: HashMap<_, _> = others.iter().map(|job| (&job.name, job)).collect();
    let sizes = |job: &Job| {
        let both = [Some(job), others.get(&job.name).copied()].into_iter().flatten();
        if both.clone().all(|it| it.m_from.is_none()) {
            return vec![job.clone()];
        }
        job.at_sizes(&both.flat_map(Job::ends).collect())
    };
    own.iter().flat_map(sizes).collect()
}

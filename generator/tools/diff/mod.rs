//! Compares two bundles: their cases, plans, schedules, modelled times and files.
//!
//! This release records and simulates both, on one chip, so a change of model is never mistaken
//! for a change of kernel.

mod files;
mod outline;
mod render;

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::{Chip, L2State, Options, Severity, judge};
use serde::Serialize;
use serde_json::Value;

pub(crate) use files::FileDiff;
use outline::Outline;
pub(crate) use render::{csv, markdown, text};

use crate::bundle::Bundle;
use crate::run::{Job, Runner};
use crate::text::describe::PlanFields;

/// Plan fields that tell of the release's model and not of the kernel.
const MODEL_FIELDS: [&str; 4] = ["estimate_us", "bound_us", "limiting_pipe", "note"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Change {
    Same,
    Added,
    Removed,
    Changed,
}

#[derive(Serialize)]
pub(crate) struct Diff {
    /// The chip that both sides were simulated on.
    pub chip: String,
    /// The options that the bundles were generated with, where they differ.
    pub settings: Vec<FieldDiff>,
    /// In the new bundle's order, then the removed ones.
    pub cases: Vec<CaseDiff>,
    pub files: Vec<FileDiff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct CaseDiff {
    pub name: String,
    pub change: Change,
    pub old_us: Option<f64>,
    pub new_us: Option<f64>,
    pub fields: Vec<FieldDiff>,
    /// Whether the instructions are the same; `None` unless both sides were recorded.
    pub schedule: Option<Change>,
    /// What matters about a changed schedule, and why a side has no time.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct FieldDiff {
    pub field: String,
    pub old: Value,
    pub new: Value,
}

/// One case of one bundle, as this release sees it.
struct Run {
    job: Job,
    outline: Option<Outline>,
    outcome: Outcome,
}

#[derive(Clone)]
struct Outcome {
    time_us: Option<f64>,
    /// Why `verify --timing-only` would not pass it. A kernel that races may well look faster.
    fault: Option<String>,
}

pub(crate) struct Comparison<'a> {
    pub chip: &'a Chip,
    pub l2: L2State,
    pub runner: &'a Runner,
    pub with_patch: bool,
}

impl Comparison<'_> {
    pub fn of(&self, old: &Bundle, new: &Bundle) -> Result<Diff> {
        let (files, patch) = files::compare(old, new, self.with_patch)?;
        let old_runs = self.runs(old, &[])?;
        let new_runs = self.runs(new, &old_runs)?;
        let mut unmatched: HashMap<_, _> =
            old_runs.iter().map(|run| (&run.job.name, run)).collect();
        let mut cases: Vec<_> =
            new_runs.iter().map(|run| case(unmatched.remove(&run.job.name), Some(run))).collect();
        let removed = old_runs.iter().filter(|run| unmatched.contains_key(&run.job.name));
        cases.extend(removed.map(|run| case(Some(run), None)));
        let settings = fields(&old.manifest.settings(), &new.manifest.settings());
        Ok(Diff { chip: self.chip.name.clone(), settings, cases, files, patch })
    }

    /// A schedule that one of `known` has is not simulated again.
    fn runs(&self, bundle: &Bundle, known: &[Run]) -> Result<Vec<Run>> {
        let known: HashMap<_, _> = known
            .iter()
            .filter_map(|run| Some((run.outline.as_ref()?.digest, &run.outcome)))
            .collect();
        let jobs = Job::listed(&bundle.manifest);
        self.runner.record_each(
            &bundle.program()?,
            &jobs,
            self.chip,
            |_| 0,
            |position, recorded| {
                let job = jobs[position].clone();
                let schedule = match recorded {
                    Ok(schedule) => schedule,
                    Err(error) => {
                        let cause = error.to_string();
                        let cause = cause.lines().next().unwrap_or_default().trim_end_matches(':');
                        let fault = Some(format!("has no time: {cause}"));
                        return Ok(Run {
                            job,
                            outline: None,
                            outcome: Outcome { time_us: None, fault },
                        });
                    }
                };
                let outline = Outline::of(&schedule);
                let outcome = match known.get(&outline.digest) {
                    Some(&outcome) => outcome.clone(),
                    None => self.outcome(&schedule)?,
                };
                Ok(Run { job, outline: Some(outline), outcome })
            },
        )
    }

    fn outcome(&self, schedule: &Schedule) -> Result<Outcome> {
        let mut options = Options::default();
        (options.timing_only, options.l2) = (true, self.l2);
        let verdict = judge(schedule, self.chip, &options)?;
        let errors = verdict.findings.iter().filter(|it| it.severity == Severity::Error);
        let codes = Vec::from_iter(BTreeSet::from_iter(errors.map(|it| it.code.to_string())));
        Ok(Outcome {
            time_us: verdict.timing.map(|timing| timing.time_us),
            fault: (!codes.is_empty()).then(|| format!("fails its checks ({})", codes.join(", "))),
        })
    }
}

fn case(old: Option<&Run>, new: Option<&Run>) -> CaseDiff {
    let time_us = |run: Option<&Run>| run?.outcome.time_us;
    let mut diff = CaseDiff {
        name: new.or(old).map(|run| run.job.name.clone()).unwrap_or_default(),
        change: if old.is_some() { Change::Removed } else { Change::Added },
        old_us: time_us(old),
        new_us: time_us(new),
        fields: Vec::new(),
        schedule: None,
        notes: Vec::new(),
    };
    if let Some((old, new)) = old.zip(new) {
        diff.fields = fields(&case_fields(&old.job), &case_fields(&new.job));
        let digest = |run: &Run| run.outline.as_ref().map(|outline| outline.digest);
        let changed_if = |differs| if differs { Change::Changed } else { Change::Same };
        diff.change = changed_if(digest(old) != digest(new) || !diff.fields.is_empty());
        if let Some((before, after)) = old.outline.as_ref().zip(new.outline.as_ref()) {
            diff.schedule = Some(changed_if(before.digest != after.digest));
            // Schedules of different problems differ in everything, which says nothing.
            if old.job.problem == new.job.problem {
                diff.notes = before.changes_to(after);
            }
        }
    }
    for (side, run) in [("old", old), ("new", new)] {
        if let Some(fault) = run.and_then(|run| run.outcome.fault.as_ref()) {
            diff.notes.push(format!("the {side} kernel {fault}; run `verify` on it"));
        }
    }
    diff
}

fn case_fields(job: &Job) -> PlanFields {
    let mut fields = serde_json::json!(job.problem).as_object().cloned().unwrap_or_default();
    fields.insert("count".into(), job.count.into());
    let plan = job.plan.iter().filter(|(key, _)| !MODEL_FIELDS.contains(&key.as_str()));
    fields.extend(plan.map(|(key, value)| (key.clone(), value.clone())));
    fields
}

/// A field that only one release writes is no change.
fn fields(old: &PlanFields, new: &PlanFields) -> Vec<FieldDiff> {
    let changed = new.iter().filter_map(|(field, new)| {
        let old = old.get(field).filter(|old| *old != new)?;
        Some(FieldDiff { field: field.clone(), old: old.clone(), new: new.clone() })
    });
    changed.collect()
}

impl CaseDiff {
    /// The new time over the old, less 1.
    pub fn slowdown(&self) -> Option<f64> {
        let (old, new) = self.old_us.zip(self.new_us)?;
        Some(if old == new { 0.0 } else { new / old - 1.0 })
    }

    /// An old kernel without a time is no obstacle: the new one may be its repair.
    pub fn lacks_a_new_time(&self) -> bool {
        self.new_us.is_none() && self.change != Change::Removed
    }
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        let changes =
            self.cases.iter().map(|it| it.change).chain(self.files.iter().map(|it| it.change));
        changes.into_iter().all(|change| change == Change::Same)
    }
}

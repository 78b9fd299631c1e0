//! What changed in one case.

use std::collections::BTreeSet;

use cubesmith_verify::record::RecordError;
use cubesmith_verify::timing::{Cause, CauseKind};
use cubesmith_verify::{Code, Problem, Severity, Verdict};

use super::model::{CaseDiff, CauseDiff, Change, FieldDiff};
use super::outline::Outline;
use crate::run::Job;
use crate::run::summation::Summation;
use crate::text::describe::PlanFields;

/// Plan fields that tell of the release's model and not of the kernel.
const MODEL_FIELDS: [&str; 4] = ["estimate_us", "bound_us", "limiting_pipe", "note"];

/// One case of one bundle, as this release sees it.
pub(super) struct Run {
    pub job: Job,
    pub outline: Option<Outline>,
    /// Where the problem promises one order of summation.
    pub summation: Option<Summation>,
    pub outcome: Outcome,
}

#[derive(Clone, Default)]
pub(super) struct Outcome {
    pub time_us: Option<f64>,
    /// Why `verify` would not pass it. A kernel that races may well look faster.
    pub fault: Option<String>,
    pub warnings: BTreeSet<Code>,
    pub has_wrong_values: bool,
    pub numerics: bool,
    /// What kept its values from being compared.
    pub obstacle: Option<&'static str>,
    /// `None` unless its time was attributed.
    pub causes: Option<Vec<Cause>>,
}

impl Run {
    pub fn digest(&self) -> Option<blake3::Hash> {
        self.outline.as_ref().map(|outline| outline.digest)
    }
}

impl Outcome {
    pub fn of(verdict: &Verdict, obstacle: Option<&'static str>) -> Self {
        let of = |severity| verdict.findings.iter().filter(move |it| it.severity == severity);
        let [errors, warnings] = [Severity::Error, Severity::Warning]
            .map(|severity| of(severity).map(|it| it.code).collect::<BTreeSet<_>>());
        let mismatch = of(Severity::Error).find(|it| it.code == Code::Mismatch && !it.secondary);
        let fault = match mismatch {
            Some(mismatch) => Some(format!("gives wrong values (mismatch: {})", mismatch.message)),
            None => (!errors.is_empty()).then(|| format!("fails its checks ({})", list(&errors))),
        };
        Self {
            time_us: verdict.timing.as_ref().map(|timing| timing.time_us),
            fault,
            warnings,
            has_wrong_values: errors.contains(&Code::Mismatch)
                || errors.contains(&Code::Uninitialised),
            numerics: verdict.numerics,
            obstacle: obstacle.filter(|_| !verdict.numerics),
            causes: verdict.attribution.as_ref().map(|it| it.causes.clone()),
        }
    }

    pub fn unrecorded(error: &RecordError) -> Self {
        let cause = error.to_string();
        let cause = cause.lines().next().unwrap_or_default().trim_end_matches(':');
        Self { fault: Some(format!("has no time: {cause}")), ..Self::default() }
    }
}

fn list<'a>(codes: impl IntoIterator<Item = &'a Code>) -> String {
    codes.into_iter().map(Code::to_string).collect::<Vec<_>>().join(", ")
}

pub(super) fn compare(old: Option<&Run>, new: Option<&Run>) -> CaseDiff {
    let time_us = |run: Option<&Run>| run?.outcome.time_us;
    let mut diff = CaseDiff {
        name: new.or(old).map(|run| run.job.name.clone()).unwrap_or_default(),
        change: if old.is_some() { Change::Removed } else { Change::Added },
        old_us: time_us(old),
        new_us: time_us(new),
        fields: Vec::new(),
        schedule: None,
        numerics: new.is_some_and(|run| run.outcome.numerics),
        notes: Vec::new(),
        causes: Vec::new(),
    };
    if let Some((old, new)) = old.zip(new) {
        diff.fields = problem_fields(&old.job.problem, &new.job.problem);
        diff.fields.extend(fields(&other_fields(&old.job), &other_fields(&new.job)));
        let changed_if = |differs| if differs { Change::Changed } else { Change::Same };
        diff.change = changed_if(old.digest() != new.digest() || !diff.fields.is_empty());
        if let Some((before, after)) = old.outline.as_ref().zip(new.outline.as_ref()) {
            diff.schedule = Some(changed_if(before.digest != after.digest));
            // Schedules of different problems differ in everything, which says nothing.
            if (old.job.problem, &old.job.group_rows) == (new.job.problem, &new.job.group_rows) {
                let is_wrong = old.outcome.has_wrong_values || new.outcome.has_wrong_values;
                diff.notes = before.changes_to(after, is_wrong);
            }
            if let Some((old, new)) = old.outcome.causes.as_ref().zip(new.outcome.causes.as_ref()) {
                diff.causes = causes(old, new);
            }
        }
        let gained = list(new.outcome.warnings.difference(&old.outcome.warnings));
        let note = || format!("the new kernel gains a warning ({gained}); run `verify` on it");
        diff.notes.extend((!gained.is_empty()).then(note));
    }
    for (side, run) in [("old", old), ("new", new)] {
        if let Some(fault) = run.and_then(|run| run.outcome.fault.as_ref()) {
            diff.notes.push(format!("the {side} kernel {fault}; run `verify` on it"));
        }
    }
    let obstacle = new.and_then(|run| run.outcome.obstacle);
    diff.notes.extend(obstacle.map(|obstacle| format!("values were not compared: {obstacle}")));
    diff
}

fn causes(old: &[Cause], new: &[Cause]) -> Vec<CauseDiff> {
    let total = |causes: &[Cause], kind: CauseKind| {
        causes.iter().filter(|it| it.kind == kind).fold(0.0, |us, it| us + it.us)
    };
    let kinds = BTreeSet::from_iter(old.iter().chain(new).map(|cause| cause.kind));
    let both = |kind| CauseDiff { kind, old_us: total(old, kind), new_us: total(new, kind) };
    let mut causes = Vec::from_iter(kinds.into_iter().map(both));
    causes.sort_by(|one, other| other.change_us().total_cmp(&one.change_us()));
    causes
}

/// A default that only follows another field, as a pitch does its size, is no change of its own.
fn problem_fields(old: &Problem, new: &Problem) -> Vec<FieldDiff> {
    let given = [old, new].map(|problem| serde_json::json!(problem.canonical()));
    let mut changed = fields(&old.spelled_out(), &new.spelled_out());
    changed.retain(|it| given.iter().any(|given| given.get(&it.field).is_some()));
    changed
}

fn other_fields(job: &Job) -> PlanFields {
    let routing = job
        .group_rows
        .as_ref()
        .map(|rows| rows.iter().map(u64::to_string).collect::<Vec<_>>().join(" "));
    let mut fields = PlanFields::new();
    fields.insert("group_rows".into(), routing.into());
    // The sizes below the top of a range have no count.
    fields.extend(job.index.map(|_| ("count".into(), job.count.into())));
    let plan = job.plan.iter().filter(|(key, _)| !MODEL_FIELDS.contains(&key.as_str()));
    fields.extend(plan.map(|(key, value)| (key.clone(), value.clone())));
    fields
}

/// A field that only one release writes is no change.
pub(super) fn fields(old: &PlanFields, new: &PlanFields) -> Vec<FieldDiff> {
    let changed = new.iter().filter_map(|(field, new)| {
        let old = old.get(field).filter(|old| *old != new)?;
        Some(FieldDiff { field: field.clone(), old: old.clone(), new: new.clone() })
    });
    changed.collect()
}

#[cfg(test)]
mod tests {
    use cubesmith_verify::{Epilogue, Format};

    use super::*;

    #[test]
    fn a_field_that_leaves_its_default_is_a_change_and_one_that_follows_a_size_is_not() {
        let changes = |change: fn(&mut Problem)| {
            let (old, mut new) = (Problem::new(8, 32, 16), Problem::new(8, 32, 16));
            change(&mut new);
            assert_eq!(problem_fields(&new, &old).len(), problem_fields(&old, &new).len());
            let text = |it: &FieldDiff| format!("{} {} {}", it.field, it.old, it.new);
            problem_fields(&old, &new).iter().map(text).collect::<Vec<_>>()
        };
        assert_eq!(changes(|it| it.k = 64), ["k 16 64"]);
        assert_eq!(changes(|it| it.lda = Some(24)), ["lda 16 24"]);
        assert_eq!(changes(|it| it.groups = Some(4)), ["groups null 4"]);
        assert_eq!(changes(|it| it.format_b = Format::Nz), [r#"format_b "nd" "nz""#]);
        assert_eq!(changes(|it| it.epilogue = Epilogue::Swiglu), [r#"epilogue "none" "swiglu""#]);
    }
}

//! `batch_invariant`: every size of one weight must sum K in one order, by its recorded schedule.

use std::collections::HashMap;

use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::{Code, Finding, GroupAxis, Options, Verdict};

use super::job::Job;
use super::summation::Summation;

/// `None` if the problem promises no order, or nothing is summed. Groups along K each have a K of
/// their own.
pub(crate) fn summation(schedule: &Schedule) -> Option<Summation> {
    let problem = &schedule.problem;
    let is_promised = problem.batch_invariant && problem.group_axis == GroupAxis::M;
    is_promised.then(|| Summation::of(schedule)).filter(Summation::multiplies)
}

/// The position of each job that breaks the promise, with how it does.
pub(crate) fn findings<'a>(
    sums: impl Iterator<Item = (&'a Job, &'a Option<Summation>)>,
) -> Vec<(usize, Finding)> {
    let mut firsts = HashMap::new();
    let broken = sums.enumerate().filter_map(|(at, (job, summation))| {
        let (problem, summation) = (&job.problem, summation.as_ref()?);
        let wanted = if summation.is_one_run(problem.k) {
            let weight = (problem.form(), problem.n, problem.k);
            let (name, first) = *firsts.entry(weight).or_insert((&job.name, summation));
            (!summation.has_steps_of(first))
                .then(|| format!("`{name}` sums {}", first.describe()))?
        } else {
            "every size must sum all of K from its start".to_owned()
        };
        let message =
            format!("batch_invariant is broken: this sums {}, but {wanted}", summation.describe());
        Some((at, Finding::new(Code::Mismatch, message)))
    });
    broken.collect()
}

/// Adds one of those to a verdict, whose status follows.
pub(crate) fn amend(verdict: &mut Verdict, finding: Finding, options: &Options) {
    verdict.findings.push(finding);
    let amended = Verdict::from_findings(std::mem::take(&mut verdict.findings), options);
    (verdict.status, verdict.findings) = (amended.status, amended.findings);
}

//! Simulates a catalog under every policy, and compares the times.

mod kind;
mod plot;
pub(crate) mod random;
mod ratios;
mod sensitivity;
mod summary;

use anyhow::{Context, Result};
use cubesmith_verify::timing;
use serde::Serialize;

pub(crate) use plot::plot;
pub(crate) use sensitivity::Outcome;
pub(crate) use summary::{Figures, Summary};

use crate::catalog::Case;
use crate::catalog::planned::{Planned, plan_all};
use crate::plan::{Branch, Policy, Target};
use crate::run::Runner;
use crate::tools::tune::tune;
use kind::Kind;
use sensitivity::Study;

/// One case's modelled times.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Row {
    pub name: String,
    pub kinds: Vec<Kind>,
    /// Under `best`, as is the estimate.
    pub branch: Branch,
    pub bound_us: f64,
    pub estimate_us: f64,
    pub best_us: f64,
    pub analysis_us: f64,
    pub vendor_us: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuned_us: Option<f64>,
    /// `vendor` over `best` with the assumed constants lowered, and raised.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moved_speedups: Vec<f64>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Extras {
    pub tune: bool,
    pub sensitivity: bool,
}

/// A row for each case that launches a kernel, and their summary if there are any.
pub(crate) fn measure(
    mut cases: Vec<Case>,
    target: &Target,
    runner: &Runner,
    extras: Extras,
) -> Result<(Vec<Row>, Option<Summary>)> {
    cases.retain(|case| !case.problem.is_empty());
    let under = |policy| plan_all(cases.clone(), &Target { policy, ..target.clone() });
    let (best, vendor) = (under(Policy::Best)?, under(Policy::Vendor)?);
    let tuned = if extras.tune { tune(&best, target, runner)?.cases } else { Vec::new() };
    let all = [&best[..], &under(Policy::Analysis)?, &vendor, &tuned].concat();
    let times = runner.record_plans(&all, target, |at, recorded| {
        let schedule = recorded.with_context(|| format!("case `{}`", all[at].case.name))?;
        Ok(timing::simulate(&schedule, &target.chip, target.l2, false)?.time_us)
    })?;
    let study = Study { best: &best, vendor: &vendor, target, runner };
    let sensitivity = if extras.sensitivity { study.run()? } else { Default::default() };

    let row = |(at, Planned { case, plan }): (usize, &Planned)| {
        let [best_us, analysis_us, vendor_us] = [0, 1, 2].map(|nth| times[nth * cases.len() + at]);
        Row {
            name: case.name.clone(),
            kinds: Kind::of(&case.problem, target),
            branch: plan.branch(),
            bound_us: plan.bound_us(),
            estimate_us: plan.estimate_us(),
            best_us,
            analysis_us,
            vendor_us,
            tuned_us: times.get(3 * cases.len() + at).copied(),
            moved_speedups: sensitivity.with_assumed_moved.iter().map(|all| all[at]).collect(),
        }
    };
    let rows = Vec::from_iter(best.iter().enumerate().map(row));
    let summary = Summary::of(&rows, sensitivity.outcomes);
    Ok((rows, summary))
}

//! Simulates a catalog under every policy, and compares the times.

mod kind;
mod plot;
mod summary;

use anyhow::{Context, Result};
use cubesmith_verify::{Chip, timing};
use serde::Serialize;

pub(crate) use plot::plot;
pub(crate) use summary::{Figures, Summary};

use crate::catalog::Case;
use crate::catalog::planned::{Planned, plan_all};
use crate::plan::{Branch, Policy, Target};
use crate::run::Runner;
use crate::tools::tune::tune;
use kind::Kind;

/// How far the assumed constants are moved, to see whether a gain rests on them.
const ASSUMED_FACTORS: [f64; 2] = [0.7, 1.3];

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

/// A row for each case that launches a kernel.
pub(crate) fn measure(
    mut cases: Vec<Case>,
    target: &Target,
    runner: &Runner,
    extras: Extras,
) -> Result<Vec<Row>> {
    cases.retain(|case| !case.problem.is_empty());
    let under = |policy| plan_all(cases.clone(), &Target { policy, ..target.clone() });
    let best = under(Policy::Best)?;
    let tuned = if extras.tune { tune(&best, target, runner)?.cases } else { Vec::new() };
    let all = [best, under(Policy::Analysis)?, under(Policy::Vendor)?, tuned].concat();

    let factors = ASSUMED_FACTORS.iter().filter(|_| extras.sensitivity);
    let moved = factors.map(|&factor| target.chip.with_assumed_scaled(factor));
    let chips: Vec<Chip> = std::iter::once(target.chip.clone()).chain(moved).collect();
    let times: Vec<Vec<f64>> = runner.record_plans(&all, target, |at, recorded| {
        let schedule = recorded.with_context(|| format!("case `{}`", all[at].case.name))?;
        let time = |chip| Ok(timing::simulate(&schedule, chip, target.l2, false)?.time_us);
        chips.iter().map(time).collect()
    })?;

    let row = |(at, Planned { case, plan }): (usize, &Planned)| {
        let [best, analysis, vendor] = [0, 1, 2].map(|policy| &times[policy * cases.len() + at]);
        Row {
            name: case.name.clone(),
            kinds: Kind::of(&case.problem, target),
            branch: plan.branch(),
            bound_us: plan.bound_us(),
            estimate_us: plan.estimate_us(),
            best_us: best[0],
            analysis_us: analysis[0],
            vendor_us: vendor[0],
            tuned_us: times.get(3 * cases.len() + at).map(|tuned| tuned[0]),
            moved_speedups: vendor
                .iter()
                .zip(best)
                .skip(1)
                .map(|(vendor, best)| vendor / best)
                .collect(),
        }
    };
    Ok(all.iter().take(cases.len()).enumerate().map(row).collect())
}

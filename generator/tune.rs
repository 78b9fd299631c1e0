//! Lets the simulator choose among the planner's best few candidates.

use anyhow::Result;
use rayon::prelude::*;

use crate::plan::policy::best::{ranked, survey};
use crate::plan::request::Request;
use crate::plan::{Plan, Policy, Target, plan};
use crate::planned::Planned;
use crate::run::Runner;

/// How many of the closed form's favourites are simulated.
const FAVOURITES: usize = 5;

/// The case's own plan first, then the other distinct plans worth simulating.
fn rivals(planned: &Planned, target: &Target) -> Vec<Plan> {
    let (problem, pins) = (&planned.case.problem, &planned.case.pins);
    let mut plans = vec![planned.plan.clone()];
    if problem.is_empty() {
        return plans;
    }
    let request = Request::new(problem, pins, target);
    let offers = survey(&request);
    let favourites = ranked(&offers).into_iter().take(FAVOURITES);
    let favourites = favourites.map(|candidate| Plan::new(&request, candidate.choice));
    let listed =
        [Policy::Vendor, Policy::Analysis].map(|policy| Target { policy, ..target.clone() });
    let listed = listed.iter().filter_map(|target| plan(problem, pins, target).ok());
    for rival in favourites.chain(listed.filter(|plan| plan.note().is_none())) {
        if plans.iter().all(|known| known.choice != rival.choice) {
            plans.push(rival);
        }
    }
    plans
}

/// Each case with its fastest plan. A case that cannot be simulated keeps the plan that it has.
pub(crate) fn tune(cases: &[Planned], target: &Target, runner: &Runner) -> Result<Vec<Planned>> {
    let rivals: Vec<Vec<Plan>> = cases.par_iter().map(|case| rivals(case, target)).collect();
    let trials = cases.iter().zip(&rivals).flat_map(|(planned, plans)| {
        plans.iter().map(|plan| Planned { case: planned.case.clone(), plan: plan.clone() })
    });
    let mut times = runner.simulate(&trials.collect::<Vec<_>>(), target)?.into_iter();
    let fastest = cases.iter().zip(rivals).map(|(planned, plans)| {
        let timed = plans.into_iter().zip(times.by_ref());
        let timed = timed.filter_map(|(plan, timing)| Some((plan, timing.ok()?.time_us)));
        let plan = timed.min_by(|a, b| a.1.total_cmp(&b.1)).map(|fastest| fastest.0);
        Planned { case: planned.case.clone(), plan: plan.unwrap_or_else(|| planned.plan.clone()) }
    });
    Ok(fastest.collect())
}

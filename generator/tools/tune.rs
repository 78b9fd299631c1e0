//! Lets the simulator choose among the planner's best few candidates.

use anyhow::Result;
use rayon::prelude::*;

use crate::catalog::planned::Planned;
use crate::plan::policy::best::{ranked, survey};
use crate::plan::request::Request;
use crate::plan::{Plan, Policy, Target, plan_routed};
use crate::run::Runner;

/// How many of the closed form's favourites are simulated, from the usual search and a wide one.
const FAVOURITES: usize = 5;
/// A smaller gain is not worth a changed plan in someone's diff.
const LEAST_GAIN: f64 = 0.001;

/// The case's own plan first, then the other distinct plans worth simulating.
fn rivals(planned: &Planned, target: &Target) -> Vec<Plan> {
    let (problem, pins) = (&planned.case.problem, &planned.case.pins);
    let mut plans = vec![planned.plan.clone()];
    // The top of a range is one size of many, and its plan serves those below it too.
    if problem.is_empty() || planned.case.m_from.is_some() {
        return plans;
    }
    let request = Request {
        group_rows: planned.case.group_rows.as_deref(),
        ..Request::new(problem, pins, target)
    };
    let mut surveys = vec![survey(&request)];
    if !request.is_wide {
        surveys.push(survey(&Request { is_wide: true, ..request }));
    }
    let favourites = surveys.iter().flat_map(|offers| ranked(offers).into_iter().take(FAVOURITES));
    let favourites = favourites.map(|candidate| Plan::new(&request, candidate.choice));
    let listed =
        [Policy::Vendor, Policy::Analysis].map(|policy| Target { policy, ..target.clone() });
    let listed = listed
        .iter()
        .filter_map(|target| plan_routed(problem, request.group_rows, pins, target).ok());
    for rival in favourites.chain(listed.filter(|plan| plan.note().is_none())) {
        if plans.iter().all(|known| known.choice != rival.choice) {
            plans.push(rival);
        }
    }
    plans
}

/// The outcome of [`tune`].
pub(crate) struct Tuned {
    /// Each case with its fastest plan.
    pub cases: Vec<Planned>,
    pub changed: usize,
    /// Cases that could not be simulated, and keep the plans that they had.
    pub untimed: usize,
    /// The others' modelled time, weighted by count.
    pub before_us: f64,
    pub after_us: f64,
}

pub(crate) fn tune(cases: &[Planned], target: &Target, runner: &Runner) -> Result<Tuned> {
    let rivals: Vec<Vec<Plan>> = cases.par_iter().map(|case| rivals(case, target)).collect();
    let trials = cases.iter().zip(&rivals).flat_map(|(planned, plans)| {
        plans.iter().map(|plan| Planned { case: planned.case.clone(), plan: plan.clone() })
    });
    let timings = runner.simulate(&trials.collect::<Vec<_>>(), target)?;
    let mut times = timings.into_iter().map(|timing| Some(timing.ok()?.time_us));
    let mut tuned =
        Tuned { cases: cases.to_vec(), changed: 0, untimed: 0, before_us: 0.0, after_us: 0.0 };
    for (planned, plans) in tuned.cases.iter_mut().zip(rivals) {
        let times = Vec::from_iter(times.by_ref().take(plans.len()));
        let Some(own_us) = times[0] else {
            tuned.untimed += 1;
            continue;
        };
        let timed = plans.into_iter().zip(times).filter_map(|(plan, us)| Some((plan, us?)));
        let faster = timed.filter(|&(_, us)| us < own_us * (1.0 - LEAST_GAIN));
        let mut kept_us = own_us;
        if let Some(fastest) = faster.min_by(|a, b| a.1.total_cmp(&b.1)) {
            (planned.plan, kept_us) = fastest;
            tuned.changed += 1;
        }
        tuned.before_us += planned.case.count as f64 * own_us;
        tuned.after_us += planned.case.count as f64 * kept_us;
    }
    Ok(tuned)
}

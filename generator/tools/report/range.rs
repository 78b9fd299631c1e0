//! Modelled time against M for each range: the bundle's launches, the vendor's plans and the bound.

use anyhow::Result;
use cubesmith_verify::record::Program;
use cubesmith_verify::timing;

use super::axis::{Axis, Tick};
use crate::catalog::planned::{Planned, plan_each};
use crate::catalog::{Case, Place};
use crate::plan::{Policy, Target};
use crate::run::{Job, Recorded, Runner};
use crate::text::describe::microseconds;
use crate::text::printable;

const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 240.0;
/// Each point costs two simulations.
const MOST_POINTS: usize = 48;

pub(super) struct RangeChart {
    pub name: String,
    pub width: f64,
    pub height: f64,
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    pub curves: Vec<Curve>,
}

pub(super) struct Curve {
    pub class: &'static str,
    pub points: Vec<Point>,
}

pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    pub label: String,
}

/// The ends of a range's intervals, thinned out evenly.
fn plotted_sizes(range: &Job) -> Vec<Job> {
    let ends = Vec::from_iter(range.ends().into_iter().filter(|&m| m > 0));
    let picks = (0..MOST_POINTS).map(|at| at * ends.len().saturating_sub(1) / (MOST_POINTS - 1));
    range.at_sizes(&picks.filter_map(|at| ends.get(at).copied()).collect())
}

/// A chart for each range among `jobs` that launches anything.
pub(super) fn charts(
    jobs: &[Job],
    program: &Program,
    target: &Target,
    runner: &Runner,
) -> Result<Vec<RangeChart>> {
    let ranges =
        Vec::from_iter(jobs.iter().filter(|job| job.m_from.is_some() && !job.problem.is_empty()));
    if ranges.is_empty() {
        return Ok(Vec::new());
    }
    let sizes = Vec::from_iter(ranges.iter().map(|range| plotted_sizes(range)));
    let all = sizes.concat();
    let time_us = |_, recorded: Recorded| {
        let timing = recorded.map(|it| timing::simulate(&it, &target.chip, target.l2, false));
        Ok(timing.ok().and_then(Result::ok).map(|timing| timing.time_us))
    };
    let own = runner.record_each(program, &all, &target.chip, |_| 0, time_us)?;
    let mut times = own.into_iter().zip(vendor_times(&all, target, runner)?);
    let charts = ranges.iter().zip(&sizes).map(|(range, sizes)| {
        let (own, vendor) = times.by_ref().take(sizes.len()).unzip();
        let bound = sizes.iter().map(|job| Some(job.work().bound_us(&target.chip, target.l2)));
        let series = [("bound", bound.collect()), ("vendor", vendor), ("bundle", own)];
        RangeChart::new(&range.name, sizes, series)
    });
    Ok(charts.collect())
}

/// `None` where the vendor's rules have no plan of their own.
fn vendor_times(jobs: &[Job], target: &Target, runner: &Runner) -> Result<Vec<Option<f64>>> {
    let target = Target { policy: Policy::Vendor, ..target.clone() };
    let case = |job: &Job| Case {
        name: job.name.clone(),
        group_rows: job.group_rows.clone(),
        ..Case::new(job.problem, Place::new(&job.name))
    };
    let mut planned = plan_each(jobs.iter().map(case).collect(), &target).0;
    planned.retain(|it| it.plan.note().is_none());
    let mut timed = planned.iter().zip(runner.simulate(&planned, &target)?).peekable();
    let time_us = |job: &Job| {
        let (_, timing) = timed.next_if(|(Planned { case, .. }, _)| case.name == job.name)?;
        Some(timing.ok()?.time_us)
    };
    Ok(jobs.iter().map(time_us).collect())
}

impl RangeChart {
    fn new(name: &str, sizes: &[Job], series: [(&'static str, Vec<Option<f64>>); 3]) -> Self {
        let across = Axis::covering(sizes.iter().map(|job| job.problem.m as f64));
        let times = series.iter().flat_map(|(_, times)| times.iter().flatten().copied());
        let up = Axis::covering(times.filter(|&us| us > 0.0));
        let (x, y) = (|it| WIDTH * across.share(it), |it| HEIGHT * (1.0 - up.share(it)));
        let curves = series.into_iter().map(|(class, times)| {
            let points = sizes.iter().zip(times).filter_map(|(job, us)| {
                let (m, us) = (job.problem.m, us.filter(|&us| us > 0.0)?);
                let label = format!("{class} at m={m}: {} µs", microseconds(us));
                Some(Point { x: x(m as f64), y: y(us), label })
            });
            Curve { class, points: points.collect() }
        });
        Self {
            name: printable(name).into_owned(),
            width: WIDTH,
            height: HEIGHT,
            x_ticks: across.ticks(x),
            y_ticks: up.ticks(y),
            curves: curves.collect(),
        }
    }
}

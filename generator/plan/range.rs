//! Plans a range of M as intervals. It plans many sizes, and stretches each plan down from the top for
//! as long as its fitted form keeps up with theirs.

use cubesmith_verify::Problem;
use rayon::prelude::*;

use super::branch::kind::Branch;
use super::outcome::{Interval, Plan};
use super::pin::Pin;
use super::pins::Pins;
use super::rejection::{PlanError, Rejection, declines};
use super::request::Request;
use super::target::{Policy, Target};
use super::{family, plan_routed};
use crate::rules::arith::FRACTAL;
use crate::rules::choice::Choice;
use crate::rules::fit::{fitted, is_folded, turned_like};
use crate::rules::layout::can_fold;

/// How much a stretched plan's estimate may exceed that of a size's own plan.
const TOLERANCE: f64 = 0.015;
/// The sizes that are planned between one power of two and the next, at most.
const STOPS_IN_OCTAVE: u64 = 128;

/// `top` at another M.
pub(crate) fn at_size(top: &Problem, m: u64) -> Problem {
    let mut problem = *top;
    problem.m = m;
    problem
}

/// The step between the sizes that `top`'s form has: 2 where 4-bit values pair up along M.
pub(crate) fn size_step(top: &Problem) -> u64 {
    if at_size(top, 1).validate().is_ok() { 1 } else { 2 }
}

/// A routing for `top` at another M, with each group's share kept.
pub(crate) fn routing_at_size(top: &Problem, group_rows: &[u64], m: u64) -> Vec<u64> {
    let (capacity, most) = (at_size(top, m).capacity(), top.capacity().max(1));
    let scaled = |(given, taken): &mut (u64, u64), rows: &u64| {
        *given += rows;
        let before = std::mem::replace(taken, *given * capacity / most);
        Some(*taken - before)
    };
    group_rows.iter().scan((0, 0), scaled).collect()
}

/// The plan of `top`, which holds the intervals from `m_from` up to it.
pub(crate) fn plan_range(
    top: &Problem,
    m_from: u64,
    group_rows: Option<&[u64]>,
    pins: &Pins,
    target: &Target,
) -> Result<Plan, PlanError> {
    let plan = plan_routed(top, group_rows, pins, target)?;
    if top.is_empty() {
        return Ok(plan);
    }
    let intervals = Range { top, group_rows, pins, target }.intervals(m_from)?;
    Ok(intervals.last().map_or(plan, |last| last.plan.clone()).with_intervals(intervals))
}

/// Sizes of one padded height, or of a few where M is large, which always share a plan.
#[derive(Clone, Copy)]
struct Gap {
    low: u64,
    high: u64,
}

/// From the top down. Batches may fold into M, so each of their rows counts.
fn gaps(top: &Problem, m_from: u64) -> Vec<Gap> {
    let unit = size_step(top);
    let finest = (FRACTAL / top.batch().count().next_power_of_two()).max(unit);
    let lowest = m_from.max(1).next_multiple_of(unit);
    let (mut gaps, mut high) = (Vec::new(), top.m);
    while high >= lowest {
        let octave = 1 << (high - 1).max(1).ilog2();
        let step = finest.max(octave / STOPS_IN_OCTAVE).min(octave).max(unit);
        let below = (high - 1) / step * step;
        gaps.push(Gap { low: lowest.max(below + unit), high });
        high = below;
    }
    gaps
}

struct Range<'a> {
    top: &'a Problem,
    group_rows: Option<&'a [u64]>,
    pins: &'a Pins,
    target: &'a Target,
}

impl Range<'_> {
    /// In ascending order.
    fn intervals(&self, m_from: u64) -> Result<Vec<Interval>, PlanError> {
        let gaps = gaps(self.top, m_from);
        let own: Vec<_> = gaps.par_iter().map(|&gap| self.own_plan(gap)).collect();
        let (mut intervals, mut at) = (Vec::new(), 0);
        while at < gaps.len() {
            let plan = own[at].clone()?;
            let top = plan.choice.expect("the output is not empty");
            let reach = |keeps_height: bool| {
                let below = gaps[at + 1..].iter().zip(&own[at + 1..]);
                let served = below.take_while(|(gap, own)| {
                    self.keeps_up(&top, keeps_height, **gap, own.as_ref().ok())
                });
                self.serves(&top, keeps_height, gaps[at]).ok().map(|_| served.count())
            };
            let (even, kept) = (reach(false), reach(true));
            let last = at + even.max(kept).expect("a plan serves its own gap");
            let (m_from, m_to) = (gaps[last].low, gaps[at].high);
            intervals.push(Interval { m_from, m_to, keeps_height: kept > even, plan });
            at = last + 1;
        }
        intervals.reverse();
        Ok(intervals)
    }

    fn routing(&self, m: u64) -> Option<Vec<u64>> {
        self.group_rows.map(|rows| routing_at_size(self.top, rows, m))
    }

    /// The plan of a gap's top. One that folds by a coincidence of strides gives way to one that does not.
    fn own_plan(&self, gap: Gap) -> Result<Plan, PlanError> {
        let (problem, routing) = (at_size(self.top, gap.high), self.routing(gap.high));
        let refused = |reason: String| PlanError::Form { reason };
        let under = |pins: &Pins| {
            let plan = plan_routed(&problem, routing.as_deref(), pins, self.target)
                .map_err(|error| refused(format!("at m={}: {error}", gap.high)))?;
            let top = plan.choice.expect("the output is not empty");
            match self.serves(&top, false, gap).or_else(|_| self.serves(&top, true, gap)) {
                Ok(_) => Ok(plan),
                Err(why) => Err(refused(format!(
                    "the {} plan for m={} does not stretch to m={}: {why}",
                    Branch::of(&top),
                    gap.high,
                    gap.low
                ))),
            }
        };
        under(self.pins).or_else(|error| match self.pins.get(Pin::Fold) {
            None => under(&self.pins.with(Pin::Fold, 1)).or(Err(error)),
            Some(_) => Err(error),
        })
    }

    /// Under `best` a faster plan is welcome; another policy's plans are to stay its own.
    fn keeps_up(&self, top: &Choice, keeps_height: bool, gap: Gap, own: Option<&Plan>) -> bool {
        self.serves(top, keeps_height, gap).is_ok_and(|us| {
            let excess = own.map_or(0.0, |own| us / own.estimate_us() - 1.0);
            excess <= TOLERANCE && (self.target.policy == Policy::Best || excess >= -TOLERANCE)
        })
    }

    /// The estimate at the gap's top, if the fitted plan holds at both of its ends.
    fn serves(&self, top: &Choice, keeps_height: bool, gap: Gap) -> Result<f64, Rejection> {
        let [low, high] = [gap.low, gap.high].map(|m| at_size(self.top, m));
        fit(top, keeps_height, &Request::new(&low, self.pins, self.target))?;
        let routing = self.routing(gap.high);
        let request = Request {
            group_rows: routing.as_deref(),
            ..Request::new(&high, self.pins, self.target)
        };
        Ok(family::estimate(&fit(top, keeps_height, &request)?, &request).total_us)
    }
}

/// What the host code makes of `top` for the problem of `request`, if that holds.
pub(crate) fn fit(
    top: &Choice,
    keeps_height: bool,
    request: &Request,
) -> Result<Choice, Rejection> {
    let (shape, stored, resources) = (&request.shape, &request.stored_layout(), &request.resources);
    if shape.m != top.shape.m && is_folded(top) {
        let turned = turned_like(top, shape, stored);
        let folds_alike = can_fold(&top.shape, &turned)
            && turned.axis0.count * top.shape.m == top.tiling.layout.m;
        declines(!folds_alike, "batches that fold at one M alone")?;
    }
    let mut choice = fitted(top, keeps_height, shape, stored, resources);
    request.backend.adapt(&mut choice, resources);
    declines(choice.family != top.family, "sizes that need another family")?;
    request.backend.check(&choice, &request.limits())?;
    family::check(&choice, resources)?;
    request.pins.admit(&choice)?;
    Ok(choice)
}

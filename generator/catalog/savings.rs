//! The verdict on a profile: what its cases could save, and whether it fits the modelled chip.
//!
//! A measured time and a modelled one differ for many reasons, so a saving is never their
//! difference. It is the vendor's plan less ours, both in the model.

use std::fmt;

use cubesmith_verify::{L2State, Problem, bound_us};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::share::{Figures, Launches, Share, rounded};
use crate::plan::{Api, Pins, Plan, Policy, Target, plan};
use crate::text::counted;
use crate::text::describe::{microseconds, percent};
use crate::text::table::Table;

/// The rows that a table shows; JSON has all.
const SHOWN: usize = 10;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Profile {
    #[serde(flatten)]
    figures: Figures,
    /// Over the cases that have a vendor's plan.
    saving_us: f64,
    /// Largest first.
    savings: Vec<Saving>,
    /// Signs that the profile is of another chip.
    pub warnings: Vec<String>,
}

/// Each time is the sum over the case's launches.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Saving {
    name: String,
    count: u64,
    measured_us: Option<f64>,
    /// `None` where the vendor's rules give no plan.
    vendor_us: Option<f64>,
    estimate_us: f64,
    saving_us: Option<f64>,
}

/// One problem of the profile, with one launch's time under each plan.
struct Size<'a> {
    name: &'a str,
    problem: &'a Problem,
    launches: &'a Launches,
    vendor: Option<Plan>,
    estimate_us: f64,
}

impl Profile {
    pub(super) fn new<'a>(
        share: &Share,
        cases: impl IndexedParallelIterator<Item = (&'a Case, &'a Plan)>,
        target: &Target,
    ) -> Self {
        let vendor = Target { policy: Policy::Vendor, api: Api::Basic, ..target.clone() };
        let sizes = cases.map(|(case, ours)| {
            let size = |(problem, launches)| Size {
                name: &case.name,
                problem,
                launches,
                vendor: plan(problem, &Pins::default(), &vendor).ok(),
                // A range runs within a percent or two of the plan that each size would have alone.
                estimate_us: (case.m_from.and_then(|_| plan(problem, &case.pins, target).ok()))
                    .map_or(ours.estimate_us(), |listed| listed.estimate_us()),
            };
            Vec::from_iter(share.launches_of(case).into_iter().map(size))
        });
        let sizes: Vec<_> = sizes.filter(|sizes| !sizes.is_empty()).collect();
        let mut savings = Vec::from_iter(sizes.iter().map(|sizes| Saving::of(sizes)));
        let rank = |it: &Saving| it.saving_us.unwrap_or(f64::MIN);
        savings.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        let sizes = Vec::from_iter(sizes.into_iter().flatten());
        let warnings = [other_core_count(&sizes, target), below_the_bound(&sizes, target)];
        Self {
            figures: share.figures(),
            saving_us: rounded(
                savings.iter().filter_map(|it| it.saving_us).fold(0.0, |a, b| a + b),
            ),
            savings,
            warnings: warnings.into_iter().flatten().collect(),
        }
    }

    /// Each sentence, and the table that follows it.
    pub fn sections(&self) -> [(String, Option<Table>); 2] {
        let skipped = &self.figures.skipped;
        let mut table = Table::new(["skipped", "us", "of matmuls", "why"]);
        for it in skipped.iter().take(SHOWN) {
            let share = (it.us > 0.0).then(|| percent(it.us / self.figures.matmul_us));
            let share = share.unwrap_or_default();
            table.push([it.r#type.clone(), microseconds(it.us), share, it.reason.clone()]);
        }
        let covered = format!("{}{}", self.figures, left_out(skipped.len(), "skipped kinds"));
        [(covered, (!skipped.is_empty()).then_some(table)), (self.headline(), self.ranking())]
    }

    fn headline(&self) -> String {
        let vendor_us: f64 = self.savings.iter().filter_map(|it| it.vendor_us).sum();
        if vendor_us == 0.0 {
            return "The vendor's rules plan none of these cases, so no saving is estimated."
                .into();
        }
        let uncompared = match self.savings.iter().filter(|it| it.vendor_us.is_none()).count() {
            0 => String::new(),
            count => format!(", leaving out {} with no vendor's plan", counted(count, "case")),
        };
        format!(
            "Modelled, these plans save {} us of the {} us that the vendor's take ({}){uncompared}.{}",
            microseconds(self.saving_us),
            microseconds(vendor_us),
            percent(self.saving_us / vendor_us),
            left_out(self.savings.len(), "savings"),
        )
    }

    fn ranking(&self) -> Option<Table> {
        let mut table = Table::new([
            "case",
            "count",
            "saving us",
            "vendor's plan us",
            "this plan us",
            "measured us",
            "measured / vendor's plan",
        ]);
        let time = |us: Option<f64>| us.map(microseconds).unwrap_or_default();
        for it in self.savings.iter().take(SHOWN) {
            let modelled = it.measured_us.zip(it.vendor_us).filter(|times| times.1 > 0.0);
            table.push([
                it.name.clone(),
                it.count.to_string(),
                time(it.saving_us),
                time(it.vendor_us),
                microseconds(it.estimate_us),
                time(it.measured_us),
                modelled.map(|(measured, us)| format!("{:.2}", measured / us)).unwrap_or_default(),
            ]);
        }
        (!self.savings.is_empty()).then(|| table.without_empty_columns())
    }
}

fn left_out(count: usize, what: &str) -> String {
    if count > SHOWN { format!(" The largest {SHOWN} of {count} {what}:") } else { String::new() }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (sentence, table) in self.sections() {
            writeln!(f, "\n{sentence}")?;
            table.iter().try_for_each(|table| write!(f, "\n{}", table.to_text()))?;
        }
        Ok(())
    }
}

impl Saving {
    fn of(sizes: &[Size]) -> Self {
        let total = |time: fn(&Size) -> Option<f64>| {
            let times = sizes.iter().map(|size| Some(size.launches.count as f64 * time(size)?));
            times.sum::<Option<f64>>().map(rounded)
        };
        let vendor_us = total(|size| Some(size.vendor.as_ref()?.estimate_us()));
        let estimate_us = total(|size| Some(size.estimate_us)).unwrap_or_default();
        Self {
            name: sizes[0].name.to_owned(),
            count: sizes.iter().map(|size| size.launches.count).sum(),
            measured_us: total(|size| size.launches.mean_us()),
            vendor_us,
            estimate_us,
            saving_us: vendor_us.map(|us| rounded(us - estimate_us)),
        }
    }
}

/// No launch has more blocks than the chip has cores, and a large one has as many.
fn other_core_count(sizes: &[Size], target: &Target) -> Option<String> {
    /// Past this, no operator leaves cores idle to save their start-up.
    const LARGE_US: f64 = 50.0;
    let (chip, cores) = (&target.chip.name, target.chip.cube_cores);
    let counted = || sizes.iter().filter_map(|size| Some((size, size.launches.blocks?)));
    let most = counted().map(|(_, blocks)| blocks).max()?;
    let fills_the_chip = |plan: &Plan| plan.blocks() == cores && plan.bound_us() > LARGE_US;
    let is_large = counted().any(|(size, _)| size.vendor.as_ref().is_some_and(fills_the_chip));
    (most > cores || most < cores && is_large).then(|| {
        format!(
            "the profile's matmuls ran on at most {most} blocks, and {chip} has {cores} cube cores, \
             so it is of another chip or of a limited stream; choose the chip with --chip"
        )
    })
}

fn below_the_bound(sizes: &[Size], target: &Target) -> Option<String> {
    // A grouped launch may have had fewer rows than its capacity.
    let dense = sizes.iter().filter(|size| size.problem.groups.is_none());
    let times = dense.filter_map(|size| {
        Some((
            size.name,
            size.launches.mean_us()?,
            bound_us(size.problem, &target.chip, L2State::Warm),
        ))
    });
    let below = Vec::from_iter(times.filter(|&(_, us, bound)| 0.0 < us && us < bound));
    let (name, us, bound) = below.iter().min_by(|a, b| (a.1 / a.2).total_cmp(&(b.1 / b.2)))?;
    Some(format!(
        "the profile has {} faster than any kernel is modelled on {}, so it may be of another chip: \
         `{name}` took {} us, against a bound of {}",
        counted(below.len(), "size"),
        target.chip.name,
        microseconds(*us),
        microseconds(*bound),
    ))
}

//! Measured rows: a catalog with a time, and with how that time was taken.

use std::iter;
use std::str::FromStr;

use anyhow::{Result, bail};
use clap::ValueEnum;
use cubesmith_verify::L2State;
use cubesmith_verify::timing::{ProfiledPipe, Timing};
use rayon::prelude::*;
use strum::VariantNames;

use super::clock::{Clock, Observation};
use super::origin::Origin;
use crate::catalog::planned::Planned;
use crate::catalog::{BadCatalog, Case, Issue, Reader};
use crate::plan::{Api, Policy, Target, plan};
use crate::text::printable;

/// What a file of measurements may hold beyond a catalog's columns.
const COLUMNS: &[&str] = &[
    "time_us",
    "clock",
    "l2",
    "policy",
    "api",
    "chip",
    "mac_us",
    "mte1_us",
    "mte2_us",
    "fixpipe_us",
    "vec_us",
    "scalar_us",
    "source",
    "remark",
];

/// The busy times that the model can be held to. The profiler's Fixpipe counter includes waiting,
/// and its vector and scalar counters depend on how a kernel is written and compiled.
pub(crate) const COMPARED_PIPES: [(ProfiledPipe, &str); 3] = [
    (ProfiledPipe::Mac, "mac_us"),
    (ProfiledPipe::Mte1, "mte1_us"),
    (ProfiledPipe::Mte2, "mte2_us"),
];

/// Stands for a pipe that the model leaves idle, since the fit takes logarithms.
const IDLE_US: f64 = 1e-3;

/// A row that gives a block size and no branch describes a kernel from elsewhere. Unless the row
/// says otherwise, the planner may not improve on it in these ways.
const PLAIN_KERNEL: [(&str, &str); 8] = [
    ("grid_m", "1"),
    ("grid_n", "1"),
    ("grid_k", "1"),
    ("deal", "turns"),
    ("stagger", "1"),
    ("resident", "none"),
    ("l2_bypass", "none"),
    ("out_path", "direct"),
];

/// What a kernel from elsewhere is taken to be passed: the vendor's has six pointers and a tiling of
/// under 100 bytes.
const FOREIGN_ARGUMENT_BYTES: u32 = 6 * 8 + 96;

#[derive(Debug, Clone)]
pub(crate) struct Measurement {
    pub planned: Planned,
    pub l2: L2State,
    pub api: Api,
    pub(super) observed: Observation,
    /// In the order of [`COMPARED_PIPES`].
    pub busy_us: [Option<f64>; 3],
    pub scalar_us: Option<f64>,
    /// What the timed kernel was passed, if it was not one of ours.
    pub argument_bytes: Option<u32>,
}

impl Measurement {
    /// The name up to its first underscore.
    pub fn family(&self) -> &str {
        let name = &self.planned.case.name;
        name.split_once('_').map_or(name, |(family, _)| family)
    }

    pub(super) fn describe(&self) -> String {
        format!("{}: case `{}`", self.planned.case.place, self.planned.case.name)
    }

    /// The row's time, then each busy time that it gives. Those tell apart constants that a
    /// cube-bound kernel hides from its whole time.
    pub(super) fn observations(&self) -> impl Iterator<Item = Observation> {
        let busy = self.busy_us.into_iter().flatten();
        iter::once(self.observed)
            .chain(busy.map(|time_us| Observation { time_us, clock: Clock::Task }))
    }

    /// The modelled times that answer to [`Self::observations`].
    pub(super) fn counterparts(&self, timing: &Timing) -> Vec<f64> {
        let given = COMPARED_PIPES.iter().zip(self.busy_us).filter(|(_, busy)| busy.is_some());
        let busy = given.map(|((pipe, _), _)| timing.busy_us.of(*pipe).max(IDLE_US));
        iter::once(timing.time_us).chain(busy).collect()
    }

    /// Roughly how many `Mmad`s its schedule holds, which is what simulating it costs.
    pub(super) fn mmads(&self) -> f64 {
        let tiling = self.planned.plan.tiling();
        let step = tiling.map_or(0, |it| it.base_m * it.base_n * it.base_k);
        if step == 0 { 0.0 } else { self.planned.case.problem.flop() / 2.0 / step as f64 }
    }
}

/// A table of published times may hold forms that cubesmith lacks.
pub(crate) fn reader() -> Reader {
    Reader { extra_columns: COLUMNS, skips_lacking_forms: true, ..Reader::default() }
}

/// Why a row gives no measurement.
enum Unusable {
    Fault(Issue),
    /// It timed a kernel from elsewhere, which no plan of ours is like.
    Foreign(String),
}

impl From<Issue> for Unusable {
    fn from(issue: Issue) -> Self {
        Self::Fault(issue)
    }
}

/// Plans the kernel that each row timed. `target` holds what a row does not say.
pub(crate) fn read(
    mut cases: Vec<Case>,
    target: &Target,
    mut warn: impl FnMut(&str),
) -> Result<Vec<Measurement>> {
    if !cases.is_empty() && cases.iter().all(|case| time_of(case).is_none()) {
        bail!("no row has a measured time; give it in a column named `time_us`");
    }
    let origin = Origin::of(&cases, &target.chip)?;
    cases.retain(|case| {
        let reason = match origin.foreign_chip(case) {
            _ if time_of(case).is_none() => "it has no `time_us`".to_owned(),
            _ if case.problem.is_empty() => "an empty output launches nothing".to_owned(),
            Some(name) => format!("it was measured on a {}, unlike most rows", printable(name)),
            None => return true,
        };
        warn(&format!("{}: leaving out `{}`: {reason}", case.place, case.name));
        false
    });
    let rows = cases.into_par_iter().map(|case| measurement(case, target));
    let (unusable, rows): (Vec<_>, Vec<Measurement>) = rows.partition_map(Into::into);
    let mut issues = Vec::new();
    for row in unusable {
        match row {
            Unusable::Fault(issue) => issues.push(issue),
            Unusable::Foreign(warning) => warn(&warning),
        }
    }
    if !issues.is_empty() {
        bail!(BadCatalog { issues, warnings: Vec::new() });
    }
    if rows.is_empty() {
        bail!("no row is left to compare");
    }
    for clock in Clock::WITH_OFFSET {
        if let [only] = Vec::from_iter(rows.iter().filter(|it| it.observed.clock == clock))[..] {
            warn(&format!(
                "{}: no other row has the {clock} clock, so its offset counts as this row's error",
                only.describe()
            ));
        }
    }
    Ok(rows)
}

fn time_of(case: &Case) -> Option<f64> {
    microseconds(case, "time_us").or(case.measured_us)
}

fn microseconds(case: &Case, column: &str) -> Option<f64> {
    case.extra.get(column)?.parse().ok()
}

fn measurement(mut case: Case, defaults: &Target) -> Result<Measurement, Unusable> {
    let Some(time_us) = time_of(&case).filter(|&time| time > 0.0) else {
        return Err(case.place.issue(Some("time_us"), "a measured time must be above 0").into());
    };
    let observed = Observation { time_us, clock: word(&case, "clock")?.unwrap_or(Clock::Task) };
    let mut target = defaults.clone();
    target.l2 = word(&case, "l2")?.unwrap_or(defaults.l2);
    target.api = option(&case, "api")?.unwrap_or(defaults.api);
    target.policy = policy(&case)?.unwrap_or(defaults.policy);

    let is_foreign =
        is_pinned(&case, "base_m") && is_pinned(&case, "base_n") && !is_pinned(&case, "branch");
    if is_foreign {
        for (key, value) in PLAIN_KERNEL {
            if !is_pinned(&case, key) {
                case.pins.set(key, value).expect("a plain kernel's pins are valid");
            }
        }
    }
    let plan = plan(&case.problem, &case.pins, &target).map_err(|error| match is_foreign {
        true => Unusable::Foreign(format!("{}: leaving out `{}`: {error}", case.place, case.name)),
        false => case.place.issue(None, format!("case `{}`: {error}", case.name)).into(),
    })?;
    let busy_us = COMPARED_PIPES.map(|(_, column)| microseconds(&case, column));
    let busy_us = busy_us.map(|busy| busy.filter(|&us| us > 0.0));
    let scalar_us = microseconds(&case, "scalar_us").filter(|&us| us > 0.0);
    let is_ours = !is_foreign && !is_the_vendors(&case);
    Ok(Measurement {
        scalar_us,
        argument_bytes: (!is_ours).then_some(FOREIGN_ARGUMENT_BYTES),
        planned: Planned { case, plan },
        l2: target.l2,
        api: target.api,
        observed,
        busy_us,
    })
}

fn is_pinned(case: &Case, key: &str) -> bool {
    case.pins.entries().any(|(pinned, _)| pinned == key)
}

/// The policy that a row names, in its own column or by calling itself the vendor's.
fn policy(case: &Case) -> Result<Option<Policy>, Issue> {
    if let Some(policy) = option(case, "policy")? {
        return Ok(Some(policy));
    }
    Ok(is_the_vendors(case).then_some(Policy::Vendor))
}

fn is_the_vendors(case: &Case) -> bool {
    let remark = case.extra.get("remark").map(|it| it.to_lowercase()).unwrap_or_default();
    remark.contains("vendor") && !is_pinned(case, "base_m")
}

fn word<T: FromStr + VariantNames>(case: &Case, column: &str) -> Result<Option<T>, Issue> {
    let parse = |text: &String| {
        let cause = || format!("`{text}` is not one of {}", T::VARIANTS.join(", "));
        text.replace([' ', '-'], "_").parse().map_err(|_| case.place.issue(Some(column), cause()))
    };
    case.extra.get(column).map(parse).transpose()
}

/// A column that holds the value of the flag of its name.
fn option<T: ValueEnum>(case: &Case, column: &str) -> Result<Option<T>, Issue> {
    let parse = |text: &String| {
        T::from_str(text, true).map_err(|_| {
            let values = T::value_variants().iter().filter_map(T::to_possible_value);
            let names = Vec::from_iter(values.map(|value| value.get_name().to_owned()));
            case.place.issue(Some(column), format!("`{text}` is not one of {}", names.join(", ")))
        })
    };
    case.extra.get(column).map(parse).transpose()
}

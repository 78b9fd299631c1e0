//! Fits a chip's timing constants to measured times.
//!
//! Each row is planned once, on the starting chip, and the plan is kept: a trial changes only the
//! chip that its recorded schedule is simulated on.

mod accuracy;
mod clock;
mod fit;
mod least_squares;
pub(crate) mod measurement;
mod select;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::timing::{self, Timing};
use cubesmith_verify::{Basis, Chip, TimingConstant};
use rayon::prelude::*;
use serde::Serialize;

pub(crate) use accuracy::{FamilyResult, RowResult, Spread};
use clock::{Clock, Offsets};
use fit::{Fit, Model, Rows};
use measurement::{COMPARED_PIPES, Measurement};

use crate::plan::Target;
use crate::planned::Planned;
use crate::run::Runner;
use crate::text::{counted, nearest};

const FOLDS: usize = 5;
/// Fewer rows cannot both fit a constant and show whether the fit holds on others.
const MIN_ROWS: usize = 6;
pub(crate) const DEFAULT_MAX_MMADS: u64 = 2_500_000;

pub(crate) struct Options {
    /// The constants to fit. If empty: all that are not documented.
    pub constants: Vec<String>,
    /// Families that are reported and have no say in the constants.
    pub held_out: Vec<String>,
    /// The fit takes rows from the smallest up, while together they hold at most this many `Mmad`s.
    pub max_mmads: u64,
}

#[derive(Serialize)]
pub(crate) struct Calibration {
    #[serde(skip)]
    pub chip: Chip,
    pub fitted: Vec<FittedConstant>,
    pub kept: Vec<KeptConstant>,
    /// What each kind of clock adds. It is no part of the chip.
    pub offsets_us: BTreeMap<Clock, f64>,
    pub families: Vec<FamilyResult>,
    pub cases: Vec<RowResult>,
}

#[derive(Serialize)]
pub(crate) struct FittedConstant {
    pub name: &'static str,
    pub before: f64,
    pub after: f64,
}

#[derive(Serialize)]
pub(crate) struct KeptConstant {
    pub name: &'static str,
    pub reason: String,
}

/// One row, simulated on the starting chip, the fitted one and one fitted without it.
struct Simulated {
    before: f64,
    after: f64,
    held_out: Timing,
}

pub(crate) fn calibrate(
    rows: &[Measurement],
    target: &Target,
    options: &Options,
) -> Result<Calibration> {
    let chip = &target.chip;
    let candidates = candidates(chip, &options.constants)?;
    let (inside, outside) = split(rows, options)?;
    let schedules = record(rows, &inside, target, |_, schedule| Ok(schedule))?;
    let observations = Vec::from_iter(inside.iter().map(|&row| rows[row].observed));
    let time =
        |chip: &Chip, at: usize| Ok(simulate(&rows[inside[at]], &schedules[at], chip)?.time_us);
    let fit = Fit::new(Rows { observations: &observations, simulate: &time }, chip, candidates)?;
    let folds = (0..FOLDS).map(|fold| fit.without(|at| at % FOLDS == fold));
    let folds = folds.collect::<Result<Vec<Model>>>()?;

    let mut judges: Vec<Option<&Model>> = vec![None; rows.len()];
    inside.iter().enumerate().for_each(|(at, &row)| judges[row] = Some(&folds[at % FOLDS]));
    let judge = |row: usize, schedule: &Schedule| -> Result<(usize, Simulated)> {
        let on = |chip| simulate(&rows[row], schedule, chip);
        let after = on(&fit.model().chip)?;
        let held_out = judges[row].map_or_else(|| Ok(after.clone()), |model| on(&model.chip))?;
        Ok((row, Simulated { before: on(chip)?.time_us, after: after.time_us, held_out }))
    };
    let judged = inside.par_iter().zip(&schedules).map(|(&row, schedule)| judge(row, schedule));
    let mut simulated = judged.collect::<Result<BTreeMap<_, _>>>()?;
    simulated.extend(record(rows, &outside, target, |row, schedule| judge(row, &schedule))?);
    Ok(report(rows, &Vec::from_iter(simulated.into_values()), &judges, &fit))
}

/// Records the kernels of the rows at `indices`, and hands `then` each index and schedule.
fn record<R: Send>(
    rows: &[Measurement],
    indices: &[usize],
    target: &Target,
    then: impl Fn(usize, Schedule) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let planned: Vec<Planned> = indices.iter().map(|&row| rows[row].planned.clone()).collect();
    if planned.is_empty() {
        return Ok(Vec::new());
    }
    Runner::default().record_plans(&planned, target, |at, recorded| {
        then(indices[at], recorded.with_context(|| rows[indices[at]].describe())?)
    })
}

fn simulate(row: &Measurement, schedule: &Schedule, chip: &Chip) -> Result<Timing> {
    timing::simulate(schedule, chip, row.l2, false).with_context(|| row.describe())
}

fn candidates(chip: &Chip, names: &[String]) -> Result<Vec<TimingConstant>> {
    let mut constants = chip.timing_constants();
    let known = || constants.iter().map(|constant| constant.name);
    if let Some(name) = names.iter().find(|name| !known().any(|known| known == *name)) {
        let nearest = nearest(name, known()).unwrap_or_default();
        bail!("--fit {name}: no timing constant has that name; the nearest is `{nearest}`");
    }
    constants.retain(|constant| match names {
        [] => constant.basis != Basis::Documented,
        names => names.iter().any(|name| name == constant.name),
    });
    Ok(constants)
}

/// The rows that the fit takes and those that it does not. The first are ordered by family and
/// time, so that dealing them out in turn gives each fold some of every kind.
fn split(rows: &[Measurement], options: &Options) -> Result<(Vec<usize>, Vec<usize>)> {
    let families = || rows.iter().map(Measurement::family);
    if let Some(name) = options.held_out.iter().find(|name| !families().any(|it| it == *name)) {
        let nearest = nearest(name, families()).unwrap_or_default();
        bail!("--hold-out {name}: no row is of that family; the nearest is `{nearest}`");
    }
    let is_eligible = |&row: &usize| !options.held_out.iter().any(|it| it == rows[row].family());
    let (mut inside, mut outside): (Vec<_>, Vec<_>) = (0..rows.len()).partition(is_eligible);
    if inside.len() < MIN_ROWS {
        bail!(
            "too few rows to fit: {}, and at least {MIN_ROWS} are needed; measure more shapes, \
             from the smallest to some that take 100 us",
            counted(inside.len(), "usable row")
        );
    }
    inside.sort_by(|&a, &b| rows[a].mmads().total_cmp(&rows[b].mmads()));
    let mut budget = options.max_mmads as f64;
    let affordable = inside.iter().take_while(|&&row| {
        budget -= rows[row].mmads();
        budget >= 0.0
    });
    let count = affordable.count().max(MIN_ROWS);
    outside.extend(inside.drain(count..));
    let key = |row: usize| (rows[row].family(), rows[row].observed.time_us.to_bits());
    inside.sort_by_key(|&row| key(row));
    Ok((inside, outside))
}

/// `judges` holds, for each row in the fit, the model fitted without it.
fn report(
    rows: &[Measurement],
    simulated: &[Simulated],
    judges: &[Option<&Model>],
    fit: &Fit,
) -> Calibration {
    let matching = |time: fn(&Simulated) -> f64, left_out: Option<usize>| {
        let kept = rows.iter().zip(simulated).enumerate().filter(|(row, _)| Some(*row) != left_out);
        Offsets::matching(kept.map(|(_, (row, it))| (row.observed, time(it))))
    };
    // A clock that no fitted row has gets the offset that suits its own rows.
    let offset = |model: &Model, clock: Clock, left_out| match fit.clocks.contains(&clock) {
        true => model.offsets.of(clock),
        false => matching(|it| it.after, left_out).of(clock),
    };
    let (model, before) = (fit.model(), matching(|it| it.before, None));
    let result = |(index, (row, times)): (usize, (&Measurement, &Simulated))| {
        let clock = row.observed.clock;
        let [mac_error, mte1_error, mte2_error] = std::array::from_fn(|at| {
            Some(times.held_out.busy_us.of(COMPARED_PIPES[at].0) / row.busy_us[at]? - 1.0)
        });
        let judge = judges[index].unwrap_or(model);
        RowResult {
            name: row.planned.case.name.clone(),
            family: row.family().to_owned(),
            clock,
            fitted: judges[index].is_some(),
            measured_us: row.observed.time_us,
            before_us: times.before + before.of(clock),
            after_us: times.after + offset(model, clock, None),
            held_out_us: times.held_out.time_us + offset(judge, clock, Some(index)),
            mac_error,
            mte1_error,
            mte2_error,
        }
    };
    let cases: Vec<RowResult> = rows.iter().zip(simulated).enumerate().map(result).collect();
    let clocks = cases.iter().map(|row| row.clock).filter(|&clock| clock != Clock::Task);
    let change = |it: &TimingConstant| FittedConstant {
        name: it.name,
        before: it.value,
        after: fit::value_of(&model.chip, it.name),
    };
    let kept = fit.selection.kept.iter();
    Calibration {
        chip: model.chip.clone(),
        fitted: fit.selection.fitted.iter().map(change).collect(),
        kept: kept.map(|(name, why)| KeptConstant { name, reason: why.to_string() }).collect(),
        offsets_us: clocks.map(|clock| (clock, offset(model, clock, None))).collect(),
        families: accuracy::by_family(&cases),
        cases,
    }
}

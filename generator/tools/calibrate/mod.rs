//! Fits a chip's timing constants to measured times.
//!
//! Each row is planned once, on the starting chip, and the plan is kept: a trial changes only the
//! chip that its recorded schedule is simulated on.

mod accuracy;
mod clock;
mod fit;
mod least_squares;
pub(crate) mod measurement;
mod origin;
mod report;
mod select;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::timing::{self, Timing};
use cubesmith_verify::{Basis, Chip, TimingConstant};
use rayon::prelude::*;

pub(crate) use accuracy::{DurationResult, RowResult, Spread};
use fit::{Fit, Model, Rows};
use measurement::Measurement;
pub(crate) use report::Calibration;
use report::Simulated;

use crate::plan::{Api, Target};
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

/// Sets the rows beside the starting chip's times, and fits nothing but the clocks' offsets.
pub(crate) fn compare(rows: &[Measurement], target: &Target) -> Result<Calibration> {
    let all = Vec::from_iter(0..rows.len());
    let simulated = record(rows, &all, target, |row, schedule| {
        Ok(Simulated::unchanged(simulate(&rows[row], &schedule, &target.chip)?))
    })?;
    Ok(Calibration::unfitted(rows, &simulated, &target.chip))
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
    let observed = |(at, &row): (usize, &usize)| rows[row].observations().map(move |it| (at, it));
    let (owners, observations): (Vec<_>, Vec<_>) =
        inside.iter().enumerate().flat_map(observed).unzip();
    let times = |chip: &Chip| {
        let by_row = inside.par_iter().zip(&schedules).map(|(&row, schedule)| {
            Ok(rows[row].counterparts(&simulate(&rows[row], schedule, chip)?))
        });
        Ok(by_row.collect::<Result<Vec<_>>>()?.concat())
    };
    let fit = Fit::new(Rows { observations: &observations, simulate: &times }, chip, candidates)?;
    let folds = (0..FOLDS).map(|fold| fit.without(|time| owners[time] % FOLDS == fold));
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
    Ok(Calibration::fitted(rows, &Vec::from_iter(simulated.into_values()), &judges, &fit))
}

/// Records the kernels of the rows at `indices`, and hands `then` each index and schedule.
fn record<R: Send>(
    rows: &[Measurement],
    indices: &[usize],
    target: &Target,
    then: impl Fn(usize, Schedule) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results = BTreeMap::new();
    for &api in Api::value_variants() {
        let own = Vec::from_iter((0..indices.len()).filter(|&at| rows[indices[at]].api == api));
        let planned = Vec::from_iter(own.iter().map(|&at| rows[indices[at]].planned.clone()));
        if planned.is_empty() {
            continue;
        }
        let target = Target { api, ..target.clone() };
        results.extend(Runner::default().record_plans(&planned, &target, |at, recorded| {
            let row = indices[own[at]];
            let mut schedule = recorded.with_context(|| rows[row].describe())?;
            let passed = &mut schedule.launch.argument_bytes;
            *passed = rows[row].argument_bytes.or(*passed);
            Ok((own[at], then(row, schedule)?))
        })?);
    }
    Ok(results.into_values().collect())
}

fn simulate(row: &Measurement, schedule: &Schedule, chip: &Chip) -> Result<Timing> {
    let mut timing =
        timing::simulate(schedule, chip, row.l2, false).with_context(|| row.describe())?;
    timing.busy_us.scalar += timing::argument_wait_us(schedule, chip, row.l2);
    Ok(timing)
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

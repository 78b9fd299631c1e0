//! What a calibration reports: the constants, and each row's time before and after.

use std::collections::BTreeMap;

use cubesmith_verify::timing::Timing;
use cubesmith_verify::{Chip, TimingConstant};
use serde::Serialize;

use super::accuracy::{self, DurationResult, FamilyResult, RowResult};
use super::clock::{Clock, Offsets};
use super::fit::{Fit, Model, value_of};
use super::measurement::{COMPARED_PIPES, Measurement};

#[derive(Serialize)]
pub(crate) struct Calibration {
    #[serde(skip)]
    pub chip: Chip,
    pub fitted: Vec<FittedConstant>,
    pub kept: Vec<KeptConstant>,
    /// What each kind of clock adds. It is no part of the chip.
    pub offsets_us: BTreeMap<Clock, f64>,
    pub families: Vec<FamilyResult>,
    pub durations: Vec<DurationResult>,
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
pub(super) struct Simulated {
    pub before: f64,
    pub after: f64,
    pub held_out: Timing,
}

impl Simulated {
    pub fn unchanged(timing: Timing) -> Self {
        Self { before: timing.time_us, after: timing.time_us, held_out: timing }
    }
}

impl Calibration {
    pub(super) fn unfitted(rows: &[Measurement], simulated: &[Simulated], chip: &Chip) -> Self {
        let model = Model { chip: chip.clone(), offsets: Offsets::default() };
        Self::new(rows, simulated, &vec![None; rows.len()], &model, &[])
    }

    /// `judges` holds, for each row in the fit, the model fitted without it.
    pub(super) fn fitted(
        rows: &[Measurement],
        simulated: &[Simulated],
        judges: &[Option<&Model>],
        fit: &Fit,
    ) -> Self {
        let change = |it: &TimingConstant| FittedConstant {
            name: it.name,
            before: it.value,
            after: value_of(&fit.model().chip, it.name),
        };
        let kept = fit.selection.kept.iter();
        Self {
            fitted: fit.selection.fitted.iter().map(change).collect(),
            kept: kept.map(|(name, why)| KeptConstant { name, reason: why.to_string() }).collect(),
            ..Self::new(rows, simulated, judges, fit.model(), &fit.clocks)
        }
    }

    fn new(
        rows: &[Measurement],
        simulated: &[Simulated],
        judges: &[Option<&Model>],
        model: &Model,
        fitted_clocks: &[Clock],
    ) -> Self {
        let matching = |time: fn(&Simulated) -> f64, left_out: Option<usize>| {
            let kept = rows.iter().zip(simulated).enumerate().filter(|it| Some(it.0) != left_out);
            Offsets::matching(kept.map(|(_, (row, it))| (row.observed, time(it))))
        };
        // A clock that no fitted row has gets the offset that suits its own rows.
        let offset = |model: &Model, clock: Clock, left_out| {
            if clock == Clock::Task || fitted_clocks.contains(&clock) {
                model.offsets.of(clock)
            } else {
                matching(|it| it.after, left_out).of(clock)
            }
        };
        let before = matching(|it| it.before, None);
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
                scalar_error: row.scalar_us.map(|us| times.held_out.busy_us.scalar / us - 1.0),
            }
        };
        let cases: Vec<RowResult> = rows.iter().zip(simulated).enumerate().map(result).collect();
        let clocks = cases.iter().map(|row| row.clock).filter(|&clock| clock != Clock::Task);
        Self {
            chip: model.chip.clone(),
            fitted: Vec::new(),
            kept: Vec::new(),
            offsets_us: clocks.map(|clock| (clock, offset(model, clock, None))).collect(),
            families: accuracy::by_family(&cases),
            durations: accuracy::by_duration(&cases),
            cases,
        }
    }
}

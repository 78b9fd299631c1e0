//! Gauss-Newton on the logarithm of modelled over measured time.
//!
//! A constant is fitted by its logarithm too, so that it stays positive and all have one scale.

use anyhow::Result;
use cubesmith_verify::{Basis, Chip, TimingConstant};

use super::clock::{Clock, Observation, Offsets};
use super::least_squares::Span;
use super::select::{Selection, select};

/// The step by which a slope is taken. It is wide enough to pass over the simulator's small kinks.
const PROBE: f64 = 0.1;
/// No constant moves by more than this in one round: the slopes are only local.
const MAX_STEP: f64 = 0.5;
const MAX_ROUNDS: usize = 8;
/// Errors beyond this count linearly, so that one bad measurement cannot drag the fit.
const OUTLIER: f64 = 0.03;
/// The error of one row that is worth moving a constant by a factor of e.
const PULL_TO_START: f64 = 0.01;
/// A pull that no rows can overcome.
const HOLD_AT_START: f64 = 1e4;

/// A chip, and what each kind of clock adds to its times.
#[derive(Debug, Clone)]
pub(super) struct Model {
    pub chip: Chip,
    pub offsets: Offsets,
}

/// The times to fit, one a row, and how to simulate them all on a chip.
pub(super) struct Rows<'a> {
    pub observations: &'a [Observation],
    pub simulate: &'a (dyn Fn(&Chip) -> Result<Vec<f64>> + Sync),
}

/// A model, with its time for each row before the clock's offset.
struct Point {
    model: Model,
    times: Vec<f64>,
}

pub(super) struct Fit<'a> {
    rows: Rows<'a>,
    /// The clocks whose offsets are unknowns. They come before the constants in every list.
    pub clocks: Vec<Clock>,
    pub selection: Selection,
    point: Point,
    /// For each unknown, how each row's error moves with it.
    slopes: Vec<Vec<f64>>,
}

impl<'a> Fit<'a> {
    /// Fits those of `candidates` that the rows determine, starting from `chip`.
    pub fn new(rows: Rows<'a>, chip: &Chip, candidates: Vec<TimingConstant>) -> Result<Self> {
        let times = rows.times(chip)?;
        let offsets = Offsets::matching(rows.observations.iter().copied().zip(times.clone()));
        let point = Point { model: Model { chip: chip.clone(), offsets }, times };
        let mut clocks = Vec::from_iter(Clock::WITH_OFFSET);
        clocks.retain(|&clock| rows.observations.iter().any(|it| it.clock == clock));

        let mut slopes = rows.slopes(&point, &clocks, &candidates)?;
        let by_constant = slopes.split_off(clocks.len());
        let selection = select(&rows.errors(&point), &clocks, &mut slopes, candidates, by_constant);
        let mut fit = Self { rows, clocks, selection, point, slopes };
        for _ in 0..MAX_ROUNDS {
            if !fit.improve()? {
                break;
            }
        }
        Ok(fit)
    }

    pub fn model(&self) -> &Model {
        &self.point.model
    }

    /// The model that the other rows alone would give. It is solved on the slopes at hand, since
    /// a fit of its own for every fold would simulate every row many times more. A constant that
    /// only the missing rows determine goes back to its start.
    pub fn without(&self, left_out: impl Fn(usize) -> bool) -> Result<Model> {
        let others = |column: &Vec<f64>| -> Vec<f64> {
            (0..column.len()).filter(|&row| !left_out(row)).map(|row| column[row]).collect()
        };
        let mut slopes = Vec::from_iter(self.slopes.iter().map(others));
        let by_constant = slopes.split_off(self.clocks.len());
        let (errors, constants) = (others(&self.rows.errors(&self.point)), &self.selection.fitted);
        let own = select(&errors, &self.clocks, &mut slopes, constants.clone(), by_constant);

        let mut drift = self.drift(&self.point.model);
        for (constant, (_, pull)) in constants.iter().zip(&mut drift[self.clocks.len()..]) {
            if !own.fitted.contains(constant) {
                *pull = HOLD_AT_START;
            }
        }
        self.moved(&self.step(&drift, left_out), 1.0)
    }

    /// Takes one step if it helps, and returns whether another is worth its simulations.
    fn improve(&mut self) -> Result<bool> {
        let step = self.step(&self.drift(&self.point.model), |_| false);
        let longest = step[self.clocks.len()..].iter().fold(MAX_STEP, |a, b| a.max(b.abs()));
        let before = self.loss(&self.point);
        for share in [1.0, 0.5, 0.25] {
            let model = self.moved(&step, share * MAX_STEP / longest)?;
            let point = Point { times: self.rows.times(&model.chip)?, model };
            let after = self.loss(&point);
            if after < before {
                self.slopes = self.rows.slopes(&point, &self.clocks, &self.selection.fitted)?;
                self.point = point;
                return Ok(after < 0.98 * before);
            }
        }
        Ok(false)
    }

    /// For each unknown: how far it is from its start, and how hard it is pulled back.
    fn drift(&self, model: &Model) -> Vec<(f64, f64)> {
        // An offset is pulled to zero only so that it has a value when no row has its clock.
        let offsets = self.clocks.iter().map(|&clock| (model.offsets.of(clock), 1e-6));
        let constants = self.selection.fitted.iter();
        let drift = |it: &TimingConstant| (value_of(&model.chip, it.name) / it.value).ln();
        offsets.chain(constants.map(|it| (drift(it), PULL_TO_START))).collect()
    }

    fn loss(&self, point: &Point) -> f64 {
        let huber = |error: f64| {
            let inside = error.abs().min(OUTLIER);
            inside * (2.0 * error.abs() - inside)
        };
        let pulls = self.drift(&point.model).into_iter().map(|(far, pull)| (far * pull).powi(2));
        self.rows.errors(point).into_iter().map(huber).chain(pulls).sum()
    }

    /// The change of each unknown that minimises the loss if the slopes hold.
    fn step(&self, drift: &[(f64, f64)], left_out: impl Fn(usize) -> bool) -> Vec<f64> {
        let errors = self.rows.errors(&self.point);
        let mut step = vec![0.0; self.slopes.len()];
        // Reweighting turns least squares into the loss; it settles within a few dozen passes.
        for _ in 0..40 {
            let weight = |(row, error): (usize, &f64)| {
                let moved: f64 = self.slopes.iter().zip(&step).map(|(it, by)| it[row] * by).sum();
                if left_out(row) { 0.0 } else { (OUTLIER / (error + moved).abs()).min(1.0).sqrt() }
            };
            let weights: Vec<f64> = errors.iter().enumerate().map(weight).collect();
            let mut span = Span::default();
            for (own, slopes) in self.slopes.iter().enumerate() {
                let pulls =
                    drift.iter().enumerate().map(|(i, it)| if i == own { it.1 } else { 0.0 });
                span.push(&Vec::from_iter(
                    slopes.iter().zip(&weights).map(|(s, w)| s * w).chain(pulls),
                ));
            }
            let target = errors.iter().zip(&weights).map(|(error, weight)| -error * weight);
            step = span.solve(&Vec::from_iter(target.chain(drift.iter().map(|it| -it.0 * it.1))));
        }
        step
    }

    fn moved(&self, step: &[f64], share: f64) -> Result<Model> {
        let mut model = self.point.model.clone();
        for (&clock, by) in self.clocks.iter().zip(step) {
            model.offsets.set(clock, model.offsets.of(clock) + by * share);
        }
        for (constant, by) in self.selection.fitted.iter().zip(&step[self.clocks.len()..]) {
            scale(&mut model.chip, constant, by * share)?;
        }
        Ok(model)
    }
}

impl Rows<'_> {
    fn times(&self, chip: &Chip) -> Result<Vec<f64>> {
        (self.simulate)(chip)
    }

    fn predicted(&self, times: &[f64], offsets: &Offsets) -> Vec<f64> {
        times.iter().zip(self.observations).map(|(time, it)| time + offsets.of(it.clock)).collect()
    }

    fn errors(&self, point: &Point) -> Vec<f64> {
        let predicted = self.predicted(&point.times, &point.model.offsets);
        predicted.iter().zip(self.observations).map(|(time, it)| (time / it.time_us).ln()).collect()
    }

    fn slopes(
        &self,
        point: &Point,
        clocks: &[Clock],
        constants: &[TimingConstant],
    ) -> Result<Vec<Vec<f64>>> {
        let here = self.predicted(&point.times, &point.model.offsets);
        let by_offset = |clock: &Clock| {
            let rows = here.iter().zip(self.observations);
            Ok(rows.map(|(time, it)| if it.clock == *clock { 1.0 / time } else { 0.0 }).collect())
        };
        let by_constant = |constant: &TimingConstant| {
            let mut chip = point.model.chip.clone();
            let fits = constant.range.contains(&(value_of(&chip, constant.name) * PROBE.exp()));
            let probe = if fits { PROBE } else { -PROBE };
            scale(&mut chip, constant, probe)?;
            let there = self.predicted(&self.times(&chip)?, &point.model.offsets);
            Ok(there.iter().zip(&here).map(|(there, here)| (there / here).ln() / probe).collect())
        };
        clocks.iter().map(by_offset).chain(constants.iter().map(by_constant)).collect()
    }
}

pub(super) fn value_of(chip: &Chip, name: &str) -> f64 {
    let constant = chip.timing_constants().into_iter().find(|it| it.name == name);
    constant.expect("every chip has every timing constant").value
}

/// Multiplies a constant by e to the power `by`, within its range and to four significant digits.
fn scale(chip: &mut Chip, constant: &TimingConstant, by: f64) -> Result<()> {
    let value: f64 = format!("{:.3e}", value_of(chip, constant.name) * by.exp()).parse()?;
    let value = value.clamp(*constant.range.start(), *constant.range.end());
    Ok(chip.set(constant.name, value, Basis::Measured)?)
}

//! What is left of `best`'s gain if the model is wrong. The plans stay; what they run on moves.

use anyhow::{Context, Result};
use cubesmith_verify::{Basis, Chip, L2State, timing};
use serde::Serialize;

use super::kind::broadcasts;
use super::ratios::{BEHIND, geometric_mean};
use crate::catalog::planned::Planned;
use crate::plan::Target;
use crate::run::Runner;

/// The assumed constants are also moved together, by these factors.
const ASSUMED_FACTORS: [f64; 2] = [0.7, 1.3];

/// `vendor` over `best` under one change.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Outcome {
    /// Such as `launch_us=0.63`, `l2=warm` or `all against best`.
    pub change: String,
    pub speedup: f64,
    /// `None` if every case has a broadcast.
    pub speedup_without_broadcast: Option<f64>,
    pub least_speedup: f64,
    /// The cases in which `best` is then over 2% slower.
    pub behind: usize,
}

#[derive(Default)]
pub(super) struct Sensitivity {
    /// Each doubtful constant at its worse limit, worst first; all of them; each other state of L2.
    pub outcomes: Vec<Outcome>,
    /// Each case's speed-up with the assumed constants lowered, and raised.
    pub with_assumed_moved: Vec<Vec<f64>>,
}

/// A chip and a state of L2 to time the plans on.
struct World {
    chip: Chip,
    l2: L2State,
}

/// A constant with another value.
type Setting = (&'static str, f64);

/// The plans of one catalog under the two policies.
pub(super) struct Study<'a> {
    pub best: &'a [Planned],
    pub vendor: &'a [Planned],
    pub target: &'a Target,
    pub runner: &'a Runner,
}

impl Study<'_> {
    pub fn run(&self) -> Result<Sensitivity> {
        let Target { chip, l2, .. } = self.target;
        let doubts = chip.doubts();
        let limits = doubts.iter().flat_map(|doubt| doubt.limits.map(|limit| (doubt.name, limit)));
        let settings = Vec::from_iter(limits);
        let worlds = settings.iter().map(|&setting| self.with(&[setting]));
        let speedups = self.speedups(&worlds.collect::<Result<Vec<_>>>()?)?;

        let mut against =
            Vec::from_iter(settings.chunks(2).zip(speedups.chunks(2)).map(|(at, of)| {
                let worse = usize::from(geometric_mean(&of[1]) < geometric_mean(&of[0]));
                let (name, value) = at[worse];
                (
                    at[worse],
                    self.outcome(format!("{name}={}", (value * 1e3).round() / 1e3), &of[worse]),
                )
            }));
        against.sort_by(|a, b| a.1.speedup.total_cmp(&b.1.speedup));
        let (settings, mut outcomes): (Vec<_>, Vec<_>) = against.into_iter().unzip();

        let states =
            [L2State::Cold, L2State::Warm, L2State::Dirty].into_iter().filter(|it| it != l2);
        let mut changes = vec!["all against best".to_owned()];
        changes.extend(states.clone().map(|l2| format!("l2={l2}")));
        let mut worlds = vec![self.with(&settings)?];
        worlds.extend(states.map(|l2| World { chip: chip.clone(), l2 }));
        worlds.extend(
            ASSUMED_FACTORS.map(|by| World { chip: chip.with_assumed_scaled(by), l2: *l2 }),
        );
        let mut speedups = self.speedups(&worlds)?;
        let with_assumed_moved = speedups.split_off(changes.len());
        outcomes.extend(changes.into_iter().zip(&speedups).map(|(it, of)| self.outcome(it, of)));
        Ok(Sensitivity { outcomes, with_assumed_moved })
    }

    fn with(&self, settings: &[Setting]) -> Result<World> {
        let mut chip = self.target.chip.clone();
        settings.iter().try_for_each(|&(name, value)| chip.set(name, value, Basis::Assumed))?;
        Ok(World { chip, l2: self.target.l2 })
    }

    /// For each world, each case's `vendor` over `best`.
    fn speedups(&self, worlds: &[World]) -> Result<Vec<Vec<f64>>> {
        let all = [self.best, self.vendor].concat();
        let times: Vec<Vec<f64>> =
            self.runner.record_plans(&all, self.target, |at, recorded| {
                let schedule = recorded.with_context(|| format!("case `{}`", all[at].case.name))?;
                let time =
                    |it: &World| Ok(timing::simulate(&schedule, &it.chip, it.l2, false)?.time_us);
                worlds.iter().map(time).collect()
            })?;
        let (best, vendor) = times.split_at(self.best.len());
        let in_world = |at: usize| vendor.iter().zip(best).map(|(v, b)| v[at] / b[at]).collect();
        Ok((0..worlds.len()).map(in_world).collect())
    }

    fn outcome(&self, change: String, speedups: &[f64]) -> Outcome {
        let is_plain = |it: &Planned| !broadcasts(&it.case.problem);
        let plain = self.best.iter().zip(speedups).filter(|(planned, _)| is_plain(planned));
        let plain = Vec::from_iter(plain.map(|(_, &speedup)| speedup));
        Outcome {
            change,
            speedup: geometric_mean(speedups),
            speedup_without_broadcast: (!plain.is_empty()).then(|| geometric_mean(&plain)),
            least_speedup: speedups.iter().copied().fold(f64::INFINITY, f64::min),
            behind: speedups.iter().filter(|&&speedup| speedup < BEHIND).count(),
        }
    }
}

//! What a measured time includes besides the kernel.

use serde::Serialize;

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub(crate) enum Clock {
    /// The profiler's task duration, which is what the model gives. Its offset is `launch_us`.
    #[default]
    Task,
    /// The same, for the first launch of a process.
    FirstLaunch,
    /// The host's clock, with the launch call and the synchronisation.
    Host,
}

impl Clock {
    pub(super) const WITH_OFFSET: [Self; 2] = [Self::FirstLaunch, Self::Host];
}

/// A measured time.
#[derive(Debug, Clone, Copy)]
pub(super) struct Observation {
    pub time_us: f64,
    pub clock: Clock,
}

/// The microseconds that each kind of clock adds to a modelled time.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Offsets([f64; <Clock as strum::VariantNames>::VARIANTS.len()]);

impl Offsets {
    pub fn of(&self, clock: Clock) -> f64 {
        self.0[clock as usize]
    }

    pub fn set(&mut self, clock: Clock, us: f64) {
        self.0[clock as usize] = us.max(0.0);
    }

    /// The offsets that give these measured and modelled times the least mean relative error.
    pub fn matching(rows: impl Iterator<Item = (Observation, f64)>) -> Self {
        let mut gaps = Vec::from_iter(rows.map(|(it, modelled)| (it.time_us - modelled, it)));
        gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut offsets = Self::default();
        for clock in Clock::WITH_OFFSET {
            let mut own = gaps.iter().filter(|(_, it)| it.clock == clock);
            let mut to_middle = own.clone().map(|(_, it)| 0.5 / it.time_us).sum::<f64>();
            let middle = own.find(|(_, it)| {
                to_middle -= 1.0 / it.time_us;
                to_middle <= 0.0
            });
            offsets.set(clock, middle.map_or(0.0, |(gap, _)| *gap));
        }
        offsets
    }
}

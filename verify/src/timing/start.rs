//! What a launch that is not repeated waits for before its first instruction.
//!
//! Code, arguments and the group list lie in GM, and the scalar unit stops for each that it has not
//! cached. The size of a kernel's code is not known here, so all kernels wait alike for theirs.

use crate::problem::Role;
use crate::schedule::Schedule;
use crate::{Chip, L2State};

/// How long a scalar unit waits for the launch's arguments and group list. The profiler counts it
/// as busy meanwhile.
#[doc(hidden)]
pub fn argument_wait_us(schedule: &Schedule, chip: &Chip, l2: L2State) -> f64 {
    let misses = if l2 == L2State::Warm { 0 } else { misses_of(schedule, chip) };
    misses as f64 * chip.scalar_miss_cycles / chip.cycles_per_us()
}

/// The misses that a cold scalar unit waits out one after another.
fn misses_of(schedule: &Schedule, chip: &Chip) -> u64 {
    let misses = |bytes: u64| bytes.div_ceil(chip.scalar_line_bytes * chip.scalar_misses_in_flight);
    let arguments = schedule.launch.argument_bytes.map_or(1, |bytes| misses(bytes.into()));
    // The list's address is an argument, so the two do not overlap.
    let list = schedule.problem.tensor(Role::GroupList).map_or(0, |it| misses(it.span_bytes()));
    arguments.max(1) + list
}

/// When the blocks of a launch issue their first instructions, in cycles after `launch_us`.
#[derive(Clone, Copy, Default)]
pub(super) struct Start {
    pub first: f64,
    /// From one block's start to the next one's.
    pub step: f64,
}

impl Start {
    /// The least for any kernel: its pointers, in one fetch.
    pub fn least(chip: &Chip, l2: L2State) -> Self {
        Self::after_misses(chip, l2, 1)
    }

    pub fn of(schedule: &Schedule, chip: &Chip, l2: L2State) -> Self {
        Self::after_misses(chip, l2, misses_of(schedule, chip))
    }

    fn after_misses(chip: &Chip, l2: L2State, misses: u64) -> Self {
        match l2 {
            L2State::Warm => Self::default(),
            L2State::Cold | L2State::Dirty => Self {
                first: chip.cold_start_cycles + misses as f64 * chip.scalar_miss_cycles,
                step: chip.cold_block_cycles,
            },
        }
    }

    /// For the block on the `core`th cube core, or on its vector cores.
    pub fn on(&self, core: usize) -> f64 {
        self.first + core as f64 * self.step
    }

    /// How long after the first start up to `cores` cores can be through with `cycles` of one
    /// core's work.
    pub fn shared_out(&self, cycles: f64, cores: u64) -> f64 {
        let on = |used: f64| cycles / used + self.step * (used - 1.0) / 2.0;
        // `on` is convex, and least where the last core starts just as the work ends.
        let ideal = (2.0 * cycles / self.step.max(f64::MIN_POSITIVE)).sqrt();
        let [fewer, more] = [ideal.floor(), ideal.ceil()].map(|it| it.clamp(1.0, cores as f64));
        on(fewer).min(on(more))
    }
}

//! Says why a schedule takes longer than the bound, from the critical path of its simulation.

mod describe;
mod load;
mod mend;
mod path;
mod result;
mod split;

pub use result::{Attribution, Cause, CauseKind, Stall};

use super::simulate::simulate;
use super::{Timing, TimingError};
use crate::schedule::Schedule;
use crate::{Chip, L2State};
use describe::Describer;
use split::Setting;

/// [`simulate`], and where the time above the bound goes. It reads debug information.
pub fn attribute(
    schedule: &Schedule,
    chip: &Chip,
    l2: L2State,
    trace: bool,
) -> Result<(Timing, Attribution), TimingError> {
    let Some(work) = schedule.work() else {
        return Ok((simulate(schedule, chip, l2, trace)?, Attribution::default()));
    };
    let setting = Setting { work: &work, l2 };
    let (timing, simulated) = setting.simulate(schedule, chip, trace)?;
    let split = setting.split(schedule, chip, simulated);
    let describer = Describer { split: &split, timing: &timing, sites: &schedule.sites, chip };
    let attribution = describer.attribution();
    Ok((timing, attribution))
}

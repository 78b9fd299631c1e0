//! What a back end tells the planner.

use cubesmith_verify::{Chip, Problem};

use crate::plan::pins::Pins;
use crate::plan::rejection::Rejection;
use crate::rules::choice::{Choice, Resources};
use crate::rules::tiling::Layout;

pub(crate) struct Limits<'a> {
    pub chip: &'a Chip,
    pub resources: &'a Resources,
}

/// Each method's default is that of a back end that can express anything.
pub(crate) trait Backend: Sync {
    /// Whether it computes this form at all.
    fn takes(&self, _: &Problem) -> Result<(), Rejection> {
        Ok(())
    }

    /// Whether it can pass the pitches of a layout.
    fn takes_pitches(&self, _: &Layout) -> bool {
        true
    }

    /// Whether a choice and the pins keep their meaning under [`Backend::adapt`].
    fn can_follow(&self, _: &Choice, _: &Pins) -> Result<(), Rejection> {
        Ok(())
    }

    /// Whether [`Backend::adapt`] does anything.
    fn adapts(&self) -> bool {
        false
    }

    /// Makes a choice the nearest that it can express, as the host code would.
    fn adapt(&self, _: &mut Choice, _: &Resources) {}

    /// Whether it can run an adapted choice.
    fn check(&self, _: &Choice, _: &Limits) -> Result<(), Rejection> {
        Ok(())
    }
}

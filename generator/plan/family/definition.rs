//! What the planner and the emitter need to know of a family of kernels.

use crate::plan::cost::estimate::Estimate;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::rules::choice::{Choice, Resources};
use crate::rules::family::Family;

pub(crate) struct Definition {
    pub traits: Family,
    /// Names its kernels, its template `templates/kernel/NAME.h`, and the `Run` function there.
    pub name: &'static str,
    /// Whether a choice fits the chip, and what the kernel assumes of its tiling.
    pub check: fn(&Choice, &Resources) -> Result<(), Rejection>,
    pub estimate: fn(&Choice, &Request) -> Estimate,
}

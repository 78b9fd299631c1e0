//! The closed-form cost of a choice. It reads the chip's constants and shares no code with the
//! simulator, so that their disagreement means something.

pub(crate) mod block;
pub(crate) mod copy;
pub(crate) mod cube;
pub(crate) mod estimate;
mod gm;
pub(crate) mod groups;
pub(crate) mod job;
pub(crate) mod operand;
pub(crate) mod screen;
mod start;
mod store;
pub(crate) mod vector;

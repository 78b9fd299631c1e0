//! The search that the branches share.
//!
//! A branch proposes *skeletons*: choices with their blocks and their split set. `pipeline` fills
//! in the rest from the pins and from defaults, and `refine` varies that for the best few.

pub(crate) mod blocks;
mod knobs;
mod pipeline;
pub(crate) mod refine;
pub(crate) mod view;

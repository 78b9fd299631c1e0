//! The search that the branches share.
//!
//! A branch proposes *skeletons*: choices with their blocks and their split set. `pipeline` fills
//! in the rest from the pins and from defaults, and `refine` varies that for the best few.

mod blocks;
mod knobs;
mod pipeline;
mod refine;
mod view;

pub(crate) use blocks::{Blocks, Shortlist, Size};
pub(crate) use refine::{Candidate, refine};
pub(crate) use view::View;

//! Compares two bundles or kernels: their cases, plans, schedules, values, modelled times and files.
//!
//! This release records and simulates both, on one chip, so a change of model is never mistaken
//! for a change of kernel.

mod case;
mod comparison;
mod files;
mod model;
mod outline;
mod render;

pub(crate) use comparison::Comparison;
pub(crate) use model::{CaseDiff, Change, Diff};
pub(crate) use render::{csv, markdown, text};

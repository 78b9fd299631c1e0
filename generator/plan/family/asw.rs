//! Blocks dealt to the cores, each of which sums all of K for its own.

use super::definition::Definition;
use crate::plan::capacity::check_cube;
use crate::plan::cost::cube;
use crate::rules::family::ASW;

pub(super) const DEFINITION: Definition = Definition {
    traits: ASW,
    name: "asw",
    check: check_cube,
    estimate: |choice, request| {
        cube::estimate(choice, request.target, |jobs| jobs.dealt_as_blocks())
    },
};

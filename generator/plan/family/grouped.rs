//! Groups along M or K, which each core shares out from the list.

use super::definition::Definition;
use crate::plan::capacity::check_cube;
use crate::plan::cost::groups;
use crate::plan::rejection::{Rejection, declines};
use crate::rules::choice::{Choice, Resources};
use crate::rules::family::GROUPED;

pub(super) const DEFINITION: Definition = Definition {
    traits: GROUPED,
    name: "grouped",
    check,
    estimate: |choice, request| groups::estimate(choice, request.target, request.work().groups()),
};

fn check(choice: &Choice, resources: &Resources) -> Result<(), Rejection> {
    declines(
        choice.tiling.bypass.b == 1 && choice.shape.groups_along_k,
        "a B past L2 with groups along K",
    )?;
    check_cube(choice, resources)
}

//! K of 0 or 1, on the vector cores.

use super::definition::Definition;
use crate::plan::cost::vector;
use crate::plan::rejection::{Rejection, declines};
use crate::rules::choice::{Choice, Resources};
use crate::rules::family::SPECIAL;
use crate::rules::special::has_plain_vectors;

pub(super) const DEFINITION: Definition = Definition {
    traits: SPECIAL,
    name: "special",
    check,
    estimate: |choice, request| vector::special(choice, request.target),
};

fn check(choice: &Choice, _: &Resources) -> Result<(), Rejection> {
    if choice.shape.k > 1 {
        return Err(Rejection::KAboveOne(choice.shape.k));
    }
    declines(
        !has_plain_vectors(&choice.shape, &choice.tiling.layout),
        "operands with gaps, or this form",
    )
}

//! The lowest estimated time over all branches and tilings.

use crate::plan::request::Request;
use crate::plan::{Plan, PlanError};
use crate::rules::arith::padded;
use crate::rules::choice::plain_choice;
use crate::rules::layout::stored_layout;
use crate::rules::memory::placed_in_l1;
use crate::rules::special::special_choice;

pub(super) fn choose(request: &Request) -> Result<Plan, PlanError> {
    let (shape, resources) = (&request.shape, &request.resources);
    let layout = stored_layout(shape);
    if shape.k == 0 {
        return Ok(Plan::new(request, special_choice(shape, &layout, resources)));
    }
    let (rows, cols) = (padded(shape.m).min(256), padded(shape.n).min(256));
    let choice = plain_choice(shape, &layout, resources, rows, cols);
    Ok(Plan::new(request, placed_in_l1(&choice, resources)))
}

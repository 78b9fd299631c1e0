//! grouped: every problem with a group list, and no other. The routing is known only on the device,
//! where blocks shrink to fit it, so the plan has the largest block and not one that suits a sample.

use crate::plan::pin::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::plan::search::refine::Candidate;
use crate::rules::analysis_block::full_block_choice;
use crate::rules::choice::plain_choice;
use crate::rules::grouped::with_groups;

pub(super) fn offer(request: &Request) -> Result<Vec<Candidate>, Rejection> {
    let (shape, resources, layout) = (&request.shape, &request.resources, request.stored_layout());
    let full = full_block_choice(shape, &layout, resources).tiling;
    let base_m = request.pins.get(Pin::BaseM).unwrap_or(full.base_m);
    let base_n = request.pins.get(Pin::BaseN).unwrap_or(full.base_n);
    let blocks = plain_choice(shape, &layout, resources, base_m, base_n);
    let skeleton = with_groups(&blocks, resources);
    Candidate::first(request, 1, Rejection::ZeroK, [Ok(skeleton)])
}

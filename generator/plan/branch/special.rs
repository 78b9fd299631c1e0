//! special: K of 0 or 1. There is nothing to sum, so the vector cores write zeros, the bias or an
//! outer product; the cube would pad K to 16, and cannot clear its accumulator with a K of 0.

use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::plan::search::refine::Candidate;
use crate::rules::layout::{can_fold, folded};
use crate::rules::special::special_choice;

pub(super) fn offer(request: &Request) -> Result<Vec<Candidate>, Rejection> {
    let mut shape = request.shape;
    if shape.k > 1 {
        return Err(Rejection::KAboveOne(shape.k));
    }
    // A single column of A lies the same either way round.
    let mut layout = request.stored_layout();
    if shape.trans_a {
        (shape.trans_a, layout.pitch_a) = (false, shape.k);
    }
    let layout = if can_fold(&shape, &layout) { folded(&layout) } else { layout };
    let skeleton = special_choice(&shape, &layout, &request.resources);
    Candidate::first(request, 1, Rejection::ZeroK, [Ok(skeleton)])
}

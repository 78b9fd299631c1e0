//! to_matmul: one B for all batches. Stacked, the matrices of A are one tall matrix, so blocks run
//! across the batches' edges with no padding between, and anything that serves a plain matmul
//! serves this.

use super::kind::Branch;
use super::{asw, stream_k};
use crate::plan::pin::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::plan::search::blocks::Blocks;
use crate::plan::search::refine::Candidate;
use crate::plan::search::view::View;
use crate::rules::layout::matrices_of_b;

pub(super) fn offer(request: &Request) -> Result<Vec<Candidate>, Rejection> {
    let view = View::folded(request);
    if matrices_of_b(&view.layout) > 1 {
        return Err(Rejection::BNotShared);
    }
    if view.layout.batches > 1 {
        let forbidden = Rejection::Fixed { pin: Pin::Fold, value: view.layout.batches };
        return Err(if request.pins.get(Pin::Fold).is_some() && !view.shape.trans_a {
            forbidden
        } else {
            Rejection::RowsApart
        });
    }
    if view.layout.m == view.shape.m && request.pins.get(Pin::Branch).is_none() {
        return Err(Rejection::OneBatch);
    }
    let blocks = Blocks::new(request, &view);
    let whole = asw::candidates(request, &blocks, Branch::ToMatmul, |_| true, Rejection::ZeroK);
    match (whole, stream_k::candidates(request, &blocks, Branch::ToMatmul)) {
        (Ok(whole), Ok(split)) => Ok([whole, split].concat()),
        (Ok(only), Err(_)) | (Err(_), Ok(only)) => Ok(only),
        (Err(_), Err(why)) if request.pins.get(Pin::GridK) > Some(1) => Err(why),
        (Err(why), Err(_)) => Err(why),
    }
}

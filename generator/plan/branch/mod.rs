//! The branches. Each file says which shapes its branch serves and offers candidates.

mod asw;
mod asw_reduced;
mod grouped;
mod iter_batch;
pub(crate) mod kind;
mod merge_batch;
mod special;
mod stream_k;
mod to_matmul;

use self::kind::Branch;
use crate::plan::pin::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::plan::search::blocks::Blocks;
use crate::plan::search::refine::Candidate;
use crate::plan::search::view::View;

/// What one branch makes of a problem.
#[derive(Debug, Clone)]
pub(crate) struct Offer {
    pub branch: Branch,
    /// Never an empty list.
    pub candidates: Result<Vec<Candidate>, Rejection>,
}

/// Every branch's offer for a problem whose output is not empty, in the order of [`Branch::ALL`].
pub(crate) fn offers(request: &Request) -> Vec<Offer> {
    let offers = offers_folded_or_not(request);
    if any_holds(&offers) || request.pins.is_empty() || request.pins.get(Pin::Branch).is_some() {
        return offers;
    }
    // A branch keeps out of problems where it would not pay, but the pins may leave no other.
    let forced = |offer: Offer| {
        let pins = request.pins.with(Pin::Branch, offer.branch as u64);
        let own = offers_folded_or_not(&Request { pins: &pins, ..*request }).into_iter();
        let mut candidates = Vec::from_iter(own.flat_map(|offer| offer.candidates).flatten());
        candidates.retain(|candidate| request.pins.admit(&candidate.choice).is_ok());
        if candidates.is_empty() { offer } else { Offer { candidates: Ok(candidates), ..offer } }
    };
    offers.into_iter().map(forced).collect()
}

fn any_holds(offers: &[Offer]) -> bool {
    offers.iter().any(|offer| offer.candidates.is_ok())
}

fn offers_folded_or_not(request: &Request) -> Vec<Offer> {
    let offers = offers_as_read(request);
    if any_holds(&offers) || request.pins.get(Pin::Fold).is_some() {
        return offers;
    }
    // Folding makes the matrices taller, which pins that suit the stored ones may not survive.
    let pins = request.pins.with(Pin::Fold, 1);
    let unfolded = offers_as_read(&Request { pins: &pins, ..*request });
    if any_holds(&unfolded) { unfolded } else { offers }
}

fn offers_as_read(request: &Request) -> Vec<Offer> {
    let view = if request.problem.k == 0 { Err(Rejection::ZeroK) } else { View::batched(request) };
    let blocks = view.as_ref().map(|view| Blocks::new(request, view)).map_err(|why| *why);
    let blocks = blocks.as_ref().map_err(|why| *why);
    let candidates = |branch: Branch| match branch {
        _ if request.pins.get(Pin::Branch).is_some_and(|pinned| pinned != branch as u64) => {
            Err(Rejection::OtherBranch)
        }
        Branch::Grouped => grouped::offer(request),
        Branch::Special => special::offer(request),
        _ if request.problem.k == 0 => Err(Rejection::ZeroK),
        Branch::ToMatmul => to_matmul::offer(request),
        Branch::Asw => asw::offer(request, blocks?),
        Branch::AswReduced => asw_reduced::offer(request, blocks?),
        Branch::IterBatch => iter_batch::offer(request, blocks?),
        Branch::MergeBatch => merge_batch::offer(request, blocks?),
        Branch::StreamK => stream_k::offer(request, blocks?),
    };
    let branches = if request.shape.groups > 0 { &[Branch::Grouped] } else { Branch::ALL };
    branches.iter().map(|&branch| Offer { branch, candidates: candidates(branch) }).collect()
}

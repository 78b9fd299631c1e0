//! The lowest estimated time over all branches and tilings, or a near tie that is safer.

use super::near_ties::steadiest;
use super::vendor;
use crate::plan::branch::kind::Branch;
use crate::plan::branch::{Offer, offers};
use crate::plan::outcome::Plan;
use crate::plan::pin::Pin;
use crate::plan::rejection::{PlanError, Rejection};
use crate::plan::request::Request;
use crate::plan::search::refine::{Candidate, refine};
use crate::rules::choice::Choice;
use crate::rules::family::{ASW, STREAM_K};
use crate::rules::order::block_count;

/// How many candidates, over all branches, have their pipelines varied.
const FINALISTS: usize = 3;

/// Every branch's candidates, fastest first, or why it has none. The output must not be empty.
pub(crate) fn survey(request: &Request) -> Vec<Offer> {
    let mut offers = offers(request);
    add_vendors_blocks(request, &mut offers);
    let lists = offers.iter_mut().filter_map(|offer| offer.candidates.as_mut().ok());
    let mut all: Vec<&mut Candidate> = lists.flatten().collect();
    all.sort_by(|a, b| a.estimate.total_us.total_cmp(&b.estimate.total_us));
    for finalist in all.into_iter().take(FINALISTS) {
        refine(request, finalist);
    }
    for candidates in offers.iter_mut().filter_map(|offer| offer.candidates.as_mut().ok()) {
        candidates.sort_by(|a, b| a.estimate.total_us.total_cmp(&b.estimate.total_us));
    }
    offers
}

/// The rough cost is kind to small blocks that keep an operand, and may crowd out the large ones that
/// the vendor's rules take. Those get a pipeline of ours, and are estimated like any other.
fn add_vendors_blocks(request: &Request, offers: &mut [Offer]) {
    let all = offers.iter().flat_map(|offer| offer.candidates.iter().flatten());
    let leader = all.min_by(|a, b| a.estimate.total_us.total_cmp(&b.estimate.total_us));
    let may_keep = |it: &Choice| it.family == ASW && block_count(&it.tiling) > it.tiling.cores;
    if !request.pins.is_empty() || !leader.is_some_and(|it| may_keep(&it.choice)) {
        return;
    }
    let Some((_, skeleton)) = vendor::capable(request).next() else { return };
    let offer = offers.iter_mut().find(|offer| offer.branch == Branch::of(&skeleton));
    let Some(Ok(candidates)) = offer.map(|offer| &mut offer.candidates) else { return };
    let blocks = |it: &Choice| (it.tiling.base_m, it.tiling.base_n, it.tiling.split);
    let is_new = candidates.iter().all(|it| blocks(&it.choice) != blocks(&skeleton));
    if is_new && matches!(skeleton.family, ASW | STREAM_K) {
        let built = Candidate::first(request, 1, Rejection::OtherBranch, [Ok(skeleton)]);
        candidates.extend(built.into_iter().flatten());
    }
}

/// All candidates of a survey, fastest first.
pub(crate) fn ranked(offers: &[Offer]) -> Vec<&Candidate> {
    let mut all: Vec<_> =
        offers.iter().flat_map(|offer| offer.candidates.iter().flatten()).collect();
    all.sort_by(|a, b| a.estimate.total_us.total_cmp(&b.estimate.total_us));
    all
}

pub(super) fn choose(request: &Request) -> Result<Plan, PlanError> {
    let offers = survey(request);
    match steadiest(request, &ranked(&offers)) {
        Some(best) => Ok(Plan::estimated(request, best.choice, best.estimate)),
        None => Err(refusal(request, &offers)),
    }
}

/// The reason of the branch that the pins most plainly ask for.
fn refusal(request: &Request, offers: &[Offer]) -> PlanError {
    let pins = request.pins;
    let splits_k = pins.get(Pin::GridK) > Some(1) || pins.get(Pin::SliceK).is_some();
    let groups = pins.get(Pin::BatchL1) > Some(1) || pins.get(Pin::BatchL0) > Some(1);
    let reasons =
        offers.iter().filter_map(|offer| Some((offer.branch, *offer.candidates.as_ref().err()?)));
    let relevance = |&(branch, reason): &(Branch, Rejection)| match (branch, reason) {
        (_, Rejection::OtherBranch) => 0,
        (
            _,
            Rejection::Folds | Rejection::OneBatch | Rejection::BNotShared | Rejection::RowsApart,
        ) => 1,
        (
            _,
            Rejection::ZeroK
            | Rejection::KAboveOne(_)
            | Rejection::LeavesCoresIdle
            | Rejection::FillsCores(_),
        ) => 1,
        (Branch::StreamK, _) if splits_k => 4,
        (Branch::IterBatch, _) if groups => 4,
        (Branch::Asw | Branch::AswReduced | Branch::ToMatmul, _) => 3,
        _ => 2,
    };
    let (branch, reason) = reasons.rev().max_by_key(relevance).expect("no branch has a candidate");
    let reason = reason.to_string();
    if pins.is_empty() {
        PlanError::Chip { branch, reason }
    } else {
        PlanError::Pins { pins: pins.to_string(), branch, reason }
    }
}

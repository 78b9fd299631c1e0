//! What `analysis` and `vendor` share: each is a list of strategies, of which pins may rule out
//! some or all.

use super::best;
use crate::plan::branch::kind::Branch;
use crate::plan::family;
use crate::plan::outcome::Plan;
use crate::plan::pin::Pin;
use crate::plan::pins::Pins;
use crate::plan::rejection::PlanError;
use crate::plan::request::{Request, resources_of};
use crate::rules::choice::Choice;
use crate::rules::family::{ASW, STREAM_K};
use crate::rules::order::block_count;

/// The first of `strategies` that fits the chip and the pins; failing that, `best`'s plan.
pub(super) fn choose(
    request: &Request,
    strategies: impl Fn(&Request) -> Vec<Choice>,
) -> Result<Plan, PlanError> {
    let own = strategies(request);
    let listed = expressed(request, own.clone());
    let admitted = |choices: &[Choice]| {
        let mut named = choices.iter().map(|choice| under_pinned_name(choice, request));
        named.find(|choice| {
            family::check(choice, &request.resources).is_ok() && request.pins.admit(choice).is_ok()
        })
    };
    // A printed plan pins the cores that it uses, which may be fewer than it was planned for.
    let whole_chip = Request { resources: resources_of(&request.target.chip, None), ..*request };
    let on_whole_chip = || expressed(&whole_chip, strategies(&whole_chip));
    if let Some(choice) = admitted(&listed).or_else(|| admitted(&on_whole_chip())) {
        let note = lost_branch(request, own.first(), &choice);
        return Ok(note.into_iter().fold(Plan::new(request, choice), Plan::with_note));
    }

    let reason = match listed.first().map(|own| (own, family::check(own, &request.resources))) {
        None => "refuses this problem".to_owned(),
        Some((_, Err(rejection))) => format!("has a tiling that does not fit ({rejection})"),
        Some((_, Ok(()))) => "has no tiling with these pins".to_owned(),
    };
    let note = format!("the {} policy {reason}, so best chose this one", request.target.policy);
    let in_own_branch = listed.first().filter(|_| request.pins.get(Pin::Branch).is_none());
    let in_own_branch = in_own_branch.and_then(|own| {
        let pins = request.pins.with(Pin::Branch, own.branch);
        let plan = best::choose(&Request { pins: &pins, ..*request }).ok()?;
        // A pinned branch is let off some pins that the user's own plan is not.
        plan.choice.is_some_and(|choice| request.pins.admit(&choice).is_ok()).then_some(plan)
    });
    Ok(in_own_branch.map_or_else(|| best::choose(request), Ok)?.with_note(note))
}

/// The strategies that the back end can run, each as the host code would run it.
fn expressed(request: &Request, mut choices: Vec<Choice>) -> Vec<Choice> {
    choices.retain_mut(|choice| {
        request.backend.adapt(choice, &request.resources);
        request.backend.check(choice, &request.limits()).is_ok()
    });
    choices
}

/// Says so if the back end made the policy give up merging.
fn lost_branch(request: &Request, own: Option<&Choice>, chosen: &Choice) -> Option<String> {
    let own = own.filter(|own| own.family.merges_batches && !chosen.family.merges_batches)?;
    let lack = request.backend.can_follow(own, &Pins::default()).err()?;
    Some(format!("the {} policy wants {}, but {lack}", request.target.policy, Branch::of(own)))
}

/// A pinned branch keeps its name wherever that name also describes the choice.
fn under_pinned_name(choice: &Choice, request: &Request) -> Choice {
    let Some(pinned) = request.pins.get(Pin::Branch).and_then(Branch::from_repr) else {
        return *choice;
    };
    let (tiling, family) = (&choice.tiling, choice.family);
    let unfolded = tiling.layout.m == choice.shape.m;
    let describes = match pinned {
        Branch::Asw => family == ASW && unfolded,
        Branch::AswReduced => {
            family == ASW && unfolded && block_count(tiling) <= request.resources.cores
        }
        Branch::StreamK => family == STREAM_K && unfolded,
        Branch::ToMatmul => matches!(family, ASW | STREAM_K) && tiling.layout.batches == 1,
        Branch::Special | Branch::IterBatch | Branch::MergeBatch | Branch::Grouped => false,
    };
    if describes { Choice { branch: pinned as u64, ..*choice } } else { *choice }
}

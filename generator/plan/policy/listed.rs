//! What `analysis` and `vendor` share: each is a list of strategies, of which pins may rule out
//! some or all.

use super::best;
use crate::plan::pins::Pin;
use crate::plan::request::{Request, resources_of};
use crate::plan::{Branch, Kernel, Plan, PlanError, capacity, library};
use crate::rules::choice::Choice;
use crate::rules::order::block_count;

/// The first of `strategies` that fits the chip and the pins; failing that, `best`'s plan.
pub(super) fn choose(
    request: &Request,
    strategies: impl Fn(&Request) -> Vec<Choice>,
) -> Result<Plan, PlanError> {
    let own = strategies(request);
    let listed = library::strategies(request, own.clone());
    let admitted = |choices: &[Choice]| {
        let mut named = choices.iter().map(|choice| under_pinned_name(choice, request));
        named.find(|choice| {
            capacity::check(choice, &request.resources).is_ok()
                && request.pins.admit(choice).is_ok()
        })
    };
    // A printed plan pins the cores that it uses, which may be fewer than it was planned for.
    let whole_chip = Request { resources: resources_of(&request.target.chip, None), ..*request };
    let on_whole_chip = || library::strategies(&whole_chip, strategies(&whole_chip));
    if let Some(choice) = admitted(&listed).or_else(|| admitted(&on_whole_chip())) {
        let note = library::note(request, own.first(), &choice);
        return Ok(note.into_iter().fold(Plan::new(request, choice), Plan::with_note));
    }

    let reason = match listed.first().map(|own| (own, capacity::check(own, &request.resources))) {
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

/// A pinned branch keeps its name wherever that name also describes the choice.
fn under_pinned_name(choice: &Choice, request: &Request) -> Choice {
    let Some(pinned) = request.pins.get(Pin::Branch).and_then(Branch::from_repr) else {
        return *choice;
    };
    let (tiling, kernel) = (&choice.tiling, Kernel::of(choice));
    let unfolded = tiling.layout.m == choice.shape.m;
    let describes = match pinned {
        Branch::Asw => kernel == Kernel::Asw && unfolded,
        Branch::AswReduced => {
            kernel == Kernel::Asw && unfolded && block_count(tiling) <= request.resources.cores
        }
        Branch::StreamK => kernel == Kernel::StreamK && unfolded,
        Branch::ToMatmul => {
            matches!(kernel, Kernel::Asw | Kernel::StreamK) && tiling.layout.batches == 1
        }
        Branch::Special | Branch::IterBatch | Branch::MergeBatch => false,
    };
    if describes { Choice { branch: pinned as u64, ..*choice } } else { *choice }
}

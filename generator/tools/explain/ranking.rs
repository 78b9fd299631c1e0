//! What else could have run: each branch's best candidate, the next fastest, and the plans of the
//! other policies.

use clap::ValueEnum;
use serde::Serialize;

use super::conditions;
use super::rounding::serialize_rounded;
use crate::plan::branch::Offer;
use crate::plan::branch::kind::Branch;
use crate::plan::pins::Pins;
use crate::plan::policy::{best, vendor};
use crate::plan::request::Request;
use crate::plan::target::{Policy, Target};
use crate::plan::{family, plan};
use crate::rules::choice::Choice;

const RUNNERS_UP: usize = 5;
/// The order in which the analysis tries the branches.
const ANALYSIS_ORDER: [Branch; 7] = [
    Branch::Special,
    Branch::ToMatmul,
    Branch::MergeBatch,
    Branch::IterBatch,
    Branch::StreamK,
    Branch::AswReduced,
    Branch::Asw,
];

#[derive(Serialize)]
pub(super) struct Candidate {
    pub branch: Branch,
    #[serde(serialize_with = "serialize_rounded")]
    pub estimate_us: f64,
    pub limiting_pipe: Option<&'static str>,
    /// The pins in which it differs from the chosen plan, as `--pin` takes them.
    pub differences: Vec<String>,
    #[serde(skip)]
    pub choice: Choice,
}

#[derive(Serialize)]
pub(super) struct BranchOutcome {
    pub branch: Branch,
    pub chosen: bool,
    /// The fastest that a search of this branch finds.
    pub best: Option<Candidate>,
    pub rejection: Option<String>,
    /// The analysis's entry conditions.
    pub conditions: Vec<conditions::Shown>,
}

/// Another policy's plan under the same pins.
#[derive(Serialize)]
pub(super) struct Rival {
    pub policy: Policy,
    #[serde(flatten)]
    pub plan: Candidate,
}

pub(super) struct Ranking {
    pub branches: Vec<BranchOutcome>,
    pub runners_up: Vec<Candidate>,
}

impl Candidate {
    fn new(request: &Request, choice: &Choice, chosen: &Choice) -> Self {
        let estimate = family::estimate(choice, request);
        let (own, winning) = (Pins::of(choice), Pins::of(chosen));
        let differing = own.values().filter(|&(pin, value)| winning.get(pin) != Some(value));
        let mut differences: Vec<_> =
            differing.map(|(pin, it)| format!("{pin}={}", pin.text(it))).collect();
        if differences.is_empty() && choice != chosen {
            // It lacks something that the chosen plan has, such as a cut last wave.
            let lacking = winning.values().filter(|&(pin, _)| own.get(pin).is_none());
            differences.extend(lacking.map(|(pin, _)| format!("no {pin}")));
        }
        Self {
            branch: Branch::of(choice),
            estimate_us: estimate.total_us,
            limiting_pipe: estimate.limiting_pipe(),
            differences,
            choice: *choice,
        }
    }
}

impl Ranking {
    pub fn new(request: &Request, chosen: &Choice) -> Self {
        let mut branches = Vec::new();
        let mut runners_up = Vec::new();
        for Offer { branch, candidates } in best::survey(request) {
            let choices: Vec<_> = candidates.iter().flatten().map(|it| it.choice).collect();
            let candidate = |choice| Candidate::new(request, choice, chosen);
            // Choices that no pin tells apart are one plan to a user.
            let others = choices.iter().map(candidate).filter(|it| !it.differences.is_empty());
            runners_up.extend(others.take(RUNNERS_UP));
            branches.push(BranchOutcome {
                branch,
                chosen: branch == Branch::of(chosen),
                best: choices.first().map(candidate),
                rejection: candidates.err().map(|rejection| rejection.to_string()),
                conditions: conditions::of_branch(request, branch),
            });
        }
        branches.sort_by_key(|it| ANALYSIS_ORDER.iter().position(|&branch| branch == it.branch));
        runners_up.sort_by(|a, b| a.estimate_us.total_cmp(&b.estimate_us));
        runners_up.truncate(RUNNERS_UP);
        Self { branches, runners_up }
    }
}

/// The name of the vendor's strategy that gives `chosen`, if one does.
pub(super) fn vendor_strategy(request: &Request, chosen: &Choice) -> Option<&'static str> {
    let is_chosen = |choice: &Choice| Choice { branch: chosen.branch, ..*choice } == *chosen;
    vendor::capable(request).find(|(_, choice)| is_chosen(choice)).map(|(name, _)| name)
}

/// A policy that has no plan of its own under these pins is left out.
pub(super) fn rivals(request: &Request, chosen: &Choice) -> Vec<Rival> {
    let others = Policy::value_variants().iter().filter(|&&it| it != request.target.policy);
    let rival = |&policy| {
        let target = Target { policy, ..request.target.clone() };
        let plan = plan(request.problem, request.pins, &target).ok()?;
        let choice = plan.choice.filter(|_| plan.note().is_none())?;
        Some(Rival { policy, plan: Candidate::new(request, &choice, chosen) })
    };
    others.filter_map(rival).collect()
}

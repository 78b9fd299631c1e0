//! Why a plan won. The numbers come from the rules and the cost model that chose it, and every time
//! is the closed form's estimate.

mod buffers;
mod conditions;
mod handover;
mod page;
mod prices;
mod ranking;

use serde::Serialize;

use crate::catalog::planned::Planned;
use crate::plan::cost::Estimate;
use crate::plan::request::Request;
use crate::plan::{Api, Policy, Target};
use crate::rules::choice::Choice;

/// One case with its plan and the reasons for it. It displays as a page of text.
#[derive(Serialize)]
pub(crate) struct Explanation<'a> {
    #[serde(flatten)]
    planned: &'a Planned,
    policy: Policy,
    api: Api,
    /// `None` for an empty output, where nothing was weighed.
    #[serde(flatten)]
    reasons: Option<Reasons>,
}

#[derive(Serialize)]
struct Reasons {
    /// The vendor's name for the plan, under its policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    vendor_strategy: Option<&'static str>,
    intensity: prices::Intensity,
    split_prices: Vec<prices::SplitPrice>,
    branches: Vec<ranking::BranchOutcome>,
    l2_conditions: Vec<conditions::Shown>,
    runners_up: Vec<ranking::Candidate>,
    other_policies: Vec<ranking::Rival>,
    pipes_us: Pipes,
    reduce: Option<ReduceParts>,
    buffers: Vec<buffers::Buffer>,
    /// `None` on the vector cores.
    l0c_handover: Option<handover::Handover>,
}

/// Busy time on the slowest core.
#[derive(Serialize)]
struct Pipes {
    mmad: f64,
    mte1: f64,
    mte2: f64,
    fixpipe: f64,
    vector: f64,
}

#[derive(Serialize)]
struct ReduceParts {
    write_partials_us: f64,
    read_partials_us: f64,
    sum_us: f64,
    write_output_us: f64,
    workspace_in_l2: bool,
}

impl<'a> Explanation<'a> {
    /// `target` is the one that `planned` was planned for.
    pub fn new(planned: &'a Planned, target: &Target) -> Self {
        let Planned { case, plan } = planned;
        let request = Request::new(&case.problem, &case.pins, target);
        let reasons = plan.choice.map(|choice| Reasons::new(&request, &choice, &plan.estimate));
        Self { planned, policy: target.policy, api: target.api, reasons }
    }
}

impl Reasons {
    fn new(request: &Request, choice: &Choice, estimate: &Estimate) -> Self {
        let ranking = ranking::Ranking::new(request, choice);
        Self {
            vendor_strategy: (request.target.policy == Policy::Vendor)
                .then(|| ranking::vendor_strategy(request, choice))
                .flatten(),
            intensity: prices::intensity(request),
            split_prices: prices::split_prices(request, choice),
            branches: ranking.branches,
            l2_conditions: conditions::of_l2(request),
            runners_up: ranking.runners_up,
            other_policies: ranking::rivals(request, choice),
            pipes_us: Pipes {
                mmad: rounded(estimate.mmad_us),
                mte1: rounded(estimate.mte1_us),
                mte2: rounded(estimate.mte2_us),
                fixpipe: rounded(estimate.fixpipe_us),
                vector: rounded(estimate.vector_us),
            },
            reduce: estimate.reduce.map(|reduce| ReduceParts {
                write_partials_us: rounded(reduce.write_partials_us),
                read_partials_us: rounded(reduce.read_partials_us),
                sum_us: rounded(reduce.sum_us),
                write_output_us: rounded(reduce.write_output_us),
                workspace_in_l2: reduce.workspace_in_l2,
            }),
            buffers: buffers::map(choice, &request.resources),
            l0c_handover: handover::of(request, choice),
        }
    }
}

/// To three decimals, as a plan's own times are.
fn rounded(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}

/// For a total that the page shows too. Rounding it twice could make it differ from the plan's own.
fn serialize_rounded<S: serde::Serializer>(
    us: &(impl Copy + Into<Option<f64>>),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    (*us).into().map(rounded).serialize(serializer)
}

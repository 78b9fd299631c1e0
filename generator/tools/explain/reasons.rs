//! The reasons for one plan, gathered.

use serde::Serialize;

use super::rounding::rounded;
use super::{buffers, conditions, handover, prices, ranking};
use crate::catalog::planned::Planned;
use crate::plan::cost::estimate::Estimate;
use crate::plan::request::Request;
use crate::plan::target::{Api, Policy, Target};
use crate::rules::choice::Choice;

/// One case with its plan and the reasons for it. It displays as a page of text.
#[derive(Serialize)]
pub(crate) struct Explanation<'a> {
    #[serde(flatten)]
    pub(super) planned: &'a Planned,
    pub(super) policy: Policy,
    pub(super) api: Api,
    /// `None` for an empty output, where nothing was weighed.
    #[serde(flatten)]
    pub(super) reasons: Option<Reasons>,
}

#[derive(Serialize)]
pub(super) struct Reasons {
    /// The vendor's name for the plan, under its policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) vendor_strategy: Option<&'static str>,
    pub(super) intensity: prices::Intensity,
    pub(super) split_prices: Vec<prices::SplitPrice>,
    pub(super) branches: Vec<ranking::BranchOutcome>,
    pub(super) l2_conditions: Vec<conditions::Shown>,
    pub(super) runners_up: Vec<ranking::Candidate>,
    pub(super) other_policies: Vec<ranking::Rival>,
    pub(super) pipes_us: Pipes,
    pub(super) reduce: Option<ReduceParts>,
    pub(super) buffers: Vec<buffers::Buffer>,
    /// `None` on the vector cores.
    pub(super) l0c_handover: Option<handover::Handover>,
}

/// Busy time on the slowest core.
#[derive(Serialize)]
pub(super) struct Pipes {
    pub(super) mmad: f64,
    pub(super) mte1: f64,
    pub(super) mte2: f64,
    pub(super) fixpipe: f64,
    pub(super) vector: f64,
}

#[derive(Serialize)]
pub(super) struct ReduceParts {
    pub(super) write_partials_us: f64,
    pub(super) read_partials_us: f64,
    pub(super) sum_us: f64,
    pub(super) write_output_us: f64,
    pub(super) workspace_in_l2: bool,
}

impl<'a> Explanation<'a> {
    /// `target` is the one that `planned` was planned for.
    pub fn new(planned: &'a Planned, target: &Target) -> Self {
        let Planned { case, plan } = planned;
        let request = Request {
            group_rows: case.group_rows.as_deref(),
            ..Request::new(&case.problem, &case.pins, target)
        };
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

//! A catalog's cases with their plans.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use super::case::Case;
use super::collector::Catalog;
use super::issue::BadCatalog;
use super::savings::Profile;
use crate::plan::range::plan_range;
use crate::plan::{Plan, PlanError, Target, plan_routed};
use crate::text::condensed;
use crate::text::describe::{self, PlanFields};

#[derive(Debug, Clone)]
pub(crate) struct Planned {
    pub case: Case,
    pub plan: Plan,
}

/// A case that has no plan.
pub(crate) struct Unplanned {
    pub case: Case,
    pub error: PlanError,
}

impl Unplanned {
    /// Whether it is a file's row, and its form rather than a pin is why it has no plan.
    pub(super) fn is_declined_row(&self) -> bool {
        self.case.place.line.is_some() && !matches!(self.error, PlanError::Pins { .. })
    }

    pub(super) fn skip_note(&self) -> String {
        format!("{}: skipped case `{}`: {}", self.case.place, self.case.name, self.error)
    }
}

pub(crate) struct PlannedCatalog {
    pub cases: Vec<Planned>,
    /// Those of reading, then those of planning.
    pub warnings: Vec<String>,
    pub profile: Option<Profile>,
}

/// The cases that have a plan and those that have none, each in order.
pub(crate) fn plan_each(cases: Vec<Case>, target: &Target) -> (Vec<Planned>, Vec<Unplanned>) {
    let results = cases.into_par_iter().map(|case| {
        let (problem, group_rows, pins) = (&case.problem, case.group_rows.as_deref(), &case.pins);
        let plan = match case.m_from {
            Some(m_from) => plan_range(problem, m_from, group_rows, pins, target),
            None => plan_routed(problem, group_rows, pins, target),
        };
        (case, plan)
    });
    // Plans are large, and this way they stay in the one allocation.
    let mut unplanned = Vec::new();
    let planned = results.collect::<Vec<_>>().into_iter().filter_map(|(case, plan)| match plan {
        Ok(plan) => Some(Planned { case, plan }),
        Err(error) => {
            unplanned.push(Unplanned { case, error });
            None
        }
    });
    (planned.collect(), unplanned)
}

/// Plans every case, in order, or reports every case that has no plan.
pub(crate) fn plan_all(cases: Vec<Case>, target: &Target) -> Result<Vec<Planned>, BadCatalog> {
    let (planned, unplanned) = plan_each(cases, target);
    if unplanned.is_empty() { Ok(planned) } else { Err(refusal(&unplanned, Vec::new())) }
}

pub(crate) fn refusal(unplanned: &[Unplanned], warnings: Vec<String>) -> BadCatalog {
    let issue = |Unplanned { case, error }: &Unplanned| {
        case.place.issue(None, format!("case `{}`: {error}", case.name))
    };
    BadCatalog { issues: unplanned.iter().map(issue).collect(), warnings }
}

impl Catalog {
    /// As [`plan_all`], but nobody chose a profile's rows, so those whose form the target declines
    /// are skipped.
    pub fn plan(self, target: &Target) -> Result<PlannedCatalog, BadCatalog> {
        let Self { cases, mut warnings, mut profile } = self;
        let (cases, unplanned) = plan_each(cases, target);
        let can_skip =
            |it: &Unplanned| profile.is_some() && !cases.is_empty() && it.is_declined_row();
        let (skipped, refused): (Vec<_>, Vec<_>) = unplanned.into_iter().partition(can_skip);
        if !refused.is_empty() {
            return Err(refusal(&refused, warnings));
        }
        let mut notes = Vec::from_iter(skipped.iter().map(Unplanned::skip_note));
        for Unplanned { case, error } in skipped {
            profile.iter_mut().for_each(|share| share.give_back(&case, &error.to_string()));
        }
        notes.extend(cases.iter().filter_map(|Planned { case, plan }| {
            Some(format!("{}: case `{}`: {}", case.place, case.name, plan.note()?))
        }));
        warnings.extend(condensed(notes));
        let plans = cases.par_iter().map(|Planned { case, plan }| (case, plan));
        let profile = profile.map(|share| Profile::new(&share, plans, target));
        warnings.extend(profile.iter().flat_map(|profile| profile.warnings.clone()));
        Ok(PlannedCatalog { cases, warnings, profile })
    }
}

impl Serialize for Planned {
    /// One flat map: the case under the catalog's keys, then its plan.
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            name: &'a str,
            #[serde(flatten)]
            problem: Map<String, Value>,
            group_rows: &'a Option<Vec<u64>>,
            count: u64,
            #[serde(skip_serializing_if = "Option::is_none")]
            measured_us: Option<f64>,
            #[serde(flatten)]
            plan: &'a Plan,
        }
        let Case { name, group_rows, count, measured_us, .. } = &self.case;
        let mut problem = self.case.problem.spelled_out();
        if self.case.m_from.is_some() {
            problem["m"] = describe::sizes_of_m(&self.case.problem, self.case.m_from).into();
        }
        Fields {
            name,
            problem,
            group_rows,
            count: *count,
            measured_us: *measured_us,
            plan: &self.plan,
        }
        .serialize(serializer)
    }
}

impl Planned {
    pub fn plan_fields(&self) -> PlanFields {
        describe::fields(&self.plan)
    }
}

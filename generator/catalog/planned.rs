//! A catalog's cases with their plans.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use super::case::Case;
use super::issue::BadCatalog;
use crate::plan::{Plan, Target, plan};
use crate::text::describe::PlanFields;

#[derive(Debug, Clone)]
pub(crate) struct Planned {
    pub case: Case,
    pub plan: Plan,
}

/// Plans every case, in order, or reports every case that has no plan.
pub(crate) fn plan_all(cases: Vec<Case>, target: &Target) -> Result<Vec<Planned>, BadCatalog> {
    let results = cases.into_par_iter().map(|case| match plan(&case.problem, &case.pins, target) {
        Ok(plan) => Ok(Planned { case, plan }),
        Err(error) => Err(case.place.issue(None, format!("case `{}`: {error}", case.name))),
    });
    let (issues, planned): (Vec<_>, Vec<_>) = results.partition_map(Into::into);
    if issues.is_empty() { Ok(planned) } else { Err(BadCatalog { issues, warnings: Vec::new() }) }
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
        let problem = self.case.problem.spelled_out();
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
        let fields = serde_json::to_value(&self.plan).and_then(serde_json::from_value);
        fields.expect("a plan serialises as a map")
    }
}

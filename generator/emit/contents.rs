//! What a bundle serves, and what it is built as.

use std::collections::{BTreeMap, BTreeSet};

use cubesmith_verify::Problem;
use serde::{Deserialize, Serialize};

use super::limits::Limits;
use crate::catalog::planned::Planned;
use crate::plan::{Plan, Target, Variant};

/// What a bundle is built as.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Project {
    /// A library with a C API, a runner, and bindings for Rust and PyTorch
    #[default]
    Direct,
    /// The same, and a CANN custom-operator project
    Operator,
}

/// What to compile in order to call a bundle's C API.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub header: String,
    pub sources: Vec<String>,
    pub include_dirs: Vec<String>,
}

/// A catalog case with its plan.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Case<'a> {
    pub name: &'a str,
    pub problem: &'a Problem,
    /// The routing to run and time it with.
    pub group_rows: Option<&'a [u64]>,
    pub plan: &'a Plan,
}

impl<'a> From<&'a Planned> for Case<'a> {
    fn from(Planned { case, plan }: &'a Planned) -> Self {
        let group_rows = case.group_rows.as_deref();
        Self { name: &case.name, problem: &case.problem, group_rows, plan }
    }
}

pub(super) struct Contents<'a> {
    pub cases: &'a [Case<'a>],
    pub target: &'a Target,
    /// The forms that are served at any size.
    pub forms: Vec<Problem>,
    /// In the order of their keys.
    pub variants: Vec<Variant>,
    pub limits: Limits,
    /// Whether each case also gets a kernel with its tiling as a constant.
    pub specialises: bool,
}

impl<'a> Contents<'a> {
    /// The cases' own kernels alone.
    pub fn of_cases(cases: &'a [Case<'a>], target: &'a Target) -> Self {
        Self::new(cases, target, Vec::new())
    }

    /// The cases' kernels, and the general ones of their forms.
    pub fn at_any_size(cases: &'a [Case<'a>], target: &'a Target) -> Self {
        Self::with_forms(cases, target, cases.iter().map(|case| case.problem))
    }

    /// The cases' kernels, and the general ones for the forms of `problems`.
    pub fn with_forms<'p>(
        cases: &'a [Case<'a>],
        target: &'a Target,
        problems: impl Iterator<Item = &'p Problem>,
    ) -> Self {
        let forms: BTreeMap<_, _> =
            problems.map(Problem::form).map(|it| (it.api_words(), it)).collect();
        Self::new(cases, target, forms.into_values().collect())
    }

    fn new(cases: &'a [Case<'a>], target: &'a Target, forms: Vec<Problem>) -> Self {
        let tuned = cases.iter().flat_map(|case| case.plan.all().filter_map(Plan::variant));
        let general = forms.iter().flat_map(|form| Variant::general(form, target.api));
        let searched = forms.iter().filter_map(|form| Variant::searched(form, target));
        let variants: BTreeSet<_> = tuned.chain(general).chain(searched).collect();
        let variants = Vec::from_iter(variants);
        Self { cases, target, forms, variants, limits: Limits::default(), specialises: false }
    }

    /// The same with `limits` on unlisted sizes, and the kernels that those need.
    pub fn limited(mut self, limits: Limits) -> Self {
        if limits.without_unit_flag {
            let api = self.target.api;
            let general = self.forms.iter().flat_map(|form| Variant::general(form, api));
            let with_events = general.map(|it| Variant::new(&it.form, it.family, false, api));
            let tuned =
                self.cases.iter().flat_map(|case| case.plan.all().filter_map(Plan::variant));
            self.variants = Vec::from_iter(tuned.chain(with_events).collect::<BTreeSet<_>>());
        }
        Self { limits, ..self }
    }
}

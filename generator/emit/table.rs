//! The rows of the table of tuned plans.

use cubesmith_verify::Problem;
use cubesmith_verify::problem::ApiValue;

use super::contents::Case;
use super::error::EmitError;
use super::literal;
use crate::plan::outcome::Interval;
use crate::plan::shape::shape_of;
use crate::plan::{Branch, Variant};
use crate::rules::choice::Choice;

/// The column in which `templates/host/catalog.cpp` opens a tiling.
const TILING_INDENT: usize = 6;
/// A problem's first line holds its sizes and batches.
const SIZE_FIELDS: usize = 5;
const FIELDS_IN_A_LINE: usize = 4;

pub(super) struct Row {
    pub name: String,
    pub problem: String,
    /// `None` for an empty output.
    pub launch: Option<Launch>,
    /// Those of a range, as initialisers.
    pub intervals: Vec<String>,
}

pub(super) struct Launch {
    pub branch: Branch,
    pub key_name: String,
    pub blocks: u64,
    pub workspace_bytes: u64,
    pub tiling: String,
}

impl Row {
    pub fn new(case: &Case) -> Result<Self, EmitError> {
        let plan = case.plan;
        let launch = match plan.variant().zip(plan.tiling()) {
            None => None,
            Some((variant, tiling)) => Some(Launch {
                branch: plan.branch(),
                key_name: key_name(&variant),
                blocks: plan.blocks(),
                workspace_bytes: plan.workspace_bytes(),
                tiling: literal::initialiser(tiling, TILING_INDENT)?,
            }),
        };
        let intervals = plan.intervals.iter().filter_map(interval).collect::<Result<_, _>>()?;
        let (name, problem) = (literal::string(case.name), problem(case.problem));
        Ok(Self { name, problem, launch, intervals })
    }
}

/// An `Interval` of `templates/host/catalog.h`, which a range has dozens of; so it takes two lines.
fn interval(interval: &Interval) -> Option<serde_json::Result<String>> {
    let Interval { m_from, m_to, keeps_height, plan } = interval;
    let Choice { shape, unit_flag, tiling, .. } = plan.choice.as_ref()?;
    let variant = plan.variant()?;
    let (family, through_ub) = (variant.family_name().to_uppercase(), variant.through_ub);
    let (workspace, trans_a, trans_b) = (plan.workspace_bytes(), shape.trans_a, shape.trans_b);
    let kernel = format!("{family}, {unit_flag}, {through_ub}, {trans_a}, {trans_b}");
    let head = format!("{m_from}, {m_to}, {keeps_height}, {workspace}, {kernel}");
    Some(literal::compact(tiling).map(|tiling| format!("{{{head},\n     {tiling}}}")))
}

/// The constant that holds a variant's tiling key.
pub(super) fn key_name(variant: &Variant) -> String {
    format!("KEY_{}", variant.name().to_uppercase())
}

/// A `cubesmith_problem_ex`, with the sizes on one line and what is not a default on the next.
fn problem(problem: &Problem) -> String {
    let fields = problem.canonical().api_fields();
    let (sizes, rest) = fields.split_at(SIZE_FIELDS);
    let sizes = Vec::from_iter(sizes.iter().map(designated));
    format!("{{{},\n      {}}}", sizes.join(", "), non_defaults(rest))
}

/// The same for a problem without sizes, and then that problem as the rules take it.
pub(super) fn form(form: &Problem) -> Result<String, EmitError> {
    let problem = non_defaults(&form.api_fields()[SIZE_FIELDS..]);
    Ok(format!(
        "{{{problem}}},\n     {}",
        literal::initialiser(&shape_of(form), TILING_INDENT - 1)?
    ))
}

fn designated((name, value): &(&str, ApiValue)) -> String {
    format!(".{name} = {value}")
}

fn non_defaults(fields: &[(&str, ApiValue)]) -> String {
    let given = fields.iter().filter(|(_, value)| value.words().iter().any(|&word| word != 0));
    let given = Vec::from_iter(given.map(designated));
    Vec::from_iter(given.chunks(FIELDS_IN_A_LINE).map(|line| line.join(", "))).join(",\n      ")
}

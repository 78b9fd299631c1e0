//! The rows of the table of tuned plans.

use cubesmith_verify::{Batch, Dtype, Problem};

use super::{Case, EmitError, literal};
use crate::plan::{Branch, Variant};

/// The column in which `templates/host/catalog.cpp` opens a tiling.
const TILING_INDENT: usize = 6;

pub(super) struct Row {
    pub name: String,
    pub problem: String,
    /// `None` for an empty output.
    pub launch: Option<Launch>,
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
        Ok(Self { name: literal::string(case.name), problem: problem(case.problem), launch })
    }
}

/// The constant that holds a variant's tiling key.
pub(super) fn key_name(variant: &Variant) -> String {
    format!("KEY_{}", variant.name().to_uppercase())
}

/// The condition under which `p` has the types, transposes and bias of `problem`.
pub(super) fn family_test(problem: &Problem) -> String {
    let tests = family(problem).map(|(field, value)| format!("p.{field} == {value}"));
    let (types, flags) = tests.split_at(2);
    format!("{} &&\n        {}", types.join(" && "), flags.join(" && "))
}

fn family(problem: &Problem) -> [(&'static str, String); 5] {
    let dtype = |dtype: Dtype| format!("CUBESMITH_{}", dtype.to_string().to_uppercase());
    let flag = |flag: bool| u8::from(flag).to_string();
    [
        ("dtype", dtype(problem.dtype)),
        ("out_dtype", dtype(problem.out_dtype)),
        ("trans_a", flag(problem.trans_a)),
        ("trans_b", flag(problem.trans_b)),
        ("bias", flag(problem.bias)),
    ]
}

/// A `cubesmith_problem`, with the sizes on one line and the rest on another.
fn problem(problem: &Problem) -> String {
    let batch = |batch: Batch| batch.padded().map(|axis| axis.to_string()).join(", ");
    format!(
        "{{.m = {}, .n = {}, .k = {}, .batch_a = {{{}}}, .batch_b = {{{}}},\n      {}}}",
        problem.m,
        problem.n,
        problem.k,
        batch(problem.batch_a),
        batch(problem.batch_b),
        family(problem).map(|(field, value)| format!(".{field} = {value}")).join(", "),
    )
}

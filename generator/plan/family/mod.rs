//! The families of kernels. Each file holds one's limits and its cost.

mod asw;
pub(crate) mod definition;
mod iter_batch;
mod iter_batch_streamed;
mod merge_batch;
mod special;
mod stream_k;

use cubesmith_verify::Problem;

use self::definition::Definition;
use crate::plan::cost::estimate::Estimate;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::rules::choice::{Choice, Resources};
use crate::rules::family::Family;

/// In the order of their ids, which start at 1.
const ALL: &[Definition] = &[
    asw::DEFINITION,
    stream_k::DEFINITION,
    iter_batch::DEFINITION,
    iter_batch_streamed::DEFINITION,
    merge_batch::DEFINITION,
    special::DEFINITION,
];

/// Whether some family computes this form.
pub(crate) fn serves(problem: &Problem) -> Result<(), Rejection> {
    let lacks = |has_it: bool, what| if has_it { Err(Rejection::NoFamily(what)) } else { Ok(()) };
    lacks(problem.is_quantised(), "quantised inputs; use fp16 or bf16")?;
    lacks(problem.groups.is_some(), "groups; use a batch")?;
    lacks(problem.epilogue != Default::default(), "an epilogue; use epilogue=none")?;
    lacks(
        problem.batch_invariant,
        "batch_invariant; pin grid_k=1 and stagger=1 for one order of summation",
    )
}

pub(crate) fn definition(family: &Family) -> &'static Definition {
    let definition = &ALL[family.id as usize - 1];
    debug_assert_eq!(definition.traits, *family);
    definition
}

/// The limits that every choice must meet, whichever policy made it.
pub(crate) fn check(choice: &Choice, resources: &Resources) -> Result<(), Rejection> {
    (definition(&choice.family).check)(choice, resources)
}

pub(crate) fn estimate(choice: &Choice, request: &Request) -> Estimate {
    (definition(&choice.family).estimate)(choice, request)
}

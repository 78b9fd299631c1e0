//! The families of kernels. Each file holds one's limits and its cost.

mod asw;
pub(crate) mod definition;
mod grouped;
mod iter_batch;
mod iter_batch_streamed;
mod merge_batch;
mod special;
mod stream_k;

use self::definition::Definition;
use crate::plan::cost::estimate::Estimate;
use crate::plan::rejection::{Buffer, Rejection, fits};
use crate::plan::request::Request;
use crate::rules::analysis_block::fits_chip;
use crate::rules::choice::{Choice, Resources};
use crate::rules::family::Family;
use crate::rules::shape::{has_aligned_halves, has_launch};
use crate::rules::vector::{ub_bytes, uses_vector_cores};

/// In the order of their ids, which start at 1.
const ALL: &[Definition] = &[
    asw::DEFINITION,
    stream_k::DEFINITION,
    iter_batch::DEFINITION,
    iter_batch_streamed::DEFINITION,
    merge_batch::DEFINITION,
    special::DEFINITION,
    grouped::DEFINITION,
];

/// Whether some family computes this form.
pub(crate) fn serves(request: &Request) -> Result<(), Rejection> {
    let (problem, shape) = (request.problem, &request.shape);
    let has_room = shape.k == 0 || fits_chip(shape, &request.resources);
    let lacks = |has_it: bool, what| if has_it { Err(Rejection::NoFamily(what)) } else { Ok(()) };
    lacks(!has_room, "this form on a chip with buffers so small")?;
    lacks(
        !has_aligned_halves(shape),
        "a gated B whose halves meet inside a byte or an NZ fractal; pad n, or use format_b=nd with trans_b=1",
    )?;
    lacks(
        !problem.is_empty() && !has_launch(shape),
        "k=0 with quantised inputs, groups or a gated epilogue; use a plain 16-bit form",
    )
}

pub(crate) fn definition(family: &Family) -> &'static Definition {
    let definition = &ALL[family.id as usize - 1];
    debug_assert_eq!(definition.traits, *family);
    definition
}

/// The limits that every choice must meet, whichever policy made it.
pub(crate) fn check(choice: &Choice, resources: &Resources) -> Result<(), Rejection> {
    if uses_vector_cores(&choice.shape, &choice.family) {
        fits(Buffer::Ub, ub_bytes(&choice.shape), resources.ub)?;
    }
    (definition(&choice.family).check)(choice, resources)
}

pub(crate) fn estimate(choice: &Choice, request: &Request) -> Estimate {
    (definition(&choice.family).estimate)(choice, request)
}

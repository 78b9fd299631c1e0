//! The families of kernels. Each file holds one's limits and its cost.

mod asw;
pub(crate) mod definition;
mod iter_batch;
mod iter_batch_streamed;
mod merge_batch;
mod special;
mod stream_k;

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

//! The last blocks are cut along K, and the vector cores sum their slices.

use super::definition::Definition;
use crate::plan::capacity::check_cube;
use crate::plan::cost::cube;
use crate::plan::pin::Pin;
use crate::plan::rejection::{Buffer, Rejection, declines, fits};
use crate::rules::choice::{Choice, Resources};
use crate::rules::family::STREAM_K;
use crate::rules::memory::mmad_cols;
use crate::rules::order::block_count;
use crate::rules::shape::{ACCUMULATOR_BYTES, grain_k, hands_over, slices_on_grains};
use crate::rules::split::may_split_k;
use crate::rules::vector::{REDUCE_MAX_ELEMENTS, VECTOR_MAX_COLS};

pub(super) const DEFINITION: Definition = Definition {
    traits: STREAM_K,
    name: "stream_k",
    check,
    estimate: |choice, request| {
        cube::estimate(choice, request.target, |jobs| jobs.dealt_as_blocks())
    },
};

fn check(choice: &Choice, resources: &Resources) -> Result<(), Rejection> {
    declines(
        !may_split_k(&choice.shape),
        "batch_invariant, scales that only Fixpipe applies, widened weights or a quantised result",
    )?;
    let has_whole_blocks = choice.tiling.split.blocks < block_count(&choice.tiling);
    declines(
        has_whole_blocks && hands_over(&choice.shape),
        "whole blocks beside slices, where the vector cores finish both",
    )?;
    check_cube(choice, resources)?;
    let (value, unit) = (choice.tiling.split.slice_k, grain_k(&choice.shape));
    if slices_on_grains(&choice.shape) && !value.is_multiple_of(unit) {
        return Err(Rejection::NotMultiple { pin: Pin::SliceK, value, unit });
    }
    let bias_cols = u64::from(choice.shape.bias) * mmad_cols(choice);
    fits(Buffer::Ub, bias_cols * ACCUMULATOR_BYTES, VECTOR_MAX_COLS * ACCUMULATOR_BYTES)?;
    let one_row = choice.tiling.split.grid_k * mmad_cols(choice) * ACCUMULATOR_BYTES;
    fits(Buffer::Ub, one_row, REDUCE_MAX_ELEMENTS * ACCUMULATOR_BYTES)
}

//! The analysis's stream_k: K is split only where batch, M and N cannot fill the cores.

use super::analysis_block::full_block_choice;
use super::analysis_terms::{
    Condition, Figures, THOUSANDTHS, above, at_least, at_most, below, cube_ratios,
};
use super::arith::{ceil_div, min};
use super::choice::{Choice, Resources};
use super::memory::placed_in_l1;
use super::order::block_count;
use super::shape::{ACCUMULATOR_BYTES, Shape, input_bytes};
use super::split::{may_split_k, slice_length, split_along_k};
use super::tiling::Layout;
use super::vector::{REDUCE_MAX_ELEMENTS, ub_bytes};

/// Rows shorter than this waste the bus.
pub const MIN_SLICE_BYTES: u64 = 256;

/// The conditions for cutting K into some number of slices.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StreamConditions {
    /// The output fills fewer L0Cs than half the cores have; in thousandths.
    pub parallelism: Condition,
    /// Every slice of every block has a core.
    pub cores: Condition,
    pub slice_bytes: Condition,
    /// K is long enough to repay the reduce.
    pub repaid_k: Condition,
}

/// The K above which `grid_k` slices save more time than their reduce takes.
pub fn repaying_k(reduce_steps: u64, grid_k: u64) -> u64 {
    ceil_div(grid_k * grid_k * reduce_steps, (grid_k - 1) * THOUSANDTHS)
}

/// `whole` is the problem in full blocks, and `grid_k` is at least 2.
pub fn stream_conditions(
    whole: &Choice,
    resources: &Resources,
    figures: &Figures,
    grid_k: u64,
) -> StreamConditions {
    let layout = whole.tiling.layout;
    let accumulators = layout.batches * layout.m * layout.n * ACCUMULATOR_BYTES;
    let reduce_steps = cube_ratios(&whole.shape, figures).reduce_steps;
    StreamConditions {
        parallelism: below(
            accumulators * THOUSANDTHS / resources.l0c,
            resources.cores * THOUSANDTHS / 2,
        ),
        cores: at_most(block_count(&whole.tiling) * grid_k, resources.cores),
        slice_bytes: at_least(input_bytes(&whole.shape, layout.k) / grid_k, MIN_SLICE_BYTES),
        repaid_k: above(layout.k, repaying_k(reduce_steps, grid_k)),
    }
}

/// The most slices for which the conditions hold; 1 if there are none.
pub fn slice_count(whole: &Choice, resources: &Resources, figures: &Figures) -> u64 {
    if resources.ub < ub_bytes(&whole.shape) || !may_split_k(&whole.shape) {
        return 1;
    }
    let most = min(resources.cores, REDUCE_MAX_ELEMENTS / whole.tiling.base_n);
    let mut grid_k = 1;
    while grid_k < most {
        let next = stream_conditions(whole, resources, figures, grid_k + 1);
        if !(next.parallelism.met && next.cores.met && next.slice_bytes.met && next.repaid_k.met) {
            break;
        }
        grid_k += 1;
    }
    grid_k
}

pub fn slicing_choice(
    shape: &Shape,
    layout: &Layout,
    resources: &Resources,
    grid_k: u64,
) -> Choice {
    let whole = full_block_choice(shape, layout, resources);
    let slice_k = slice_length(shape, grid_k);
    placed_in_l1(&split_along_k(&whole, resources, block_count(&whole.tiling), slice_k), resources)
}

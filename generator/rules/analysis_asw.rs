//! The analysis's asw: full blocks, in an order and with cache hints that keep the inputs in L2.

use super::analysis_block::full_block_choice;
use super::analysis_terms::{Condition, Figures, THOUSANDTHS, at_most, below, cube_ratios};
use super::arith::{ceil_div, max, min};
use super::choice::{BRANCH_ASW_REDUCED, Choice, Resources, window_rows};
use super::layout::{matrices_of_a, matrices_of_b};
use super::memory::placed_in_l1;
use super::order::block_count;
use super::shape::{Shape, input_bytes};
use super::tiling::{DEAL_TURNS, Layout, Order, SWIZZLE_DIAGONAL};

/// What decides how L2 is used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct L2Conditions {
    /// Scenario A: the inputs and the output fit together.
    pub all_bytes: Condition,
    /// Scenario B: the inputs fit. Scenario C is the rest.
    pub input_bytes: Condition,
    /// K is so short that the cubes make output faster than GM takes it.
    pub write_bound_k: Condition,
}

pub fn l2_conditions(
    shape: &Shape,
    layout: &Layout,
    resources: &Resources,
    figures: &Figures,
) -> L2Conditions {
    let lines = matrices_of_a(layout) * layout.m + matrices_of_b(layout) * layout.n;
    let inputs = input_bytes(shape, lines * shape.k);
    let output = layout.batches * layout.m * layout.n * shape.out_bytes;
    let flop_per_output = cube_ratios(shape, figures).flop_per_byte * shape.out_bytes;
    L2Conditions {
        all_bytes: at_most(inputs + output, resources.l2),
        input_bytes: at_most(inputs, resources.l2),
        write_bound_k: below(shape.k, ceil_div(flop_per_output, 2 * THOUSANDTHS)),
    }
}

/// The size of the fewest equal parts of `count` that are at most `most` each.
fn even_part(count: u64, most: u64) -> u64 {
    ceil_div(count, ceil_div(count, most))
}

/// Regions of the output whose bands of A and B fit L2 together, and that hold at least a wave.
fn resident_regions(choice: &Choice, resources: &Resources) -> Order {
    let tiling = choice.tiling;
    let rows = ceil_div(tiling.layout.m, tiling.base_m);
    let cols = ceil_div(tiling.layout.n, tiling.base_n);
    let band_a = input_bytes(&choice.shape, tiling.base_m * tiling.layout.k);
    let band_b = input_bytes(&choice.shape, tiling.base_n * tiling.layout.k);
    // A has half of L2, and whatever B leaves of the other half.
    let for_a = resources.l2 - min(cols, resources.l2 / 2 / band_b) * band_b;
    let height = even_part(rows, max(for_a / band_a, window_rows(resources.cores)));
    let for_b = resources.l2 - min(height * band_a, resources.l2);
    let width = even_part(cols, max(for_b / band_b, ceil_div(resources.cores, height)));
    Order { swizzle: SWIZZLE_DIAGONAL, rows: height, cols: width, deal: DEAL_TURNS }
}

/// Whether blocks of `choice` are too few for the cores.
pub fn few_blocks(choice: &Choice, resources: &Resources) -> Condition {
    below(block_count(&choice.tiling), resources.cores)
}

/// asw, or asw_reduced with one core a block.
pub fn sliding_choice(
    shape: &Shape,
    layout: &Layout,
    resources: &Resources,
    figures: &Figures,
) -> Choice {
    let mut choice = full_block_choice(shape, layout, resources);
    if few_blocks(&choice, resources).met {
        choice.branch = BRANCH_ASW_REDUCED;
    }
    let l2 = l2_conditions(shape, layout, resources, figures);
    // Output that would push inputs out goes straight to GM, unless GM cannot keep up with it:
    // then L2 is worth more as its buffer than as a home for inputs this short.
    if !l2.all_bytes.met && !l2.write_bound_k.met {
        choice.tiling.bypass.c = 1;
    }
    if !l2.input_bytes.met {
        choice.tiling.order = resident_regions(&choice, resources);
    }
    placed_in_l1(&choice, resources)
}

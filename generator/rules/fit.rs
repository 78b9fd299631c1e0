//! Fits the plan of an interval's largest M to a smaller one. No buffer, block count or workspace
//! grows, so a plan that holds at the top holds below it.

use super::arith::{aligned, ceil_div, min, padded};
use super::choice::{Choice, Resources};
use super::layout::folded;
use super::memory::placed_in_l1;
use super::order::{block_count, piece_count};
use super::shape::{Shape, grain_m};
use super::special::special_choice;
use super::split::split_along_k;
use super::tiling::Layout;

/// The caller's layout, with a single row or column turned round where that of `top` is.
pub fn turned_like(top: &Choice, shape: &Shape, stored: &Layout) -> Layout {
    let mut layout = *stored;
    if top.shape.trans_a != shape.trans_a {
        layout.pitch_a = shape.k;
    }
    if top.shape.trans_b != shape.trans_b {
        layout.pitch_b = shape.k;
    }
    layout
}

pub fn is_folded(choice: &Choice) -> bool {
    choice.tiling.layout.m != choice.shape.m
}

fn layout_like(top: &Choice, shape: &Shape, stored: &Layout) -> Layout {
    let mut layout = turned_like(top, shape, stored);
    if is_folded(top) {
        layout = folded(&layout);
    }
    // Groups along M have one output matrix between them.
    layout.batches = top.tiling.layout.batches;
    layout
}

/// How many of `count` blocks are cut: those past the whole blocks of `top`, or else the last wave.
fn blocks_to_cut(top: &Choice, count: u64) -> u64 {
    let whole = block_count(&top.tiling) - top.tiling.split.blocks;
    if count > whole {
        return count - whole;
    }
    min(top.tiling.split.blocks, (count - 1) % top.tiling.cores + 1)
}

/// `top` for the M of `shape`, which is at least 1. Either its blocks keep their height and there are
/// fewer, or as many rows of blocks share M evenly.
pub fn fitted(
    top: &Choice,
    keeps_height: bool,
    shape: &Shape,
    stored: &Layout,
    resources: &Resources,
) -> Choice {
    if shape.m == top.shape.m {
        return *top;
    }
    let mut fit = *top;
    let mut within = *resources;
    fit.shape.m = shape.m;
    fit.tiling.layout = layout_like(top, shape, stored);
    if !top.family.on_cube {
        within.vector_cores = top.tiling.cores;
        return special_choice(&fit.shape, &fit.tiling.layout, &within);
    }
    if top.family.reads_groups {
        // Blocks shrink on the device. Stretched ones need the slots of a whole square.
        if padded(shape.m) < top.tiling.base_m {
            fit.tiling.groups.stretch = 0;
        }
        return placed_in_l1(&fit, resources);
    }
    if !keeps_height {
        let rows = ceil_div(top.tiling.layout.m, top.tiling.base_m);
        fit.tiling.base_m = aligned(ceil_div(fit.tiling.layout.m, rows), grain_m(&fit.shape));
    }
    let cut = blocks_to_cut(top, block_count(&fit.tiling));
    fit.tiling.split.blocks = cut;
    if top.family.splits_k {
        within.cores = top.tiling.cores;
        fit = split_along_k(&fit, &within, cut, top.tiling.split.slice_k);
        fit.branch = top.branch;
    } else if !top.family.deals_batches {
        fit.tiling.cores = min(top.tiling.cores, piece_count(&fit.tiling));
    }
    placed_in_l1(&fit, resources)
}

//! The analysis's decision list. It buys parallelism in the order of its price: splitting batches
//! is free, M and N cost repeated reads, and K costs a reduce.

use super::analysis_asw::sliding_choice;
use super::analysis_block::full_block_choice;
use super::analysis_iter::{L1_FORM_NONE, iter_conditions, iterating_choice, l1_form};
use super::analysis_merge::{FEWEST_MERGED, merged_batches, merging_choice};
use super::analysis_stream::{slice_count, slicing_choice};
use super::analysis_terms::{Condition, Figures, at_most};
use super::choice::{BRANCH_TO_MATMUL, Choice, Resources};
use super::grouped::full_grouped_choice;
use super::layout::{can_fold, folded};
use super::shape::{Shape, must_stream};
use super::special::{has_plain_vectors, special_choice};
use super::tiling::Layout;

/// Whether K is short enough for the vector cores.
pub fn vector_k(shape: &Shape, figures: &Figures) -> Condition {
    at_most(shape.k, if figures.vector_buffers_fit { 1 } else { 0 })
}

/// The problem as one matrix if all its batches fold into M, and else as it is stored.
pub fn plain_layout(shape: &Shape, stored: &Layout) -> Layout {
    if can_fold(shape, stored) && stored.axis0.count == stored.batches {
        return folded(stored);
    }
    *stored
}

/// Whether `layout` is a plain matmul.
pub fn single_matrix(layout: &Layout) -> Condition {
    at_most(layout.batches, 1)
}

/// The first branch whose conditions hold. The output must not be empty.
pub fn analysis_choice(
    shape: &Shape,
    stored: &Layout,
    resources: &Resources,
    figures: &Figures,
) -> Choice {
    if shape.groups > 0 {
        return full_grouped_choice(shape, stored, resources);
    }
    if vector_k(shape, figures).met && has_plain_vectors(shape, stored) {
        return special_choice(shape, stored, resources);
    }
    let layout = plain_layout(shape, stored);
    let merged = merged_batches(shape, &layout, resources, figures);
    if merged >= FEWEST_MERGED {
        return merging_choice(shape, &layout, resources, merged);
    }
    let form = if must_stream(shape) {
        L1_FORM_NONE
    } else {
        l1_form(&iter_conditions(shape, &layout, resources, figures))
    };
    if form != L1_FORM_NONE {
        return iterating_choice(shape, &layout, resources, figures, form);
    }
    let grid_k = slice_count(&full_block_choice(shape, &layout, resources), resources, figures);
    let mut choice = if grid_k > 1 {
        slicing_choice(shape, &layout, resources, grid_k)
    } else {
        sliding_choice(shape, &layout, resources, figures)
    };
    if single_matrix(&layout).met {
        choice.branch = BRANCH_TO_MATMUL;
    }
    choice
}

/// A choice that needs only the general kernels: asw or grouped with UnitFlag, or the vector kernel
/// if K is 0. The output must not be empty.
pub fn general_choice(
    shape: &Shape,
    stored: &Layout,
    resources: &Resources,
    figures: &Figures,
) -> Choice {
    if shape.groups > 0 {
        return full_grouped_choice(shape, stored, resources);
    }
    if shape.k == 0 {
        return special_choice(shape, stored, resources);
    }
    sliding_choice(shape, &plain_layout(shape, stored), resources, figures)
}

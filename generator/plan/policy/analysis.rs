//! The first branch whose entry conditions hold. The list itself is in `rules/analysis.rs`, where
//! the emitted host code shares it.

use crate::plan::figures::figures_of;
use crate::plan::request::Request;
use crate::rules::analysis::{analysis_choice, plain_layout, single_matrix};
use crate::rules::analysis_asw::sliding_choice;
use crate::rules::analysis_block::full_block_choice;
use crate::rules::analysis_iter::{L1_FORM_NONE, iter_conditions, iterating_choice, l1_form};
use crate::rules::analysis_stream::{slice_count, slicing_choice};
use crate::rules::choice::{BRANCH_TO_MATMUL, Choice};
use crate::rules::shape::must_stream;

/// The list's choice, and then what each later step would choose if pins ruled out those before.
pub(super) fn strategies(request: &Request) -> Vec<Choice> {
    let (shape, resources) = (&request.shape, &request.resources);
    let figures = &figures_of(&request.target.chip);
    let stored = &request.stored_layout();
    let mut choices = vec![analysis_choice(shape, stored, resources, figures)];
    if request.pins.is_empty() || shape.k == 0 || shape.groups > 0 {
        return choices;
    }
    let layout = &plain_layout(shape, stored);
    let form = l1_form(&iter_conditions(shape, layout, resources, figures));
    if form != L1_FORM_NONE && !must_stream(shape) {
        choices.push(iterating_choice(shape, layout, resources, figures, form));
    }
    let grid_k = slice_count(&full_block_choice(shape, layout, resources), resources, figures);
    let sliced = (grid_k > 1).then(|| slicing_choice(shape, layout, resources, grid_k));
    for mut choice in sliced.into_iter().chain([sliding_choice(shape, layout, resources, figures)])
    {
        if single_matrix(layout).met {
            choice.branch = BRANCH_TO_MATMUL;
        }
        choices.push(choice);
    }
    choices
}

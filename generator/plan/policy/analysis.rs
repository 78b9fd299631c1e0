//! The first branch whose entry conditions hold. The list itself is in `rules/analysis.rs`, where
//! the emitted host code shares it.

use cubesmith_verify::{Chip, Dtype};

use crate::plan::capacity::VECTOR_KERNEL_UB_BYTES;
use crate::plan::request::Request;
use crate::rules::analysis::{analysis_choice, plain_layout, single_matrix};
use crate::rules::analysis_asw::sliding_choice;
use crate::rules::analysis_block::full_block_choice;
use crate::rules::analysis_iter::{L1_FORM_NONE, iter_conditions, iterating_choice, l1_form};
use crate::rules::analysis_stream::{slice_count, slicing_choice};
use crate::rules::analysis_terms::{CubeRatios, Figures, THOUSANDTHS};
use crate::rules::choice::{BRANCH_TO_MATMUL, Choice};
use crate::rules::shape::ACCUMULATOR_BYTES;

/// The analysis's figures for `chip`, in the integers that the rules take.
pub(crate) fn figures_of(chip: &Chip) -> Figures {
    let thousandths = |ratio: f64| (ratio * THOUSANDTHS as f64).round() as u64;
    // A partial sum is written to L2, read back and added. In picoseconds, as rates are in tera.
    let reduce_time =
        2.0 * ACCUMULATOR_BYTES as f64 / chip.l2_tbps + 1.0 / chip.analysis_vector_tflops;
    let ratios = |dtype| {
        // The analysis gives only the 16-bit peak; the other types keep their share of it.
        let tflops =
            chip.analysis_cube_tflops * chip.macs_per_cycle(dtype) / chip.fp16_macs_per_cycle;
        let core_macs = tflops / 2.0 / chip.cube_cores as f64;
        // Beyond any K, and small enough that no rule overflows.
        let bounded = |ratio: f64| thousandths(ratio.min(u32::MAX.into()));
        CubeRatios {
            flop_per_byte: bounded(tflops / chip.gm_tbps),
            reduce_steps: bounded(core_macs * reduce_time),
        }
    };
    Figures {
        narrow: ratios(Dtype::Fp16),
        fp32: ratios(Dtype::Fp32),
        hf32: ratios(Dtype::Hf32),
        min_tile_bytes: chip.analysis_min_tile_bytes,
        min_core_bytes: chip.analysis_min_core_bytes,
        min_balance: thousandths(chip.analysis_min_balance),
        vector_buffers_fit: chip.ub_bytes >= VECTOR_KERNEL_UB_BYTES,
    }
}

/// The list's choice, and then what each later step would choose if pins ruled out those before.
pub(super) fn strategies(request: &Request) -> Vec<Choice> {
    let (shape, resources) = (&request.shape, &request.resources);
    let figures = &figures_of(&request.target.chip);
    let stored = &request.stored_layout();
    let mut choices = vec![analysis_choice(shape, stored, resources, figures)];
    if request.pins.is_empty() || shape.k == 0 {
        return choices;
    }
    let layout = &plain_layout(shape, stored);
    let form = l1_form(&iter_conditions(shape, layout, resources, figures));
    if form != L1_FORM_NONE {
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

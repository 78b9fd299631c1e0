//! What bounds a problem, and what each way of spreading it over the cores costs.

use serde::Serialize;

use super::rounding::rounded;
use crate::plan::figures::figures_of;
use crate::plan::request::Request;
use crate::rules::analysis_terms::{THOUSANDTHS, balance_point};
use crate::rules::choice::Choice;
use crate::rules::shape::{ACCUMULATOR_BYTES, input_bytes};

/// In FLOP for each input element.
#[derive(Serialize)]
pub(super) struct Intensity {
    /// If every input is read once; a broadcast operand counts once.
    pub flop_per_element: f64,
    /// Where the cubes and GM take the same time.
    pub balance_point: f64,
    /// The same at the peak that the `analysis` policy assumes.
    pub analysis_balance_point: f64,
    pub bound_by: &'static str,
}

/// The traffic that one more cut of an axis adds, over the whole problem.
#[derive(Serialize)]
pub(super) struct SplitPrice {
    pub axis: &'static str,
    /// How many parts the plan has along it.
    pub parts: u64,
    pub bytes_per_cut: u64,
    /// Those bytes at L2's bandwidth.
    pub us_per_cut: f64,
    pub cause: &'static str,
}

pub(super) fn intensity(request: &Request) -> Intensity {
    let (problem, chip) = (request.problem, &request.target.chip);
    let elements = (problem.a_elements() + problem.b_elements()).max(1);
    let flop_per_element = problem.flop() / elements as f64;
    let peak = 2.0 * request.resources.cores as f64 * chip.macs_per_cycle(problem.dtype);
    let balance = peak / chip.gm_bytes_per_cycle() * problem.dtype.bits() as f64 / 8.0;
    let assumed = balance_point(&request.shape, &figures_of(chip));
    Intensity {
        flop_per_element: rounded(flop_per_element),
        balance_point: rounded(balance),
        analysis_balance_point: assumed as f64 / THOUSANDTHS as f64,
        bound_by: if flop_per_element < balance { "memory" } else { "compute" },
    }
}

pub(super) fn split_prices(request: &Request, choice: &Choice) -> Vec<SplitPrice> {
    let (problem, chip) = (request.problem, &request.target.chip);
    let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
    let price = |axis, parts, bytes_per_cut: u64, cause| SplitPrice {
        axis,
        parts,
        bytes_per_cut,
        us_per_cut: rounded(
            bytes_per_cut as f64 / chip.l2_bytes_per_cycle() / chip.cycles_per_us(),
        ),
        cause,
    };

    let stored = request.stored_layout();
    let axes = [stored.axis0, stored.axis1, stored.axis2, stored.axis3];
    let batch_cuts = axes.iter().filter(|axis| axis.count > 1).map(|axis| {
        match (axis.stride_a, axis.stride_b) {
            (0, 1..) => (problem.a_bytes(), "the batches share A, which is read again"),
            (1.., 0) => (problem.b_bytes(), "the batches share B, which is read again"),
            _ => (0, "batches share nothing"),
        }
    });
    let (batch_bytes, batch_cause) = batch_cuts.min().unwrap_or((0, "there is one batch"));
    let read_again = |extent: u64| input_bytes(&request.shape, layout.batches * extent * layout.k);
    vec![
        price("batch", layout.batches, batch_bytes, batch_cause),
        price("m", layout.m.div_ceil(tiling.base_m), read_again(layout.n), "B is read again"),
        price("n", layout.n.div_ceil(tiling.base_n), read_again(layout.m), "A is read again"),
        price(
            "k",
            tiling.split.grid_k,
            2 * problem.c_elements() * ACCUMULATOR_BYTES,
            "fp32 partial sums are written and read back, and cores wait for each other",
        ),
    ]
}

//! Improves a candidate one knob at a time.

use super::knobs::{Hold, Knobs, Walk};
use super::pipeline::complete;
use crate::plan::Kernel;
use crate::plan::cost::{self, Estimate};
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::rules::Tiling;
use crate::rules::choice::Choice;
use crate::rules::order::block_count;

/// A change must gain this much: below it the closed form cannot tell, and the usual form is kept.
const LEAST_GAIN: f64 = 0.002;

/// A choice that holds, with its cost.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Candidate {
    pub choice: Choice,
    pub estimate: Estimate,
    knobs: Knobs,
}

impl Candidate {
    fn new(request: &Request, skeleton: &Choice, knobs: Knobs) -> Result<Self, Rejection> {
        let choice = complete(request, skeleton, &knobs)?;
        Ok(Self { choice, estimate: cost::estimate(&choice, request.target), knobs })
    }

    /// The first `count` skeletons that hold; if none does, why the first did not, or else `none`.
    pub fn first(
        request: &Request,
        count: usize,
        none: Rejection,
        skeletons: impl IntoIterator<Item = Result<Choice, Rejection>>,
    ) -> Result<Vec<Self>, Rejection> {
        let mut reason = None;
        let built =
            skeletons.into_iter().map(|skeleton| Self::new(request, &skeleton?, Knobs::default()));
        let holding =
            built.filter_map(|built| built.map_err(|why| *reason.get_or_insert(why)).ok());
        let candidates: Vec<Self> = holding.take(count).collect();
        if candidates.is_empty() { Err(reason.unwrap_or(none)) } else { Ok(candidates) }
    }

    /// Takes `knobs` if they are faster, and says whether they were.
    fn attempt(&mut self, request: &Request, knobs: Knobs) -> bool {
        let skeleton = Choice { tiling: Tiling { db_l0c: 1, ..self.choice.tiling }, ..self.choice };
        match Self::new(request, &skeleton, knobs) {
            Ok(other) if other.estimate.total_us < self.estimate.total_us * (1.0 - LEAST_GAIN) => {
                *self = other;
                true
            }
            _ => false,
        }
    }
}

/// Orders that let a core keep an operand, with what it keeps.
const REUSES: [(Walk, [Hold; 2]); 8] = {
    use Hold::{Chunk, Matrix, Panel};
    [
        (Walk::Window, [Panel, Chunk]),
        (Walk::Window, [Chunk, Panel]),
        (Walk::RowRuns, [Panel, Chunk]),
        (Walk::ColumnRuns, [Chunk, Panel]),
        (Walk::Window, [Matrix, Chunk]),
        (Walk::Window, [Chunk, Matrix]),
        (Walk::RowRuns, [Panel, Matrix]),
        (Walk::ColumnRuns, [Matrix, Panel]),
    ]
};

pub(crate) fn refine(request: &Request, best: &mut Candidate) {
    let kernel = Kernel::of(&best.choice);
    if kernel == Kernel::Special {
        return;
    }
    let (problem, tiling) = (request.problem, best.choice.tiling);
    let several_rounds = block_count(&tiling) > tiling.cores;
    let start = best.knobs;
    if several_rounds && matches!(kernel, Kernel::Asw | Kernel::IterBatchStreamed) {
        let panel_fits = |side: usize| {
            [tiling.base_m, tiling.base_n][side] * problem.k * problem.dtype.bytes()
                < request.resources.l1
        };
        for (walk, hold) in REUSES {
            if (0..2).all(|side| hold[side] == Hold::Chunk || panel_fits(side)) {
                best.attempt(request, Knobs { walk, hold, ..start });
            }
        }
    }
    if problem.a_bytes() + problem.b_bytes() + problem.c_bytes() > request.resources.l2 {
        if best.knobs.walk == Walk::Window && several_rounds && tiling.layout.m > tiling.base_m {
            for walk in [
                Walk::Diagonal,
                Walk::WindowOf(2 * tiling.order.rows),
                Walk::WindowOf(4 * tiling.order.rows),
            ] {
                best.attempt(request, Knobs { walk, ..best.knobs });
            }
        }
        best.attempt(request, Knobs { bypass_output: true, ..best.knobs });
        best.attempt(request, Knobs { other_input_hint: true, ..best.knobs });
    }
    if kernel != Kernel::IterBatch {
        for step in [-1, 1] {
            while best.attempt(request, Knobs { deeper: best.knobs.deeper + step, ..best.knobs }) {}
            if best.knobs.deeper != 0 {
                break;
            }
        }
    }
    if several_rounds {
        best.attempt(request, Knobs { other_l0c_form: true, ..best.knobs });
    }
}

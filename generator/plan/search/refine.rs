//! Improves a candidate one knob at a time.

use cubesmith_verify::L2State;

use super::knobs::{Hold, Knobs, Walk};
use super::pipeline::complete;
use crate::plan::cost::estimate::Estimate;
use crate::plan::family;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::rules::choice::Choice;
use crate::rules::layout::{matrices_of_a, matrices_of_b};
use crate::rules::memory::longest_k;
use crate::rules::order::block_count;
use crate::rules::shape::input_bytes;
use crate::rules::vector::may_go_through_ub;

/// A change must gain this much: below it the closed form cannot tell, and the usual form is kept.
const LEAST_GAIN: f64 = 0.002;
/// Relieving MTE2, or Fixpipe, seldom changes which block size wins if it is busy for less than this
/// share of the time, so that waits for the finalists. The cube may wait for all of Fixpipe's time.
const DECISIVE_SHARES: [f64; 2] = [0.2, 0.02];

/// A choice that holds, with its cost.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Candidate {
    pub choice: Choice,
    pub estimate: Estimate,
    knobs: Knobs,
    /// Whether keeping an operand, and the route through UB, are still to be tried.
    untried: [bool; 2],
}

impl Candidate {
    fn new(request: &Request, skeleton: &Choice, knobs: Knobs) -> Result<Self, Rejection> {
        let choice = complete(request, skeleton, &knobs)?;
        Ok(Self { choice, estimate: family::estimate(&choice, request), knobs, untried: [true; 2] })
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
        let mut candidates: Vec<Self> = holding.take(count).collect();
        for candidate in &mut candidates {
            candidate.try_staggering(request);
            candidate.relieve_pipes(request, DECISIVE_SHARES);
        }
        if candidates.is_empty() { Err(reason.unwrap_or(none)) } else { Ok(candidates) }
    }

    /// Takes `knobs` if they are faster, and says whether they were.
    fn attempt(&mut self, request: &Request, knobs: Knobs) -> bool {
        // It is matched by reference because a choice is large enough for its copies to show.
        let Ok(choice) = &complete(request, &self.choice, &knobs) else { return false };
        if *choice == self.choice {
            return false;
        }
        let estimate = family::estimate(choice, request);
        let is_faster = estimate.total_us < self.estimate.total_us * (1.0 - LEAST_GAIN);
        if is_faster {
            (self.choice, self.estimate, self.knobs) = (*choice, estimate, knobs);
        }
        is_faster
    }

    /// Tries what spares MTE2 and what spares Fixpipe, once each, if the pipe is busy for its share
    /// of the time.
    fn relieve_pipes(&mut self, request: &Request, shares: [f64; 2]) {
        if self.untried[0] && self.estimate.mte2_us >= shares[0] * self.estimate.total_us {
            self.untried[0] = false;
            self.try_keeping(request);
        }
        if self.untried[1] && self.estimate.fixpipe_us >= shares[1] * self.estimate.total_us {
            self.untried[1] = false;
            self.try_through_ub(request);
        }
    }

    fn try_staggering(&mut self, request: &Request) {
        if self.estimate.is_contested {
            self.attempt(request, Knobs { stagger: true, ..self.knobs });
        }
    }

    /// Fixpipe is slow on rows of C that start inside a sector, and the vector cores are not.
    fn try_through_ub(&mut self, request: &Request) {
        let Choice { tiling, shape, family, .. } = &self.choice;
        let cut = if tiling.base_n < tiling.layout.n { tiling.base_n } else { 0 };
        let starts = (tiling.layout.pitch_c * shape.out_bytes) | (cut * shape.out_bytes);
        let is_unaligned = !starts.is_multiple_of(request.target.chip.sector_bytes);
        if is_unaligned && may_go_through_ub(shape, family) && request.pins.leave_out_path_free() {
            self.attempt(request, Knobs { through_ub: true, ..self.knobs });
        }
    }

    /// Tries the orders that let a core keep an operand in L1.
    fn try_keeping(&mut self, request: &Request) {
        let Choice { tiling, family, .. } = &self.choice;
        if !family.keeps_operands || block_count(tiling) <= tiling.cores {
            return;
        }
        let Choice { tiling, shape, .. } = self.choice;
        let layout = &tiling.layout;
        let fit = |rows: u64| input_bytes(&shape, rows * layout.k) < request.resources.l1;
        let (bases, extents) = ([tiling.base_m, tiling.base_n], [layout.m, layout.n]);
        let is_broadcast = [matrices_of_a, matrices_of_b].map(|of| of(layout) < layout.batches);
        let is_reused = |side: usize| extents[1 - side] > bases[1 - side] || is_broadcast[side];
        let start = Knobs { through_ub: self.knobs.through_ub, ..Knobs::default() };
        for side in (0..2).filter(|&side| fit(bases[side]) && is_reused(side)) {
            let (other, ring) = (1 - side, [&tiling.a, &tiling.b][side]);
            let holding =
                |kept: Hold, beside: Hold| if side == 0 { [kept, beside] } else { [beside, kept] };
            let mut attempt = |walk, hold| self.attempt(request, Knobs { walk, hold, ..start });
            let runs = [Walk::RowRuns, Walk::ColumnRuns][side];
            let count = extents[side].div_ceil(bases[side]);
            if count > 1 && tiling.cores.is_multiple_of(count) {
                attempt([Walk::Columns, Walk::Rows][side], holding(Hold::Panel, Hold::Chunk));
            } else if (side == 0 || count == 1) && ring.slots * ring.k < layout.k {
                attempt(Walk::Window, holding(Hold::Panel, Hold::Chunk));
            }
            if extents[other] > bases[other] || layout.batches > 1 {
                attempt(runs, holding(Hold::Panel, Hold::Chunk));
            }
            if extents[other] > bases[other] && fit(bases[side] + extents[other]) {
                attempt(runs, holding(Hold::Panel, Hold::Matrix));
            }
            if count > 1 && fit(extents[side]) {
                attempt(Walk::Window, holding(Hold::Matrix, Hold::Chunk));
            }
        }
    }
}

pub(crate) fn refine(request: &Request, best: &mut Candidate) {
    if !best.choice.family.on_cube {
        return;
    }
    best.relieve_pipes(request, [0.0; 2]);
    let tiling = best.choice.tiling;
    let several_rounds = block_count(&tiling) > tiling.cores;
    let beyond_l2 = request.tensor_bytes > request.resources.l2;
    if best.knobs.walk == Walk::Window && several_rounds && tiling.layout.m > tiling.base_m {
        let usual = tiling.order.rows;
        let others = [Walk::WindowOf(2 * usual), Walk::WindowOf(usual.div_ceil(2))];
        let for_l2 = [Walk::Diagonal, Walk::WindowOf(4 * usual)].into_iter().filter(|_| beyond_l2);
        for walk in others.into_iter().chain(for_l2) {
            best.attempt(request, Knobs { walk, ..best.knobs });
        }
    }
    if beyond_l2 || request.target.l2 == L2State::Dirty {
        for side in 0..2 {
            let mut knobs = best.knobs;
            knobs.other_input_hint[side] = true;
            best.attempt(request, knobs);
        }
        best.attempt(request, Knobs { bypass_output: true, ..best.knobs });
    }
    best.try_staggering(request);
    if !best.choice.family.holds_batches {
        let holds_all_k = tiling.a.k >= longest_k(&best.choice);
        for step in [-1, 1].into_iter().filter(|&step| step < 0 || !holds_all_k) {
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

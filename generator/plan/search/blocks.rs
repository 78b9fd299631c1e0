//! The block sizes worth trying, and a shortlist of the best.

use std::cell::Cell;

use super::refine::Candidate;
use super::view::View;
use crate::plan::cost::screen::{Axis, BlockSize, Screen};
use crate::plan::pin::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::rules::arith::aligned;
use crate::rules::choice::Choice;
use crate::rules::memory::most_epilogue_cols;
use crate::rules::shape::{ACCUMULATOR_BYTES, elements_in, fixed_depth, grain_k, grain_m, grain_n};

/// With this many blocks a core, narrow blocks have nothing left to even out.
const MANY_ROUNDS: u64 = 12;
const NARROW: u64 = 64;

/// One size of block.
pub(crate) struct Size {
    pub rows: u64,
    pub cols: u64,
    /// Blocks in one output matrix, and in all.
    pub per_batch: u64,
    pub count: u64,
    pub cost: BlockSize,
}

/// Every size of block that fits L0C, the largest first.
pub(crate) struct Blocks<'a> {
    pub screen: Screen<'a>,
    pub view: &'a View,
    pub sizes: Vec<Size>,
    /// The lowest rough cost of any branch so far.
    lowest: Cell<f64>,
}

impl<'a> Blocks<'a> {
    pub fn new(request: &'a Request, view: &'a View) -> Self {
        let (resources, layout) = (&request.resources, &view.layout);
        let screen = Screen::new(request.target, &view.shape, layout, resources.cores);
        let least_depth =
            if view.shape.one_order { fixed_depth(&view.shape) } else { grain_k(&view.shape) };
        let in_l0 = |bytes: u64| elements_in(&view.shape, bytes / 2) / least_depth;
        let in_table =
            if view.shape.bias { resources.bias_table / 2 / ACCUMULATOR_BYTES } else { u64::MAX };
        let rows =
            extents(request, Pin::BaseM, layout.m, grain_m(&view.shape), in_l0(resources.l0a));
        let cols = extents(
            request,
            Pin::BaseN,
            layout.n,
            grain_n(&view.shape),
            most_epilogue_cols(&view.shape, u64::MAX).min(in_l0(resources.l0b)).min(in_table),
        );
        let rows: Vec<Axis> = rows.into_iter().map(|size| screen.along_m(size)).collect();
        let cols: Vec<Axis> = cols.into_iter().map(|size| screen.along_n(size)).collect();

        let is_pinned = request.pins.limit_blocks();
        let mut sizes = Vec::with_capacity(rows.len() * cols.len());
        for m in &rows {
            for (at, n) in cols.iter().enumerate() {
                // A pinned block that cannot fit goes on, to be refused with its reason.
                let last_resort = is_pinned && at + 1 == cols.len();
                if m.size * n.size * ACCUMULATOR_BYTES > resources.l0c && !last_resort {
                    continue;
                }
                let (per_batch, count) = (m.count * n.count, layout.batches * m.count * n.count);
                let narrow = m.size < NARROW && m.count > 1 || n.size < NARROW && n.count > 1;
                let is_needless = narrow && count > MANY_ROUNDS * resources.cores;
                if is_needless && !request.is_wide && !sizes.is_empty() {
                    continue;
                }
                let cost = screen.block(m, n, count);
                sizes.push(Size { rows: m.size, cols: n.size, per_batch, count, cost });
            }
        }
        Self { screen, view, sizes, lowest: Cell::new(f64::INFINITY) }
    }
}

/// In descending order: the least size for each number of blocks, and sizes that keep rows aligned.
fn extents(request: &Request, pin: Pin, extent: u64, grain: u64, most: u64) -> Vec<u64> {
    if let Some(size) = request.pins.get(pin) {
        return vec![size];
    }
    let sector = elements_in(&request.shape, request.target.chip.sector_bytes);
    let steps = aligned(extent, grain).min(most) / grain;
    let is_even = |size: u64| aligned(extent.div_ceil(extent.div_ceil(size)), grain) == size;
    let all = (1..=steps.max(1)).rev().map(|step| step * grain);
    all.filter(|&size| size.is_multiple_of(sector) || is_even(size)).collect()
}

/// Proposals ranked by the rough cost, of which only the best few are built and costed in full.
pub(crate) struct Shortlist<'a> {
    proposals: Vec<(f64, &'a Size, u64)>,
    lowest: f64,
    lowest_of_all: &'a Cell<f64>,
    /// How much dearer than the cheapest of any branch a proposal may be, unless it is this
    /// branch's best. Pins may rule out the cheap ones.
    slack: f64,
    length: usize,
}

impl<'a> Shortlist<'a> {
    pub fn new(request: &Request, blocks: &'a Blocks, length: usize) -> Self {
        let (slack, length) =
            if request.is_wide { (f64::INFINITY, 8 * length) } else { (1.15, length) };
        let lowest_of_all = &blocks.lowest;
        Self { proposals: Vec::new(), lowest: f64::INFINITY, lowest_of_all, slack, length }
    }

    pub fn has_room_for(&self, cycles: f64) -> bool {
        cycles <= self.lowest || cycles <= self.lowest_of_all.get() * self.slack
    }

    /// `parts` is the number of pieces or slices in a block that is cut.
    pub fn offer(&mut self, cycles: f64, size: &'a Size, parts: u64) {
        if self.has_room_for(cycles) {
            self.lowest = self.lowest.min(cycles);
            self.lowest_of_all.set(self.lowest_of_all.get().min(cycles));
            self.proposals.push((cycles, size, parts));
        }
    }

    /// The best proposals that hold; if none does, why the best did not, or else `none`.
    pub fn build(
        mut self,
        request: &Request,
        none: Rejection,
        skeleton: impl Fn(&Size, u64) -> Result<Choice, Rejection>,
    ) -> Result<Vec<Candidate>, Rejection> {
        self.proposals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let close = self.proposals.iter().filter(|it| self.has_room_for(it.0)).count();
        // The rough cost errs alike for sizes that are alike, so the third of a kind waits its turn.
        let mut seen = [0; u64::BITS as usize];
        self.proposals[..close].sort_by_cached_key(|(_, size, _)| {
            let kind = (size.rows * size.cols).ilog2() as usize;
            seen[kind] += 1;
            (seen[kind] - 1) / 2
        });
        let skeletons = self.proposals.iter().map(|proposal| skeleton(proposal.1, proposal.2));
        Candidate::first(request, self.length.min(close.max(1)), none, skeletons)
    }
}

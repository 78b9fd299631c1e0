//! The block sizes worth trying, and a shortlist of the best.

use super::refine::Candidate;
use super::view::View;
use crate::plan::cost::{Axis, Screen};
use crate::plan::pins::Pin;
use crate::plan::rejection::Rejection;
use crate::plan::request::Request;
use crate::rules::arith::{FRACTAL, padded};
use crate::rules::choice::{ACCUMULATOR_BYTES, Choice};

/// With this many blocks a core, narrow blocks have nothing left to even out.
const MANY_ROUNDS: u64 = 12;
const NARROW: u64 = 128;

/// Every pair of block sizes that fits L0C.
pub(crate) struct Blocks<'a> {
    pub screen: Screen<'a>,
    pub view: &'a View,
    request: &'a Request<'a>,
    rows: Vec<Axis>,
    cols: Vec<Axis>,
}

impl<'a> Blocks<'a> {
    pub fn new(request: &'a Request, view: &'a View) -> Self {
        let (resources, layout) = (&request.resources, &view.layout);
        let screen = Screen::new(request.target, &view.shape, layout);
        let in_l0 = |bytes: u64| bytes / 2 / (FRACTAL * view.shape.in_bytes);
        let in_table =
            if view.shape.bias { resources.bias_table / 2 / ACCUMULATOR_BYTES } else { u64::MAX };
        let rows = sizes(request, Pin::BaseM, layout.m, in_l0(resources.l0a));
        let cols = sizes(request, Pin::BaseN, layout.n, in_l0(resources.l0b).min(in_table));
        let rows = rows.into_iter().map(|size| screen.along_m(size)).collect();
        let cols = cols.into_iter().map(|size| screen.along_n(size)).collect();
        Self { screen, view, request, rows, cols }
    }

    /// Calls `visit` with each pair and its number of blocks, the largest blocks first.
    pub fn for_each(&self, mut visit: impl FnMut(&Axis, &Axis, u64)) {
        let (resources, layout) = (&self.request.resources, &self.view.layout);
        let most_elements = resources.l0c / ACCUMULATOR_BYTES;
        let pinned = !self.request.pins.is_empty();
        for m in &self.rows {
            for n in &self.cols {
                // A pinned block that cannot fit goes on, to be refused with its reason.
                let last_resort =
                    pinned && self.cols.last().is_some_and(|last| last.size == n.size);
                if m.size * n.size > most_elements && !last_resort {
                    continue;
                }
                let count = layout.batches * m.count * n.count;
                let narrow = m.size < NARROW && m.count > 1 || n.size < NARROW && n.count > 1;
                let largest = m.size == self.rows[0].size;
                if narrow
                    && count > MANY_ROUNDS * resources.cores
                    && !pinned
                    && !(largest && n.size == self.cols[0].size)
                {
                    break;
                }
                visit(m, n, count);
            }
        }
    }
}

/// In descending order: the least size for each number of blocks, and sizes that keep rows aligned.
fn sizes(request: &Request, pin: Pin, extent: u64, most: u64) -> Vec<u64> {
    if let Some(size) = request.pins.get(pin) {
        return vec![size];
    }
    let aligned = request.target.chip.sector_bytes / request.shape.in_bytes;
    let steps = padded(extent).min(most) / FRACTAL;
    let is_even = |size: u64| padded(extent.div_ceil(extent.div_ceil(size))) == size;
    let all = (1..=steps.max(1)).rev().map(|step| step * FRACTAL);
    all.filter(|&size| size.is_multiple_of(aligned) || is_even(size)).collect()
}

/// Proposals ranked by the rough cost, of which only the best few are built and costed in full.
pub(crate) struct Shortlist<T> {
    proposals: Vec<(f64, T)>,
    lowest: f64,
    /// How much dearer than the cheapest a proposal may be. Pins may rule out the cheap ones.
    slack: f64,
    length: usize,
}

impl<T> Shortlist<T> {
    pub fn new(request: &Request, length: usize) -> Self {
        let (slack, length) =
            if request.pins.is_empty() { (1.25, length) } else { (f64::INFINITY, 8 * length) };
        Self { proposals: Vec::new(), lowest: f64::INFINITY, slack, length }
    }

    pub fn has_room_for(&self, cycles: f64) -> bool {
        cycles <= self.lowest * self.slack
    }

    pub fn offer(&mut self, cycles: f64, proposal: T) {
        if self.has_room_for(cycles) {
            self.lowest = self.lowest.min(cycles);
            self.proposals.push((cycles, proposal));
        }
    }

    /// The best proposals that hold; if none does, why the best did not, or else `none`.
    pub fn build(
        mut self,
        request: &Request,
        none: Rejection,
        skeleton: impl Fn(&T) -> Result<Choice, Rejection>,
    ) -> Result<Vec<Candidate>, Rejection> {
        self.proposals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let skeletons = self.proposals.iter().map(|proposal| skeleton(&proposal.1));
        Candidate::first(request, self.length, none, skeletons)
    }
}

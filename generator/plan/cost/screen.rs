//! A rough cost of a block size, a few dozen operations each, that picks the sizes worth the full
//! closed form.

use cubesmith_verify::L2State;

use super::block::macs_per_cycle;
use super::copy::Charge;
use super::operand::matrices;
use crate::plan::Target;
use crate::rules::choice::ACCUMULATOR_BYTES;
use crate::rules::layout::Shape;
use crate::rules::tiling::{BatchAxis, Layout};

/// One block size along M or N.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Axis {
    pub size: u64,
    pub count: u64,
    /// For each K element: a core's cycles to copy a panel, and GM's to deliver the operand.
    copy: f64,
    fetch: f64,
    /// Rows or columns that are not padding.
    used: f64,
}

/// What does not depend on the block size.
pub(crate) struct Screen<'a> {
    target: &'a Target,
    shape: &'a Shape,
    layout: &'a Layout,
    macs: f64,
    /// Cycles for a byte from L1 to L0, and from L0C to GM.
    load: f64,
    store: f64,
    handover: f64,
}

impl<'a> Screen<'a> {
    pub fn new(target: &'a Target, shape: &'a Shape, layout: &'a Layout) -> Self {
        let chip = &target.chip;
        Self {
            target,
            shape,
            layout,
            macs: macs_per_cycle(chip, shape.dtype).recip(),
            load: shape.in_bytes as f64 * (1.0 + chip.l1_contention) / chip.mte1_bytes_per_cycle,
            store: chip.fixpipe_bytes_per_cycle.recip(),
            handover: 2.0 * chip.cross_core_cycles
                + chip.read_latency_cycles
                + chip.write_latency_cycles,
        }
    }

    pub fn along_m(&self, size: u64) -> Axis {
        self.axis(size, self.layout.m, !self.shape.trans_a, self.layout.pitch_a, |axis| {
            axis.stride_a
        })
    }

    pub fn along_n(&self, size: u64) -> Axis {
        self.axis(size, self.layout.n, self.shape.trans_b, self.layout.pitch_b, |axis| {
            axis.stride_b
        })
    }

    fn axis(
        &self,
        size: u64,
        extent: u64,
        k_inner: bool,
        pitch: u64,
        stride: fn(&BatchAxis) -> u64,
    ) -> Axis {
        let (chip, bytes) = (&self.target.chip, self.shape.in_bytes);
        let used = size.min(extent);
        let depth = self
            .layout
            .k
            .min(512 / bytes)
            .min(1 << (chip.l1_bytes / 3 / (size * bytes)).max(1).ilog2());
        let charge = Charge::of_chunk(chip, k_inner, used, depth, pitch, bytes);
        let all = matrices(self.layout, stride) * extent * bytes;
        let cold = if self.target.l2 == L2State::Warm { 0.0 } else { 1.0 };
        Axis {
            size,
            count: extent.div_ceil(size),
            copy: (used * bytes) as f64 * charge.core / chip.mte2_bytes_per_cycle,
            fetch: cold * all as f64 * charge.gm / chip.gm_bytes_per_cycle(),
            used: used as f64,
        }
    }

    /// Cycles for blocks of `m` by `n` when `rounds` blocks' worth of work falls on the slowest
    /// core, of which the last is cut into `pieces` along M and N, or into `slices` along K.
    pub fn cycles(&self, m: &Axis, n: &Axis, rounds: f64, pieces: f64, slices: f64) -> f64 {
        let k = self.layout.k as f64;
        let (rows, cols) = (m.size as f64, n.size as f64);
        let compute = k * (rows * cols * self.macs).max((rows + cols) * self.load);
        // Over several rounds, a panel that is short enough to stay in L1 is copied once.
        let can_stay = rounds > 1.5
            && rows.min(cols) * k * (self.shape.in_bytes as f64)
                <= self.target.chip.l1_bytes as f64 / 2.0;
        let both = k * (m.copy + n.copy);
        let copy =
            if can_stay { both - k * m.copy.min(n.copy) * (1.0 - rounds.recip()) } else { both };
        let area = m.used * n.used;
        let write = area * self.shape.out_bytes as f64 * self.store;
        let block = compute.max(copy).max(write);
        // Pieces copy more for what they compute.
        let cut = if pieces > 1.0 { (copy / pieces.sqrt() - block / pieces).max(0.0) } else { 0.0 };
        let fetch = k * (m.fetch + n.fetch);
        let fill = (both / k * k.min(128.0)).min(block);
        let drain = if slices > 1.0 {
            let partial = self.partial_cycles(m, n);
            if rounds > 1.0 + slices.recip() { partial } else { 2.0 * partial + self.handover }
        } else {
            write / pieces
        };
        // Of two sizes that wait for the same thing, the one that copies less waits less.
        (block * rounds + cut + fill).max(fetch) + drain + 0.02 * copy.max(compute) * rounds
    }

    /// Cycles to write one block of partial sums.
    pub fn partial_cycles(&self, m: &Axis, n: &Axis) -> f64 {
        m.used * n.used * ACCUMULATOR_BYTES as f64 * self.store
    }
}

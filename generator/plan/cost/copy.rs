//! What a copy from GM is charged for its rows.

use cubesmith_verify::{Chip, L2State};

use crate::plan::target::Target;
use crate::rules::arith::padded;
use crate::rules::shape::{MX_PAIR, Shape, elements_in, halves};
use crate::rules::tiling::Layout;

/// What a read waits for GM beyond L2, in cycles.
pub(super) fn miss_latency(target: &Target) -> f64 {
    if target.l2 == L2State::Warm { 0.0 } else { target.chip.gm_latency_cycles }
}

/// How an operand lies in GM.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Source {
    pub k_inner: bool,
    /// The columns in a block, if it is NZ.
    c0: Option<u64>,
    /// A chunk comes from this many places along M or N.
    halves: u64,
    bits: u64,
    /// Whether it passes through the vector cores.
    is_widened: bool,
    pitch: u64,
}

impl Source {
    /// Those of A and B.
    pub fn of(shape: &Shape, layout: &Layout) -> [Self; 2] {
        let bits = shape.in_bits;
        [
            Self {
                k_inner: !shape.trans_a,
                c0: None,
                halves: 1,
                is_widened: false,
                bits,
                pitch: layout.pitch_a,
            },
            Self {
                k_inner: shape.trans_b,
                c0: shape.nz_b.then(|| elements_in(shape, 32)),
                halves: halves(shape),
                bits: if shape.widens_b { bits / 2 } else { bits },
                is_widened: shape.widens_b,
                pitch: layout.pitch_b,
            },
        ]
    }

    pub fn bytes(&self, elements: u64) -> u64 {
        (elements * self.bits).div_ceil(8)
    }

    /// For a chunk of `x` of its rows of M or N, `k` deep, where such chunks start `step` rows apart.
    pub(super) fn charge(&self, chip: &Chip, x: u64, k: u64, step: u64) -> Charge {
        let (rows, row, step) = if self.k_inner {
            (x, k, k)
        } else {
            (k, x.div_ceil(self.halves), step.div_ceil(self.halves))
        };
        let Some(c0) = self.c0 else {
            return Charge::of(
                chip,
                rows,
                self.bytes(row),
                self.bytes(self.pitch),
                self.bytes(step),
            );
        };
        // Each column block is one run, padding included.
        let (blocks, run) = (row.div_ceil(c0), self.bytes(padded(rows) * c0));
        let charge = Charge::of(chip, blocks, run, self.bytes(self.pitch * c0), run);
        let padding = (blocks * run) as f64 / self.bytes(rows * row) as f64;
        Charge { core: charge.core * padding, l2: charge.l2 * padding, gm: charge.gm * padding }
    }

    /// Bytes of it that one core brings to L1 in a cycle.
    pub(super) fn rate(&self, chip: &Chip) -> f64 {
        /// Vector operations on each byte as it is stored, of which each core takes half.
        const WIDENING_PASSES: f64 = 11.0;
        if self.is_widened {
            2.0 * chip.vector_bytes_per_cycle / WIDENING_PASSES
        } else {
            chip.mte2_bytes_per_cycle
        }
    }

    /// For the MX scales of such a chunk, in a matrix of `extent` by `all_k`. They are always ND.
    pub(super) fn scale_charge(
        &self,
        chip: &Chip,
        x: u64,
        extent: u64,
        k: u64,
        all_k: u64,
    ) -> Charge {
        let [pairs, all_pairs] = [k, all_k].map(|k| k.div_ceil(MX_PAIR));
        let (rows, row, pitch) =
            if self.k_inner { (x, pairs, all_pairs) } else { (pairs, x, extent) };
        Charge::of(chip, rows, 2 * row, 2 * pitch, 2 * row)
    }

    /// The instructions that copy such a chunk of `count` matrices.
    pub(super) fn copies(&self, count: u64, x: u64, k: u64) -> u64 {
        self.c0.map_or(1, |c0| count.min(if self.k_inner { k } else { x }.div_ceil(c0)))
    }

    /// Whether neighbouring chunks of `x` of its rows of M or N, `k` deep, meet inside sectors.
    pub fn shares_sectors(&self, chip: &Chip, x: u64, k: u64) -> bool {
        let is_one_run = self.c0.is_none() && self.pitch <= if self.k_inner { k } else { x };
        !is_one_run
            && !self.bytes(self.pitch * self.c0.unwrap_or(1)).is_multiple_of(chip.sector_bytes)
    }
}

/// Bytes charged for each byte that is wanted, at each of the three places where a read can wait.
#[derive(Debug, Clone, Copy)]
pub(super) struct Charge {
    pub core: f64,
    pub l2: f64,
    pub gm: f64,
}

impl Charge {
    /// For `rows` rows of `row` bytes, `pitch` apart, whose starts move in steps of `step` bytes.
    fn of(chip: &Chip, rows: u64, row: u64, pitch: u64, step: u64) -> Self {
        let sector = chip.sector_bytes;
        let is_aligned = |bytes: u64| bytes.is_multiple_of(sector);
        let charged = |bytes: u64, aligned: bool| {
            let misalignment = if aligned { 0.0 } else { chip.unaligned_row_bytes };
            let sectors = bytes.next_multiple_of(sector);
            let is_part_line = sectors > sector && sectors < chip.l2_line_bytes;
            let part_line = if is_part_line { chip.part_line_bytes } else { 0.0 };
            let moved = sectors as f64 + part_line + misalignment;
            moved.max(chip.short_row_bytes) / bytes as f64
        };
        if row >= pitch || rows == 1 {
            let whole = charged(rows * row, is_aligned(rows * row));
            return Self { core: whole.max(sector as f64 / row as f64), l2: whole, gm: 1.0 };
        }
        let each = charged(row, is_aligned(pitch) && is_aligned(step));
        Self { core: each, l2: each, gm: each.min(pitch as f64 / row as f64) }
    }
}

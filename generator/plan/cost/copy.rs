//! What a copy from GM is charged for its rows.

use cubesmith_verify::{Chip, L2State};

use crate::plan::target::Target;
use crate::rules::shape::Shape;
use crate::rules::tiling::Layout;

/// What a read waits for GM beyond L2, in cycles.
pub(super) fn miss_latency(target: &Target) -> f64 {
    if target.l2 == L2State::Warm { 0.0 } else { target.chip.gm_latency_cycles }
}

/// How an operand lies in GM.
#[derive(Debug, Clone, Copy)]
pub(super) struct Source {
    pub k_inner: bool,
    bits: u64,
    pitch: u64,
}

impl Source {
    /// Those of A and B.
    pub fn of(shape: &Shape, layout: &Layout) -> [Self; 2] {
        let bits = shape.in_bits;
        [
            Self { k_inner: !shape.trans_a, bits, pitch: layout.pitch_a },
            Self { k_inner: shape.trans_b, bits, pitch: layout.pitch_b },
        ]
    }

    pub fn bytes(&self, elements: u64) -> u64 {
        (elements * self.bits).div_ceil(8)
    }

    /// For a chunk of `x` of its rows of M or N, `k` deep, where such chunks start `step` rows apart.
    pub fn charge(&self, chip: &Chip, x: u64, k: u64, step: u64) -> Charge {
        let (rows, row, step) = if self.k_inner { (x, k, k) } else { (k, x, step) };
        Charge::of(chip, rows, self.bytes(row), self.bytes(self.pitch), self.bytes(step))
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
            let moved = bytes.next_multiple_of(sector) as f64 + misalignment;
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

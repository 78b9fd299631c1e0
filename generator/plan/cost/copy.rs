//! What a copy from GM is charged for its rows.

use cubesmith_verify::Chip;

/// Bytes charged for each byte that is wanted, at each of the three places where a read can wait.
#[derive(Debug, Clone, Copy)]
pub(super) struct Charge {
    pub core: f64,
    pub l2: f64,
    pub gm: f64,
}

impl Charge {
    /// For `rows` rows of `row` bytes, `pitch` apart, whose starts move in steps of `step` bytes.
    pub fn of(chip: &Chip, rows: u64, row: u64, pitch: u64, step: u64) -> Self {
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

    /// For one chunk of an operand: `x` of its rows of M or N, and `k` deep.
    pub fn of_chunk(chip: &Chip, k_inner: bool, x: u64, k: u64, pitch: u64, bytes: u64) -> Self {
        let (rows, row) = if k_inner { (x, k) } else { (k, x) };
        Self::of(chip, rows, row * bytes, pitch * bytes, row * bytes)
    }
}

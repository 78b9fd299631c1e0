//! A rough time for a size of block, in integers, cheap enough to ask at every launch.

use serde::Serialize;

use super::analysis_terms::{DTYPE_FP32, DTYPE_HF32};
use super::arith::{aligned, ceil_div, max, min};
use super::layout::{matrices_of_a, matrices_of_b};
use super::shape::{ACCUMULATOR_BYTES, Shape, grain_m, grain_n};
use super::tiling::Layout;

/// The chip's rates, in bytes or multiply-adds a cycle, and its latencies in cycles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Rates {
    pub fp16_macs: u64,
    pub hf32_macs: u64,
    pub fp32_macs: u64,
    /// Of one core.
    pub copy_bytes: u64,
    pub store_bytes: u64,
    /// Of the chip.
    pub l2_bytes: u64,
    pub gm_bytes: u64,
    /// A row of a copy is charged whole sectors, more if it is not aligned, and at least a short row.
    pub sector_bytes: u64,
    pub unaligned_row_bytes: u64,
    pub short_row_bytes: u64,
    /// From the last slice's store until the vector cores have it.
    pub reduce_cycles: u64,
}

/// A way to cut a problem.
#[derive(Debug, Clone, Copy)]
pub struct Cut {
    pub rows: u64,
    pub cols: u64,
    /// Pieces of each block in the last wave, or else slices of every block along K.
    pub pieces: u64,
    pub slices: u64,
    pub cycles: u64,
}

fn macs_of(shape: &Shape, rates: &Rates) -> u64 {
    if shape.dtype == DTYPE_FP32 {
        return rates.fp32_macs;
    }
    if shape.dtype == DTYPE_HF32 { rates.hf32_macs } else { rates.fp16_macs * (16 / shape.in_bits) }
}

/// Bits charged for each step along K of a panel `extent` wide, of elements of `bits`. `pitch` is 0
/// unless the panel's width is the length of its rows in GM.
fn charged_bits(rates: &Rates, extent: u64, bits: u64, pitch: u64) -> u64 {
    if pitch <= extent {
        return extent * bits;
    }
    let bytes = extent * bits / 8;
    let is_aligned = (bytes | (pitch * bits / 8)) & (rates.sector_bytes - 1) == 0;
    let moved = aligned(bytes, rates.sector_bytes)
        + (if is_aligned { 0 } else { rates.unaligned_row_bytes });
    8 * max(moved, rates.short_row_bytes)
}

/// Blocks of `rows` by `cols` in `slices`, with the last wave cut where that fills the cores.
pub fn costed_cut(
    shape: &Shape,
    layout: &Layout,
    cores: u64,
    rates: &Rates,
    rows: u64,
    cols: u64,
    slices: u64,
) -> Cut {
    let down = ceil_div(layout.m, rows);
    let across = ceil_div(layout.n, cols);
    let items = layout.batches * down * across * slices;
    let k = ceil_div(layout.k, slices);
    let bits_b = if shape.widens_b { shape.in_bits / 2 } else { shape.in_bits };
    let of_a = charged_bits(
        rates,
        min(rows, layout.m),
        shape.in_bits,
        if shape.trans_a { layout.pitch_a } else { 0 },
    );
    let of_b = charged_bits(
        rates,
        min(cols, layout.n),
        bits_b,
        if shape.trans_b || shape.nz_b { 0 } else { layout.pitch_b },
    );
    let copied = (of_a + of_b) * k / 8;
    let multiply = rows * cols * k / macs_of(shape, rates);
    let copy = copied / rates.copy_bytes;
    let written =
        min(rows, layout.m) * cols * (if slices > 1 { ACCUMULATOR_BYTES } else { shape.out_bytes });
    let store = written / rates.store_bytes;
    let period = max(max(multiply, copy), store);

    let waves = items / cores;
    let left = items - waves * cores;
    let mut own = waves * period + store;
    let mut pieces = 1;
    if left > 0 {
        let may_cut = slices == 1 && waves > 0 && rows >= 2 * grain_m(shape);
        if may_cut && 4 * left <= cores && cols >= 2 * grain_n(shape) {
            pieces = 4;
            own += max(multiply / 4, copy / 2);
        } else if may_cut && 2 * left <= cores {
            pieces = 2;
            own += max(multiply / 2, (of_a / 2 + of_b) * k / 8 / rates.copy_bytes);
        } else {
            own += period;
        }
    }
    let fetched = (matrices_of_a(layout) * down * of_a + matrices_of_b(layout) * across * of_b) / 8
        * layout.k;
    let at_gm = fetched / rates.gm_bytes;
    let at_l2 = items * (copied + written) / rates.l2_bytes;
    // Hits wait behind misses for over half of GM's time.
    let shared = max(at_gm, at_l2 + at_gm * 9 / 16);
    let reduce = if slices > 1 { store + rates.reduce_cycles } else { 0 };
    // Of two cuts that wait for the same thing, the one that moves less waits less.
    Cut { rows, cols, pieces, slices, cycles: max(own, shared) + reduce + (own + at_l2) / 32 }
}

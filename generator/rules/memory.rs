//! How much on-chip memory a choice needs, and where its buffers go.

use super::arith::{ceil_div, max, min, padded};
use super::choice::{Choice, Resources};
use super::order::block_count;
use super::shape::{
    ACCUMULATOR_BYTES, MX_PAIR, Shape, grain_k, hands_over, input_bytes, padded_k, padded_m,
    padded_n,
};
use super::tiling::L1Ring;
use super::vector::VECTOR_MAX_COLS;

/// Rows of A in one Mmad. Merged batches are stacked unpadded, unless M is A's contiguous axis.
pub fn mmad_rows(choice: &Choice) -> u64 {
    let m = choice.tiling.layout.m;
    if choice.family.merges_batches {
        return padded(choice.tiling.batch_l0 * (if choice.shape.trans_a { padded(m) } else { m }));
    }
    min(choice.tiling.base_m, padded_m(&choice.shape, m))
}

/// Columns of B in one Mmad.
pub fn mmad_cols(choice: &Choice) -> u64 {
    let n = padded_n(&choice.shape, choice.tiling.layout.n);
    if choice.family.merges_batches {
        choice.tiling.batch_l0 * n
    } else {
        min(choice.tiling.base_n, n)
    }
}

/// The most K elements that one core sums for one block, padded.
pub fn longest_k(choice: &Choice) -> u64 {
    let all_cut = choice.tiling.split.blocks == block_count(&choice.tiling);
    let k = if all_cut { choice.tiling.split.slice_k } else { choice.tiling.layout.k };
    padded_k(&choice.shape, k)
}

/// The Mmads along K in a stage of L1.
pub fn stage_steps(choice: &Choice) -> u64 {
    let tiling = choice.tiling;
    ceil_div(min(min(tiling.a.k, tiling.b.k), longest_k(choice)), tiling.base_k)
}

/// The first half of a stage, in whole Mmads; 0 if a stage is one Mmad, or must arrive whole.
pub fn half_stage(choice: &Choice) -> u64 {
    let steps = stage_steps(choice);
    let is_whole = choice.family.holds_batches || choice.shape.widens_b || steps < 2;
    if is_whole { 0 } else { ceil_div(steps, 2) * choice.tiling.base_k }
}

/// Bytes in a slot of `ring`, for an operand of `extent` padded rows, `in_mmad` of them in one Mmad.
fn slot_bytes(choice: &Choice, ring: &L1Ring, extent: u64, in_mmad: u64, batch_stride: u64) -> u64 {
    let k = longest_k(choice);
    if choice.family.holds_batches {
        let matrices = if batch_stride == 0 { 1 } else { choice.tiling.batch_l1 };
        return input_bytes(&choice.shape, matrices * extent * k);
    }
    let rows = if ring.whole == 1 { extent } else { in_mmad };
    input_bytes(&choice.shape, rows * min(ring.k, k))
}

pub fn slot_bytes_a(choice: &Choice) -> u64 {
    let layout = choice.tiling.layout;
    let extent = padded_m(&choice.shape, layout.m);
    slot_bytes(choice, &choice.tiling.a, extent, mmad_rows(choice), layout.axis0.stride_a)
}

pub fn slot_bytes_b(choice: &Choice) -> u64 {
    let layout = choice.tiling.layout;
    let extent = padded_n(&choice.shape, layout.n);
    slot_bytes(choice, &choice.tiling.b, extent, mmad_cols(choice), layout.axis0.stride_b)
}

/// Bytes of bias that each L1 stage holds.
pub fn stage_bias_bytes(choice: &Choice) -> u64 {
    if !choice.shape.bias {
        return 0;
    }
    let n = padded_n(&choice.shape, choice.tiling.layout.n);
    let cols = if choice.family.holds_batches { n } else { min(choice.tiling.base_n, n) };
    max(cols, choice.tiling.groups.stretch) * choice.shape.bias_bytes
}

/// Bytes in a word of Fixpipe's scales, and the most columns that its buffer has words for.
const SCALE_WORD_BYTES: u64 = 8;
const MAX_SCALED_COLS: u64 = 512;
/// K elements whose MX scales make a row of 128 bytes. A deeper stage of them gains nothing.
pub const DEEPEST_SCALES: u64 = 4096;

/// A stage of MX scales this deep is worth more than a further stage of the operands: the vendor
/// measured 8% between 512 and 2048.
pub const LEAST_SCALE_DEPTH: u64 = 2048;

/// The most columns in a block that this form's epilogue takes, apart from its bias.
pub fn most_epilogue_cols(shape: &Shape, unlimited: u64) -> u64 {
    if shape.column_words {
        return MAX_SCALED_COLS;
    }
    if hands_over(shape) { VECTOR_MAX_COLS } else { unlimited }
}

fn mx_scale_bytes(extent: u64, k: u64) -> u64 {
    extent * ceil_div(k, MX_PAIR) * 2
}

/// Bytes in a stage of scales for a block of this size, where MX scales cover `k`.
pub fn scale_stage_bytes(shape: &Shape, rows: u64, cols: u64, k: u64) -> u64 {
    if shape.column_words {
        return cols * SCALE_WORD_BYTES;
    }
    if shape.mx { mx_scale_bytes(rows + cols, k) } else { 0 }
}

/// Bytes in each of the two stages of scales.
pub fn stage_scale_bytes(choice: &Choice) -> u64 {
    if choice.shape.in_bits >= 16 {
        return 0;
    }
    let widest = if choice.shape.column_words { choice.tiling.groups.stretch } else { 0 };
    scale_stage_bytes(
        &choice.shape,
        mmad_rows(choice),
        max(mmad_cols(choice), widest),
        choice.tiling.scales.k,
    )
}

/// K elements of MX scales in a stage: whole stages of the operands, at most `most` if one is, and
/// even along K.
pub fn scale_depth(choice: &Choice, most: u64) -> u64 {
    let k = longest_k(choice);
    let stage = max(1, min(min(choice.tiling.a.k, choice.tiling.b.k), k));
    let stages = ceil_div(k, stage);
    let rounds = ceil_div(stages, max(1, most / stage));
    if choice.shape.mx { ceil_div(stages, rounds) * stage } else { 0 }
}

/// The same, as deep as L1 has room for beside the rest.
pub fn deepest_scales(choice: &Choice, resources: &Resources) -> u64 {
    if !choice.shape.mx {
        return 0;
    }
    let rest = l1_bytes(choice) - 2 * stage_scale_bytes(choice);
    let room = (resources.l1 - min(rest, resources.l1)) / 2;
    let pairs = room / mx_scale_bytes(mmad_rows(choice) + mmad_cols(choice), MX_PAIR);
    scale_depth(choice, min(pairs * MX_PAIR, DEEPEST_SCALES))
}

/// Bytes of L1 in use.
pub fn l1_bytes(choice: &Choice) -> u64 {
    choice.tiling.a.slots * slot_bytes_a(choice)
        + choice.tiling.b.slots * slot_bytes_b(choice)
        + choice.tiling.l1_stages * stage_bias_bytes(choice)
        + 2 * stage_scale_bytes(choice)
}

fn placed_ring(ring: &L1Ring, address: u64, odd_offset: u64, pair_stride: u64) -> L1Ring {
    L1Ring { k: ring.k, slots: ring.slots, whole: ring.whole, address, odd_offset, pair_stride }
}

/// Whether each stage is one slot of A and one of B, in Mmads that can be halved.
fn can_share_slots(choice: &Choice) -> bool {
    let tiling = choice.tiling;
    let step = 2 * grain_k(&choice.shape);
    tiling.a.k == tiling.b.k
        && tiling.a.k <= longest_k(choice)
        && tiling.a.slots == tiling.l1_stages
        && tiling.b.slots == tiling.l1_stages
        && tiling.a.whole + tiling.b.whole == 0
        && tiling.base_k / step * step == tiling.base_k
}

/// Gives each L1 buffer its address. Where there is room, consecutive slots lie in opposite halves
/// of L1, which are different banks, so that filling one does not slow the draining of the other.
pub fn placed_in_l1(choice: &Choice, resources: &Resources) -> Choice {
    let mut placed = *choice;
    let a = choice.tiling.a;
    let b = choice.tiling.b;
    let slot_a = slot_bytes_a(choice);
    let slot_b = slot_bytes_b(choice);
    let half = resources.l1 / 2;
    let even_a = ceil_div(a.slots, 2) * slot_a;
    let even_b = ceil_div(b.slots, 2) * slot_b;
    placed.tiling.bias_stride = stage_bias_bytes(choice);
    let biases = choice.tiling.l1_stages * placed.tiling.bias_stride;
    let scales = stage_scale_bytes(choice);
    if choice.tiling.groups.stretch > 0 && !can_share_slots(choice) {
        placed.tiling.groups.stretch = 0;
    }
    if placed.tiling.groups.stretch > 0 {
        let slot = slot_a + slot_b;
        placed.tiling.a = placed_ring(&a, 0, slot, 2 * slot);
        placed.tiling.b = placed_ring(&b, slot_a, slot, 2 * slot);
        placed.tiling.bias_address = a.slots * slot;
    } else if even_a + even_b + biases + 2 * scales <= half {
        placed.tiling.a = placed_ring(&a, 0, half, slot_a);
        placed.tiling.b = placed_ring(&b, even_a, half, slot_b);
        placed.tiling.bias_address = even_a + even_b;
    } else {
        placed.tiling.a = placed_ring(&a, 0, slot_a, 2 * slot_a);
        placed.tiling.b = placed_ring(&b, a.slots * slot_a, slot_b, 2 * slot_b);
        placed.tiling.bias_address = a.slots * slot_a + b.slots * slot_b;
    }
    if scales > 0 {
        placed.tiling.scales.address = placed.tiling.bias_address + biases;
        placed.tiling.scales.stride = scales;
    }
    placed
}

/// Products that lie side by side in L0, each with an Mmad of its own.
pub fn stacked_products(choice: &Choice) -> u64 {
    if choice.family.holds_batches { choice.tiling.batch_l0 } else { 1 }
}

/// Bytes of L0C that one buffer needs.
pub fn l0c_bytes(choice: &Choice) -> u64 {
    stacked_products(choice) * mmad_rows(choice) * mmad_cols(choice) * ACCUMULATOR_BYTES
}

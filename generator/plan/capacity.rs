//! The limits that the families share: buffer sizes, instruction fields, and what the block layer
//! assumes of its tiling.

use super::pin::Pin;
use super::rejection::{Buffer, Rejection, declines, fits};
use crate::rules::choice::{Choice, Resources};
use crate::rules::layout::{MAX_FIXPIPE_STRIDE, shares_fixpipe};
use crate::rules::memory::{
    half_stage, l0c_bytes, l1_bytes, longest_k, mmad_cols, mmad_rows, most_epilogue_cols,
    stacked_products, stage_steps,
};
use crate::rules::order::{block_count, blocks_per_batch};
use crate::rules::shape::{
    ACCUMULATOR_BYTES, fixed_depth, goes_through_ub, grain_k, grain_m, grain_n, halves, hands_over,
    input_bytes, must_stream,
};
use crate::rules::tiling::L1Ring;
use crate::rules::vector::{DEEPEST_WIDENED, HANDED_OVER_BYTES, may_go_through_ub, relays};

/// The most that an Mmad's m, n and k, a Fixpipe's columns and a copy's matrices can be.
pub(crate) const FIELD_LIMIT: u64 = 4095;

/// What every family on the cube must meet.
pub(crate) fn check_cube(choice: &Choice, resources: &Resources) -> Result<(), Rejection> {
    if choice.shape.k == 0 {
        return Err(Rejection::ZeroK);
    }
    let moves_batches = choice.family.holds_batches || choice.family.merges_batches;
    declines(
        moves_batches && must_stream(&choice.shape),
        "quantised, gated or batch_invariant forms",
    )?;
    if choice.shape.one_order {
        let fixed = [
            (Pin::BaseK, choice.tiling.base_k, fixed_depth(&choice.shape)),
            (Pin::Stagger, choice.tiling.stagger, 1),
        ];
        if let Some((pin, _, value)) = fixed.into_iter().find(|(_, given, value)| given != value) {
            return Err(Rejection::Fixed { pin, value });
        }
    }
    check_l0(choice, resources)?;
    check_epilogue(choice)?;
    check_rings(choice)?;
    fits(Buffer::L1, l1_bytes(choice), resources.l1)?;
    if choice.unit_flag && (choice.family.merges_batches || choice.tiling.batch_l0 > 1) {
        return Err(Rejection::UnitFlagWithBatches);
    }
    let layout = &choice.tiling.layout;
    if choice.tiling.batch_l0 > 1 && !shares_fixpipe(layout) {
        let (value, limit) = (layout.axis0.stride_c, MAX_FIXPIPE_STRIDE);
        return Err(Rejection::FieldRange { what: "stride_c", value, limit });
    }
    Ok(())
}

/// The limits that depend on the base block alone.
fn check_l0(choice: &Choice, resources: &Resources) -> Result<(), Rejection> {
    let tiling = &choice.tiling;
    for (pin, value, unit) in [
        (Pin::BaseM, tiling.base_m, grain_m(&choice.shape)),
        (Pin::BaseN, tiling.base_n, grain_n(&choice.shape)),
        (Pin::BaseK, tiling.base_k, grain_k(&choice.shape)),
    ] {
        // Grains are powers of two, and the search comes here too often for a division.
        if value == 0 || value & (unit - 1) != 0 {
            return Err(Rejection::NotMultiple { pin, value, unit });
        }
    }
    // A block is judged as given, not as clipped to the matrix, so that a pin means one thing.
    let rows = mmad_rows(choice).max(tiling.base_m);
    let cols = mmad_cols(choice).max(tiling.base_n);
    // Merged batches multiply both sides by a pin, which can take the area past 64 bits.
    let for_each_sum = stacked_products(choice) * ACCUMULATOR_BYTES;
    let stack = mmad_rows(choice).saturating_mul(mmad_cols(choice)).saturating_mul(for_each_sum);
    let block = rows.saturating_mul(cols).saturating_mul(ACCUMULATOR_BYTES).max(stack);
    fits(Buffer::L0C, block.saturating_mul(tiling.db_l0c), resources.l0c)?;

    let depth =
        input_bytes(&choice.shape, stacked_products(choice) * tiling.base_k * tiling.l0_stages);
    fits(Buffer::L0A, rows * depth, resources.l0a)?;
    fits(Buffer::L0B, cols * depth, resources.l0b)?;
    if choice.shape.bias {
        fits(Buffer::BiasTable, cols * ACCUMULATOR_BYTES * tiling.l0_stages, resources.bias_table)?;
    }
    let fields = [
        ("base_m", rows),
        ("base_n", cols),
        ("base_k", tiling.base_k),
        ("batch_l1", tiling.batch_l1),
    ];
    match fields.into_iter().find(|field| field.1 > FIELD_LIMIT) {
        Some((what, value)) => Err(Rejection::FieldRange { what, value, limit: FIELD_LIMIT }),
        None => Ok(()),
    }
}

fn check_epilogue(choice: &Choice) -> Result<(), Rejection> {
    let (shape, tiling) = (&choice.shape, &choice.tiling);
    if goes_through_ub(shape) && !may_go_through_ub(shape, &choice.family) {
        return Err(Rejection::Fixed { pin: Pin::OutPath, value: 0 });
    }
    let limit = most_epilogue_cols(shape, FIELD_LIMIT);
    if tiling.base_n > limit {
        return Err(Rejection::FieldRange { what: "base_n", value: tiling.base_n, limit });
    }
    if relays(shape, &choice.family) {
        let bytes = l0c_bytes(choice) / ACCUMULATOR_BYTES * shape.out_bytes;
        fits(Buffer::Ub, bytes, HANDED_OVER_BYTES)?;
    } else if hands_over(shape) {
        fits(Buffer::Ub, l0c_bytes(choice) / 2, HANDED_OVER_BYTES)?;
        declines(halves(shape) > 1 && tiling.b.whole == 1, "a resident B with a gated epilogue")?;
    }
    if shape.widens_b {
        let is_in_step =
            tiling.a.k >= tiling.b.k && tiling.b.slots == tiling.l1_stages && tiling.b.whole == 0;
        let ends_together =
            tiling.a.k >= longest_k(choice) || tiling.a.k.is_multiple_of(tiling.b.k.max(1));
        declines(
            !is_in_step || !ends_together,
            "widened weights unless each stage has one slot of them",
        )?;
        if tiling.b.k > DEEPEST_WIDENED {
            return Err(Rejection::FieldRange {
                what: "k_l1_b",
                value: tiling.b.k,
                limit: DEEPEST_WIDENED,
            });
        }
    }
    let (value, unit) = (tiling.scales.k, tiling.a.k.min(tiling.b.k));
    if shape.mx && value < longest_k(choice) && !value.is_multiple_of(unit) {
        return Err(Rejection::NotMultiple { pin: Pin::KL1Scale, value, unit });
    }
    Ok(())
}

fn check_rings(choice: &Choice) -> Result<(), Rejection> {
    let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
    let axes = [layout.axis0, layout.axis1, layout.axis2, layout.axis3];
    let one_a = axes.iter().all(|axis| axis.stride_a == 0);
    let one_b = axes.iter().all(|axis| axis.stride_b == 0);
    let unchanging_a =
        one_a && (tiling.a.whole == 1 || layout.m <= tiling.base_m && tiling.split.grid_m == 1);
    let unchanging_b =
        one_b && (tiling.b.whole == 1 || layout.n <= tiling.base_n && tiling.split.grid_n == 1);
    if choice.family.holds_batches {
        // Batches share L0 only when each is one Mmad.
        let one_mmad = blocks_per_batch(tiling) == 1 && layout.k <= tiling.base_k;
        if tiling.batch_l0 > 1 && !one_mmad || tiling.batch_l0 > tiling.batch_l1 {
            return Err(Rejection::Fixed { pin: Pin::BatchL0, value: 1 });
        }
    }
    if tiling.stagger > 1 && (choice.family.holds_batches || tiling.a.k != tiling.b.k) {
        return Err(Rejection::Fixed { pin: Pin::Stagger, value: 1 });
    }
    check_first_stage(choice)?;
    let may_stay = choice.family.keeps_operands;
    check_ring(choice, &tiling.a, Pin::KL1A, may_stay && unchanging_a)?;
    check_ring(choice, &tiling.b, Pin::KL1B, may_stay && unchanging_b)
}

fn check_first_stage(choice: &Choice) -> Result<(), Rejection> {
    let (pin, value, unit) = (Pin::KL1First, choice.tiling.first_k, choice.tiling.base_k);
    if value == 0 {
        return Ok(());
    }
    if half_stage(choice) == 0 {
        return Err(Rejection::Fixed { pin, value: 0 });
    }
    if !value.is_multiple_of(unit) {
        return Err(Rejection::NotMultiple { pin, value, unit });
    }
    let limit = (stage_steps(choice) - 1) * unit;
    if value > limit {
        return Err(Rejection::AtMost { pin, limit });
    }
    Ok(())
}

/// A copy waits only for the stage that it replaces, so a ring needs a slot for each stage, unless
/// no slot is ever filled twice.
fn check_ring(choice: &Choice, ring: &L1Ring, pin: Pin, unchanging: bool) -> Result<(), Rejection> {
    let tiling = &choice.tiling;
    let k = longest_k(choice);
    if ring.k == 0 || ring.k < k && !ring.k.is_multiple_of(tiling.base_k) {
        return Err(Rejection::NotMultiple { pin, value: ring.k, unit: tiling.base_k });
    }
    let one_block_a_core = !choice.family.deals_batches
        && !choice.family.reads_groups
        && tiling.split.blocks == 0
        && block_count(tiling) <= tiling.cores;
    let filled_once = (unchanging || one_block_a_core) && ring.slots >= k.div_ceil(ring.k);
    if ring.slots < tiling.l1_stages && !filled_once {
        return Err(Rejection::TooFewSlots { slots: ring.slots, stages: tiling.l1_stages });
    }
    Ok(())
}

//! The cost of one accumulator's worth of work, from L1 to GM, with its operands in L1.

use cubesmith_verify::{Chip, Dtype};

use super::store::slowdown;
use super::vector::handed_over;
use crate::rules::arith::{FRACTAL, aligned, padded};
use crate::rules::choice::Choice;
use crate::rules::memory::{longest_k, mmad_cols, mmad_rows, stacked_products};
use crate::rules::shape::{ACCUMULATOR_BYTES, MX_PAIR, Shape, elements_in, hands_over};
use crate::rules::vector::relays;

/// Instructions in one step along K besides the Mmads: two loads and four flags.
const INSTRUCTIONS_PER_STEP: f64 = 6.0;
/// Below this many whole fractals, a barrier parts consecutive Mmads.
const BARRIER_FRACTALS: u64 = 10;

pub(super) fn macs_per_cycle(chip: &Chip, dtype_code: u64) -> f64 {
    chip.macs_per_cycle(<Dtype as strum::VariantArray>::VARIANTS[dtype_code as usize])
}

/// MTE1's cycles for one element of an operand, with its share of any MX scale.
pub(super) fn load_cycles(shape: &Shape, chip: &Chip) -> f64 {
    let scales = if shape.mx { 2.0 / MX_PAIR as f64 / chip.bias_bytes_per_cycle } else { 0.0 };
    shape.in_bits as f64 / 8.0 / chip.mte1_bytes_per_cycle + scales
}

/// How long the cube waits for Fixpipe between blocks of `choice`, in cycles.
pub(crate) fn l0c_stall(choice: &Choice, chip: &Chip) -> f64 {
    BlockCost::of(choice, chip, Work::largest(choice, chip, longest_k(choice))).stall
}

/// Cycles.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct BlockCost {
    pub mmad: f64,
    pub mte1: f64,
    pub fixpipe: f64,
    /// All of K, with the waits between MTE1 and the cube.
    pub k_loop: f64,
    /// What the next block then waits for L0C.
    pub stall: f64,
    /// From the first load's start to the first Mmad's.
    pub lead: f64,
    /// How long before a stage's last Mmad ends its L1 slot is free.
    pub drain_lead: f64,
    /// From the end of the K loop until the block is in L2.
    pub tail: f64,
}

/// The sizes of one block's Mmads and of what it writes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Work {
    pub rows: u64,
    pub cols: u64,
    pub k: u64,
    pub output_bytes: u64,
    /// What Fixpipe loses to unaligned rows, as a factor.
    pub slowdown: f64,
    pub is_handed_over: bool,
}

impl Work {
    /// The largest block of `choice` over `k`, written to C.
    pub fn largest(choice: &Choice, chip: &Chip, k: u64) -> Self {
        // Sums go to the two UBs at once, each at the rate of a store to GM. The simulator allows
        // more, but no device has shown a gain from that on aligned rows.
        if hands_over(&choice.shape) && !choice.family.splits_k {
            return Self {
                is_handed_over: true,
                ..Self::aligned(choice, k, ACCUMULATOR_BYTES / 2)
            };
        }
        let slowdown = store_slowdown(choice, chip, choice.tiling.base_n);
        Self { slowdown, ..Self::aligned(choice, k, choice.shape.out_bytes) }
    }

    /// A slice of that block, written to the workspace.
    pub fn slice(choice: &Choice, chip: &Chip) -> Self {
        let work = Self::aligned(choice, choice.tiling.split.slice_k, ACCUMULATOR_BYTES);
        let row = work.cols * ACCUMULATOR_BYTES;
        Self { slowdown: slowdown(chip, row, row, 0), ..work }
    }

    fn aligned(choice: &Choice, k: u64, out_bytes: u64) -> Self {
        let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
        let row_bytes = (tiling.base_n.min(layout.n) * out_bytes).next_multiple_of(32);
        let output_bytes = tiling.batch_l0 * tiling.base_m.min(layout.m) * row_bytes;
        let (rows, cols) = (mmad_rows(choice), mmad_cols(choice));
        Self { rows, cols, k, output_bytes, slowdown: 1.0, is_handed_over: false }
    }
}

/// [`slowdown`] for blocks or pieces of C that are `cols` wide.
pub(super) fn store_slowdown(choice: &Choice, chip: &Chip, cols: u64) -> f64 {
    let (tiling, layout, size) = (&choice.tiling, &choice.tiling.layout, choice.shape.out_bytes);
    let steps = [cols, tiling.base_n].map(|it| if it < layout.n { it * size } else { 0 });
    slowdown(chip, cols.min(layout.n) * size, layout.pitch_c * size, steps[0] | steps[1])
}

/// Of the slowest block. Among blocks one fractal high, a short one has the same work as the rest, and
/// barriers too.
fn whole_fractals(choice: &Choice, Work { rows, cols, .. }: Work) -> u64 {
    let layout = &choice.tiling.layout;
    let [rows, cols] = match choice.family.merges_batches {
        true => [rows, cols],
        false if rows == FRACTAL && !layout.m.is_multiple_of(FRACTAL) => [0, cols],
        false => [rows.min(layout.m), cols.min(layout.n)],
    };
    (rows / FRACTAL) * (cols / FRACTAL)
}

impl BlockCost {
    pub fn of(choice: &Choice, chip: &Chip, work: Work) -> Self {
        let tiling = &choice.tiling;
        let stacked = stacked_products(choice) as f64;
        let (rows, cols) = (padded(work.rows) as f64, padded(work.cols) as f64);
        let unit = if choice.shape.mx { MX_PAIR } else { elements_in(&choice.shape, 32) };
        let depth = aligned(work.k, unit) as f64;
        let steps = work.k.div_ceil(tiling.base_k) as f64;
        let rate = macs_per_cycle(chip, choice.shape.dtype);
        let mmad = stacked * (rows * cols * depth / rate + steps * chip.mmad_gap_cycles);
        let mte1 = stacked * (rows + cols) * depth * load_cycles(&choice.shape, chip);
        let storing = work.output_bytes as f64 * work.slowdown / chip.fixpipe_bytes_per_cycle;
        let fixpipe = storing.max(chip.fixpipe_min_cycles);

        let latency = chip.mmad_latency_cycles;
        let is_small = whole_fractals(choice, work) < BARRIER_FRACTALS;
        let barriers = if is_small { (steps - 1.0) * latency } else { 0.0 };
        let loads = mte1 * (1.0 + chip.l1_contention);
        let round_trips = steps * (chip.mte1_latency_cycles + latency + 2.0 * chip.flag_cycles);
        let k_loop = (mmad + barriers)
            .max(loads)
            .max((loads + mmad + round_trips) / tiling.l0_stages as f64)
            .max(steps * (INSTRUCTIONS_PER_STEP + stacked) * chip.issue_cycles);

        let first_mmad = mmad * (tiling.base_k as f64 / depth).min(1.0);
        let last_mmad = mmad - (steps - 1.0) * first_mmad;
        let written = fixpipe + latency + chip.write_latency_cycles;
        let handed_back = written + 2.0 * chip.flag_cycles;
        let period = match (choice.unit_flag, tiling.db_l0c) {
            (_, 2) if choice.unit_flag => fixpipe,
            (true, _) if steps == 1.0 => fixpipe.max(latency),
            (true, _) => k_loop + fixpipe + latency - first_mmad - last_mmad,
            (false, 2) => fixpipe.max((k_loop + handed_back) / 2.0),
            (false, _) => k_loop + handed_back,
        };
        // UB holds one block, so the next waits for the vector cores to finish this one.
        let finishing =
            if work.is_handed_over { handed_over(choice, chip, work.rows, work.cols) } else { 0.0 };
        let period = if relays(&choice.shape, &choice.family) {
            // The two UBs take turns, and Fixpipe starts only once its last block has landed.
            let landed = fixpipe + chip.write_latency_cycles;
            period.max(landed).max((landed + finishing + chip.cross_core_cycles) / 2.0)
        } else if work.is_handed_over {
            period.max(fixpipe + finishing + chip.cross_core_cycles)
        } else {
            period
        };
        Self {
            mmad,
            mte1,
            fixpipe,
            k_loop,
            stall: (period - k_loop).max(0.0),
            lead: mte1 / steps + chip.mte1_latency_cycles + 2.0 * chip.flag_cycles,
            drain_lead: (tiling.l0_stages as f64 * first_mmad).min(k_loop),
            tail: finishing + written - if choice.unit_flag { last_mmad.min(fixpipe) } else { 0.0 },
        }
    }
}

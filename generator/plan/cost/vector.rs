//! The time of the vector cores' work: the special kernel, and the sum of K's slices.

use cubesmith_verify::Chip;

use super::copy::miss_latency;
use super::estimate::{Estimate, Reduce};
use super::start::{head_us, lag, ramp};
use super::store::added_to;
use crate::plan::target::Target;
use crate::rules::choice::Choice;
use crate::rules::memory::{mmad_cols, stacked_products};
use crate::rules::order::{blocks_per_batch, group_count};
use crate::rules::shape::{
    ACCUMULATOR_BYTES, STEP_ADD_TO_OUTPUT, STEP_QUANTISE, STEP_SWIGLU, STEP_THROUGH_UB, halves,
    has_step, input_bytes,
};
use crate::rules::split::workspace_bytes;
use crate::rules::vector::{BAND_MAX_ELEMENTS, relays};

/// The two vector cores of a cube core share its paths to GM.
const CORES_PER_PATH: f64 = 2.0;

/// Cycles that one vector core spends on one block.
struct Pass {
    read: f64,
    compute: f64,
    write: f64,
}

impl Pass {
    fn new(chip: &Chip, read_bytes: f64, float_operations: f64, written_bytes: f64) -> Self {
        let copy =
            |bytes: f64, rate: f64| (CORES_PER_PATH * bytes / rate).max(chip.ub_copy_min_cycles);
        Self {
            read: copy(read_bytes, chip.ub_read_bytes_per_cycle),
            compute: float_operations * ACCUMULATOR_BYTES as f64 / chip.vector_bytes_per_cycle,
            write: copy(written_bytes, chip.ub_write_bytes_per_cycle),
        }
    }

    /// `count` passes through two stages of UB.
    fn repeated(&self, chip: &Chip, count: f64, read_latency: f64) -> f64 {
        let latencies = read_latency
            + chip.vector_latency_cycles
            + chip.write_latency_cycles
            + 3.0 * chip.flag_cycles;
        let alone = self.read + self.compute + self.write + latencies;
        let steady = self.read.max(self.compute).max(self.write);
        (alone + (count - 1.0) * steady).max((count / 2.0).ceil() * alone)
    }
}

/// Operations on each element after the sum or product: one for each step, and the conversions.
fn finishing_operations(choice: &Choice) -> f64 {
    let shape = &choice.shape;
    let single = (shape.steps & !(STEP_ADD_TO_OUTPUT | STEP_SWIGLU | STEP_THROUGH_UB)).count_ones();
    let converts =
        u32::from(shape.out_bytes < ACCUMULATOR_BYTES) + u32::from(shape.in_bits == 8 && !shape.mx);
    // Five operations, on half the columns.
    let gating = if has_step(shape, STEP_SWIGLU) { 2.5 } else { 0.0 };
    f64::from(single + converts) + gating
}

/// Cycles from a block's arrival in UB until the vector cores have written it.
pub(super) fn handed_over(choice: &Choice, chip: &Chip, rows: u64, cols: u64) -> f64 {
    if relays(&choice.shape, &choice.family) {
        let bytes = stacked_products(choice)
            * rows.min(choice.tiling.layout.m)
            * cols
            * choice.shape.out_bytes;
        let store = (bytes as f64 / chip.ub_write_bytes_per_cycle).max(chip.ub_copy_min_cycles);
        return chip.cross_core_cycles + store + chip.write_latency_cycles;
    }
    let elements = rows.div_ceil(2) * cols;
    let bands = elements.div_ceil(BAND_MAX_ELEMENTS) as f64;
    let each = elements as f64 / bands;
    let written = each * choice.shape.out_bytes as f64 / halves(&choice.shape) as f64;
    let pass = Pass::new(chip, 0.0, each * finishing_operations(choice), written);
    chip.cross_core_cycles + pass.repeated(chip, bands, 0.0) - chip.write_latency_cycles
}

/// Cycles after the last block in which the vector cores quantise `rows` of the workspace. A band is
/// read, worked on and written before the next.
pub(super) fn quantising(choice: &Choice, chip: &Chip, rows: u64) -> f64 {
    /// Magnitudes, their largest, a division and three conversions.
    const OPERATIONS: f64 = 6.0;
    if !has_step(&choice.shape, STEP_QUANTISE) || rows == 0 {
        return 0.0;
    }
    let own = rows.div_ceil(2 * choice.tiling.cores) * choice.tiling.layout.n / 2;
    let bands = own.div_ceil(BAND_MAX_ELEMENTS) as f64;
    let each = own as f64 / bands;
    let pass = Pass::new(chip, each * ACCUMULATOR_BYTES as f64, each * OPERATIONS, each);
    2.0 * chip.cross_core_cycles + bands * pass.repeated(chip, 1.0, chip.read_latency_cycles)
}

pub(crate) fn special(choice: &Choice, target: &Target) -> Estimate {
    let (chip, shape) = (&target.chip, &choice.shape);
    let (tiling, layout) = (&choice.tiling, &choice.tiling.layout);
    let count = (group_count(tiling) * blocks_per_batch(tiling)).div_ceil(tiling.cores) as f64;
    let (rows, cols) = (tiling.batch_l1 * tiling.base_m, tiling.base_n.min(layout.n));
    let read = input_bytes(shape, (rows + tiling.batch_l1 * cols) * layout.k);
    // A row takes whole repeats of 64 floats.
    let operations =
        (rows * cols.next_multiple_of(64)) as f64 * (1.0 + finishing_operations(choice));
    let pass = Pass::new(chip, read as f64, operations, (rows * cols * shape.out_bytes) as f64);
    let reads = layout.k > 0 || shape.bias;
    let latency = if reads { chip.read_latency_cycles + miss_latency(target) } else { 0.0 };
    let output = (layout.batches * layout.m * layout.n * shape.out_bytes) as f64;
    let inputs = input_bytes(shape, layout.batches * (layout.m + layout.n) * layout.k) as f64;
    let gm_bytes = inputs + (output - chip.l2_bytes as f64).max(0.0) + added_to(shape, output);
    let shared = (gm_bytes / chip.sustained_gm_bytes_per_cycle())
        .max((inputs + output) / chip.l2_bytes_per_cycle());
    let pairs = (tiling.cores as f64 / CORES_PER_PATH).ceil();
    let shared = shared + ramp(target, pairs, count * pass.write, shared);
    let cycles = (lag(target, pairs) + pass.repeated(chip, count, latency))
        .max(pass.repeated(chip, 1.0, latency) - pass.write + shared);
    let us = |cycles: f64| cycles / chip.cycles_per_us();
    Estimate {
        total_us: head_us(choice, target) + us(cycles),
        mte2_us: us(count * pass.read),
        vector_us: us(count * pass.compute),
        gm_bytes,
        ..Estimate::default()
    }
}

/// The reduce's four parts, and the cycles from the last slice's arrival in GM to the end.
pub(super) fn reduce(choice: &Choice, target: &Target, workspace_in_l2: bool) -> (Reduce, f64) {
    let (chip, tiling, split) = (&target.chip, &choice.tiling, &choice.tiling.split);
    let bands = tiling.base_m.min(tiling.layout.m).div_ceil(tiling.reduce_rows);
    let count = (split.blocks * bands).div_ceil(2 * tiling.cores) as f64;
    let elements = (tiling.reduce_rows * mmad_cols(choice)) as f64;
    let slices = split.grid_k as f64;
    let mut pass = Pass::new(
        chip,
        elements * slices * ACCUMULATOR_BYTES as f64,
        elements * (slices - 1.0 + finishing_operations(choice)),
        elements * choice.shape.out_bytes as f64,
    );
    let workspace = workspace_bytes(choice) as f64;
    let shared = workspace
        / if workspace_in_l2 {
            chip.l2_bytes_per_cycle()
        } else {
            chip.sustained_gm_bytes_per_cycle()
        };
    pass.read = pass.read.max(shared / count);
    let write_partials =
        (workspace / tiling.cores as f64 / chip.fixpipe_bytes_per_cycle).max(shared);
    let us = |cycles: f64| cycles / chip.cycles_per_us();
    let parts = Reduce {
        write_partials_us: us(write_partials),
        read_partials_us: us(count * pass.read),
        sum_us: us(count * pass.compute),
        write_output_us: us(count * pass.write),
        workspace_in_l2,
    };
    (parts, 2.0 * chip.cross_core_cycles + pass.repeated(chip, count, chip.read_latency_cycles))
}

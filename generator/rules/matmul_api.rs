//! Plans as the vendor's Matmul library runs them: the numbers of its TCubeTiling, and the nearest
//! plan that it can express.

use super::analysis_terms::DTYPE_HF32;
use super::arith::{ceil_div, max, min, padded, round_up};
use super::choice::{BRANCH_ITER_BATCH, Choice, Resources};
use super::family::{Family, ITER_BATCH, ITER_BATCH_STREAMED};
use super::memory::l1_bytes;
use super::order::block_count;
use super::shape::{ACCUMULATOR_BYTES, Shape, input_bytes, routed};
use super::tiling::{DEAL_RUNS, L1Ring, Tiling};

/// The library gives each operand at most this many buffers in L1.
pub const LIBRARY_L1_BUFFERS: u64 = 2;
/// The vendor's operator sums at most this much K in one fp32 accumulator, to bound the rounding.
const LONGEST_ROUND: u64 = 8192;
/// Rounds start on whole 256-byte lines of fp32.
const ROUND_UNIT: u64 = 64;
/// With batches, the library pads each row of bias to at most this many elements.
const BATCH_BIAS_UNIT: u64 = 32;

/// The fields of a TCubeTiling that a plan does not hold as they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CubeSteps {
    /// The largest shape that one call is given.
    pub single_m: u64,
    pub single_n: u64,
    pub single_k: u64,
    pub base_m: u64,
    pub base_n: u64,
    /// Base blocks in one L1 buffer.
    pub step_m: u64,
    pub step_n: u64,
    pub step_ka: u64,
    pub step_kb: u64,
    pub l1_buffers: u64,
    /// The most batches of one IterateBatch; 0 for the kernels that do not call it.
    pub batches: u64,
}

/// Whether a long K is summed in rounds that are added in GM. A 16-bit C would be rounded at every
/// add, and hf32 has no accuracy to gain.
pub fn sums_in_rounds(shape: &Shape, family: &Family) -> bool {
    let whole_k = family.on_cube && !family.splits_k;
    let streams = !family.holds_batches && !family.merges_batches;
    whole_k && streams && shape.out_bytes == ACCUMULATOR_BYTES && shape.dtype != DTYPE_HF32
}

/// The most K elements of one Iterate.
fn iterated_k(tiling: &Tiling, family: &Family, in_rounds: bool) -> u64 {
    let k = tiling.layout.k;
    if family.splits_k && tiling.split.blocks == block_count(tiling) {
        return tiling.split.slice_k;
    }
    if in_rounds {
        min(k, round_up(ceil_div(k, ceil_div(k, LONGEST_ROUND)), ROUND_UNIT))
    } else {
        k
    }
}

pub fn cube_steps_of(tiling: &Tiling, family: &Family, in_rounds: bool) -> CubeSteps {
    let layout = tiling.layout;
    let batched = family.holds_batches;
    let single_m = if batched { layout.m } else { min(tiling.base_m, layout.m) };
    let single_n = if batched { layout.n } else { min(tiling.base_n, layout.n) };
    let single_k = iterated_k(tiling, family, in_rounds);
    CubeSteps {
        single_m,
        single_n,
        single_k,
        base_m: min(tiling.base_m, padded(layout.m)),
        base_n: min(tiling.base_n, padded(layout.n)),
        step_m: ceil_div(single_m, tiling.base_m),
        step_n: ceil_div(single_n, tiling.base_n),
        step_ka: ceil_div(min(tiling.a.k, single_k), tiling.base_k),
        step_kb: ceil_div(min(tiling.b.k, single_k), tiling.base_k),
        l1_buffers: if batched { 1 } else { tiling.l1_stages },
        batches: if batched { tiling.batch_l1 * tiling.l1_stages } else { 0 },
    }
}

fn steps_of(choice: &Choice) -> CubeSteps {
    cube_steps_of(&choice.tiling, &choice.family, sums_in_rounds(&choice.shape, &choice.family))
}

/// Bytes in one L1 buffer of the operand that has `extent` rows and `steps` base blocks along K.
/// With batches an operand has room for them all, even if it is broadcast.
fn buffer_bytes(choice: &Choice, extent: u64, steps: u64) -> u64 {
    let tiling = choice.tiling;
    let batched = choice.family.holds_batches;
    let depth =
        if batched { tiling.batch_l1 * padded(tiling.layout.k) } else { steps * tiling.base_k };
    input_bytes(&choice.shape, padded(extent) * depth)
}

/// Bytes of L1 that the library takes.
pub fn library_l1_bytes(choice: &Choice) -> u64 {
    let steps = steps_of(choice);
    let operands = buffer_bytes(choice, steps.single_m, steps.step_ka)
        + buffer_bytes(choice, steps.single_n, steps.step_kb);
    let bias = max(steps.base_n, steps.batches * round_up(steps.single_n, BATCH_BIAS_UNIT));
    operands * choice.tiling.l1_stages
        + (if choice.shape.bias { bias * choice.shape.bias_bytes } else { 0 })
}

fn fits_l1(choice: &Choice, resources: &Resources) -> bool {
    max(library_l1_bytes(choice), l1_bytes(choice)) <= resources.l1
}

fn one_divides(a: u64, b: u64) -> bool {
    max(a, b) / min(a, b) * min(a, b) == max(a, b)
}

/// MDL's rule for one Iterate over `k`: the copies of one operand fall on those of the other.
fn copies_nest(choice: &Choice, steps: &CubeSteps, k: u64) -> bool {
    let copies_a = ceil_div(k, steps.step_ka * choice.tiling.base_k);
    let copies_b = ceil_div(k, steps.step_kb * choice.tiling.base_k);
    min(copies_a, copies_b) == 1
        || (one_divides(copies_a, copies_b) && one_divides(steps.step_ka, steps.step_kb))
}

/// Whether that holds for every K that the kernel passes: rounds or slices, and the last of them.
pub fn all_copies_nest(choice: &Choice) -> bool {
    let steps = steps_of(choice);
    let sliced = choice.family.splits_k;
    let part = if sliced { choice.tiling.split.slice_k } else { steps.single_k };
    let last = (choice.tiling.layout.k - 1) % part + 1;
    copies_nest(choice, &steps, steps.single_k)
        && copies_nest(choice, &steps, part)
        && copies_nest(choice, &steps, last)
}

/// IterateBatch takes no pitches, and steps from one matrix straight to the next.
pub fn has_dense_batches(choice: &Choice) -> bool {
    let layout = choice.tiling.layout;
    let axis = layout.axis0;
    layout.pitch_a == (if choice.shape.trans_a { layout.m } else { layout.k })
        && layout.pitch_b == (if choice.shape.trans_b { layout.k } else { layout.n })
        && layout.pitch_c == layout.n
        && (axis.stride_a == 0 || axis.stride_a == layout.m * layout.k)
        && (axis.stride_b == 0 || axis.stride_b == layout.k * layout.n)
        && (axis.count == 1 || axis.stride_c == layout.m * layout.n)
}

/// Whole batches for IterateBatch, as many a buffer as fit.
fn batched_form(choice: &Choice, resources: &Resources) -> Choice {
    let mut form = *choice;
    form.family = ITER_BATCH;
    form.tiling.order.deal = DEAL_RUNS;
    form.tiling.a.k = max(choice.tiling.a.k, padded(choice.tiling.layout.k));
    form.tiling.b.k = max(choice.tiling.b.k, padded(choice.tiling.layout.k));
    while form.tiling.batch_l1 > 1 && !fits_l1(&form, resources) {
        form.tiling.batch_l1 -= 1;
    }
    form
}

/// Blocks that stream along K, in copies that nest and are as deep as fit.
fn streamed_form(choice: &Choice, resources: &Resources) -> Choice {
    let mut form = *choice;
    form.tiling.batch_l1 = 1;
    let base_k = choice.tiling.base_k;
    while !(fits_l1(&form, resources) && all_copies_nest(&form)) {
        let steps = steps_of(&form);
        let most = max(steps.step_ka, steps.step_kb);
        if most == 1 && max(form.tiling.a.k, form.tiling.b.k) <= base_k {
            break;
        }
        let shallower = if steps.step_ka == steps.step_kb {
            max(1, most - 1)
        } else {
            min(steps.step_ka, steps.step_kb)
        };
        form.tiling.a.k = shallower * base_k;
        form.tiling.b.k = shallower * base_k;
    }
    form
}

fn library_ring(ring: &L1Ring, buffers: u64, address: u64, bytes: u64) -> L1Ring {
    L1Ring { k: ring.k, slots: buffers, whole: 0, address, odd_offset: bytes, pair_stride: 0 }
}

/// Gives the L1 buffers the addresses that the library will: A's, B's, and the bias.
fn placed_by_library(choice: &Choice) -> Choice {
    let mut placed = *choice;
    let steps = steps_of(choice);
    let buffers = choice.tiling.l1_stages;
    let bytes_a = buffer_bytes(choice, steps.single_m, steps.step_ka);
    let bytes_b = buffer_bytes(choice, steps.single_n, steps.step_kb);
    placed.tiling.a = library_ring(&choice.tiling.a, buffers, 0, bytes_a);
    placed.tiling.b = library_ring(&choice.tiling.b, buffers, buffers * bytes_a, bytes_b);
    placed.tiling.bias_address = buffers * (bytes_a + bytes_b);
    placed.tiling.bias_stride = 0;
    placed
}

/// The nearest plan that the library can run. It keeps nothing in L1 from one block to the next,
/// has one accumulator under UnitFlag, walks K from its start, and multiplies batches one by one.
pub fn library_form(choice: &Choice, resources: &Resources) -> Choice {
    if !choice.family.on_cube {
        return *choice;
    }
    let mut form = *choice;
    form.tiling.l1_stages = min(choice.tiling.l1_stages, LIBRARY_L1_BUFFERS);
    form.tiling.batch_l0 = 1;
    form.tiling.stagger = 1;
    form.tiling.first_k = 0;
    form.shape = routed(&choice.shape, false);
    if choice.unit_flag {
        form.tiling.db_l0c = 1;
    }
    form = placed_by_library(&form);
    if choice.family.merges_batches || choice.family.holds_batches {
        form.branch = BRANCH_ITER_BATCH;
        let batched = batched_form(&form, resources);
        if has_dense_batches(&batched) && fits_l1(&batched, resources) {
            return placed_by_library(&batched);
        }
        form.family = ITER_BATCH_STREAMED;
    }
    placed_by_library(&streamed_form(&form, resources))
}

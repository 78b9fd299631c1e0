//! The sizes that the vector cores' buffer maps rest on.

use super::family::Family;
use super::shape::{
    STEP_ADD_TO_OUTPUT, STEP_RELAY, STEP_SCALE_BY_B, STEP_THROUGH_UB, STEPS_ON_VECTOR_CORES, Shape,
    goes_through_ub, hands_over, has_step,
};

/// A vector instruction repeats at most 255 times, and Brcb takes rows in eights.
pub const VECTOR_MAX_ROWS: u64 = 248;
/// The widest block; an instruction's row stride ends at 2040 floats.
pub const VECTOR_MAX_COLS: u64 = 1024;
/// Elements in a block of the vector kernel, padding included. Its UB map rests on this.
pub const VECTOR_MAX_ELEMENTS: u64 = 4096;
/// Partial sums that one UB stage of the reduce holds. Its UB map rests on this.
pub const REDUCE_MAX_ELEMENTS: u64 = 20480;
/// Elements that go through the epilogue at a time, padding included.
pub const BAND_MAX_ELEMENTS: u64 = REDUCE_MAX_ELEMENTS / 2;
/// The room in each UB for its half of the sums that the cube hands over.
pub const HANDED_OVER_BYTES: u64 = 128 * 1024;
/// The least piece of 4-bit weights that is widened at a time, and the deepest row that fits one.
pub const WIDENED_PIECE_BYTES: u64 = 4096;
pub const DEEPEST_WIDENED: u64 = 2 * WIDENED_PIECE_BYTES;
/// The UB that the buffer maps take, and what scales in fp32, or widening, add to that.
pub const UB_KERNEL_BYTES: u64 = 212 * 1024;
pub const UB_SCALE_BYTES: u64 = 30 * 1024;

pub fn ub_bytes(shape: &Shape) -> u64 {
    UB_KERNEL_BYTES
        + (if has_step(shape, STEP_SCALE_BY_B) || shape.widens_b { UB_SCALE_BYTES } else { 0 })
}

/// Whether the vector cores write the zeros of empty groups.
pub fn clears_groups(shape: &Shape) -> bool {
    shape.groups_along_k && !has_step(shape, STEP_ADD_TO_OUTPUT)
}

/// Whether a kernel runs on the vector cores, alone or beside the cube.
pub fn uses_vector_cores(shape: &Shape, family: &Family) -> bool {
    !family.on_cube
        || family.splits_k
        || hands_over(shape)
        || shape.widens_b
        || clears_groups(shape)
}

/// Whether a plan may choose to send its output through UB. A split K does so anyway, and the two
/// ways need not round an overflow alike, which `one_order` promises. A row in UB is whole data blocks,
/// which 16 columns of 8 bits are not.
pub fn may_go_through_ub(shape: &Shape, family: &Family) -> bool {
    (family.keeps_operands || family.holds_batches)
        && !has_step(shape, STEPS_ON_VECTOR_CORES)
        && shape.out_bytes > 1
        && !shape.one_order
}

/// The step by which a kernel of `family` sends `shape`'s output through UB. A relayed block goes whole
/// to one UB, so a streamed block of 4-byte values, or one beside widened weights, is halved between
/// the two instead. Fixpipe scales nothing that it halves, so a form that needs it to takes smaller blocks.
pub fn step_through_ub(shape: &Shape, family: &Family) -> u64 {
    let fits = (family.holds_batches || shape.out_bytes == 2) && !shape.widens_b;
    if fits || shape.needs_fixpipe { STEP_RELAY } else { STEP_THROUGH_UB }
}

/// Whether the vector cores take whole blocks in turns, and only store them.
pub fn relays(shape: &Shape, family: &Family) -> bool {
    goes_through_ub(shape) && step_through_ub(shape, family) == STEP_RELAY
}

//! A problem's sizes and form, and the units that its types impose.

use serde::Serialize;

use super::arith::{FRACTAL, aligned};

/// The bits of `Shape::steps`, in the order in which they are taken.
pub const STEP_START_FROM_BIAS: u64 = 1;
pub const STEP_SCALE_IN_FIXPIPE: u64 = 2;
pub const STEP_SCALE_BY_B: u64 = 4;
pub const STEP_SCALE_BY_A: u64 = 8;
pub const STEP_ADD_BIAS: u64 = 16;
/// Before a scale in Fixpipe, and after any other.
pub const STEP_RELU: u64 = 32;
pub const STEP_SWIGLU: u64 = 64;
pub const STEP_QUANTISE: u64 = 128;
pub const STEP_ADD_TO_OUTPUT: u64 = 256;

/// L0C holds fp32 or int32.
pub const ACCUMULATOR_BYTES: u64 = 4;
/// On-chip memory is addressed in blocks of 32 bytes.
const DATA_BLOCK_BITS: u64 = 256;

/// A valid problem, apart from where its tensors lie. All but the sizes is its form, which is fixed
/// when a kernel is compiled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Shape {
    pub m: u64,
    pub n: u64,
    pub k: u64,
    /// A's `cubesmith_dtype`.
    pub dtype: u64,
    /// Tells apart the forms that the other digits of a tiling key do not.
    pub form_code: u64,
    /// Bits in an element of A, and of B on the chip.
    pub in_bits: u64,
    pub out_bytes: u64,
    pub bias_bytes: u64,
    /// The STEP bits of what becomes of a sum.
    pub steps: u64,
    pub trans_a: bool,
    pub trans_b: bool,
    /// Whether B lies in GM as it does in L1. Its pitch is then the padded rows of a column block.
    pub nz_b: bool,
    /// Whether the cube's sum starts from a bias.
    pub bias: bool,
}

/// Bytes in so many elements of an input on the chip.
pub fn input_bytes(shape: &Shape, elements: u64) -> u64 {
    elements * shape.in_bits / 8
}

/// Elements of an input in so many bytes.
pub fn elements_in(shape: &Shape, bytes: u64) -> u64 {
    bytes * 8 / shape.in_bits
}

/// Elements in a data block, or in a fractal's side if that is more.
fn block_grain(shape: &Shape) -> u64 {
    if shape.in_bits >= 16 { FRACTAL } else { DATA_BLOCK_BITS / shape.in_bits }
}

/// K is cut at multiples of this.
pub fn grain_k(shape: &Shape) -> u64 {
    block_grain(shape)
}

/// M is cut at multiples of this. A contiguous axis must be cut between data blocks.
pub fn grain_m(shape: &Shape) -> u64 {
    if shape.trans_a { block_grain(shape) } else { FRACTAL }
}

/// N is cut at multiples of this.
pub fn grain_n(shape: &Shape) -> u64 {
    if shape.trans_b { FRACTAL } else { block_grain(shape) }
}

/// Whether a slice of K must start on a grain too. A copy from ND rows can start anywhere.
pub fn slices_on_grains(shape: &Shape) -> bool {
    shape.nz_b
}

/// `k` as it lies on the chip.
pub fn padded_k(shape: &Shape, k: u64) -> u64 {
    aligned(k, grain_k(shape))
}

pub fn padded_m(shape: &Shape, m: u64) -> u64 {
    aligned(m, grain_m(shape))
}

pub fn padded_n(shape: &Shape, n: u64) -> u64 {
    aligned(n, grain_n(shape))
}

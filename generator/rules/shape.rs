//! A problem's sizes and form, and the units that its types impose.

use serde::Serialize;

use super::arith::{FRACTAL, aligned, min};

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
/// Not part of a form, but a plan's choice: the vector cores write what Fixpipe could have written.
pub const STEP_THROUGH_UB: u64 = 512;
/// Takes its place in a kernel where Fixpipe finishes the values, and the vector cores only store them.
pub const STEP_RELAY: u64 = 1024;
/// The steps that Fixpipe cannot take.
pub const STEPS_ON_VECTOR_CORES: u64 =
    STEP_SCALE_BY_B | STEP_SCALE_BY_A | STEP_ADD_BIAS | STEP_SWIGLU | STEP_QUANTISE;

/// MX scales come in pairs along K, each pair for this many elements.
pub const MX_PAIR: u64 = 64;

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
    /// The length of the group list; 0 if there is none.
    pub groups: u64,
    /// Whether the list holds running totals, and not counts.
    pub cumulative: bool,
    pub groups_along_k: bool,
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
    /// Whether every size must sum K in the same order: whole, from its start, in the same steps.
    pub one_order: bool,
    /// Whether the operands have MX scales, which the cube applies.
    pub mx: bool,
    /// Whether B is 4-bit in GM, and the vector cores widen it on its way to L1.
    pub widens_b: bool,
    /// Whether A has a scale for each row, which all its batches share.
    pub token_scales: bool,
    /// Whether Fixpipe's scale is one that only Fixpipe can apply: a word for each column, or one
    /// that gives an 8-bit output.
    pub needs_fixpipe: bool,
    /// Whether those words pass through L1, one for each column.
    pub column_words: bool,
}

pub fn has_step(shape: &Shape, any_of: u64) -> bool {
    shape.steps & any_of != 0
}

/// Whether sums go from L0C to the vector cores.
pub fn hands_over(shape: &Shape) -> bool {
    has_step(shape, STEPS_ON_VECTOR_CORES | STEP_THROUGH_UB)
}

pub fn goes_through_ub(shape: &Shape) -> bool {
    has_step(shape, STEP_THROUGH_UB)
}

/// `shape` with its output going through UB, or not.
pub fn routed(shape: &Shape, through_ub: bool) -> Shape {
    let mut chosen = *shape;
    chosen.steps =
        (shape.steps & !STEP_THROUGH_UB) | (if through_ub { STEP_THROUGH_UB } else { 0 });
    chosen
}

/// The product's columns that make one column of C.
pub fn halves(shape: &Shape) -> u64 {
    if has_step(shape, STEP_SWIGLU) { 2 } else { 1 }
}

/// Whether only the families that stream one block at a time take this form.
pub fn must_stream(shape: &Shape) -> bool {
    shape.in_bits < 16
        || has_step(shape, STEPS_ON_VECTOR_CORES)
        || shape.groups > 0
        || (shape.one_order && shape.k > 0)
}

/// Whether the halves of a gated B start where a copy can: on a byte, and in NZ on a fractal.
pub fn has_aligned_halves(shape: &Shape) -> bool {
    let on_bytes = if shape.in_bits == 4 && !shape.trans_b { 4 } else { 1 };
    let unit = if shape.nz_b { grain_n(shape) } else { on_bytes };
    halves(shape) == 1 || shape.n / unit * unit == shape.n
}

/// Whether a bundle that has this form can launch it at these sizes. The cube cannot sum nothing.
pub fn has_launch(shape: &Shape) -> bool {
    (shape.k > 0 || !must_stream(shape)) && has_aligned_halves(shape)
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
    if shape.mx { MX_PAIR } else { block_grain(shape) }
}

/// M is cut at multiples of this. A contiguous axis must be cut between data blocks.
pub fn grain_m(shape: &Shape) -> u64 {
    if shape.trans_a { block_grain(shape) } else { FRACTAL }
}

/// N is cut at multiples of this, so that each half of a gated block is whole grains.
pub fn grain_n(shape: &Shape) -> u64 {
    halves(shape) * (if shape.trans_b { FRACTAL } else { block_grain(shape) })
}

/// K elements in each Mmad under `one_order`. The order within an Mmad is not documented, so all
/// sizes take the depth that a full block has room for.
pub fn fixed_depth(shape: &Shape) -> u64 {
    min(elements_in(shape, 128), padded_k(shape, shape.k))
}

/// Whether a slice of K must start on a grain too. A copy from wide ND rows can start anywhere.
pub fn slices_on_grains(shape: &Shape) -> bool {
    shape.nz_b || shape.in_bits < 16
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

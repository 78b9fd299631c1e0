//! The figures that the analysis reasons with, and the form that its conditions take.

use super::shape::{Shape, input_bytes};

/// Ratios are held in thousandths, so that Rust and C++ round alike.
pub const THOUSANDTHS: u64 = 1000;
/// `Shape::dtype` of exact fp32.
pub const DTYPE_FP32: u64 = 2;
/// `Shape::dtype` of hf32.
pub const DTYPE_HF32: u64 = 3;

/// What follows from the cube's rate on one input type, in thousandths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct CubeRatios {
    /// FLOP that the cubes do while GM moves one byte.
    pub flop_per_byte: u64,
    /// K steps that a core multiplies in the time that reducing one slice of its block takes.
    pub reduce_steps: u64,
}

/// The analysis's view of one chip.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Figures {
    /// For fp16 and bf16.
    pub narrow: CubeRatios,
    pub fp32: CubeRatios,
    pub hf32: CubeRatios,
    /// The smallest copy that uses the bus well.
    pub min_tile_bytes: u64,
    /// The least that a core must load before merging batches pays.
    pub min_core_bytes: u64,
    /// The least share of busy cores at which whole batches are dealt out, in thousandths.
    pub min_balance: u64,
    /// Whether UB has room for the buffers of the vector kernel and of the reduce.
    pub vector_buffers_fit: bool,
}

pub fn cube_ratios(shape: &Shape, figures: &Figures) -> CubeRatios {
    if shape.dtype == DTYPE_FP32 {
        return figures.fp32;
    }
    if shape.dtype == DTYPE_HF32 {
        return figures.hf32;
    }
    // The cube takes a narrower type as much faster as it is narrower.
    let faster = 16 / shape.in_bits;
    CubeRatios {
        flop_per_byte: faster * figures.narrow.flop_per_byte,
        reduce_steps: faster * figures.narrow.reduce_steps,
    }
}

pub const RELATION_AT_LEAST: u64 = 0;
pub const RELATION_AT_MOST: u64 = 1;
pub const RELATION_ABOVE: u64 = 2;
pub const RELATION_BELOW: u64 = 3;

/// A comparison that keeps its operands, so that an explanation shows the numbers that decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Condition {
    pub value: u64,
    /// One of the RELATION constants.
    pub relation: u64,
    pub limit: u64,
    pub met: bool,
}

pub fn at_least(value: u64, limit: u64) -> Condition {
    Condition { value, relation: RELATION_AT_LEAST, limit, met: value >= limit }
}

pub fn at_most(value: u64, limit: u64) -> Condition {
    Condition { value, relation: RELATION_AT_MOST, limit, met: value <= limit }
}

pub fn above(value: u64, limit: u64) -> Condition {
    Condition { value, relation: RELATION_ABOVE, limit, met: value > limit }
}

pub fn below(value: u64, limit: u64) -> Condition {
    Condition { value, relation: RELATION_BELOW, limit, met: value < limit }
}

/// FLOP for each element read, if a matrix of `m` by `n` reads its inputs once; in thousandths.
pub fn intensity(m: u64, n: u64) -> u64 {
    2 * m * n * THOUSANDTHS / (m + n)
}

/// The intensity at which the cubes and GM take the same time; in thousandths.
pub fn balance_point(shape: &Shape, figures: &Figures) -> u64 {
    input_bytes(shape, cube_ratios(shape, figures).flop_per_byte)
}

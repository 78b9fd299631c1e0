//! Integer helpers.

/// Rows of a fractal, and the unit in which the cube counts M, N and K.
pub const FRACTAL: u64 = 16;

pub fn min(a: u64, b: u64) -> u64 {
    if a < b { a } else { b }
}

pub fn max(a: u64, b: u64) -> u64 {
    if a > b { a } else { b }
}

pub fn ceil_div(value: u64, divisor: u64) -> u64 {
    let padded = value + divisor - 1;
    padded / divisor
}

pub fn round_up(value: u64, unit: u64) -> u64 {
    ceil_div(value, unit) * unit
}

/// `round_up` for a unit that is a power of two, with no division.
pub fn aligned(value: u64, unit: u64) -> u64 {
    (value + unit - 1) & !(unit - 1)
}

pub fn round_down(value: u64, unit: u64) -> u64 {
    value / unit * unit
}

/// An extent padded to whole fractals.
pub fn padded(extent: u64) -> u64 {
    round_up(extent, FRACTAL)
}

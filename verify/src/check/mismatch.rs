//! Elements of an output that differ from the reference.

use std::fmt;

use crate::problem::Role;

/// The first element that is wrong, and how many of its tensor are. It displays as its two values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mismatch {
    pub(super) role: Role,
    /// Its matrix, row and column.
    pub(super) place: [u64; 3],
    actual: f64,
    /// The least, the usual and the largest right value.
    expected: [f64; 3],
    pub(super) count: u64,
}

impl Mismatch {
    pub fn new<T: Into<f64>>(role: Role, place: [u64; 3], actual: T, expected: [T; 3]) -> Self {
        Self { role, place, actual: actual.into(), expected: expected.map(T::into), count: 1 }
    }

    /// A wrong scale explains wrong values, so it is the one to show.
    pub fn merge(self, other: Self) -> Self {
        if self.role != other.role {
            return if self.role == Role::ScaleC { self } else { other };
        }
        let first = if self.place < other.place { self } else { other };
        Self { count: self.count + other.count, ..first }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, usual, most] = self.expected;
        let shortest = |value: f64| match value.fract() == 0.0 && value.abs() < 1e10 {
            true => value.to_string(),
            false => (value as f32).to_string(),
        };
        write!(f, "is {}, not {}", shortest(self.actual), shortest(usual))?;
        let tolerance = (most - usual).max(usual - least);
        if tolerance > 0.0 { write!(f, " ± {tolerance:.1e}") } else { Ok(()) }
    }
}

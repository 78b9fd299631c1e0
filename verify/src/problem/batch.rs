//! Batch axes, and the strides along them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most batch axes that an operand may have.
pub const MAX_AXES: usize = 4;

/// The batch axes of a tensor, outermost first, written `32` or `8x1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Batch {
    padded: [u64; MAX_AXES],
    rank: usize,
}

impl Batch {
    /// `None` if there are too many axes.
    pub(super) fn of(axes: &[u64]) -> Option<Self> {
        let mut padded = [1; MAX_AXES];
        padded[MAX_AXES.checked_sub(axes.len())?..].copy_from_slice(axes);
        Some(Self { padded, rank: axes.len().max(1) })
    }

    /// The axes as they were given.
    pub fn axes(&self) -> &[u64] {
        &self.padded[MAX_AXES - self.rank..]
    }

    /// Four axes, right-aligned and padded with 1.
    pub fn padded(&self) -> [u64; MAX_AXES] {
        self.padded
    }

    /// The number of matrices.
    pub fn count(&self) -> u64 {
        self.padded.iter().fold(1, |count, &axis| count.saturating_mul(axis))
    }

    /// The axes of a product whose operands have these and `other`.
    pub(super) fn broadcast(&self, other: &Batch) -> Batch {
        let axis = |i: usize| if self.padded[i] == 1 { other.padded[i] } else { self.padded[i] };
        Batch { padded: std::array::from_fn(axis), rank: self.rank.max(other.rank) }
    }

    /// Which of these matrices serves matrix `index` of the broadcast `output`.
    pub fn source_of(&self, output: &Batch, mut index: u64) -> u64 {
        let (mut source, mut stride) = (0, 1);
        for (&own, &broadcast) in self.padded.iter().zip(&output.padded).rev() {
            source += index % broadcast % own * stride;
            index /= broadcast;
            stride *= own;
        }
        source
    }
}

impl Default for Batch {
    fn default() -> Self {
        Self::from(1)
    }
}

impl From<u64> for Batch {
    fn from(count: u64) -> Self {
        Self { padded: [1, 1, 1, count], rank: 1 }
    }
}

impl From<Batch> for String {
    fn from(batch: Batch) -> Self {
        batch.to_string()
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let axes: Vec<String> = self.axes().iter().map(u64::to_string).collect();
        f.write_str(&axes.join("x"))
    }
}

/// Elements from one matrix to the next along each batch axis, outermost first, written `4096` or
/// `65536x128`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Strides(pub(super) Batch);

impl Strides {
    /// The strides as they were given.
    pub fn axes(&self) -> &[u64] {
        self.0.axes()
    }

    /// Four strides, right-aligned as [`Batch::padded`] is.
    pub(super) fn padded(&self) -> [u64; MAX_AXES] {
        self.0.padded
    }
}

impl From<u64> for Strides {
    fn from(stride: u64) -> Self {
        Self(stride.into())
    }
}

impl fmt::Display for Strides {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

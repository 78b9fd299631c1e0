//! The parts of a problem, from what users write.

use std::str::FromStr;

use super::batch::{Batch, Strides};
use super::dtype::{self, Dtype};
use super::error::ProblemError;

impl FromStr for Dtype {
    type Err = ProblemError;

    /// Takes the spellings of PyTorch, NumPy, AscendC and CANN, in any letter case.
    fn from_str(text: &str) -> Result<Self, ProblemError> {
        dtype::named(text).ok_or_else(|| ProblemError::UnknownDtype(text.trim().to_owned()))
    }
}

impl Batch {
    /// No axes at all stand for one batch.
    pub fn new(axes: &[u64]) -> Result<Self, ProblemError> {
        Self::of(axes).ok_or(ProblemError::TooManyAxes(axes.len()))
    }
}

impl Strides {
    /// One stride for each batch axis.
    pub fn new(strides: &[u64]) -> Result<Self, ProblemError> {
        Batch::new(strides).map(Self)
    }
}

impl FromStr for Batch {
    type Err = ProblemError;

    fn from_str(text: &str) -> Result<Self, ProblemError> {
        let axes: Result<Vec<u64>, _> =
            text.split(['x', 'X', '×', '*']).map(|axis| axis.trim().parse()).collect();
        Self::new(&axes.map_err(|_| ProblemError::MalformedBatch(text.trim().to_owned()))?)
    }
}

impl TryFrom<String> for Batch {
    type Error = ProblemError;

    fn try_from(text: String) -> Result<Self, ProblemError> {
        text.parse()
    }
}

impl FromStr for Strides {
    type Err = ProblemError;

    fn from_str(text: &str) -> Result<Self, ProblemError> {
        text.parse().map(Self).map_err(|error| match error {
            ProblemError::MalformedBatch(text) => ProblemError::MalformedStrides(text),
            other => other,
        })
    }
}

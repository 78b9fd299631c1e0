//! Why a problem is not valid, and the limits that it must keep.

use super::batch::{Batch, MAX_AXES};
use super::dtype::Dtype;

/// The largest size, pitch or batch axis.
pub const MAX_EXTENT: u64 = i32::MAX as u64;
/// The copy engines hold strides in 40 bits, so no tensor may be larger.
pub const MAX_TENSOR_BYTES: u64 = (1 << 40) - 1;
/// The longest group list that the vendor's operator takes.
pub const MAX_GROUPS: u64 = 1024;

/// Why a problem, or a part of one, is not valid.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProblemError {
    #[error("`{0}` is not a dtype; use {names}", names = input_names())]
    UnknownDtype(String),
    #[error("`{0}` is not a batch shape; write it as `32` or `8x1`")]
    MalformedBatch(String),
    #[error("`{0}` is not a list of strides; write one for each batch axis, as `65536x128`")]
    MalformedStrides(String),
    #[error("a batch has at most {MAX_AXES} axes, not {0}")]
    TooManyAxes(usize),
    #[error("batch_a {0} and batch_b {1} do not broadcast: each axis must match or be 1")]
    NoBroadcast(Batch, Batch),
    #[error("out_dtype must be fp32 or the input's {input}, not {output}")]
    OutputDtype { input: Dtype, output: Dtype },
    #[error("{name} is {value}, above the limit of {MAX_EXTENT}")]
    ExtentTooLarge { name: &'static str, value: u64 },
    #[error("{0} is too large: a tensor must be smaller than 1 TiB")]
    TensorTooLarge(&'static str),
    /// The value of `field` makes a form that does not exist. The message names the nearest one.
    #[error("{message}")]
    #[non_exhaustive]
    Form { field: &'static str, message: String },
}

fn input_names() -> String {
    let inputs = <Dtype as strum::VariantArray>::VARIANTS.iter().map(|dtype| dtype.facts());
    either(inputs.filter(|facts| facts.cube.is_some()).map(|facts| facts.name))
}

/// `a, b or c`.
pub(super) fn either(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}

/// Fails with `message` about `field` unless `holds`.
pub(super) fn require(
    holds: bool,
    field: &'static str,
    message: impl FnOnce() -> String,
) -> Result<(), ProblemError> {
    if holds { Ok(()) } else { Err(ProblemError::Form { field, message: message() }) }
}

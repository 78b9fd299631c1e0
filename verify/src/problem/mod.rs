//! What a kernel must compute: its sizes, its tensors and the steps from a sum to the output.

mod api;
mod batch;
mod definition;
mod dtype;
mod error;
mod fields;
mod form;
mod parse;
mod steps;
mod tensor;
#[cfg(test)]
mod tests;
mod types;
mod validate;
mod work;

pub use api::ApiValue;
pub use batch::{Batch, MAX_AXES, Strides};
pub use definition::Problem;
pub use dtype::{CubeRate, Dtype, DtypeFacts};
pub use error::{MAX_EXTENT, MAX_GROUPS, MAX_TENSOR_BYTES, ProblemError};
pub use form::{Epilogue, Format, GroupAxis, GroupList, Scale};
pub use steps::Step;
pub use tensor::{Layout, Role, Tensor};
pub use types::{Combination, QUANTISED};
pub use validate::OVERLAP_SEARCH_STEPS;
pub use work::{Piece, Product, Work};

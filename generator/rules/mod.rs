//! The tiling data and the integer rules that the planner, the host code and the kernels share.
//!
//! The planner calls these files as Rust, and `emit` prints the same text as C++. So they keep to a
//! small subset: constants, plain structs, and functions over `u64` and `bool`.

#[allow(dead_code, reason = "only the emitted host code calls the general choice")]
pub(crate) mod analysis;
pub(crate) mod analysis_asw;
pub(crate) mod analysis_block;
pub(crate) mod analysis_iter;
pub(crate) mod analysis_merge;
pub(crate) mod analysis_stream;
pub(crate) mod analysis_terms;
pub(crate) mod arith;
pub(crate) mod choice;
pub(crate) mod family;
pub(crate) mod fit;
#[allow(dead_code, reason = "only the kernels walk the groups")]
pub(crate) mod group_walk;
pub(crate) mod grouped;
pub(crate) mod layout;
pub(crate) mod matmul_api;
pub(crate) mod memory;
#[allow(dead_code, reason = "only the kernels walk the blocks")]
pub(crate) mod order;
#[allow(dead_code, reason = "only the emitted host code searches")]
pub(crate) mod search;
#[allow(dead_code, reason = "only the emitted host code searches")]
pub(crate) mod search_cost;
#[allow(dead_code, reason = "only the kernels read some steps")]
pub(crate) mod shape;
pub(crate) mod special;
pub(crate) mod split;
pub(crate) mod tiling;
pub(crate) mod vector;

#[cfg(test)]
mod tests;

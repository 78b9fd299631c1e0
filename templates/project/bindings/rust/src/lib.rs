//! Plans and launches this bundle's kernels: `C[batch, m, n] = A · B + bias[n]`.
//!
//! [`Problem`] is a dense product of floats. [`ProblemEx`] also has strides, NZ weights,
//! accumulation, quantised inputs, groups and epilogues.
//!
//! Set `CUBESMITH_LIB_DIR` to the folder of `libcubesmith.so` when building.

mod case;
mod error;
mod ffi;
mod kernel_tiling;
mod plan;
mod problem;
mod problem_ex;
pub mod tiling;
mod words;

use std::ffi::c_void;

pub use case::Case;
pub use error::Error;
pub use plan::Plan;
pub use problem::{Buffers, Dtype, Problem};
pub use problem_ex::{ProblemEx, Tensors};
pub use tiling::Tiling;
pub use words::{Epilogue, Format, GroupAxis, GroupList, Role, Scale, Type};

/// The cube cores that plans may use. With fewer, a launch may give [`Error::TOO_FEW_CORES`].
pub fn cube_cores() -> u32 {
    ffi::cubesmith_cube_cores()
}

/// Bytes of workspace that serve every launch, except [`Epilogue::SwigluQuant`] at a size that the
/// catalog does not declare.
pub fn max_workspace_size() -> u64 {
    ffi::cubesmith_max_workspace_size()
}

/// The cube cores that the device and its limits leave to `stream`, for [`ProblemEx::max_cores`].
///
/// # Safety
///
/// `stream` is a live `aclrtStream`.
pub unsafe fn stream_cores(stream: *mut c_void) -> Result<u32, Error> {
    let mut cores = 0;
    error::check(ffi::cubesmith_stream_cores(stream, &mut cores)).map(|()| cores)
}

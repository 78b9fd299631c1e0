//! How a problem is launched.

use std::ffi::{c_int, c_void};

use crate::error::{check, Error};
use crate::tiling::Tiling;
use crate::{ffi, kernel_tiling};

/// How a problem is launched.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Plan {
    pub tiling_key: u64,
    pub workspace_bytes: u64,
    /// 0 if C is empty.
    pub blocks: u32,
    /// A `cubesmith_origin`: 0 empty, 1 the catalog, 2 the rules, 3 the general kernel, 4 a range.
    pub origin: i32,
}

const _: () = assert!(size_of::<Plan>() == 24);

/// Runs one of the `get_plan` calls.
pub(crate) fn get(call: impl FnOnce(*mut c_void, *mut c_void, usize) -> c_int) -> Result<(Plan, Tiling), Error> {
    let (mut plan, mut tiling) = (Plan::default(), kernel_tiling::Tiling::default());
    check(call(ffi::output(&mut plan), ffi::output(&mut tiling), size_of::<kernel_tiling::Tiling>()))?;
    Ok((plan, Tiling::of(&tiling)))
}

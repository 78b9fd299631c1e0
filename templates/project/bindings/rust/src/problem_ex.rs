//! A product of any form.

use std::ffi::{c_int, c_void, CStr};
use std::ptr::{null, null_mut};

use crate::error::{check, Error};
use crate::ffi;
use crate::plan::{self, Plan};
use crate::tiling::Tiling;
use crate::words::{Epilogue, Format, GroupAxis, GroupList, Role, Scale, Type};

/// A `cubesmith_problem_ex`. Start from [`ProblemEx::new`] and set fields. Each is the catalog's
/// column of the same name, and 0 takes its default.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProblemEx {
    size: u64,
    pub m: i64,
    pub n: i64,
    pub k: i64,
    /// Right-aligned and padded with 1. Batches broadcast as in NumPy.
    pub batch_a: [i64; 4],
    pub batch_b: [i64; 4],
    pub dtype: Type,
    pub out_dtype: Type,
    pub trans_a: i64,
    pub trans_b: i64,
    pub bias: i64,
    pub dtype_b: Type,
    pub bias_dtype: Type,
    pub format_b: Format,
    /// Elements from one stored row to the next.
    pub lda: i64,
    pub ldb: i64,
    pub ldc: i64,
    /// 1 if `stride_a` is given, since strides may be 0.
    pub has_stride_a: i64,
    pub has_stride_b: i64,
    pub has_stride_c: i64,
    /// Elements from one matrix to the next, right-aligned as the batch is.
    pub stride_a: [i64; 4],
    pub stride_b: [i64; 4],
    pub stride_c: [i64; 4],
    pub accumulate: i64,
    pub scale_a: Scale,
    pub scale_b: Scale,
    pub scale_dtype: Type,
    pub groups: i64,
    pub group_axis: GroupAxis,
    pub group_list: GroupList,
    pub epilogue: Epilogue,
    pub batch_invariant: i64,
    /// Not a column: the most cube cores that the plan may use.
    pub max_cores: i64,
}

/// A `cubesmith_tensors`: device addresses. Start from the default, in which all are null.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Tensors {
    size: u64,
    pub a: *const c_void,
    pub b: *const c_void,
    pub bias: *const c_void,
    pub c: *mut c_void,
    pub scale_a: *const c_void,
    pub scale_b: *const c_void,
    pub scale_c: *mut c_void,
    pub group_list: *const c_void,
    pub workspace: *mut c_void,
}

const _: () = assert!(size_of::<ProblemEx>() == 384 && size_of::<Tensors>() == 80);

impl Default for Tensors {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u64,
            a: null(),
            b: null(),
            bias: null(),
            c: null_mut(),
            scale_a: null(),
            scale_b: null(),
            scale_c: null_mut(),
            group_list: null(),
            workspace: null_mut(),
        }
    }
}

impl ProblemEx {
    /// One dense product, with every other field at its default.
    pub fn new(m: i64, n: i64, k: i64, dtype: Type) -> Self {
        // SAFETY: every field is an integer, or an enum whose default is 0.
        let defaults = unsafe { std::mem::zeroed() };
        Self { size: size_of::<Self>() as u64, m, n, k, batch_a: [1; 4], batch_b: [1; 4], dtype, ..defaults }
    }

    /// What a launch would use. This needs no device.
    pub fn plan(&self) -> Result<(Plan, Tiling), Error> {
        plan::get(|plan, tiling, bytes| unsafe { ffi::cubesmith_get_plan_ex(ffi::input(self), plan, tiling, bytes) })
    }

    /// The rule that the problem breaks, if the bundle has no plan for it.
    pub fn refusal(&self) -> Option<String> {
        let text = unsafe { ffi::cubesmith_refusal_text_ex(ffi::input(self)) };
        (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
    }

    /// Bytes from a tensor's first to its last, gaps and padding included; 0 if there is none.
    pub fn tensor_bytes(&self, role: Role) -> Result<u64, Error> {
        let mut bytes = 0;
        check(unsafe { ffi::cubesmith_tensor_size_ex(ffi::input(self), role as c_int, &mut bytes) }).map(|()| bytes)
    }

    /// Queues the product on `stream`.
    ///
    /// # Safety
    ///
    /// `stream` is a live `aclrtStream`. The tensors are device memory of the sizes that
    /// [`Self::tensor_bytes`] and the plan give, and stay so until the kernel has finished.
    pub unsafe fn launch(&self, tensors: &Tensors, stream: *mut c_void) -> Result<(), Error> {
        check(ffi::cubesmith_launch_ex(ffi::input(self), ffi::input(tensors), stream))
    }
}

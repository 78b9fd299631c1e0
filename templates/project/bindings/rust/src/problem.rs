//! A dense product of floats.

use std::ffi::c_void;

use crate::error::{check, Error};
use crate::ffi;
use crate::plan::{self, Plan};
use crate::tiling::Tiling;

/// An element type.
#[repr(i32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dtype {
    Fp16 = 0,
    Bf16 = 1,
    Fp32 = 2,
    /// fp32 in memory, rounded to 10 fraction bits before multiplying.
    Hf32 = 3,
}

/// Device addresses. One may be null where it would point to no bytes.
#[derive(Debug, Clone, Copy)]
pub struct Buffers {
    pub a: *const c_void,
    pub b: *const c_void,
    pub bias: *const c_void,
    pub c: *mut c_void,
    pub workspace: *mut c_void,
}

/// A `cubesmith_problem`.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Problem {
    pub m: i64,
    pub n: i64,
    pub k: i64,
    /// Right-aligned and padded with 1. Batches broadcast as in NumPy.
    pub batch_a: [i64; 4],
    pub batch_b: [i64; 4],
    pub dtype: Dtype,
    /// The type of C and of the bias.
    pub out_dtype: Dtype,
    /// 1 if A is stored `[k, m]`.
    pub trans_a: i32,
    /// 1 if B is stored `[n, k]`.
    pub trans_b: i32,
    /// 1 if there is a bias.
    pub bias: i32,
}

const _: () = assert!(size_of::<Problem>() == 112);

impl Problem {
    /// One product, with no transposes and no bias.
    pub fn new(m: i64, n: i64, k: i64, dtype: Dtype) -> Self {
        let out_dtype = if dtype == Dtype::Hf32 { Dtype::Fp32 } else { dtype };
        Self { m, n, k, batch_a: [1; 4], batch_b: [1; 4], dtype, out_dtype, trans_a: 0, trans_b: 0, bias: 0 }
    }

    /// What a launch would use. This needs no device.
    pub fn plan(&self) -> Result<(Plan, Tiling), Error> {
        plan::get(|plan, tiling, bytes| unsafe { ffi::cubesmith_get_plan(ffi::input(self), plan, tiling, bytes) })
    }

    /// Queues the product on `stream`.
    ///
    /// # Safety
    ///
    /// `stream` is a live `aclrtStream`. The buffers are device memory of the sizes that the
    /// problem and its plan give, and stay so until the kernel has finished.
    pub unsafe fn launch(&self, buffers: Buffers, stream: *mut c_void) -> Result<(), Error> {
        let Buffers { a, b, bias, c, workspace } = buffers;
        check(ffi::cubesmith_launch(ffi::input(self), a, b, bias, c, workspace, stream))
    }
}

//! The cases of the catalog.

use std::ffi::{c_void, CStr};

use crate::error::{check, Error};
use crate::ffi;
use crate::plan::{self, Plan};
use crate::problem::{Buffers, Dtype, Problem};
use crate::problem_ex::{ProblemEx, Tensors};
use crate::tiling::Tiling;
use crate::words::Type;

/// A case of the catalog. Cases may share a problem and differ in plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Case(u32);

impl Case {
    /// Every case, in the catalog's order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..ffi::cubesmith_case_count()).map(Self)
    }

    /// The name in the catalog.
    pub fn name(self) -> String {
        let name = unsafe { CStr::from_ptr(ffi::cubesmith_case_name(self.0)) };
        name.to_string_lossy().into_owned()
    }

    /// What the case computes, or [`Error::NEEDS_EX`] if a `Problem` cannot say it.
    pub fn problem(self) -> Result<Problem, Error> {
        let mut problem = Problem::new(0, 0, 0, Dtype::Fp16);
        check(unsafe { ffi::cubesmith_case_problem(self.0, ffi::output(&mut problem)) }).map(|()| problem)
    }

    /// What the case computes, whatever its form.
    pub fn problem_ex(self) -> Result<ProblemEx, Error> {
        let mut problem = ProblemEx::new(0, 0, 0, Type::Default);
        check(unsafe { ffi::cubesmith_case_problem_ex(self.0, ffi::output(&mut problem)) }).map(|()| problem)
    }

    /// The least M of a range, which the other methods take at its largest.
    pub fn lowest_m(self) -> Result<i64, Error> {
        let mut m = 0;
        check(unsafe { ffi::cubesmith_case_lowest_m(self.0, &mut m) }).map(|()| m)
    }

    /// The largest workspace that any of its sizes needs.
    pub fn max_workspace_size(self) -> Result<u64, Error> {
        let mut bytes = 0;
        check(unsafe { ffi::cubesmith_case_max_workspace_size(self.0, &mut bytes) }).map(|()| bytes)
    }

    /// The tuned plan.
    pub fn plan(self) -> Result<(Plan, Tiling), Error> {
        plan::get(|plan, tiling, bytes| unsafe { ffi::cubesmith_case_get_plan(self.0, plan, tiling, bytes) })
    }

    /// Queues the case on `stream`.
    ///
    /// # Safety
    ///
    /// As for [`Problem::launch`].
    pub unsafe fn launch(self, buffers: Buffers, stream: *mut c_void) -> Result<(), Error> {
        let Buffers { a, b, bias, c, workspace } = buffers;
        check(ffi::cubesmith_case_launch(self.0, a, b, bias, c, workspace, stream))
    }

    /// The same for any form.
    ///
    /// # Safety
    ///
    /// As for [`ProblemEx::launch`].
    pub unsafe fn launch_ex(self, tensors: &Tensors, stream: *mut c_void) -> Result<(), Error> {
        check(ffi::cubesmith_case_launch_ex(self.0, ffi::input(tensors), stream))
    }
}

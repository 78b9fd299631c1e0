//! The functions of `include/cubesmith.h` that this crate calls. Its structs are passed untyped, so
//! that this module depends on no other.

use std::ffi::{c_char, c_int, c_void};

type In = *const c_void;
type Out = *mut c_void;

#[link(name = "cubesmith")]
unsafe extern "C" {
    pub fn cubesmith_launch(problem: In, a: In, b: In, bias: In, c: Out, workspace: Out, stream: Out) -> c_int;
    pub fn cubesmith_launch_ex(problem: In, tensors: In, stream: Out) -> c_int;
    pub fn cubesmith_case_launch(index: u32, a: In, b: In, bias: In, c: Out, workspace: Out, stream: Out) -> c_int;
    pub fn cubesmith_case_launch_ex(index: u32, tensors: In, stream: Out) -> c_int;

    pub fn cubesmith_get_plan(problem: In, plan: Out, tiling: Out, tiling_bytes: usize) -> c_int;
    pub fn cubesmith_get_plan_ex(problem: In, plan: Out, tiling: Out, tiling_bytes: usize) -> c_int;
    pub fn cubesmith_case_get_plan(index: u32, plan: Out, tiling: Out, tiling_bytes: usize) -> c_int;

    pub fn cubesmith_case_problem(index: u32, problem: Out) -> c_int;
    pub fn cubesmith_case_problem_ex(index: u32, problem: Out) -> c_int;
    pub fn cubesmith_case_lowest_m(index: u32, m: *mut i64) -> c_int;
    pub fn cubesmith_case_max_workspace_size(index: u32, bytes: *mut u64) -> c_int;
    pub fn cubesmith_tensor_size_ex(problem: In, tensor: c_int, bytes: *mut u64) -> c_int;
    pub fn cubesmith_refusal_text_ex(problem: In) -> *const c_char;
    pub fn cubesmith_stream_cores(stream: Out, cores: *mut u32) -> c_int;

    pub safe fn cubesmith_case_name(index: u32) -> *const c_char;
    pub safe fn cubesmith_case_count() -> u32;
    pub safe fn cubesmith_cube_cores() -> u32;
    pub safe fn cubesmith_max_workspace_size() -> u64;
    pub safe fn cubesmith_status_text(status: c_int) -> *const c_char;
}

pub fn input<T>(value: &T) -> In {
    std::ptr::from_ref(value).cast()
}

pub fn output<T>(value: &mut T) -> Out {
    std::ptr::from_mut(value).cast()
}

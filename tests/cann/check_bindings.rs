//! Calls the bundle of catalog.csv through its Rust bindings.

use std::ptr::{null, null_mut};

use cubesmith_kernels::{Buffers, Case, Dtype, Error, Problem, ProblemEx, Role, Tensors, Type};

fn main() {
    let names: Vec<_> = Case::all().map(Case::name).collect();
    assert_eq!(names[..2], ["plain", "plain_split"]);
    assert_eq!(cubesmith_kernels::cube_cores(), 32);

    let split = Case::all().nth(1).unwrap();
    let (plan, tiling) = split.plan().unwrap();
    assert_eq!(split.problem(), Ok(Problem::new(40, 50, 70, Dtype::Fp16)));
    assert_eq!((tiling.split.grid_k, tiling.cores), (2, plan.blocks.into()));
    assert!(plan.workspace_bytes > 0);

    let (plan, tiling) = Problem::new(4096, 2048, 1000, Dtype::Fp16).plan().unwrap();
    assert_eq!((plan.origin, plan.blocks), (2, 32));
    assert_eq!((tiling.layout.m, tiling.layout.n, tiling.layout.k), (4096, 2048, 1000));
    assert_eq!((tiling.base_m, tiling.base_n, tiling.base_k), (256, 256, 64));

    let refused = Problem::new(1, 1, 1, Dtype::Fp32).plan().unwrap_err();
    assert_eq!(refused, Error::NO_KERNEL);
    assert!(refused.to_string().contains("no kernel"));

    let (a, b, mut c, mut clock) = ([2.0_f32, 3.0], [5.0_f32, 7.0], [0.0_f32], 0.0_f64);
    let buffers = Buffers {
        a: a.as_ptr().cast(),
        b: b.as_ptr().cast(),
        bias: null(),
        c: c.as_mut_ptr().cast(),
        workspace: null_mut(),
    };
    let dot = Problem { trans_a: 1, ..Problem::new(1, 1, 2, Dtype::Hf32) };
    // SAFETY: the stand-in kernels work on host memory, and take a clock for a stream.
    unsafe {
        assert_eq!(dot.launch(buffers, (&raw mut clock).cast()), Ok(()));
        assert_eq!(split.launch(buffers, null_mut()), Err(Error::NULL_POINTER));
    }
    assert_eq!(c, [31.0]);

    let mut spaced = ProblemEx::new(1, 1, 2, Type::Hf32);
    (spaced.trans_a, spaced.lda) = (1, 2);
    let mut tensors = Tensors::default();
    let a = [2.0_f32, f32::NAN, 4.0];
    (tensors.a, tensors.b, tensors.c) = (a.as_ptr().cast(), buffers.b, c.as_mut_ptr().cast());
    // SAFETY: as above.
    unsafe {
        assert_eq!(cubesmith_kernels::stream_cores((&raw mut clock).cast()), Ok(32));
        assert_eq!(spaced.launch(&tensors, (&raw mut clock).cast()), Ok(()));
        assert_eq!(spaced.launch(&tensors, null_mut()), Err(Error::RUNTIME_ERROR));
        assert_eq!(split.launch_ex(&tensors, null_mut()), Err(Error::NULL_POINTER));
    }
    assert_eq!((c, spaced.tensor_bytes(Role::A), spaced.refusal()), ([38.0], Ok(12), None));
    spaced.max_cores = -1;
    assert!(spaced.refusal().unwrap().contains("max_cores"));
    let listed = split.problem_ex().unwrap();
    assert_eq!((listed.k, listed.out_dtype, listed.plan().unwrap().0.origin), (70, Type::Fp16, 1));
}

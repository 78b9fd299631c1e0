//! Plans, emits and verifies batch matmul kernels for the Ascend 950PR.

mod emit;

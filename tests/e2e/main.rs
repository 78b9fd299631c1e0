//! End-to-end tests through the `cubesmith` binary, one module a topic.

mod explain;
mod host_code;
mod kernels;
mod plan;
mod policies;
mod support;
mod sweep;

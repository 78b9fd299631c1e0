//! End-to-end tests through the `cubesmith` binary, one module a topic.

mod plan;
mod support;

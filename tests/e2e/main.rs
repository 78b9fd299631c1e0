//! End-to-end tests through the `cubesmith` binary, one module a topic.

mod diff;
mod emitted;
mod explain;
mod generate;
mod faults;
mod host_code;
mod kernels;
mod library;
mod plan;
mod policies;
mod report;
mod safety;
mod qualifiers;
mod run_time_tiling;
mod support;
mod sweep;
mod verify;

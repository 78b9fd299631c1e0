//! End-to-end tests through the `cubesmith` binary, one module a topic.

mod calibrate;
mod device_code;
mod diff;
mod edited;
mod emitted;
mod explain;
mod faults;
mod foreign;
mod generate;
mod host_code;
mod kernels;
mod library;
mod matmul_api;
mod modelled_times;
mod outputs;
mod plan;
mod policies;
mod recording;
mod released;
mod report;
mod run_time_tiling;
mod safety;
mod support;
mod sweep;
mod timing;
mod verify;

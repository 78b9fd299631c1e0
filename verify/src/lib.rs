//! Judges AscendC kernels without an NPU.

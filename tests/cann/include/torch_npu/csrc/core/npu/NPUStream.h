// Our own declaration of torch_npu's stream.
#pragma once

namespace c10_npu {

struct NPUStream {
    void* stream(bool = true) const { return nullptr; }
};

inline NPUStream getCurrentNPUStream() { return {}; }

}  // namespace c10_npu

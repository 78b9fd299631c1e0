// What the host code and the kernel files agree on.
#pragma once

#include <cstdint>

#include "../kernel/tiling_data.h"

namespace cubesmith {

// Device addresses.
struct Buffers {
    void* a;
    void* b;
    void* bias;
    void* c;
    void* scaleA;
    void* scaleB;
    void* scaleC;
    void* groupList;
    void* workspace;
};

// Each kernel file defines one function of this type.
using Launcher = void(uint32_t blocks, void* stream, const Buffers& buffers, const Tiling& tiling);

// Null if the bundle has no such kernel.
Launcher* FindLauncher(uint64_t tilingKey);

}  // namespace cubesmith

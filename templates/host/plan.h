// All that a launch needs.
#pragma once

#include <cstdint>

#include "../kernel/tiling_data.h"

namespace cubesmith::host {

// With no blocks there is nothing to launch.
struct Plan {
    uint64_t tilingKey;
    uint32_t blocks;
    uint64_t workspaceBytes;
    Tiling tiling;
};

}  // namespace cubesmith::host

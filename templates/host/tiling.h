// From a problem to the kernel and the tiling that serve it. Nothing here needs a device.
#pragma once

#include <cstdint>

#include "../include/cubesmith.h"
#include "../kernel/tiling_data.h"

namespace cubesmith::host {

// All that a launch needs. With no blocks there is nothing to launch.
struct Plan {
    uint64_t tilingKey;
    uint32_t blocks;
    uint64_t workspaceBytes;
    Tiling tiling;
};

// Tries the tuned plans, then the run-time rules, then the general kernel.
cubesmith_status MakePlan(const cubesmith_problem& problem, Plan& plan, cubesmith_origin& origin);

}  // namespace cubesmith::host

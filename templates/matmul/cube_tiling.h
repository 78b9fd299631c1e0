// From a plan to the Matmul library's TCubeTiling.
#pragma once

#include <cstdint>

#include "../kernel/matmul_tiling.h"

namespace cubesmith::host {

// For a kernel that does not use the library, the TCubeTiling stays zero.
MatmulTiling WithCubeTiling(uint64_t tilingKey, const Tiling& tiling);

}  // namespace cubesmith::host

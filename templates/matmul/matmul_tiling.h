// What the host tells a kernel that runs on the Matmul library.
#pragma once

#include <cstdint>

#include "kernel_tiling/kernel_tiling.h"
#include "tiling_data.h"

namespace cubesmith {

struct MatmulTiling {
    // The problem, and which core takes which block.
    Tiling blocks;
    // How the library moves a block through L1 and L0.
    AscendC::tiling::TCubeTiling cube;
};

}  // namespace cubesmith

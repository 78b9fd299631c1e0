#pragma once

#include "host/launchers.h"

namespace cubesmith {

// Does on the CPU what the kernel with this tiling key does, in 12.5 us of the stream's clock.
void StandIn(uint64_t tilingKey, void* stream, const Buffers& buffers, const Tiling& tiling);

}  // namespace cubesmith

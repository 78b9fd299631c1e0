#pragma once

#include <cstdint>

namespace cubesmith {

// The device's cube cores, or 0 if the runtime does not say.
int64_t CubeCores(uint32_t device);

}  // namespace cubesmith

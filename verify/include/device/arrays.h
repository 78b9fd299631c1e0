// Arrays that a kernel declares on chip. The recorder turns each into a reference to its place.
#pragma once

#include "../cubesmith/record.h"
#include "pointer.h"

namespace cubesmith_record {

// These lie among the program's variables, so each core starts again from the launch's.
inline uint64_t arrayBytes[static_cast<int>(Space::SSBUF) + 1];
inline bool hasOpenArray[static_cast<int>(Space::SSBUF) + 1];

// An `extern` array without a size stands for all that the others leave.
template <typename Array>
inline constexpr uint64_t BYTES = sizeof(Array);
template <typename T>
inline constexpr uint64_t BYTES<T[]> = 0;

// Where the device compiler puts an array is not documented. Here each follows the one before, at the
// strictest alignment that an operand in its memory needs.
template <typename Array>
Array& PlaceArray(int index)
{
    const auto space = static_cast<Space>(index);
    const uint64_t alignment = space == Space::L0A || space == Space::L0B || space == Space::L0C ? 1024
                               : space == Space::FB                                              ? 128
                               : space == Space::BT                                              ? 64
                                                                                                 : 32;
    uint64_t& end = arrayBytes[index];
    const uint64_t start = (end + alignment - 1) / alignment * alignment;
    if (BYTES<Array> != 0 && hasOpenArray[index]) Unsupported("an array on chip that is reached after one without a size");
    hasOpenArray[index] = BYTES<Array> == 0;
    end = start + BYTES<Array>;
    return *reinterpret_cast<Array*>(start);
}

}  // namespace cubesmith_record

// Prints a plan as its 64-bit words.
#pragma once

#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "host/plan.h"

inline void Print(const cubesmith::host::Plan& plan)
{
    uint64_t words[sizeof(plan.tiling) / sizeof(uint64_t)];
    std::memcpy(words, &plan.tiling, sizeof(words));
    std::printf(" %" PRIu64 " %" PRIu32 " %" PRIu64, plan.tilingKey, plan.blocks, plan.workspaceBytes);
    for (uint64_t word : words) {
        std::printf(" %" PRIu64, word);
    }
}

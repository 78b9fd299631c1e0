// Reads a problem from standard input, as its 64-bit words.
#pragma once

#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "host/problem.h"

inline bool Read(cubesmith::host::Problem& problem)
{
    using cubesmith::host::Problem;
    int64_t words[sizeof(Problem) / sizeof(int64_t)] = {sizeof(Problem)};
    for (size_t i = 1; i < offsetof(Problem, max_cores) / sizeof(int64_t); ++i) {
        if (std::scanf("%" SCNd64, &words[i]) != 1) {
            return false;
        }
    }
    std::memcpy(&problem, words, sizeof(words));
    return true;
}

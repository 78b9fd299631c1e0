// What the catalog says of each case beyond its problem.
#pragma once

#include <cstdint>

namespace cubesmith::runner {

struct Row {
    // The cells of the timings file before and after `time_us`.
    const char* before;
    const char* after;
    // Null for an even split, or no groups.
    const uint64_t* groupSizes;
};

// The header, and then one row a case.
extern const Row ROWS[];

}  // namespace cubesmith::runner

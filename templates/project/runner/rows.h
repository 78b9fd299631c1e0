// The timings file, but for what is measured.
#pragma once

namespace cubesmith::runner {

// The cells of a row before and after `time_us`.
struct Row {
    const char* before;
    const char* after;
};

// The header, and then one row a case.
extern const Row ROWS[];

}  // namespace cubesmith::runner

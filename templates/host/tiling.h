// From a problem to the kernel and the tiling that serve it. Nothing here needs a device.
#pragma once

#include "plan.h"
#include "problem.h"
#include "validate.h"

namespace cubesmith::host {

// A plan, or why there is none.
struct Outcome {
    Refusal refusal;
    // Canonical.
    Problem problem{};
    Plan plan{};
    cubesmith_origin origin = CUBESMITH_ORIGIN_EMPTY;
};

// Tries the listed sizes, the ranges, then the run-time rules, then the general kernel.
Outcome MakePlan(const Problem& problem);

}  // namespace cubesmith::host

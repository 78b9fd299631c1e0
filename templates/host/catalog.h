// What this bundle was generated for.
#pragma once

#include <cstdint>

#include "rules.h"
#include "tiling.h"

namespace cubesmith::host {

struct Case {
    const char* name;
    cubesmith_problem problem;
    Plan plan;
};

extern const Resources RESOURCES;
extern const Figures FIGURES;

// In the catalog's order.
extern const Case* const CASES;
extern const uint32_t CASE_COUNT;

// The first case with this problem, or null.
const Case* FindCase(const cubesmith_problem& problem);

// Whether the bundle has the general kernels for this problem's types, transposes and bias.
bool ServesEverySize(const cubesmith_problem& problem);

bool HasKernel(uint64_t tilingKey);

}  // namespace cubesmith::host

// What this bundle was generated for.
#pragma once

#include <cstdint>

#include "plan.h"
#include "problem.h"
#include "rules.h"

namespace cubesmith::host {

struct Case {
    const char* name;
    Problem problem;
    Plan plan;
};

// A form that has its general kernels here, and so is served at every size, batch, pitch and stride.
struct Form {
    // Both without sizes.
    Problem problem;
    Shape shape;
};

// What a block of a kernel's launch is.
enum class Cores {
    NO_KERNEL,
    CUBE,
    VECTOR,
    // A cube core with its vector cores. All blocks must run at once, since they may wait for each other.
    MIXED,
};

// What `generate --pin` asks of the plans of unlisted sizes. Its `cores` is in RESOURCES.
struct Limits {
    // Of K; 0 for any number.
    uint64_t mostSlices;
    bool withoutStagger;
    bool generalOnly;
    // These two come with generalOnly.
    bool withoutUnitFlag;
    bool singleL0c;
    bool fixesBypass;
    // The tensors that bypass L2: 1 for A, plus 2 for B, plus 4 for C.
    uint64_t bypass;
};

extern const Resources RESOURCES;
extern const Figures FIGURES;
extern const Limits LIMITS;
// Whether a size that is not listed gets a search, ranked by RATES, and not just the analysis's rules.
extern const bool SEARCHES;
extern const Rates RATES;

// In the catalog's order.
extern const Case* const CASES;
extern const uint32_t CASE_COUNT;

extern const Form* const FORMS;
extern const uint32_t FORM_COUNT;

// The first case with this canonical problem, or null.
const Case* FindCase(const Problem& problem);

// The form of this canonical problem, or null.
const Form* FindForm(const Problem& problem);

Cores CoresOf(uint64_t tilingKey);

}  // namespace cubesmith::host

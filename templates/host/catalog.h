// What this bundle was generated for.
#pragma once

#include <cstdint>

#include "plan.h"
#include "problem.h"
#include "rules.h"

namespace cubesmith::host {

// Sizes of M, both ends included, with the plan of the largest. Fitted in rules.h serves the others.
struct Interval {
    uint64_t mFrom;
    uint64_t mTo;
    bool keepsHeight;
    // The most that any of its sizes needs.
    uint64_t workspaceBytes;
    Family family;
    bool unitFlag;
    bool throughUb;
    // As the kernel reads the operands.
    bool transA;
    bool transB;
    Tiling tiling;
};

struct Case {
    const char* name;
    // Both at the top of any range.
    Problem problem;
    Plan plan;
    // Those of a range, ascending.
    const Interval* intervals;
    uint32_t intervalCount;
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

// Of any plan, but for that of a quantised result at a size that is not declared.
extern const uint64_t MAX_WORKSPACE_BYTES;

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

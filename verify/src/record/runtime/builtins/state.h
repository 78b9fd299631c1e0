// The registers that only built-ins write.
#pragma once

#include <stdint.h>

#include "cubesmith/builtin_elements.h"

namespace cubesmith_record {

struct Register {
    bool isSet;
    uint64_t value;
};

// One call of the sequence that `SyncAll` is made of.
struct SyncStep;

struct BuiltinState {
    Register nzLayout, padding, dnStride;
    bool repeatsLoads, repeatsStores;
    // The type that L0A and L0B were last loaded with, which their scales are not told.
    Element loaded[2];
    // The count of instructions just after each of these, or 0.
    uint64_t atomicsClearedAt, drainedAt;
    // Whether CTRL has been read since the atomic mode was cleared.
    bool mayStartUp;
    // Within a `SyncAll`, the call that must come next.
    const SyncStep* syncStep;
};

}  // namespace cubesmith_record

// Whether a problem is one that can be computed.
#pragma once

#include "problem.h"
#include "tensors.h"

namespace cubesmith::host {

// A status, and unless that is CUBESMITH_OK, the rule that is broken.
struct Refusal {
    cubesmith_status status = CUBESMITH_OK;
    const char* rule = nullptr;

    explicit operator bool() const { return status != CUBESMITH_OK; }
};

// Takes any values in any field. Makes a valid problem canonical, and gives its matrices.
Refusal Validate(Problem& problem, Matrices& matrices);

}  // namespace cubesmith::host

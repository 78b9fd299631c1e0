// Queues a planned product, once its tensors and its stream are found fit for it.
#pragma once

#include <cstdint>

#include "plan.h"
#include "problem.h"

namespace cubesmith::host {

// `problem` is canonical.
cubesmith_status Launch(const Problem& problem, const Plan& plan, const cubesmith_tensors& tensors, void* stream);

// The cube cores, each with its two vector cores, that `stream` may use.
cubesmith_status StreamCores(void* stream, uint32_t& cores);

}  // namespace cubesmith::host

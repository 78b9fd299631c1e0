// The CPU build's launch, in place of host/launch.cpp: the runner's reference, on host memory. It ends
// before it returns, and ignores the stream.
#include "../host/launch.h"

#include <new>

#include "../host/addresses.h"
#include "../host/catalog.h"
#include "../runner/reference.h"
#include "outputs.h"

namespace cubesmith::host {
namespace {

runner::ByRole<runner::Image> ImagesOf(const Problem& problem, const cubesmith_tensors& tensors)
{
    runner::ByRole<runner::Image> images;
    for (const Role role : ROLES) {
        const Tensor tensor = TensorOf(problem, role);
        const bool isOnlyWritten = role == Role::SCALE_C || (role == Role::C && problem.accumulate == 0);
        images[role].tensor = tensor;
        if (!isOnlyWritten) {
            images[role] = runner::Image::Of(tensor, AddressOf(tensors, role));
        }
    }
    return images;
}

void Compute(const Problem& problem, const cubesmith_tensors& tensors)
{
    const runner::Inputs inputs(problem, ImagesOf(problem, tensors));
    runner::Reference reference(problem, inputs);
    const cpu::Outputs outputs(problem, tensors);
    for (uint64_t index = 0; index < reference.PartCount(); ++index) {
        const runner::Part part = reference.PartAt(index);
        for (uint64_t row = part.firstRow; row < part.endRow; ++row) {
            outputs.StoreRow(part.matrixC, row, reference.ExactRow(part, row, 1));
        }
    }
}

}  // namespace

cubesmith_status StreamCores(void*, uint32_t& cores)
{
    cores = static_cast<uint32_t>(RESOURCES.cores);
    return CUBESMITH_OK;
}

cubesmith_status Launch(const Problem& problem, const Plan& plan, const cubesmith_tensors& tensors, void*)
{
    if (plan.blocks == 0) {
        return CUBESMITH_OK;
    }
    if (const cubesmith_status status = CheckAddresses(problem, plan, tensors)) {
        return status;
    }
    try {
        Compute(problem, tensors);
    } catch (const std::bad_alloc&) {
        return CUBESMITH_RUNTIME_ERROR;
    }
    return CUBESMITH_OK;
}

}  // namespace cubesmith::host

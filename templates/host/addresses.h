// Whether a launch has the addresses that it needs.
#pragma once

#include <cstdint>

#include "plan.h"
#include "tensors.h"

namespace cubesmith::host {

// The workspace holds 32-bit sums.
constexpr uint64_t WORKSPACE_ALIGNMENT = 4;

inline const void* AddressOf(const cubesmith_tensors& t, Role role)
{
    const void* const byRole[] = {t.a, t.b, t.bias, t.c, t.scale_a, t.scale_b, t.scale_c, t.group_list};
    return byRole[static_cast<int>(role)];
}

inline cubesmith_status CheckAddress(const void* address, uint64_t alignment)
{
    if (address == nullptr) {
        return CUBESMITH_NULL_POINTER;
    }
    return reinterpret_cast<uintptr_t>(address) % alignment == 0 ? CUBESMITH_OK : CUBESMITH_MISALIGNED;
}

inline cubesmith_status CheckAddresses(const Problem& problem, const Plan& plan, const cubesmith_tensors& t)
{
    for (const Role role : ROLES) {
        const Tensor tensor = TensorOf(problem, role);
        if (tensor.Elements() == 0) {
            continue;
        }
        // MX scales are copied in pairs.
        const uint64_t alignment = tensor.type == CUBESMITH_TYPE_E8M0 ? 2 : ElementBytes(tensor.type);
        if (const cubesmith_status status = CheckAddress(AddressOf(t, role), alignment)) {
            return status;
        }
    }
    return plan.workspaceBytes > 0 ? CheckAddress(t.workspace, WORKSPACE_ALIGNMENT) : CUBESMITH_OK;
}

}  // namespace cubesmith::host

#include "launch.h"

#include "acl/acl.h"
#include "addresses.h"
#include "catalog.h"
#include "launchers.h"

namespace cubesmith::host {
namespace {

cubesmith_status CheckCores(const Plan& plan, void* stream)
{
    if (CoresOf(plan.tilingKey) != Cores::MIXED) {
        return CUBESMITH_OK;
    }
    uint32_t cores = 0;
    if (const cubesmith_status status = StreamCores(stream, cores)) {
        return status;
    }
    return plan.blocks <= cores ? CUBESMITH_OK : CUBESMITH_TOO_FEW_CORES;
}

// GlobalTensor has no const form; the kernels only read their inputs.
Buffers BuffersOf(const cubesmith_tensors& tensors)
{
    Buffers buffers{};
    buffers.a = const_cast<void*>(tensors.a);
    buffers.b = const_cast<void*>(tensors.b);
    buffers.bias = const_cast<void*>(tensors.bias);
    buffers.c = tensors.c;
    buffers.scaleA = const_cast<void*>(tensors.scale_a);
    buffers.scaleB = const_cast<void*>(tensors.scale_b);
    buffers.scaleC = tensors.scale_c;
    buffers.groupList = const_cast<void*>(tensors.group_list);
    buffers.workspace = tensors.workspace;
    return buffers;
}

#ifdef CUBESMITH_CPU_MODE
// CANN's CPU mode keeps no last error, and a launch there ends before it returns.
void ForgetLastError() {}

bool HasLastError()
{
    return false;
}
#else
void ForgetLastError()
{
    aclrtGetLastError(ACL_RT_THREAD_LEVEL);
}

// Leaves the error for the caller to read.
bool HasLastError()
{
    return aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL) != ACL_SUCCESS;
}
#endif

}  // namespace

cubesmith_status StreamCores([[maybe_unused]] void* stream, uint32_t& cores)
{
#ifdef CUBESMITH_CPU_MODE
    // There, each core is a process.
    cores = static_cast<uint32_t>(RESOURCES.cores);
#else
    // A stream with no limit of its own reports the process's, or else the device's cores.
    uint32_t cube = 0;
    uint32_t vector = 0;
    if (aclrtGetStreamResLimit(stream, ACL_RT_DEV_RES_CUBE_CORE, &cube) != ACL_SUCCESS ||
        aclrtGetStreamResLimit(stream, ACL_RT_DEV_RES_VECTOR_CORE, &vector) != ACL_SUCCESS) {
        return CUBESMITH_RUNTIME_ERROR;
    }
    cores = cube < vector / 2 ? cube : vector / 2;
#endif
    return CUBESMITH_OK;
}

cubesmith_status Launch(const Problem& problem, const Plan& plan, const cubesmith_tensors& tensors, void* stream)
{
    // An empty output launches nothing: the runtime refuses a launch of no blocks.
    if (plan.blocks == 0) {
        return CUBESMITH_OK;
    }
    Launcher* launcher = FindLauncher(plan.tilingKey);
    if (launcher == nullptr) {
        return CUBESMITH_NO_KERNEL;
    }
    if (const cubesmith_status status = CheckAddresses(problem, plan, tensors)) {
        return status;
    }
    if (const cubesmith_status status = CheckCores(plan, stream)) {
        return status;
    }
    // A launch returns nothing, and tells of a refusal only through the thread's last error.
    ForgetLastError();
    launcher(plan.blocks, stream, BuffersOf(tensors), plan.tiling);
    return HasLastError() ? CUBESMITH_RUNTIME_ERROR : CUBESMITH_OK;
}

}  // namespace cubesmith::host

// The C API: argument checks around the tiling and the launch.
#include <cstring>

#include "../include/cubesmith.h"
#include "catalog.h"
#include "launchers.h"
#include "status.h"
#include "tiling.h"
#include "tiling_layout.h"

namespace cubesmith::host {
namespace {

// A plan, or the status that says why there is none.
struct Outcome {
    cubesmith_status status;
    const cubesmith_problem* problem = nullptr;
    Plan plan{};
    cubesmith_origin origin = CUBESMITH_ORIGIN_CATALOG;
};

Outcome ByProblem(const cubesmith_problem* problem)
{
    Outcome outcome{CUBESMITH_NULL_POINTER, problem};
    if (problem != nullptr) {
        outcome.status = MakePlan(*problem, outcome.plan, outcome.origin);
    }
    return outcome;
}

Outcome ByIndex(uint32_t index)
{
    if (index >= CASE_COUNT) {
        return {CUBESMITH_NO_SUCH_CASE};
    }
    return {CUBESMITH_OK, &CASES[index].problem, CASES[index].plan};
}

int WorkspaceSize(const Outcome& outcome, uint64_t* bytes)
{
    if (outcome.status != CUBESMITH_OK) {
        return outcome.status;
    }
    if (bytes == nullptr) {
        return CUBESMITH_NULL_POINTER;
    }
    *bytes = outcome.plan.workspaceBytes;
    return CUBESMITH_OK;
}

int GetPlan(const Outcome& outcome, cubesmith_plan* plan, void* tiling, size_t tilingBytes)
{
    if (outcome.status != CUBESMITH_OK) {
        return outcome.status;
    }
    if (plan == nullptr) {
        return CUBESMITH_NULL_POINTER;
    }
    if (tiling != nullptr) {
        if (tilingBytes != sizeof(Tiling)) {
            return CUBESMITH_WRONG_TILING_SIZE;
        }
        std::memcpy(tiling, &outcome.plan.tiling, sizeof(Tiling));
    }
    plan->tiling_key = outcome.plan.tilingKey;
    plan->workspace_bytes = outcome.plan.workspaceBytes;
    plan->blocks = outcome.plan.blocks;
    plan->origin = outcome.plan.blocks == 0 ? CUBESMITH_ORIGIN_EMPTY : outcome.origin;
    return CUBESMITH_OK;
}

int Launch(const Outcome& outcome, const void* a, const void* b, const void* bias, void* c, void* workspace,
    void* stream)
{
    // An empty output launches nothing: the runtime refuses a launch of no blocks.
    const Plan& plan = outcome.plan;
    if (outcome.status != CUBESMITH_OK || plan.blocks == 0) {
        return outcome.status;
    }
    const cubesmith_problem& problem = *outcome.problem;
    if (c == nullptr || (problem.k > 0 && (a == nullptr || b == nullptr)) || (problem.bias == 1 && bias == nullptr) ||
        (plan.workspaceBytes > 0 && workspace == nullptr)) {
        return CUBESMITH_NULL_POINTER;
    }
    Launcher* launcher = FindLauncher(plan.tilingKey);
    if (launcher == nullptr) {
        return CUBESMITH_NO_KERNEL;
    }
    // GlobalTensor has no const form; the kernels only read their inputs.
    const Buffers buffers{const_cast<void*>(a), const_cast<void*>(b), const_cast<void*>(bias), c, workspace};
    launcher(plan.blocks, stream, buffers, plan.tiling);
    return CUBESMITH_OK;
}

}  // namespace
}  // namespace cubesmith::host

using namespace cubesmith::host;

int cubesmith_workspace_size(const cubesmith_problem* problem, uint64_t* bytes)
{
    return WorkspaceSize(ByProblem(problem), bytes);
}

int cubesmith_launch(const cubesmith_problem* problem, const void* a, const void* b, const void* bias, void* c,
    void* workspace, void* stream)
{
    return Launch(ByProblem(problem), a, b, bias, c, workspace, stream);
}

int cubesmith_get_plan(const cubesmith_problem* problem, cubesmith_plan* plan, void* tiling, size_t tiling_bytes)
{
    return GetPlan(ByProblem(problem), plan, tiling, tiling_bytes);
}

int cubesmith_case_workspace_size(uint32_t index, uint64_t* bytes)
{
    return WorkspaceSize(ByIndex(index), bytes);
}

int cubesmith_case_launch(uint32_t index, const void* a, const void* b, const void* bias, void* c, void* workspace,
    void* stream)
{
    return Launch(ByIndex(index), a, b, bias, c, workspace, stream);
}

int cubesmith_case_get_plan(uint32_t index, cubesmith_plan* plan, void* tiling, size_t tiling_bytes)
{
    return GetPlan(ByIndex(index), plan, tiling, tiling_bytes);
}

int cubesmith_case_problem(uint32_t index, cubesmith_problem* problem)
{
    if (index >= CASE_COUNT) {
        return CUBESMITH_NO_SUCH_CASE;
    }
    if (problem == nullptr) {
        return CUBESMITH_NULL_POINTER;
    }
    *problem = CASES[index].problem;
    return CUBESMITH_OK;
}

const char* cubesmith_case_name(uint32_t index)
{
    return index < CASE_COUNT ? CASES[index].name : nullptr;
}

uint32_t cubesmith_case_count(void)
{
    return CASE_COUNT;
}

size_t cubesmith_tiling_size(void)
{
    return sizeof(cubesmith::Tiling);
}

uint32_t cubesmith_cube_cores(void)
{
    return static_cast<uint32_t>(RESOURCES.cores);
}

const char* cubesmith_status_text(int status)
{
    return StatusText(status);
}

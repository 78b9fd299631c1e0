// The C API: each way to name a problem, joined to each thing to do with its plan.
#include <cstring>

#include "../include/cubesmith.h"
#include "catalog.h"
#include "declared.h"
#include "launch.h"
#include "status.h"
#include "tensors.h"
#include "tiling.h"
#include "tiling_layout.h"
#include "versions.h"

namespace cubesmith::host {
namespace {

Outcome Refused(cubesmith_status status)
{
    return {{status, StatusText(status)}};
}

// What an initialiser gives that leaves a batch out, or names only one axis.
bool LooksUnset(const int64_t (&batch)[BATCH_AXES])
{
    return batch[1] == 0 && batch[2] == 0 && batch[3] == 0;
}

Outcome Planned(const Problem& problem)
{
    Outcome outcome = MakePlan(problem);
    if (outcome.origin != CUBESMITH_ORIGIN_CATALOG && (LooksUnset(problem.batch_a) || LooksUnset(problem.batch_b))) {
        outcome = {{CUBESMITH_INVALID_PROBLEM, "batch_a and batch_b need four axes each, padded on the left with 1"}};
    }
    return outcome;
}

Outcome ByProblem(const cubesmith_problem* problem)
{
    return problem != nullptr ? Planned(Extended(*problem)) : Refused(CUBESMITH_NULL_POINTER);
}

Outcome ByProblem(const cubesmith_problem_ex* given)
{
    Problem problem{};
    const cubesmith_status status = ReadVersion(given, problem);
    return status == CUBESMITH_OK ? Planned(problem) : Refused(status);
}

Outcome ByIndex(uint32_t index)
{
    if (index >= CASE_COUNT) {
        return Refused(CUBESMITH_NO_SUCH_CASE);
    }
    return {{}, Canonical(CASES[index].problem), CASES[index].plan, OriginOf(CASES[index])};
}

int WorkspaceSize(const Outcome& outcome, uint64_t* bytes)
{
    if (outcome.refusal) {
        return outcome.refusal.status;
    }
    if (bytes == nullptr) {
        return CUBESMITH_NULL_POINTER;
    }
    *bytes = outcome.plan.workspaceBytes;
    return CUBESMITH_OK;
}

int GetPlan(const Outcome& outcome, cubesmith_plan* plan, void* tiling, size_t tilingBytes)
{
    if (outcome.refusal) {
        return outcome.refusal.status;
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

int Queue(const Outcome& outcome, const cubesmith_tensors* given, void* stream)
{
    if (outcome.refusal) {
        return outcome.refusal.status;
    }
    cubesmith_tensors tensors{};
    const cubesmith_status status = ReadVersion(given, tensors);
    return status == CUBESMITH_OK ? Launch(outcome.problem, outcome.plan, tensors, stream) : status;
}

int Queue(const Outcome& outcome, const void* a, const void* b, const void* bias, void* c, void* workspace,
    void* stream)
{
    cubesmith_tensors tensors = CUBESMITH_TENSORS_INIT;
    tensors.a = a;
    tensors.b = b;
    tensors.bias = bias;
    tensors.c = c;
    tensors.workspace = workspace;
    return Queue(outcome, &tensors, stream);
}

}  // namespace
}  // namespace cubesmith::host

using namespace cubesmith::host;

int cubesmith_workspace_size(const cubesmith_problem* problem, uint64_t* bytes)
{
    return WorkspaceSize(ByProblem(problem), bytes);
}

int cubesmith_workspace_size_ex(const cubesmith_problem_ex* problem, uint64_t* bytes)
{
    return WorkspaceSize(ByProblem(problem), bytes);
}

int cubesmith_case_workspace_size(uint32_t index, uint64_t* bytes)
{
    return WorkspaceSize(ByIndex(index), bytes);
}

int cubesmith_case_max_workspace_size(uint32_t index, uint64_t* bytes)
{
    const int status = WorkspaceSize(ByIndex(index), bytes);
    if (status == CUBESMITH_OK) {
        *bytes = LargestWorkspace(CASES[index]);
    }
    return status;
}

uint64_t cubesmith_max_workspace_size(void)
{
    return MAX_WORKSPACE_BYTES;
}

int cubesmith_case_lowest_m(uint32_t index, int64_t* m)
{
    if (index >= CASE_COUNT) {
        return CUBESMITH_NO_SUCH_CASE;
    }
    if (m == nullptr) {
        return CUBESMITH_NULL_POINTER;
    }
    *m = LowestM(CASES[index]);
    return CUBESMITH_OK;
}

int cubesmith_launch(const cubesmith_problem* problem, const void* a, const void* b, const void* bias, void* c,
    void* workspace, void* stream)
{
    return Queue(ByProblem(problem), a, b, bias, c, workspace, stream);
}

int cubesmith_launch_ex(const cubesmith_problem_ex* problem, const cubesmith_tensors* tensors, void* stream)
{
    return Queue(ByProblem(problem), tensors, stream);
}

int cubesmith_case_launch(uint32_t index, const void* a, const void* b, const void* bias, void* c, void* workspace,
    void* stream)
{
    return Queue(ByIndex(index), a, b, bias, c, workspace, stream);
}

int cubesmith_case_launch_ex(uint32_t index, const cubesmith_tensors* tensors, void* stream)
{
    return Queue(ByIndex(index), tensors, stream);
}

int cubesmith_get_plan(const cubesmith_problem* problem, cubesmith_plan* plan, void* tiling, size_t tiling_bytes)
{
    return GetPlan(ByProblem(problem), plan, tiling, tiling_bytes);
}

int cubesmith_get_plan_ex(const cubesmith_problem_ex* problem, cubesmith_plan* plan, void* tiling, size_t tiling_bytes)
{
    return GetPlan(ByProblem(problem), plan, tiling, tiling_bytes);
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
    return problem != nullptr ? WritePlain(CASES[index].problem, *problem) : CUBESMITH_NULL_POINTER;
}

int cubesmith_case_problem_ex(uint32_t index, cubesmith_problem_ex* problem)
{
    if (index >= CASE_COUNT) {
        return CUBESMITH_NO_SUCH_CASE;
    }
    if (problem == nullptr) {
        return CUBESMITH_NULL_POINTER;
    }
    const bool fits = CopyVersion(&CASES[index].problem, sizeof(Problem), problem, SizeField(problem));
    return fits ? CUBESMITH_OK : CUBESMITH_WRONG_STRUCT_SIZE;
}

int cubesmith_tensor_size_ex(const cubesmith_problem_ex* problem, int tensor, uint64_t* bytes)
{
    const Outcome outcome = ByProblem(problem);
    if (outcome.refusal) {
        return outcome.refusal.status;
    }
    if (bytes == nullptr) {
        return CUBESMITH_NULL_POINTER;
    }
    *bytes = TensorOf(outcome.problem, static_cast<Role>(tensor)).SpanBytes();
    return CUBESMITH_OK;
}

const char* cubesmith_refusal_text_ex(const cubesmith_problem_ex* problem)
{
    return ByProblem(problem).refusal.rule;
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

int cubesmith_stream_cores(void* stream, uint32_t* cores)
{
    return cores != nullptr ? StreamCores(stream, *cores) : CUBESMITH_NULL_POINTER;
}

const char* cubesmith_backend(void)
{
#ifdef CUBESMITH_CPU_REFERENCE
    return "cpu-reference";
#else
    return "npu";
#endif
}

const char* cubesmith_status_text(int status)
{
    return StatusText(status);
}

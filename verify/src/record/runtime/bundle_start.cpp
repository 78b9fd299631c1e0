// Launches a problem through a bundle's C API, as a user's program would.
#include <string.h>

#include "acl/acl.h"
#include "cubesmith.h"
#include "cubesmith/driver.h"

// Host code that is written by hand need not tell of its plans.
#pragma weak cubesmith_get_plan
#pragma weak cubesmith_case_get_plan

// The runtime refuses nothing here. Whether the chip has the cores of a launch is judged later.
aclError aclrtGetLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }

aclError aclrtGetStreamResLimit(aclrtStream, aclrtDevResLimitType, uint32_t* value)
{
    *value = UINT32_MAX;
    return ACL_SUCCESS;
}

namespace cubesmith_record {
namespace {

// Where `cubesmith_type` starts; `cubesmith_dtype` has the first four, from 0.
constexpr int64_t FIRST_TYPE = 16;

void Require(int status)
{
    if (status != 0) Refuse("the host code refuses this problem: %s (status %d)", cubesmith_status_text(status), status);
}

void RequireListed(bool isTheSame)
{
    if (!isTheSame) RaiseError("launch", "the host code lists another problem for this case than the manifest does");
}

template <typename Key>
void AskOrigin(int (*getPlan)(Key, cubesmith_plan*, void*, size_t), Key key)
{
    cubesmith_plan plan = {};
    if (getPlan != nullptr && getPlan(key, &plan, nullptr, 0) == 0) DeclareOrigin(plan.origin);
}

bool IsPlain(const Request& request)
{
    for (const int64_t word : request.extensions) {
        if (word != 0) return false;
    }
    return request.dtype - FIRST_TYPE <= CUBESMITH_HF32;
}

void StartPlain(const Request& request)
{
    cubesmith_problem problem = {};
    problem.m = request.m;
    problem.n = request.n;
    problem.k = request.k;
    memcpy(problem.batch_a, request.batchA, sizeof problem.batch_a);
    memcpy(problem.batch_b, request.batchB, sizeof problem.batch_b);
    problem.dtype = static_cast<int32_t>(request.dtype - FIRST_TYPE);
    problem.out_dtype = static_cast<int32_t>(request.outDtype - FIRST_TYPE);
    problem.trans_a = static_cast<int32_t>(request.transA);
    problem.trans_b = static_cast<int32_t>(request.transB);
    problem.bias = static_cast<int32_t>(request.bias);

    const Argument a = ArgumentFor(A), b = ArgumentFor(B), bias = ArgumentFor(BIAS), c = ArgumentFor(C);
    uint64_t bytes = 0;
    if (request.index < 0) {
        Require(cubesmith_workspace_size(&problem, &bytes));
        DeclareWorkspace(bytes);
        AskOrigin<const cubesmith_problem*>(cubesmith_get_plan, &problem);
        Require(cubesmith_launch(&problem, a, b, bias, c, ArgumentFor(WORKSPACE), nullptr));
        return;
    }
    const auto index = static_cast<uint32_t>(request.index);
    cubesmith_problem listed;
    Require(cubesmith_case_problem(index, &listed));
    RequireListed(memcmp(&listed, &problem, offsetof(cubesmith_problem, bias) + sizeof problem.bias) == 0);
    Require(cubesmith_case_workspace_size(index, &bytes));
    DeclareWorkspace(bytes);
    Require(cubesmith_case_launch(index, a, b, bias, c, ArgumentFor(WORKSPACE), nullptr));
}

#ifdef CUBESMITH_PROBLEM_EX_INIT
// Host code that is written by hand may lack these; a problem that needs one then crashes at its call.
#pragma weak cubesmith_workspace_size_ex
#pragma weak cubesmith_launch_ex
#pragma weak cubesmith_get_plan_ex
#pragma weak cubesmith_case_problem_ex
#pragma weak cubesmith_case_launch_ex

void StartExtended(const Request& request)
{
    cubesmith_problem_ex problem = CUBESMITH_PROBLEM_EX_INIT;
    memcpy(&problem.m, &request.m, sizeof request - offsetof(Request, m));
    cubesmith_tensors tensors = CUBESMITH_TENSORS_INIT;
    tensors.a = ArgumentFor(A);
    tensors.b = ArgumentFor(B);
    tensors.bias = ArgumentFor(BIAS);
    tensors.c = ArgumentFor(C);
    tensors.scale_a = ArgumentFor(SCALE_A);
    tensors.scale_b = ArgumentFor(SCALE_B);
    tensors.scale_c = ArgumentFor(SCALE_C);
    tensors.group_list = ArgumentFor(GROUP_LIST);
    tensors.workspace = ArgumentFor(WORKSPACE);

    uint64_t bytes = 0;
    if (request.index < 0) {
        Require(cubesmith_workspace_size_ex(&problem, &bytes));
        DeclareWorkspace(bytes);
        AskOrigin<const cubesmith_problem_ex*>(cubesmith_get_plan_ex, &problem);
        Require(cubesmith_launch_ex(&problem, &tensors, nullptr));
        return;
    }
    const auto index = static_cast<uint32_t>(request.index);
    cubesmith_problem_ex listed = CUBESMITH_PROBLEM_EX_INIT;
    Require(cubesmith_case_problem_ex(index, &listed));
    RequireListed(memcmp(&listed, &problem, sizeof problem) == 0);
    Require(cubesmith_case_workspace_size(index, &bytes));
    DeclareWorkspace(bytes);
    Require(cubesmith_case_launch_ex(index, &tensors, nullptr));
}
#else
void StartExtended(const Request&)
{
    Refuse("this bundle has no `_ex` calls, which a problem of this form needs; generate it again");
}
#endif

}  // namespace

void Start(const Request& request)
{
    if (request.index >= 0) AskOrigin(cubesmith_case_get_plan, static_cast<uint32_t>(request.index));
    IsPlain(request) ? StartPlain(request) : StartExtended(request);
}

}  // namespace cubesmith_record

// Launches a problem through a bundle's C API, as a user's program would.
#include <string.h>

#include "cubesmith.h"
#include "cubesmith/driver.h"

namespace cubesmith_record {
namespace {

void Require(int status)
{
    if (status != 0) Refuse("the host code refuses this problem: %s (status %d)", cubesmith_status_text(status), status);
}

cubesmith_problem ProblemOf(const Request& request)
{
    cubesmith_problem problem = {};
    problem.m = request.m;
    problem.n = request.n;
    problem.k = request.k;
    memcpy(problem.batch_a, request.batchA, sizeof problem.batch_a);
    memcpy(problem.batch_b, request.batchB, sizeof problem.batch_b);
    problem.dtype = static_cast<int32_t>(request.dtype);
    problem.out_dtype = static_cast<int32_t>(request.outDtype);
    problem.trans_a = static_cast<int32_t>(request.transA);
    problem.trans_b = static_cast<int32_t>(request.transB);
    problem.bias = static_cast<int32_t>(request.bias);
    return problem;
}

}  // namespace

void Start(const Request& request)
{
    const cubesmith_problem problem = ProblemOf(request);
    const Argument a = ArgumentFor(A), b = ArgumentFor(B), bias = ArgumentFor(BIAS), c = ArgumentFor(C);
    uint64_t bytes = 0;
    if (request.index < 0) {
        Require(cubesmith_workspace_size(&problem, &bytes));
        DeclareWorkspace(bytes);
        Require(cubesmith_launch(&problem, a, b, bias, c, ArgumentFor(WORKSPACE), nullptr));
        return;
    }
    const auto index = static_cast<uint32_t>(request.index);
    cubesmith_problem listed;
    Require(cubesmith_case_problem(index, &listed));
    if (memcmp(&listed, &problem, offsetof(cubesmith_problem, bias) + sizeof problem.bias) != 0) {
        RaiseError("launch", "the host code lists another problem for this case than the manifest does");
    }
    Require(cubesmith_case_workspace_size(index, &bytes));
    DeclareWorkspace(bytes);
    Require(cubesmith_case_launch(index, a, b, bias, c, ArgumentFor(WORKSPACE), nullptr));
}

}  // namespace cubesmith_record

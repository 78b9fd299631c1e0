// Launches a problem through a bundle's C API, as a user's program would. There are several calls
// for that; one is recorded, and the others must make the very same launch.
#include <stdlib.h>
#include <string.h>

#include <initializer_list>

#include "acl/acl.h"
#include "cubesmith.h"
#include "cubesmith/driver.h"

// Host code that is written by hand need not have these. A problem that needs one then crashes at its call.
#pragma weak cubesmith_tiling_size
#pragma weak cubesmith_get_plan
#pragma weak cubesmith_case_get_plan
#ifdef CUBESMITH_PROBLEM_EX_INIT
#pragma weak cubesmith_workspace_size_ex
#pragma weak cubesmith_launch_ex
#pragma weak cubesmith_get_plan_ex
#pragma weak cubesmith_case_problem_ex
#pragma weak cubesmith_case_launch_ex
#pragma weak cubesmith_case_count
#pragma weak cubesmith_case_lowest_m
#pragma weak cubesmith_case_max_workspace_size
#pragma weak cubesmith_max_workspace_size
#pragma weak cubesmith_tensor_size_ex
#pragma weak cubesmith_refusal_text_ex
#endif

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
constexpr Argument STREAM = {0x5000};
constexpr Argument a = ArgumentFor(A), b = ArgumentFor(B), bias = ArgumentFor(BIAS), c = ArgumentFor(C);
constexpr Argument workspace = ArgumentFor(WORKSPACE);

// What the host code says of its plan.
struct Report {
    Report() : bytes(cubesmith_tiling_size != nullptr ? cubesmith_tiling_size() : 0)
    {
        if (bytes > sizeof words) bytes = 0;
    }

    void* Tiling() { return bytes > 0 ? words : nullptr; }

    cubesmith_plan plan = {};
    size_t bytes;
    uint64_t words[256] = {};
};

// One way for a caller to size the workspace, ask for the plan and launch.
struct Route {
    const char* name;
    int (*size)(const Request&, uint64_t*);
    int (*plan)(const Request&, Report&);
    int (*launch)(const Request&);
};

bool IsPlain(const Request& request)
{
    for (const int64_t word : request.extensions) {
        if (word != 0) return false;
    }
    return request.dtype - FIRST_TYPE <= CUBESMITH_HF32;
}

struct Plain : cubesmith_problem {
    explicit Plain(const Request& request) : cubesmith_problem()
    {
        m = request.m;
        n = request.n;
        k = request.k;
        memcpy(batch_a, request.batchA, sizeof batch_a);
        memcpy(batch_b, request.batchB, sizeof batch_b);
        dtype = static_cast<int32_t>(request.dtype - FIRST_TYPE);
        out_dtype = static_cast<int32_t>(request.outDtype - FIRST_TYPE);
        trans_a = static_cast<int32_t>(request.transA);
        trans_b = static_cast<int32_t>(request.transB);
        bias = static_cast<int32_t>(request.bias);
    }

    const cubesmith_problem* Get() const { return this; }

    bool IsCase(uint32_t index) const
    {
        cubesmith_problem listed;
        return cubesmith_case_problem(index, &listed) == 0 &&
               memcmp(&listed, Get(), offsetof(cubesmith_problem, bias) + sizeof bias) == 0;
    }
};

int CaseSize(const Request& request, uint64_t* bytes) { return cubesmith_case_workspace_size(request.index, bytes); }
int CasePlan(const Request& request, Report& it) { return cubesmith_case_get_plan(request.index, &it.plan, it.Tiling(), it.bytes); }

const Route BY_PROBLEM = {
    "cubesmith_launch",
    [](const Request& request, uint64_t* bytes) { return cubesmith_workspace_size(Plain(request).Get(), bytes); },
    [](const Request& request, Report& it) { return cubesmith_get_plan(Plain(request).Get(), &it.plan, it.Tiling(), it.bytes); },
    [](const Request& request) { return cubesmith_launch(Plain(request).Get(), a, b, bias, c, workspace, STREAM); },
};

const Route BY_INDEX = {
    "cubesmith_case_launch", CaseSize, CasePlan,
    [](const Request& request) { return cubesmith_case_launch(request.index, a, b, bias, c, workspace, STREAM); },
};

#ifdef CUBESMITH_PROBLEM_EX_INIT
struct Extended {
    explicit Extended(const Request& request)
    {
        memcpy(&problem.m, &request.m, offsetof(Request, extensions) + sizeof request.extensions - offsetof(Request, m));
        tensors.a = a;
        tensors.b = b;
        tensors.bias = bias;
        tensors.c = c;
        tensors.scale_a = ArgumentFor(SCALE_A);
        tensors.scale_b = ArgumentFor(SCALE_B);
        tensors.scale_c = ArgumentFor(SCALE_C);
        tensors.group_list = ArgumentFor(GROUP_LIST);
        tensors.workspace = workspace;
    }

    const cubesmith_problem_ex* Get() const { return &problem; }
    const cubesmith_tensors* Tensors() const { return &tensors; }

    bool IsCase(uint32_t index) const
    {
        cubesmith_problem_ex listed = CUBESMITH_PROBLEM_EX_INIT;
        return cubesmith_case_problem_ex(index, &listed) == 0 && memcmp(&listed, &problem, sizeof problem) == 0;
    }

    cubesmith_problem_ex problem = CUBESMITH_PROBLEM_EX_INIT;
    cubesmith_tensors tensors = CUBESMITH_TENSORS_INIT;
};

const Route BY_PROBLEM_EX = {
    "cubesmith_launch_ex",
    [](const Request& request, uint64_t* bytes) { return cubesmith_workspace_size_ex(Extended(request).Get(), bytes); },
    [](const Request& request, Report& it) { return cubesmith_get_plan_ex(Extended(request).Get(), &it.plan, it.Tiling(), it.bytes); },
    [](const Request& request) { return cubesmith_launch_ex(Extended(request).Get(), Extended(request).Tensors(), STREAM); },
};

const Route BY_INDEX_EX = {
    "cubesmith_case_launch_ex", CaseSize, CasePlan,
    [](const Request& request) { return cubesmith_case_launch_ex(request.index, Extended(request).Tensors(), STREAM); },
};

const Route* ExtendedRoute(bool byIndex) { return byIndex ? &BY_INDEX_EX : &BY_PROBLEM_EX; }
bool IsExtendedCase(const Request& request, uint32_t index) { return Extended(request).IsCase(index); }

// Whether case `index` has this problem at one of its sizes.
bool Holds(uint32_t index, Request request)
{
    cubesmith_problem_ex listed = CUBESMITH_PROBLEM_EX_INIT;
    int64_t lowest = 0;
    if (cubesmith_case_problem_ex(index, &listed) != 0 || listed.n != request.n || listed.k != request.k ||
        cubesmith_case_lowest_m(index, &lowest) != 0 || request.m < lowest || request.m > listed.m) {
        return false;
    }
    request.m = listed.m;
    return IsExtendedCase(request, index);
}

// A server allocates once, by these.
void CheckLargestWorkspaces(const Request& request, uint64_t needed, int32_t origin)
{
    if (needed == 0 || cubesmith_max_workspace_size == nullptr) return;
    const bool isDeclared = origin == CUBESMITH_ORIGIN_CATALOG || origin == CUBESMITH_ORIGIN_RANGE;
    const bool isPromised = isDeclared || Extended(request).problem.epilogue != CUBESMITH_EPILOGUE_SWIGLU_QUANT;
    if (isPromised && cubesmith_max_workspace_size() < needed) {
        RaiseError("launch", "`cubesmith_max_workspace_size` gives less than this launch's workspace");
    }
    const bool listsCases = cubesmith_case_max_workspace_size != nullptr && cubesmith_case_count != nullptr &&
                            cubesmith_case_lowest_m != nullptr && cubesmith_case_problem_ex != nullptr;
    for (uint32_t index = 0; listsCases && index < cubesmith_case_count(); ++index) {
        uint64_t largest = 0;
        if (Holds(index, request) && (cubesmith_case_max_workspace_size(index, &largest) != 0 || largest < needed)) {
            return RaiseError("launch", "`cubesmith_case_max_workspace_size` gives less than this launch's workspace");
        }
    }
}

// The verifier lists the bytes of each tensor, in the order of `cubesmith_tensor`.
void CheckTensorSizes(const Request& request)
{
    char* rest = cubesmith_tensor_size_ex != nullptr ? getenv("RECORDED_TENSOR_BYTES") : nullptr;
    for (int tensor = 0; rest != nullptr && *rest != '\0'; ++tensor) {
        const unsigned long long expected = strtoull(rest, &rest, 10);
        uint64_t bytes = 0;
        if (cubesmith_tensor_size_ex(Extended(request).Get(), tensor, &bytes) != 0 || bytes != expected) {
            return RaiseError("launch", "`cubesmith_tensor_size_ex` does not give the %llu bytes of tensor %d", expected, tensor);
        }
    }
}

const char* BrokenRule(const Request& request)
{
    return cubesmith_refusal_text_ex != nullptr ? cubesmith_refusal_text_ex(Extended(request).Get()) : nullptr;
}
#else
const char* BrokenRule(const Request&) { return nullptr; }
void CheckLargestWorkspaces(const Request&, uint64_t, int32_t) {}
void CheckTensorSizes(const Request&) {}
const Route* ExtendedRoute(bool) { return nullptr; }
bool IsExtendedCase(const Request&, uint32_t) { return false; }
#endif

const Route* PlainRoute(const Request& request, bool byIndex)
{
    return !IsPlain(request) ? nullptr : byIndex ? &BY_INDEX : &BY_PROBLEM;
}

// The oldest that takes the problem.
const Route& MainRoute(const Request& request)
{
    const bool byIndex = request.index >= 0;
    const Route* route = IsPlain(request) ? PlainRoute(request, byIndex) : ExtendedRoute(byIndex);
    if (route == nullptr) Refuse("this bundle has no `_ex` calls, which a problem of this form needs; generate it again");
    return *route;
}

bool IsCase(const Request& request, uint32_t index)
{
    return IsPlain(request) ? Plain(request).IsCase(index) : IsExtendedCase(request, index);
}

// What a caller gets by one route, short of running the kernel.
struct Rehearsal {
    Rehearsal(const Route& route, const Request& request)
    {
        notedLaunch = {};
        isRehearsing = true;
        isRefused = route.size(request, &workspaceBytes) != 0 || route.plan(request, report) != 0 || route.launch(request) != 0;
        isRehearsing = false;
        launch = notedLaunch;
    }

    const char* DifferenceFrom(const Rehearsal& other) const
    {
        if (isRefused) return "it refuses the problem";
        if (launch.count != other.launch.count || launch.kernel != other.launch.kernel) return "the kernel differs";
        if (launch.blocks != other.launch.blocks) return "the number of blocks differs";
        if (launch.arguments != other.launch.arguments) return "the kernel's tensors or its tiling differ";
        if (launch.stream != other.launch.stream) return "the stream differs";
        if (workspaceBytes != other.workspaceBytes) return "the workspace's size differs";
        return memcmp(&report, &other.report, sizeof report) != 0 ? "the plan that is reported differs" : nullptr;
    }

    bool isRefused;
    uint64_t workspaceBytes = 0;
    Report report;
    LaunchNote launch;
};

void CompareRoutes(const Request& request, bool byIndex, const Route& main, const Rehearsal& expected)
{
    for (const Route* route : {PlainRoute(request, byIndex), ExtendedRoute(byIndex)}) {
        if (const char* difference = route != nullptr ? Rehearsal(*route, request).DifferenceFrom(expected) : nullptr) {
            return RaiseError("launch", "`%s` does not launch what `%s` does: %s", route->name, main.name, difference);
        }
    }
}

void CheckRoutes(const Request& request, const Route& main)
{
    const Rehearsal recorded(main, request);
    if (recorded.isRefused) return;
    const cubesmith_plan& plan = recorded.report.plan;
    DeclarePlan(plan.origin, recorded.report.words, recorded.report.bytes / sizeof(uint64_t));
    if (recorded.launch.count > 0 && recorded.launch.stream != STREAM.address) {
        RaiseError("launch", "`%s` launches on another stream than the caller's", main.name);
    }
    if (plan.workspace_bytes != recorded.workspaceBytes || plan.blocks != recorded.launch.blocks) {
        RaiseError("launch", "the plan that is reported has other blocks or another workspace than `%s` uses", main.name);
    }
    CheckLargestWorkspaces(request, recorded.workspaceBytes, plan.origin);
    CheckTensorSizes(request);
    if (request.index < 0) return CompareRoutes(request, false, main, recorded);

    CompareRoutes(request, true, main, recorded);
    // The look-up finds the first case that has the problem.
    Request first = request;
    for (first.index = 0; first.index < request.index && !IsCase(request, first.index);) ++first.index;
    CompareRoutes(request, false, main, Rehearsal(main, first));
}

void Require(const Request& request, int status)
{
    if (status == 0) return;
    const char* rule = BrokenRule(request);
    Refuse("the host code refuses this problem: %s (status %d)%s%s", cubesmith_status_text(status), status,
           rule != nullptr ? "; " : "", rule != nullptr ? rule : "");
}

}  // namespace

void Start(const Request& request)
{
    const Route& route = MainRoute(request);
    uint64_t bytes = 0;
    Require(request, route.size(request, &bytes));
    if (request.index >= 0 && !IsCase(request, request.index)) {
        RaiseError("launch", "the host code lists another problem for this case than the manifest does");
    } else if (cubesmith_get_plan != nullptr && cubesmith_case_get_plan != nullptr) {
        CheckRoutes(request, route);
    }
    DeclareWorkspace(bytes);
    Require(request, route.launch(request));
}

}  // namespace cubesmith_record

// The C API of a bundle whose cases are these kernels. The test runner fills in the three blanks.
#include "cubesmith.h"

KERNELS

constexpr struct {
    // The fields of `cubesmith_problem_ex`, from `m` on.
    int64_t words[sizeof(cubesmith_problem_ex) / sizeof(int64_t) - 1];
    uint64_t workspaceBytes;
} CASES[] = {TABLE};

int cubesmith_case_problem_ex(uint32_t index, cubesmith_problem_ex* problem)
{
    __builtin_memcpy(&problem->m, CASES[index].words, sizeof CASES[index].words);
    return 0;
}

int cubesmith_case_problem(uint32_t index, cubesmith_problem* problem)
{
    cubesmith_problem_ex full;
    cubesmith_case_problem_ex(index, &full);
    const auto narrow = [](int64_t value) { return static_cast<int32_t>(value); };
    *problem = {full.m, full.n, full.k, {1, 1, 1, 1}, {1, 1, 1, 1}, narrow(full.dtype - CUBESMITH_TYPE_FP16),
                narrow(full.out_dtype - CUBESMITH_TYPE_FP16), narrow(full.trans_a), narrow(full.trans_b), narrow(full.bias)};
    return 0;
}

int cubesmith_case_workspace_size(uint32_t index, uint64_t* bytes)
{
    *bytes = CASES[index].workspaceBytes;
    return 0;
}

int cubesmith_case_launch_ex(uint32_t index, const cubesmith_tensors* tensors, void*)
{
    const auto address = [](const void* pointer) { return static_cast<GM_ADDR>(const_cast<void*>(pointer)); };
    GM_ADDR a = address(tensors->a);
    GM_ADDR b = address(tensors->b);
    GM_ADDR bias = address(tensors->bias);
    GM_ADDR c = address(tensors->c);
    GM_ADDR scale_a = address(tensors->scale_a);
    GM_ADDR scale_b = address(tensors->scale_b);
    GM_ADDR group_list = address(tensors->group_list);
    GM_ADDR workspace = address(tensors->workspace);
    switch (index) {
        LAUNCHES
    }
    return 0;
}

int cubesmith_case_launch(uint32_t index, const void* a, const void* b, const void* bias, void* c, void* workspace, void*)
{
    const cubesmith_tensors tensors = {sizeof tensors, a, b, bias, c, nullptr, nullptr, nullptr, nullptr, workspace};
    return cubesmith_case_launch_ex(index, &tensors, nullptr);
}

// No case is asked for by shape.
int cubesmith_workspace_size(const cubesmith_problem*, uint64_t*) { return 1; }
int cubesmith_launch(const cubesmith_problem*, const void*, const void*, const void*, void*, void*, void*) { return 1; }
int cubesmith_workspace_size_ex(const cubesmith_problem_ex*, uint64_t*) { return 1; }
int cubesmith_launch_ex(const cubesmith_problem_ex*, const cubesmith_tensors*, void*) { return 1; }
const char* cubesmith_status_text(int) { return "not a listed case"; }

// The C API of a bundle whose cases are these kernels. The test runner fills in the three blanks.
#include "cubesmith.h"
#include "matmul.h"
#include "tile.h"

KERNELS

constexpr struct {
    cubesmith_problem problem;
    uint64_t workspaceBytes;
} CASES[] = {TABLE};

int cubesmith_case_problem(uint32_t index, cubesmith_problem* problem)
{
    *problem = CASES[index].problem;
    return 0;
}

int cubesmith_case_workspace_size(uint32_t index, uint64_t* bytes)
{
    *bytes = CASES[index].workspaceBytes;
    return 0;
}

static void Launch(uint32_t index, GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c, GM_ADDR workspace)
{
    switch (index) {
        LAUNCHES
    }
}

int cubesmith_case_launch(uint32_t index, const void* a, const void* b, const void* bias, void* c, void* workspace, void*)
{
    const auto address = [](const void* pointer) { return static_cast<GM_ADDR>(const_cast<void*>(pointer)); };
    Launch(index, address(a), address(b), address(bias), address(c), address(workspace));
    return 0;
}

// No case is asked for by shape.
int cubesmith_workspace_size(const cubesmith_problem*, uint64_t*) { return 1; }
int cubesmith_launch(const cubesmith_problem*, const void*, const void*, const void*, void*, void*, void*) { return 1; }
const char* cubesmith_status_text(int) { return "not a listed case"; }

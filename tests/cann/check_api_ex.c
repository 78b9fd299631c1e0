/* Calls the `_ex` functions of catalog.csv's bundle from C. The numbers may never change. */
#include <string.h>

#include "cubesmith.h"
#include "expect.h"

static cubesmith_problem_ex plain(void)
{
    cubesmith_problem_ex p = CUBESMITH_PROBLEM_EX_INIT;
    p.m = 40, p.n = 50, p.k = 70;
    return p;
}

#define STATUS_WITH(change) (p = plain(), (change), cubesmith_get_plan_ex(&p, &plan, NULL, 0))
#define IS_LISTED_WITH(change) (STATUS_WITH(change) == 0 && plan.origin == CUBESMITH_ORIGIN_CATALOG)

static void check_sizes_of_structs(void)
{
    cubesmith_problem_ex p;
    cubesmith_plan plan;
    struct {
        cubesmith_problem_ex known;
        int64_t later[2];
    } longer = {CUBESMITH_PROBLEM_EX_INIT, {0, 0}};
    longer.known = plain();
    longer.known.size = sizeof longer;
    EXPECT(cubesmith_get_plan_ex(&longer.known, &plan, NULL, 0) == 0 && plan.origin == 1);
    longer.later[1] = 1;
    EXPECT(cubesmith_get_plan_ex(&longer.known, &plan, NULL, 0) == 7);
    EXPECT(cubesmith_case_problem_ex(0, &longer.known) == 0 && longer.later[1] == 0);
    EXPECT(longer.known.size == sizeof longer && longer.known.k == 70);

    EXPECT(IS_LISTED_WITH((p.size = offsetof(cubesmith_problem_ex, dtype), p.dtype = p.groups = -1)));
    EXPECT(STATUS_WITH(p.size = 0) == 7 && STATUS_WITH(p.size -= 4) == 7 && STATUS_WITH(p.size = UINT64_C(1) << 40) == 7);
    p.size = offsetof(cubesmith_problem_ex, bias);
    EXPECT(cubesmith_case_problem_ex(0, &p) == 0 && cubesmith_case_problem_ex(2, &p) == 7);
    EXPECT(cubesmith_case_problem_ex(0, NULL) == 1 && cubesmith_get_plan_ex(NULL, &plan, NULL, 0) == 1);
}

static void check_spellings_and_refusals(void)
{
    cubesmith_problem_ex p;
    cubesmith_plan plan;
    uint64_t bytes = 0;
    EXPECT(IS_LISTED_WITH((p.dtype = p.dtype_b = p.out_dtype = 16, p.lda = 70, p.ldb = p.ldc = 50)));
    EXPECT(IS_LISTED_WITH((p.has_stride_a = 1, p.stride_a[3] = 123, p.bias_dtype = CUBESMITH_TYPE_FP32)));
    EXPECT(STATUS_WITH(p.lda = 71) == 0 && plan.origin == CUBESMITH_ORIGIN_RULES);
    EXPECT(cubesmith_refusal_text_ex(&p) == NULL);
    EXPECT(cubesmith_tensor_size_ex(&p, CUBESMITH_TENSOR_A, &bytes) == 0 && bytes == (39 * 71 + 70) * 2);
    EXPECT(cubesmith_tensor_size_ex(&p, CUBESMITH_TENSOR_BIAS, &bytes) == 0 && bytes == 0);

    EXPECT(STATUS_WITH(p.lda = 69) == 2 && strstr(cubesmith_refusal_text_ex(&p), "pitch"));
    EXPECT(STATUS_WITH(p.dtype = CUBESMITH_BF16) == 2 && STATUS_WITH(p.stride_b[3] = 8) == 2);
    EXPECT(STATUS_WITH(p.epilogue = 4) == 2 && STATUS_WITH(p.scale_a = INT64_MIN) == 2);
    EXPECT(STATUS_WITH(p.max_cores = -1) == 2 && STATUS_WITH(p.ldc = INT64_MAX) == 3);
    EXPECT(STATUS_WITH((p.batch_a[3] = 2, p.has_stride_a = 1, p.stride_a[3] = INT64_MAX)) == 3);
    EXPECT(STATUS_WITH(p.format_b = 1) == 4 && STATUS_WITH(p.epilogue = 1) == 4 && STATUS_WITH(p.groups = 2) == 4);
    EXPECT(STATUS_WITH(p.batch_invariant = 1) == 4 && STATUS_WITH(p.dtype = CUBESMITH_TYPE_INT8) == 4);
}

static void check_unset_batches(void)
{
    cubesmith_problem p = CUBESMITH_PROBLEM_INIT;
    cubesmith_problem_ex ex = plain();
    uint64_t bytes = 0;
    p.m = p.n = p.k = 8;
    EXPECT(cubesmith_workspace_size(&p, &bytes) == 0);
    p.batch_b[3] = 0;
    EXPECT(cubesmith_workspace_size(&p, &bytes) == 0);
    memset(p.batch_b, 0, sizeof p.batch_b);
    EXPECT(cubesmith_workspace_size(&p, &bytes) == 2);
    memset(p.batch_a, 0, sizeof p.batch_a);
    EXPECT(cubesmith_launch(&p, NULL, NULL, NULL, NULL, NULL, NULL) == 2);
    p.batch_a[0] = p.batch_b[0] = 8;
    EXPECT(cubesmith_workspace_size(&p, &bytes) == 2);
    memset(ex.batch_a, 0, sizeof ex.batch_a);
    EXPECT(cubesmith_workspace_size_ex(&ex, &bytes) == 2);
}

/* Run with 6 cube cores on the stream. */
static void check_launches(void)
{
    static uint64_t memory[1 << 19];
    char* const at = (char*)memory;
    cubesmith_problem_ex p = plain();
    cubesmith_tensors t = CUBESMITH_TENSORS_INIT;
    cubesmith_plan plan;
    double clock = 0;
    uint32_t cores = 0;
    t.a = t.b = t.c = t.workspace = at;
    EXPECT(cubesmith_launch_ex(&p, &t, NULL) == 11);
    EXPECT(cubesmith_launch_ex(&p, &t, &clock) == 0 && clock > 0);
    EXPECT(cubesmith_launch_ex(&p, NULL, &clock) == 1 && cubesmith_stream_cores(NULL, &cores) == 11);

    clock = 0;
    EXPECT(cubesmith_case_launch(0, at + 1, at, NULL, at, NULL, &clock) == 9);
    EXPECT(cubesmith_case_launch(0, at, at + 1, NULL, at, NULL, &clock) == 9);
    EXPECT(cubesmith_case_launch(0, at, at, NULL, at + 1, NULL, &clock) == 9);
    EXPECT(cubesmith_case_launch(1, at, at, NULL, at, at + 2, &clock) == 9);
    EXPECT(cubesmith_case_launch(4, at + 2, at + 2, at + 2, at, NULL, &clock) == 9);
    t.size = offsetof(cubesmith_tensors, workspace);
    EXPECT(cubesmith_case_launch_ex(1, &t, &clock) == 1 && clock == 0);
    t.size = sizeof t;

    EXPECT(STATUS_WITH((p.m = p.n = 8, p.k = 1 << 16)) == 0 && plan.workspace_bytes > 0 && plan.blocks > 6);
    EXPECT(cubesmith_launch_ex(&p, &t, &clock) == 10 && clock == 0);
    EXPECT(cubesmith_stream_cores(&clock, &cores) == 0 && cores == 6);
    p.max_cores = cores;
    EXPECT(cubesmith_get_plan_ex(&p, &plan, NULL, 0) == 0 && plan.blocks <= 6);
    EXPECT(cubesmith_launch_ex(&p, &t, &clock) == 0 && clock > 0);
    EXPECT(STATUS_WITH(p.max_cores = 1) == 0 && plan.blocks == 1 && plan.origin != CUBESMITH_ORIGIN_CATALOG);
}

int main(void)
{
    check_sizes_of_structs();
    check_spellings_and_refusals();
    check_unset_batches();
    check_launches();
    return 0;
}

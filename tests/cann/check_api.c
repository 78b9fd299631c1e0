/* Calls the bundle of catalog.csv from C. The numbers are written out, as they may never change. */
#include <string.h>

#include "cubesmith.h"
#include "expect.h"

static const cubesmith_problem PLAIN = {40, 50, 70, {1, 1, 1, 1}, {1, 1, 1, 1}, 0, 0, 0, 0, 0};

/* The status of PLAIN after `change`, and its plan in `plan`. */
#define STATUS_WITH(change) (p = PLAIN, (change), cubesmith_get_plan(&p, &plan, NULL, 0))

static void check_bad_problems(void)
{
    cubesmith_problem p;
    cubesmith_plan plan;
    EXPECT(STATUS_WITH(p.m = -1) == 2);
    EXPECT(STATUS_WITH(p.k = INT64_MIN) == 2);
    EXPECT(STATUS_WITH(p.batch_b[0] = -1) == 2);
    EXPECT(STATUS_WITH((p.batch_a[3] = 2, p.batch_b[3] = 3)) == 2);
    EXPECT(STATUS_WITH(p.dtype = 4) == 2);
    EXPECT(STATUS_WITH(p.out_dtype = 1) == 2);
    EXPECT(STATUS_WITH(p.out_dtype = p.dtype = 3) == 2);
    EXPECT(STATUS_WITH(p.bias = 2) == 2);
    EXPECT(STATUS_WITH(p.n = INT64_MAX) == 3);
    EXPECT(STATUS_WITH(p.n = INT64_C(1) << 31) == 3);
    EXPECT(STATUS_WITH((p.m = 1 << 20, p.n = 1 << 19)) == 3);
    EXPECT(STATUS_WITH((p.m = 1 << 20, p.n = (1 << 19) - 1)) == 0);
    EXPECT(STATUS_WITH((p.m = 0, p.batch_a[0] = p.batch_a[1] = p.batch_a[2] = INT32_MAX)) == 3);
    EXPECT(STATUS_WITH(p.trans_b = 1) == 4);
    EXPECT(STATUS_WITH((p.trans_b = 1, p.n = 1)) == 4);
    EXPECT(STATUS_WITH((p.bias = 1, p.m = 0)) == 4);
}

static void check_where_plans_come_from(void)
{
    cubesmith_problem p;
    cubesmith_plan plan, first, second;
    EXPECT(cubesmith_case_get_plan(0, &first, NULL, 0) == 0 && first.workspace_bytes == 0);
    EXPECT(cubesmith_case_get_plan(1, &second, NULL, 0) == 0 && second.workspace_bytes > 0);
    EXPECT(cubesmith_get_plan(&PLAIN, &plan, NULL, 0) == 0 && plan.origin == 1);
    EXPECT(plan.tiling_key == first.tiling_key && plan.tiling_key != second.tiling_key);

    for (uint32_t i = 0; i < cubesmith_case_count(); ++i) {
        cubesmith_problem listed;
        EXPECT(cubesmith_case_problem(i, &listed) == 0);
        /* What lies in a caller's padding must not hide a case. */
        memset(&p, 0xA5, sizeof p);
        memcpy(&p, &listed, offsetof(cubesmith_problem, bias) + sizeof p.bias);
        EXPECT(cubesmith_get_plan(&p, &plan, NULL, 0) == 0 && plan.origin == (plan.blocks > 0));
    }

    EXPECT(STATUS_WITH(p.m = p.n = 4096) == 0 && plan.origin == 2 && plan.tiling_key == first.tiling_key);
    EXPECT(STATUS_WITH((p.m = p.n = 64, p.k = 512, p.batch_a[3] = p.batch_b[3] = 128)) == 0);
    EXPECT(plan.origin == 2 && plan.tiling_key == first.tiling_key);

    uint64_t most = 0;
    int64_t lowest = 0;
    EXPECT(cubesmith_case_max_workspace_size(0, &most) == 0 && most == second.workspace_bytes);
    EXPECT(cubesmith_case_lowest_m(0, &lowest) == 0 && lowest == PLAIN.m);
    for (int64_t m = 1; m < 2000; m += 37) {
        EXPECT(STATUS_WITH((p.m = m, p.n = 512, p.k = 65536)) == 0);
        most = plan.workspace_bytes > most ? plan.workspace_bytes : most;
    }
    EXPECT(most > second.workspace_bytes && most <= cubesmith_max_workspace_size());

    EXPECT(STATUS_WITH(p.n = 0) == 0 && plan.origin == 0 && plan.blocks == 0);
}

static void check_arguments(void)
{
    cubesmith_problem p = PLAIN;
    cubesmith_plan plan;
    uint64_t bytes = 1;
    uint16_t c[40 * 50] = {1};
    double clock = 0;
    EXPECT(cubesmith_workspace_size(NULL, &bytes) == 1 && cubesmith_workspace_size(&p, NULL) == 1);
    EXPECT(cubesmith_get_plan(&p, NULL, NULL, 0) == 1 && cubesmith_case_problem(0, NULL) == 1);
    EXPECT(cubesmith_get_plan(&p, &plan, c, cubesmith_tiling_size() - 8) == 6);
    EXPECT(cubesmith_launch(NULL, c, c, c, c, c, &clock) == 1);
    EXPECT(cubesmith_launch(&p, NULL, c, c, c, c, &clock) == 1);
    EXPECT(cubesmith_launch(&p, c, NULL, c, c, c, &clock) == 1);
    EXPECT(cubesmith_launch(&p, c, c, c, NULL, c, &clock) == 1);
    EXPECT(cubesmith_case_launch(1, c, c, c, c, NULL, &clock) == 1);
    EXPECT(cubesmith_case_launch(2, c, c, NULL, c, c, &clock) == 1);

    const uint32_t count = cubesmith_case_count();
    EXPECT(cubesmith_case_launch(count, c, c, c, c, c, &clock) == 5);
    EXPECT(cubesmith_case_workspace_size(count, &bytes) == 5 && cubesmith_case_problem(count, &p) == 5);
    EXPECT(cubesmith_case_name(count) == NULL);

    p.m = 0;
    EXPECT(cubesmith_workspace_size(&p, &bytes) == 0 && bytes == 0);
    EXPECT(cubesmith_launch(&p, NULL, NULL, NULL, NULL, NULL, &clock) == 0);
    EXPECT(clock == 0);
    p.m = 40;
    p.k = 0;
    EXPECT(cubesmith_launch(&p, NULL, NULL, NULL, c, NULL, &clock) == 0 && clock > 0 && c[0] == 0);
}

int main(void)
{
    EXPECT(cubesmith_case_count() == 9 && cubesmith_cube_cores() == 32);
    EXPECT(strcmp(cubesmith_case_name(2), "=*/ \"x\" <b>,\\ 注意?\?/") == 0);
    EXPECT(strstr(cubesmith_status_text(4), "no kernel") && strstr(cubesmith_status_text(-1), "unknown"));
    check_bad_problems();
    check_where_plans_come_from();
    check_arguments();
    return 0;
}

#include "tiling.h"

#include "catalog.h"
{%- if api == Api::Matmul %}
#include "library_rules.h"
{%- endif %}
#include "problem.h"
#include "rules.h"

namespace cubesmith::host {
namespace {

Dims ToDims(const int64_t (&batch)[BATCH_AXES])
{
    Dims dims{};
    dims.d3 = batch[0];
    dims.d2 = batch[1];
    dims.d1 = batch[2];
    dims.d0 = batch[3];
    return dims;
}

Shape ToShape(const cubesmith_problem& problem)
{
    Shape shape{};
    shape.m = problem.m;
    shape.n = problem.n;
    shape.k = problem.k;
    shape.batchA = ToDims(problem.batch_a);
    shape.batchB = ToDims(problem.batch_b);
    shape.dtype = problem.dtype;
    shape.inBytes = ElementBytes(problem.dtype);
    shape.outBytes = ElementBytes(problem.out_dtype);
    shape.transA = problem.trans_a == 1;
    shape.transB = problem.trans_b == 1;
    shape.bias = problem.bias == 1;
    return shape;
}

{% if api == Api::Matmul -%}
Plan ToPlan(const Choice& wanted)
{
    const Choice choice = LibraryForm(wanted, RESOURCES);
{%- else -%}
Plan ToPlan(const Choice& choice)
{
{%- endif %}
    Plan plan{};
    plan.tilingKey = TilingKey(choice.shape, choice.kernel, choice.unitFlag);
    plan.blocks = static_cast<uint32_t>(choice.tiling.cores);
    plan.workspaceBytes = WorkspaceBytes(choice);
    plan.tiling = choice.tiling;
    return plan;
}

}  // namespace

cubesmith_status MakePlan(const cubesmith_problem& problem, Plan& plan, cubesmith_origin& origin)
{
    if (const Case* listed = FindCase(problem)) {
        plan = listed->plan;
        origin = CUBESMITH_ORIGIN_CATALOG;
        return CUBESMITH_OK;
    }
    if (const cubesmith_status status = CheckProblem(problem); status != CUBESMITH_OK) {
        return status;
    }
    // Asked before the sizes are, so that a problem that works at one size works at all.
    if (!ServesEverySize(problem)) {
        return CUBESMITH_NO_KERNEL;
    }
    if (ExtentsOfC(problem).Bytes() == 0) {
        plan = Plan{};
        origin = CUBESMITH_ORIGIN_EMPTY;
        return CUBESMITH_OK;
    }
    const Shape shape = ToShape(problem);
    plan = ToPlan(AnalysisChoice(shape, RESOURCES, FIGURES));
    origin = CUBESMITH_ORIGIN_RULES;
    if (!HasKernel(plan.tilingKey)) {
        plan = ToPlan(GeneralChoice(shape, RESOURCES, FIGURES));
        origin = CUBESMITH_ORIGIN_GENERAL;
    }
    return CUBESMITH_OK;
}

}  // namespace cubesmith::host

// From a canonical problem to the terms of the run-time rules, and from their choice to a plan.
#pragma once

#include "catalog.h"
{%- if api == Api::Matmul %}
#include "library_rules.h"
{%- endif %}
#include "plan.h"
#include "problem.h"
#include "rules.h"

namespace cubesmith::host {

inline Dims ToDims(const int64_t (&batch)[BATCH_AXES])
{
    Dims dims{};
    dims.d3 = batch[0];
    dims.d2 = batch[1];
    dims.d1 = batch[2];
    dims.d0 = batch[3];
    return dims;
}

inline Shape ToShape(const Problem& problem)
{
    Shape shape{};
    shape.m = problem.m;
    shape.n = problem.n;
    shape.k = problem.k;
    shape.batchA = ToDims(problem.batch_a);
    shape.batchB = ToDims(problem.batch_b);
    shape.dtype = problem.dtype - FIRST_TYPE;
    shape.inBytes = ElementBytes(problem.dtype);
    shape.outBytes = ElementBytes(problem.out_dtype);
    shape.transA = problem.trans_a == 1;
    shape.transB = problem.trans_b == 1;
    shape.bias = problem.bias == 1;
    return shape;
}

{% if api == Api::Matmul -%}
inline Plan ToPlan(const Choice& wanted)
{
    const Choice choice = LibraryForm(wanted, RESOURCES);
{%- else -%}
inline Plan ToPlan(const Choice& choice)
{
{%- endif %}
    Plan plan{};
    plan.tilingKey = TilingKey(choice.shape, choice.kernel, choice.unitFlag);
    plan.blocks = static_cast<uint32_t>(choice.tiling.cores);
    plan.workspaceBytes = WorkspaceBytes(choice);
    plan.tiling = choice.tiling;
    return plan;
}

}  // namespace cubesmith::host

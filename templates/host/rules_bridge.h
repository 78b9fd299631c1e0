// From a canonical problem to the terms of the run-time rules, and from their choice to a plan.
#pragma once

#include "catalog.h"
{%- if api == Api::Matmul %}
#include "library_rules.h"
{%- endif %}
#include "plan.h"
#include "problem.h"
#include "rules.h"
#include "tensors.h"

namespace cubesmith::host {

// `form` is the problem's, from the bundle's table.
inline Shape ToShape(const Problem& problem, const Form& form)
{
    Shape shape = form.shape;
    shape.m = problem.m;
    shape.n = problem.n;
    shape.k = problem.k;
    shape.groups = problem.groups;
    return shape;
}

inline Layout ToLayout(const Problem& problem, const Matrices& matrices, const Shape& shape)
{
    const Tensor& a = matrices.a;
    const Tensor& b = matrices.b;
    const Tensor& c = matrices.c;
    // Groups along M are an axis of B alone.
    const Axes counts = shape.groups > 0 && !shape.groupsAlongK ? b.batch : c.batch;
    const Axes scaleA = shape.mx ? TensorOf(problem, Role::SCALE_A).strides : Axes{};
    const Axes scaleB = shape.mx ? TensorOf(problem, Role::SCALE_B).strides : Axes{};
    const auto axis = [&](int i) {
        return BatchAxis{counts.at[i], a.strides.at[i], b.strides.at[i], c.strides.at[i], scaleA.at[i], scaleB.at[i]};
    };
    return StoredLayout(shape, {a.pitch, shape.nzB ? b.PaddedRows() : b.pitch, c.pitch, axis(3), axis(2), axis(1), axis(0)});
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
    plan.tilingKey = TilingKey(choice.shape, choice.family, choice.unitFlag);
    plan.blocks = static_cast<uint32_t>(choice.tiling.cores);
    plan.workspaceBytes = WorkspaceBytes(choice);
    plan.tiling = choice.tiling;
    return plan;
}

}  // namespace cubesmith::host

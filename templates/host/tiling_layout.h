// The byte layout that the kernels and the Rust bindings rely on. The bindings assert the same numbers.
#pragma once

#include <cstddef>

#include "../include/cubesmith.h"
#include "../kernel/tiling_data.h"

static_assert(sizeof(cubesmith_problem) == 112);
static_assert(sizeof(cubesmith_problem_ex) == 384);
static_assert(sizeof(cubesmith_tensors) == 80);
static_assert(sizeof(cubesmith_plan) == 24);

namespace cubesmith {
{% for layout in layouts %}
static_assert(sizeof({{ layout.name }}) == {{ layout.bytes }});
{%- for field in layout.fields %}
static_assert(offsetof({{ layout.name }}, {{ field.cpp_name }}) == {{ field.offset }});
{%- endfor %}
{% endfor %}
}  // namespace cubesmith

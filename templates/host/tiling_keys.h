// The kernels in this bundle. TilingKey in rules.h explains the digits.
#pragma once

#include <cstdint>

namespace cubesmith {
{% for kernel in kernels %}
constexpr uint64_t {{ kernel.key_name }} = {{ kernel.key }};
{%- endfor %}

}  // namespace cubesmith

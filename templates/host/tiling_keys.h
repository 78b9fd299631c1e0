// The kernels in this bundle. TilingKey in rules.h explains the digits.
#ifndef CUBESMITH_HOST_TILING_KEYS_H
#define CUBESMITH_HOST_TILING_KEYS_H

#include <cstdint>

namespace cubesmith {
{% for kernel in kernels %}
constexpr uint64_t {{ kernel.key_name }} = {{ kernel.key }};
{%- endfor %}

} // namespace cubesmith

#endif // CUBESMITH_HOST_TILING_KEYS_H

// From a Tiling to its packed form. Each function returns false if a value does not fit.
#pragma once

#include "../kernel/packed_tiling.h"

namespace cubesmith::host {

template <class T, uint64_t unit>
bool Pack(Narrow<T, unit>& field, uint64_t value)
{
    field.stored = static_cast<T>(value / unit);
    return field.stored * unit == value;
}

// A field that the packed form fixes.
inline bool Pack(const uint64_t& fixed, uint64_t value)
{
    return fixed == value;
}
{% for layout in layouts %}
template <class To>
bool Pack(To& to, const {{ layout.name }}& from)
{
    return {% for field in layout.fields %}{% if !loop.first %} &&
        {% endif %}Pack(to.{{ field.cpp_name }}, from.{{ field.cpp_name }}){% endfor %};
}
{% endfor %}
}  // namespace cubesmith::host

// {{ summary }}
#pragma once

#include <cstdint>
{%- if !includes.is_empty() %}
{% for include in includes %}
#include "{{ include }}"
{%- endfor %}
{%- endif %}

namespace {{ namespace }} {

{{ definitions }}

}  // namespace {{ namespace }}

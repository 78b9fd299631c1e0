#include "rows.h"

namespace cubesmith::runner {
{% for row in rows %}
{%- if let Some(sizes) = row.group_sizes %}
static const uint64_t GROUP_SIZES_{{ loop.index0 }}[] = {{ "{" }}{{ sizes|join(", ") }}};
{% endif %}
{%- endfor %}
const Row ROWS[] = {
{%- for row in rows %}
    {{ "{" }}{{ row.before }},
     {{ row.after }}, {% if row.group_sizes.is_some() %}GROUP_SIZES_{{ loop.index0 }}{% else %}nullptr{% endif %}},
{%- endfor %}
};

}  // namespace cubesmith::runner

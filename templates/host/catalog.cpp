// The chip, the kernels and the tuned plans. kernel/tiling_data.h describes the tiling's fields.
#include "catalog.h"

#include "tiling_keys.h"

namespace cubesmith::host {

const Resources RESOURCES =
    {{ resources }};
const Figures FIGURES =
    {{ figures }};
const Limits LIMITS =
    {{ limits }};
const bool SEARCHES = {{ searches }};
const Rates RATES =
    {{ rates }};
const uint64_t MAX_WORKSPACE_BYTES = {{ max_workspace_bytes }};

Cores CoresOf(uint64_t tilingKey)
{
    switch (tilingKey) {
{%- for kernel in kernels %}
        case {{ kernel.key_name }}: return Cores::{{ kernel.cores }};
{%- endfor %}
        default: return Cores::NO_KERNEL;
    }
}

// A problem names only the fields that are not at their defaults.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
{% if forms.is_empty() %}
const Form* const FORMS = nullptr;
const uint32_t FORM_COUNT = 0;
{%- else %}
static const Form FORM_TABLE[] = {
{%- for form in forms %}
    {{ "{" }}{{ form }}},
{%- endfor %}
};

const Form* const FORMS = FORM_TABLE;
const uint32_t FORM_COUNT = sizeof(FORM_TABLE) / sizeof(FORM_TABLE[0]);
{%- endif %}
{% if rows.is_empty() %}
const Case* const CASES = nullptr;
const uint32_t CASE_COUNT = 0;
{%- else %}
{%- for row in rows %}
{%- if !row.intervals.is_empty() %}
static const Interval INTERVALS_{{ loop.index0 }}[] = {
{%- for interval in row.intervals %}
    {{ interval }},
{%- endfor %}
};
{% endif %}
{%- endfor %}
static const Case TABLE[] = {
{%- for row in rows %}
{%- if !loop.first %}
{% endif %}
    {{ "{" }}{{ row.name }},
     {{ row.problem }},
{%- if let Some(launch) = row.launch %}
     // {{ launch.branch }}
     {.tilingKey = {{ launch.key_name }}, .blocks = {{ launch.blocks }}, .workspaceBytes = {{ launch.workspace_bytes }}, .tiling =
      {{ launch.tiling }}}
{%- if !row.intervals.is_empty() %},
     INTERVALS_{{ loop.index0 }}, {{ row.intervals.len() }}
{%- endif %}},
{%- else %}
     {/* The output is empty. */}},
{%- endif %}
{%- endfor %}
};

const Case* const CASES = TABLE;
const uint32_t CASE_COUNT = sizeof(TABLE) / sizeof(TABLE[0]);
{%- endif %}

}  // namespace cubesmith::host

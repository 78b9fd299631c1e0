// The chip, the kernels and the tuned plans. kernel/tiling_data.h describes the tiling's fields.
#include "catalog.h"

#include "tiling_keys.h"

namespace cubesmith::host {

const Resources RESOURCES =
    {{ resources }};
const Figures FIGURES =
    {{ figures }};

bool ServesEverySize([[maybe_unused]] const cubesmith_problem& p)
{
{%- for family in families %}
    if ({{ family }}) {
        return true;
    }
{%- endfor %}
    return false;
}

bool HasKernel(uint64_t tilingKey)
{
    switch (tilingKey) {
{%- for kernel in kernels %}
        case {{ kernel.key_name }}:
{%- if loop.last %}
            return true;
{%- endif %}
{%- endfor %}
        default:
            return false;
    }
}
{% if rows.is_empty() %}
const Case* const CASES = nullptr;
const uint32_t CASE_COUNT = 0;
{%- else %}
static const Case TABLE[] = {
{%- for row in rows %}
{%- if !loop.first %}
{% endif %}
    {{ "{" }}{{ row.name }},
     {{ row.problem }},
{%- if let Some(launch) = row.launch %}
     // {{ launch.branch }}
     {.tilingKey = {{ launch.key_name }}, .blocks = {{ launch.blocks }}, .workspaceBytes = {{ launch.workspace_bytes }}, .tiling =
      {{ launch.tiling }}}},
{%- else %}
     {/* The output is empty. */}},
{%- endif %}
{%- endfor %}
};

const Case* const CASES = TABLE;
const uint32_t CASE_COUNT = sizeof(TABLE) / sizeof(TABLE[0]);
{%- endif %}

}  // namespace cubesmith::host

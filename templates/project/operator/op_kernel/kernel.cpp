// The kernel of {{ kind.name }}. CANN compiles it once for each tiling key.
#include "kernel_operator.h"
#include "{% if api == Api::Matmul %}matmul_tiling.h{% else %}tiling_data.h{% endif %}"
{%- for header in headers %}
#include "{{ header }}"
{%- endfor %}

extern "C" __global__ __aicore__ void {{ kind.kernel_name() }}(
    {% for name in parameters %}GM_ADDR {{ name }}, {% endfor %}GM_ADDR workspace, GM_ADDR tiling)
{
    using namespace cubesmith;
{%- for role in absent %}
    GM_ADDR {{ role }} = nullptr;
{%- endfor %}
{%- for name in unused %}
    static_cast<void>({{ name }});
{%- endfor %}
{%- if api == Api::Matmul %}
    REGISTER_TILING_DEFAULT(cubesmith::MatmulTiling);
    GET_TILING_DATA(matmulTiling, tiling);
    const Tiling& tilingData = matmulTiling.blocks;
{%- else %}
    REGISTER_TILING_DEFAULT(cubesmith::Tiling);
    GET_TILING_DATA(tilingData, tiling);
{%- endif %}
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);

    AscendC::InitSocState();
    if (TILING_KEY_IS(0)) {
        // The output is empty.
{%- for branch in branches %}
    } else if (TILING_KEY_IS({{ branch.key }})) {
        KERNEL_TASK_TYPE({{ branch.key }}, {{ branch.task_type }});
        using Config = {{ branch.entry.config }};
        {{ branch.entry.function }}(Tensors<Config>(a, b, bias, c, workspace, tilingData.bypass{% if branch.has_more_tensors %}, scale_a, scale_b, scale_c, group_list{% endif %}), {{ branch.tiling }});
{%- endfor %}
    }
    AscendC::PipeBarrier<PIPE_ALL>();
}

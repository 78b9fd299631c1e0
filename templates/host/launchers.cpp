// Dispatch by tiling key.
#include "launchers.h"

#include "tiling_keys.h"

namespace cubesmith {
{% for kernel in kernels %}
Launcher {{ kernel.launcher }};
{%- endfor %}

Launcher* FindLauncher(uint64_t tilingKey)
{
    switch (tilingKey) {
{%- for kernel in kernels %}
        case {{ kernel.key_name }}: return {{ kernel.launcher }};
{%- endfor %}
        default: return nullptr;
    }
}

}  // namespace cubesmith

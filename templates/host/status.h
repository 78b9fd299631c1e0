// What each status means, for the C API and the operator alike.
#pragma once

#include "../include/cubesmith.h"

namespace cubesmith::host {

inline const char* StatusText(int status)
{
    switch (status) {
{%- for status in statuses %}
        case CUBESMITH_{{ status.name() }}:
            return "{{ status.text() }}";
{%- endfor %}
        default:
            return "unknown status";
    }
}

}  // namespace cubesmith::host

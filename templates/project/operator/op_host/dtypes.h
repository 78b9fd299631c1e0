// Between the graph's element types and the bundle's.
#pragma once

#include <utility>

#include "../../host/types.h"
#include "register/op_def_registry.h"

namespace cubesmith::op {

constexpr std::pair<ge::DataType, host::Type> GRAPH_TYPES[] = {
{%- for (graph, constant) in types %}
    {ge::{{ graph }}, {{ constant }}},
{%- endfor %}
};

// No cubesmith_type, so that a problem with it is refused.
constexpr host::Type UNKNOWN_TYPE = -1;

inline host::Type TypeOf(ge::DataType type)
{
    for (const auto& [graph, own] : GRAPH_TYPES) {
        if (graph == type) {
            return own;
        }
    }
    return type == ge::DT_UNDEFINED ? host::Type{CUBESMITH_TYPE_DEFAULT} : UNKNOWN_TYPE;
}

inline ge::DataType GraphType(host::Type type)
{
    for (const auto& [graph, own] : GRAPH_TYPES) {
        if (own == type) {
            return graph;
        }
    }
    return ge::DT_UNDEFINED;
}

}  // namespace cubesmith::op

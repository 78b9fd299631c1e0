// From PyTorch's element types to the bundle's.
#pragma once

#include <c10/core/ScalarType.h>
#include <c10/util/Exception.h>

#include <string_view>
#include <utility>

#include "../../host/types.h"

namespace cubesmith::binding {

// By name, since older releases of PyTorch lack some of them.
constexpr std::pair<std::string_view, host::Type> TORCH_TYPES[] = {
{%- for (name, constant) in types %}
    {{ "{" }}"{{ name }}", {{ constant }}},
{%- endfor %}
};

inline host::Type TypeOf(at::ScalarType type)
{
    for (const auto& [name, own] : TORCH_TYPES) {
        if (name == c10::getDtypeNames(type).first) {
            return own;
        }
    }
    TORCH_CHECK(false, "cubesmith: no kernel takes ", type);
}

// torch_npu keeps MX scales in bytes, and Fixpipe's words in int64.
inline host::Type TypeOfScale(at::ScalarType type)
{
    return type == at::kByte ? host::Type{CUBESMITH_TYPE_E8M0}
        : type == at::kLong  ? host::Type{CUBESMITH_TYPE_PACKED}
                             : TypeOf(type);
}

// By its name in catalogs, for bytes of a type that PyTorch lacks.
inline host::Type NarrowTypeNamed(std::string_view name)
{
    for (host::Type type = host::FIRST_TYPE; host::IsType(type); ++type) {
        if (name == host::Facts(type).name && host::Facts(type).bits <= 8) {
            return type;
        }
    }
    TORCH_CHECK(false, "cubesmith: no 8-bit or 4-bit type is named ", name);
}

}  // namespace cubesmith::binding

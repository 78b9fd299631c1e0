// The element types, and which of them go together in a quantised product.
#pragma once

#include <cstdint>

#include "../include/cubesmith.h"

namespace cubesmith::host {

// A cubesmith_type.
using Type = int64_t;

struct TypeFacts {
    const char* name;
    uint64_t bits;
    // As it lies in memory.
    Type stored;
    // CUBESMITH_TYPE_DEFAULT unless the cube multiplies this type.
    Type accumulator;
};

constexpr Type FIRST_TYPE = CUBESMITH_TYPE_FP16;

inline constexpr TypeFacts TYPES[] = {
{%- for row in types %}
    {{ "{" }}"{{ row.name }}", {{ row.bits }}, {{ row.stored }}, {{ row.accumulator }}},
{%- endfor %}
};

constexpr bool IsType(Type type)
{
    return type >= FIRST_TYPE && type < FIRST_TYPE + static_cast<Type>(sizeof(TYPES) / sizeof(TYPES[0]));
}

constexpr const TypeFacts& Facts(Type type)
{
    return TYPES[type - FIRST_TYPE];
}

// A 4-bit type counts as 1.
constexpr uint64_t ElementBytes(Type type)
{
    return (Facts(type).bits + 7) / 8;
}

// Sets of types or of scales, with a bit for each member.
using Set = uint64_t;

constexpr bool Holds(Set set, int64_t member)
{
    return (set >> member & 1) != 0;
}

namespace sets {
{% for (name, member) in members %}
constexpr Set {{ name }} = Set{1} << {{ member }};
{%- endfor %}

// Any of `a` times any of `b`, and so on.
struct Combination {
    Set a, b, scaleA, scaleB, scaleType, output, bias;
};

inline constexpr Combination QUANTISED[] = {
{%- for row in combinations %}
    {{ "{" }}{{ row }}},
{%- endfor %}
};

}  // namespace sets
}  // namespace cubesmith::host

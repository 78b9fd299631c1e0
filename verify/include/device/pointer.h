// The operands of a built-in. A pointer's qualifier names its memory, and on chip its value is an offset.
#pragma once

#include "../cubesmith/builtin_elements.h"

namespace cubesmith_record {

enum class Space { GM, UB, L1, L0A, L0B, L0C, BT, FB, SSBUF };

#define CUBESMITH_SPACE(space) __attribute__((address_space(static_cast<int>(space))))
// The recorder reads the marker to find the arrays that are declared on chip, and then drops it.
#define CUBESMITH_IN(name) __cubesmith_on_chip__ CUBESMITH_SPACE(::cubesmith_record::Space::name)

template <typename T>
inline constexpr Element POINTEE = ELEMENT<T>;
template <typename T>
inline constexpr Element POINTEE<const T> = POINTEE<T>;
template <>
inline constexpr Element POINTEE<void> = Element::U8;

struct Pointer {
    Space space;
    uint64_t address;
    Element element;
};

// Takes a pointer into one memory, and no other.
template <Space>
struct In;

#define CUBESMITH_POINTER(name, qualifier)                                                                    \
    template <>                                                                                               \
    struct In<Space::name> : Pointer {                                                                        \
        template <typename T>                                                                                 \
        In(qualifier T* pointer) : Pointer{Space::name, reinterpret_cast<uint64_t>(pointer), POINTEE<T>} {}   \
    };                                                                                                        \
    using In##name = In<Space::name>;

CUBESMITH_POINTER(GM, )
CUBESMITH_POINTER(UB, CUBESMITH_SPACE(Space::UB))
CUBESMITH_POINTER(L1, CUBESMITH_SPACE(Space::L1))
CUBESMITH_POINTER(L0A, CUBESMITH_SPACE(Space::L0A))
CUBESMITH_POINTER(L0B, CUBESMITH_SPACE(Space::L0B))
CUBESMITH_POINTER(L0C, CUBESMITH_SPACE(Space::L0C))
CUBESMITH_POINTER(FB, CUBESMITH_SPACE(Space::FB))

#undef CUBESMITH_POINTER

// Every field is taken this wide, so that a value which the instruction cannot hold is reported.
using Wide = int64_t;

}  // namespace cubesmith_record

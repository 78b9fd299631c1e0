// AscendC's own element types, and the sets of types that its calls take.
#pragma once

#include "builtin_elements.h"
#include "types.h"

namespace cubesmith_record {

template <> inline constexpr Element ELEMENT<AscendC::mx_fp8_e4m3_t> = Element::E4M3;
template <> inline constexpr Element ELEMENT<AscendC::mx_fp8_e5m2_t> = Element::E5M2;
template <> inline constexpr Element ELEMENT<AscendC::int4b_t> = Element::I4;

// Sets of types, for the static assertions that the vendor's calls make.
template <typename... T>
constexpr uint32_t TYPES = (0u | ... | (1u << static_cast<int>(ELEMENT<T>)));
template <typename T>
constexpr bool IsIn(uint32_t types) { return (TYPES<T> & types) != 0; }

constexpr uint32_t FP4 = TYPES<fp4x2_e2m1_t, fp4x2_e1m2_t>;
constexpr uint32_t FP8 = TYPES<fp8_e4m3fn_t, fp8_e5m2_t>;
constexpr uint32_t FLOATS = TYPES<half, bfloat16_t, float>;
constexpr uint32_t INTEGERS_8 = TYPES<int8_t, uint8_t>;
constexpr uint32_t INTEGERS_16 = TYPES<int16_t, uint16_t>;
constexpr uint32_t INTEGERS_32 = TYPES<int32_t, uint32_t>;
constexpr uint32_t INTEGERS_64 = TYPES<int64_t, uint64_t>;

// A tensor's sizes and indices count nibbles of a 4-bit type, and an odd count rounds down.
template <typename T>
constexpr uint64_t PER_OBJECT = IsIn<T>(FP4 | TYPES<AscendC::int4b_t>) ? 2 : 1;
template <typename T>
__attribute__((always_inline)) constexpr uint64_t BytesIn(uint64_t elements) { return elements / PER_OBJECT<T> * sizeof(T); }
template <typename T>
__attribute__((always_inline)) constexpr uint64_t ElementsIn(uint64_t bytes) { return bytes / sizeof(T) * PER_OBJECT<T>; }

}  // namespace cubesmith_record

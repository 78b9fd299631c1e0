// The element types, as a schedule knows them.
#pragma once

#include "types.h"

namespace cubesmith_record {

// A type that is not listed counts as the unsigned integer of its size.
enum class Element : uint8_t { F16, BF16, F32, E4M3, E5M2, HIF8, E8M0, E2M1, E1M2, I4, I8, I16, I32, U8, U16, U32, U64 };

template <typename T>
constexpr Element ELEMENT = sizeof(T) == 1 ? Element::U8 : sizeof(T) == 2 ? Element::U16 : sizeof(T) == 4 ? Element::U32 : Element::U64;
template <> inline constexpr Element ELEMENT<half> = Element::F16;
template <> inline constexpr Element ELEMENT<bfloat16_t> = Element::BF16;
template <> inline constexpr Element ELEMENT<float> = Element::F32;
template <> inline constexpr Element ELEMENT<fp8_e4m3fn_t> = Element::E4M3;
template <> inline constexpr Element ELEMENT<AscendC::mx_fp8_e4m3_t> = Element::E4M3;
template <> inline constexpr Element ELEMENT<fp8_e5m2_t> = Element::E5M2;
template <> inline constexpr Element ELEMENT<AscendC::mx_fp8_e5m2_t> = Element::E5M2;
template <> inline constexpr Element ELEMENT<hifloat8_t> = Element::HIF8;
template <> inline constexpr Element ELEMENT<fp8_e8m0_t> = Element::E8M0;
template <> inline constexpr Element ELEMENT<fp4x2_e2m1_t> = Element::E2M1;
template <> inline constexpr Element ELEMENT<fp4x2_e1m2_t> = Element::E1M2;
template <> inline constexpr Element ELEMENT<AscendC::int4b_t> = Element::I4;
template <> inline constexpr Element ELEMENT<int8_t> = Element::I8;
template <> inline constexpr Element ELEMENT<int16_t> = Element::I16;
template <> inline constexpr Element ELEMENT<int32_t> = Element::I32;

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

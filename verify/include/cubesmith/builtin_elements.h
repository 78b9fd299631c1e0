// The element types, as a schedule knows them.
#pragma once

#include "builtin_types.h"

namespace cubesmith_record {

// A type that is not listed counts as the unsigned integer of its size.
enum class Element : uint8_t { F16, BF16, F32, E4M3, E5M2, HIF8, E8M0, E2M1, E1M2, I4, I8, I16, I32, U8, U16, U32, U64 };

template <typename T>
constexpr Element ELEMENT = sizeof(T) == 1 ? Element::U8 : sizeof(T) == 2 ? Element::U16 : sizeof(T) == 4 ? Element::U32 : Element::U64;
template <> inline constexpr Element ELEMENT<half> = Element::F16;
template <> inline constexpr Element ELEMENT<bfloat16_t> = Element::BF16;
template <> inline constexpr Element ELEMENT<float> = Element::F32;
template <> inline constexpr Element ELEMENT<fp8_e4m3fn_t> = Element::E4M3;
template <> inline constexpr Element ELEMENT<fp8_e5m2_t> = Element::E5M2;
template <> inline constexpr Element ELEMENT<hifloat8_t> = Element::HIF8;
template <> inline constexpr Element ELEMENT<fp8_e8m0_t> = Element::E8M0;
template <> inline constexpr Element ELEMENT<fp4x2_e2m1_t> = Element::E2M1;
template <> inline constexpr Element ELEMENT<fp4x2_e1m2_t> = Element::E1M2;
template <> inline constexpr Element ELEMENT<int8_t> = Element::I8;
template <> inline constexpr Element ELEMENT<int16_t> = Element::I16;
template <> inline constexpr Element ELEMENT<int32_t> = Element::I32;

}  // namespace cubesmith_record

// The device compiler's other types. Most are named only by library code that is not modelled, which
// must still compile: it overloads on them, so they are distinct.
#pragma once

#include "../cubesmith/builtin_types.h"

using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;
struct int4x2_t { uint8_t bits; };
struct hifloat4x2_t { uint8_t bits; };

enum QuantMode_post { NoConv };
enum addr_cal_mode_t { inc };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_t {};
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
enum atomic_type_t { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum atomic_op_t { ATOMIC_SUM };
enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };
enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
enum class ROUND { R, A, F, C, Z, O, H };
enum class Mode {};

constexpr int32_t warpSize = 32;

namespace cce {
struct dim3 {
    constexpr dim3(uint32_t width = 1, uint32_t height = 1, uint32_t depth = 1) : x(width), y(height), z(depth) {}
    uint32_t x, y, z;
};
}  // namespace cce

namespace cubesmith_record {

template <typename T>
struct VectorRegister { uint8_t bytes[256]; };

template <typename T, int count>
struct Lanes;
template <typename T> struct Lanes<T, 1> { T x; };
template <typename T> struct Lanes<T, 2> { T x, y; };
template <typename T> struct Lanes<T, 3> { T x, y, z; };
template <typename T> struct Lanes<T, 4> { T x, y, z, w; };

}  // namespace cubesmith_record

#define CUBESMITH_VECTOR(name, Type) using vector_##name = cubesmith_record::VectorRegister<Type>;
CUBESMITH_VECTOR(bool, bool) CUBESMITH_VECTOR(s4x2, int4x2_t) CUBESMITH_VECTOR(hif8, hifloat8_t)
CUBESMITH_VECTOR(s8, int8_t) CUBESMITH_VECTOR(s16, int16_t) CUBESMITH_VECTOR(s32, int32_t) CUBESMITH_VECTOR(s64, int64_t)
CUBESMITH_VECTOR(u8, uint8_t) CUBESMITH_VECTOR(u16, uint16_t) CUBESMITH_VECTOR(u32, uint32_t) CUBESMITH_VECTOR(u64, uint64_t)
CUBESMITH_VECTOR(f16, half) CUBESMITH_VECTOR(bf16, bfloat16_t) CUBESMITH_VECTOR(f32, float)
CUBESMITH_VECTOR(f8e4m3, fp8_e4m3fn_t) CUBESMITH_VECTOR(f8e5m2, fp8_e5m2_t) CUBESMITH_VECTOR(f8e8m0, fp8_e8m0_t)
CUBESMITH_VECTOR(f4e2m1x2, fp4x2_e2m1_t) CUBESMITH_VECTOR(f4e1m2x2, fp4x2_e1m2_t)
#undef CUBESMITH_VECTOR

struct vector_align {};
struct vector_address {};

#define CUBESMITH_LANES(name, Type)                       \
    using name##1 = cubesmith_record::Lanes<Type, 1>;     \
    using name##2 = cubesmith_record::Lanes<Type, 2>;     \
    using name##3 = cubesmith_record::Lanes<Type, 3>;     \
    using name##4 = cubesmith_record::Lanes<Type, 4>;
CUBESMITH_LANES(int, int) CUBESMITH_LANES(long, long) CUBESMITH_LANES(float, float)
#undef CUBESMITH_LANES
using half2 = cubesmith_record::Lanes<half, 2>;

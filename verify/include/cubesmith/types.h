// Positions, constants and type traits.
#pragma once

#include "builtins.h"

#define GM_ADDR __gm__ uint8_t*

namespace AscendC {

enum class TPosition : uint8_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC,
    SPM, SHM = SPM, TSCM, C2PIPE2GM, C2PIPE2LOCAL, MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

constexpr Hardware GetPhyType(TPosition pos)
{
    switch (pos) {
        case TPosition::GM:
        case TPosition::CO2: return Hardware::GM;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::SHM:
        case TPosition::TSCM: return Hardware::L1;
        case TPosition::A2: return Hardware::L0A;
        case TPosition::B2: return Hardware::L0B;
        case TPosition::CO1: return Hardware::L0C;
        case TPosition::C2: return Hardware::BIAS;
        case TPosition::C2PIPE2GM: return Hardware::FIXBUF;
        default: return Hardware::UB;
    }
}

enum class CacheMode { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_LAST = 2, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t PAD_SIZE = 4;
constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 256 * 1024;

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t num1, int32_t num2) { return num2 == 0 ? 0 : (num1 + num2 - 1) / num2; }

struct int4b_t { int8_t storage; };
// An L0 tensor of these makes `Mmad` apply MX scales.
struct mx_fp8_e4m3_t {};
struct mx_fp8_e5m2_t {};

template <typename T, typename U>
struct IsSameType { static constexpr bool value = false; };
template <typename T>
struct IsSameType<T, T> { static constexpr bool value = true; };

template <typename T, typename U, typename... Args>
constexpr bool SupportType() { return (IsSameType<T, U>::value || ... || IsSameType<T, Args>::value); }

template <typename T>
using PrimT = T;

namespace Std {
template <typename T, typename U>
struct is_same : IsSameType<T, U> {};
template <typename T, typename U>
constexpr bool is_same_v = is_same<T, U>::value;

template <bool condition, typename T = void>
struct enable_if {};
template <typename T>
struct enable_if<true, T> { using type = T; };
template <bool condition, typename T = void>
using enable_if_t = typename enable_if<condition, T>::type;

template <bool condition, typename If, typename Then>
struct conditional { using type = If; };
template <typename If, typename Then>
struct conditional<false, If, Then> { using type = Then; };
template <bool condition, typename If, typename Then>
using conditional_t = typename conditional<condition, If, Then>::type;

template <typename T, typename U>
constexpr T min(const T src0, const U src1)
{
    static_assert(is_same_v<T, U>, "Std::min takes two values of one type");
    return src0 < src1 ? src0 : src1;
}

template <typename T, typename U>
constexpr T max(const T src0, const U src1)
{
    static_assert(is_same_v<T, U>, "Std::max takes two values of one type");
    return src0 > src1 ? src0 : src1;
}
}  // namespace Std

}  // namespace AscendC

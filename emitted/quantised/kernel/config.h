// Generated from templates/kernel/config.h. To regenerate, run `cubesmith generate`.
// What is fixed when a kernel is compiled: its operands, its epilogue and its modes.
#pragma once

#include "kernel_operator.h"
#include "packed_tiling.h"
#include "rules.h"

namespace cubesmith {

template <class T, class U>
constexpr bool SAME = AscendC::IsSameType<T, U>::value;

// Elements in one byte of a 4-bit type, and otherwise 1.
template <class T>
constexpr uint32_t PACKING = SAME<T, fp4x2_e2m1_t> || SAME<T, fp4x2_e1m2_t> ? 2 : 1;

// The unit in which on-chip memory is addressed: one row of a fractal.
constexpr uint32_t DATA_BLOCK_BYTES = 32;
template <class T>
constexpr uint32_t C0 = DATA_BLOCK_BYTES / sizeof(T) * PACKING<T>;

// How Fixpipe converts a sum to T without a scale.
template <class T>
constexpr QuantMode_t FROM_FP32 = SAME<T, half>         ? QuantMode_t::F322F16
                                  : SAME<T, bfloat16_t> ? QuantMode_t::F322BF16
                                                        : QuantMode_t::NoQuant;

// ND is row after row. NZ is the layout of L1, and its pitch is the padded rows of a column block.
enum class Format { ND, NZ };

// What one scale of an operand covers.
enum class Scale { NONE, TENSOR, TOKEN, CHANNEL, MX };

// The size that a group list divides.
enum class Grouping { NONE, M, K };

// A or B. Its other axis than K, which is M for A and N for B, is called X.
template <class T, bool kInner, Format format, Scale scale = Scale::NONE, class S = float>
struct Input {
    using Type = T;
    // Copies from GM count bytes, so they see a 4-bit type as bytes.
    using Stored = AscendC::Std::conditional_t<PACKING<T> == 2, uint8_t, T>;
    // MX scales move in pairs along K, each pair as one half.
    using ScaleType = AscendC::Std::conditional_t<scale == Scale::MX, half, S>;
    // Whether K is the contiguous axis in GM. An operand for which it is not needs a transposing load.
    static constexpr bool K_INNER = kInner;
    static constexpr Format FORMAT = format;
    static constexpr Scale SCALE = scale;
    static constexpr bool MX = scale == Scale::MX;
    static constexpr bool WIDENED = false;
    // Parts of it on the chip start at multiples of these.
    static constexpr uint64_t GRAIN_X = kInner || C0<T> < FRACTAL ? FRACTAL : C0<T>;
    static constexpr uint64_t GRAIN_K = MX ? MX_PAIR : C0<T> < FRACTAL ? FRACTAL : C0<T>;
};

// e2m1 weights, stored [n, k], that the vector cores widen on their way to L1. The cube sees e4m3.
template <Format format>
struct WidenedInput : Input<fp8_e4m3fn_t, true, format, Scale::MX> {
    using Stored = uint8_t;
    static constexpr bool WIDENED = true;
};

// Widening moves bits and leaves the exponent's bias, so the sums come out this many times too small.
constexpr float WIDENING_FACTOR = 64.0f;

constexpr uint64_t NO_STEPS = 0;

// What becomes of a sum on its way to C: the STEP bits of rules.h, and the types that they take.
template <class OutType, class BiasType, uint64_t steps>
struct Epilogue {
    using Out = OutType;
    using Bias = BiasType;
    template <uint64_t anyOf>
    static constexpr bool HAS = (steps & anyOf) != 0;
    // Whether the cube's sum starts from a bias.
    static constexpr bool BIAS = HAS<STEP_START_FROM_BIAS>;
    // Whether sums go from L0C to the vector cores, and not to C.
    static constexpr bool HANDS_OVER = HAS<STEPS_ON_VECTOR_CORES | STEP_THROUGH_UB>;
    // Whether the vector cores only store what Fixpipe has finished.
    static constexpr bool RELAYS = HAS<STEP_RELAY>;
    // The product's columns that make one column of C. They lie n / 2 apart in B.
    static constexpr uint64_t HALVES = HAS<STEP_SWIGLU> ? 2 : 1;
};

template <class InputA, class InputB, class EpilogueType, bool hf32, bool unitFlag, Grouping grouping = Grouping::NONE>
struct KernelConfig : EpilogueType {
    using A = InputA;
    using B = InputB;
    using Sum = AscendC::Std::conditional_t<SAME<typename A::Type, int8_t>, int32_t, float>;
    static constexpr bool HF32 = hf32;
    static constexpr bool UNIT_FLAG = unitFlag;
    static constexpr Grouping GROUPING = grouping;
    using TilingType = Tiling;
};

// The same kernel on a packed tiling.
template <class Config>
struct Packed : Config {
    using TilingType = AscendC::Std::conditional_t<Config::GROUPING == Grouping::NONE, PackedTiling, PackedGroupedTiling>;
};

template <class Config>
using TilingOf = typename Config::TilingType;
template <class Config>
using LayoutOf = decltype(TilingOf<Config>::layout);

}  // namespace cubesmith

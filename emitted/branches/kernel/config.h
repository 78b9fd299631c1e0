// Generated from templates/kernel/config.h. To regenerate, run `cubesmith generate`.
// What is fixed when a kernel is compiled: its operands, its epilogue and its modes.
#pragma once

#include "kernel_operator.h"
#include "rules.h"

namespace cubesmith {

// The unit in which on-chip memory is addressed: one row of a fractal.
constexpr uint32_t DATA_BLOCK_BYTES = 32;
template <class T>
constexpr uint32_t C0 = DATA_BLOCK_BYTES / sizeof(T);

// How Fixpipe converts a sum to T.
template <class T>
constexpr QuantMode_t FROM_FP32 = AscendC::IsSameType<T, half>::value         ? QuantMode_t::F322F16
                                  : AscendC::IsSameType<T, bfloat16_t>::value ? QuantMode_t::F322BF16
                                                                              : QuantMode_t::NoQuant;

// ND is row after row. NZ is the layout of L1, and its pitch is the padded rows of a column block.
enum class Format { ND, NZ };

// A or B. Its other axis than K, which is M for A and N for B, is called X.
template <class T, bool kInner, Format format>
struct Input {
    using Type = T;
    // Whether K is the contiguous axis in GM. An operand for which it is not needs a transposing load.
    static constexpr bool K_INNER = kInner;
    static constexpr Format FORMAT = format;
};

constexpr uint64_t NO_STEPS = 0;

// What becomes of a sum on its way to C: the STEP bits of rules.h, and the types that they take.
template <class OutType, class BiasType, uint64_t steps>
struct Epilogue {
    using Out = OutType;
    using Bias = BiasType;
    template <uint64_t anyOf>
    static constexpr bool HAS = (steps & anyOf) != 0;
};

template <class InputA, class InputB, class EpilogueType, bool hf32, bool unitFlag>
struct KernelConfig : EpilogueType {
    using A = InputA;
    using B = InputB;
    // Whether the cube's sum starts from a bias.
    static constexpr bool BIAS = EpilogueType::template HAS<STEP_START_FROM_BIAS>;
    static constexpr bool HF32 = hf32;
    static constexpr bool UNIT_FLAG = unitFlag;
};

}  // namespace cubesmith

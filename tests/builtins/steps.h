// The operands of the steps that on_builtins.h and on_ascendc.h each define. Addresses are in bytes.
#pragma once

#define INLINE __aicore__ inline

constexpr uint32_t SIDE = 64;

template <class T> constexpr bool IS_FP4 = __is_same(T, fp4x2_e2m1_t);

// Some built-ins take their fields one by one, or packed into words.
enum class Form { FIELDS, PACKED };

// In elements, but for the stride in L1, which is in blocks.
struct Matrix {
    uint32_t rows, columns, pitch, c0Stride;
    bool bypassesL2 = false;
};

// In bytes, from start to start.
struct Runs {
    uint32_t count, bytes, srcPitch, dstPitch;
};

// In blocks of 32 bytes.
struct Blocks32 {
    uint32_t count, blocks, srcGap = 0, dstGap = 0;
};

struct Fractals {
    uint64_t mStart, kStart, mStep, kStep, srcStride, dstStride;
    bool transposes = false;
};

struct Product {
    uint64_t m, k, n;
    bool starts = true;
    uint64_t unitFlag = 0;
};

struct Output {
    uint32_t m, n, dstStride;
    QuantMode_t conversion = NoQuant;
    uint8_t unitFlag = 0;
    bool hasRelu = false;
};

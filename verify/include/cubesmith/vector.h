// The vector arithmetic that matmul kernels use: clearing, summing, scaling, converting and activating.
#pragma once

#include "tensor.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE = 0, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD, CAST_HYBRID, CAST_EVEN,
    CAST_ZERO, UNKNOWN = 0xFF,
};

enum class ReduceType { NONE = -1, SUM = 0, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX = 0, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

struct BinaryRepeatParams {
    BinaryRepeatParams() {}
    BinaryRepeatParams(uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep, uint8_t src0Rep, uint8_t src1Rep)
        : dstBlkStride(dstBlk), src0BlkStride(src0Blk), src1BlkStride(src1Blk), dstRepStride(dstRep),
          src0RepStride(src0Rep), src1RepStride(src1Rep) {}

    uint32_t blockNumber = 8;
    cubesmith_record::U8 dstBlkStride{1};
    cubesmith_record::U8 src0BlkStride{1};
    cubesmith_record::U8 src1BlkStride{1};
    cubesmith_record::U8 dstRepStride{8};
    cubesmith_record::U8 src0RepStride{8};
    cubesmith_record::U8 src1RepStride{8};
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

struct UnaryRepeatParams {
    UnaryRepeatParams() {}
    UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep)
        : UnaryRepeatParams(dstBlk, srcBlk, dstRep, srcRep, false) {}
    UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep, bool halved)
        : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep), halfBlock(halved) {}

    uint32_t blockNumber = 8;
    cubesmith_record::U16 dstBlkStride{1};
    cubesmith_record::U16 srcBlkStride{1};
    cubesmith_record::U8 dstRepStride{8};
    cubesmith_record::U8 srcRepStride{8};
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
    bool halfBlock = false;
};

struct BrcbRepeatParams {
    BrcbRepeatParams() {}
    BrcbRepeatParams(uint16_t dstBlk, uint16_t dstRep) : dstRepStride(dstRep), dstBlkStride(dstBlk) {}

    uint32_t blockNumber = 8;
    cubesmith_record::U16 dstRepStride{8};
    cubesmith_record::U16 dstBlkStride{1};
    uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1;
    uint8_t src0RepStride = 8;
    uint8_t src1RepStride = 8;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

}  // namespace AscendC

namespace cubesmith_record {

// The operands of one vector call. `op` is spelled as in a listing.
struct VectorCall {
    const char* op;
    const Tensor* dst;
    const Tensor* src0;
    // Without it, the second operand is `scalarBits`, or for a cast `round`.
    const Tensor* src1;
    uint64_t scalarBits;
    const AscendC::RoundMode* round;
    // Whether only the first element of `src1` is read, in place of a scalar.
    bool src1IsScalar = false;
};

struct Reduction {
    AscendC::ReduceType type;
    bool byBlock;
    bool givesOnlyValues;
    bool setsMask;
    int32_t mask;
    int32_t repeatTime;
    int32_t dstRepStride;
    int32_t srcBlkStride;
    int32_t srcRepStride;
};

constexpr uint32_t HALF_AND_FLOAT = TYPES<half, float>;
constexpr uint32_t WORDS = INTEGERS_16 | INTEGERS_32;
constexpr uint32_t SIGNED_WORDS = TYPES<int16_t, int32_t>;
constexpr uint32_t NON_WORDS = INTEGERS_8 | INTEGERS_64;

void Compute(const VectorCall& call, int64_t count);
void Compute(const VectorCall& call, bool setsMask, uint64_t mask, uint8_t repeats, const AscendC::BinaryRepeatParams& params);
void Compute(const VectorCall& call, bool setsMask, uint64_t mask, uint8_t repeats, const AscendC::UnaryRepeatParams& params);
void Spread(const Tensor& dst, const Tensor& src, uint8_t repeats, const AscendC::BrcbRepeatParams& params);
void Shuffle(const Tensor& dst0, const Tensor& dst1, const Tensor& src0, const Tensor& src1, int32_t count, bool inverse);
void Reduce(const Tensor& dst, const Tensor& src, const Reduction& reduction);

}  // namespace cubesmith_record

namespace AscendC {

// Each call takes `types`, and in its form with a count also `more`.
#define CUBESMITH_TAKES(Name, types)                                                                                  \
    using namespace cubesmith_record;                                                                                 \
    static_assert(IsIn<T>(types), "this form of " #Name " does not take this type")

#define CUBESMITH_ON_TWO_TENSORS(Name, types, more)                                                                   \
    template <typename T>                                                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, const int32_t& count) \
    {                                                                                                                 \
        CUBESMITH_TAKES(Name, types | more);                                                                          \
        Compute({#Name, &dst.recorded_, &src0.recorded_, &src1.recorded_, 0, nullptr}, count);                        \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint64_t mask,       \
              const uint8_t repeatTime, const BinaryRepeatParams& params)                                             \
    {                                                                                                                 \
        CUBESMITH_TAKES(Name, types);                                                                                 \
        Compute({#Name, &dst.recorded_, &src0.recorded_, &src1.recorded_, 0, nullptr}, isSetMask, mask, repeatTime,   \
                params);                                                                                              \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&, uint64_t[], const uint8_t,         \
              const BinaryRepeatParams&)                                                                              \
    {                                                                                                                 \
        cubesmith_record::Unsupported("`" #Name "` with a bit mask");                                                 \
    }

#define CUBESMITH_WITH_A_SCALAR(Name, op, types, more)                                                                \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, const int32_t& count)            \
    {                                                                                                                 \
        CUBESMITH_TAKES(Name, types | more);                                                                          \
        Compute({op, &dst.recorded_, &src.recorded_, nullptr, BitsOf(scalar), nullptr}, count);                       \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, uint64_t mask,                   \
              const uint8_t repeatTime, const UnaryRepeatParams& params)                                              \
    {                                                                                                                 \
        CUBESMITH_TAKES(Name, types);                                                                                 \
        Compute({op, &dst.recorded_, &src.recorded_, nullptr, BitsOf(scalar), nullptr}, isSetMask, mask, repeatTime,  \
                params);                                                                                              \
    }

// The scalar may also be the first element of a tensor.
#define CUBESMITH_WITH_ANY_SCALAR(Name, op, more)                                                                     \
    CUBESMITH_WITH_A_SCALAR(Name, op, FLOATS | SIGNED_WORDS, more)                                                    \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, const int32_t& count) \
    {                                                                                                                 \
        CUBESMITH_TAKES(Name, FLOATS | SIGNED_WORDS);                                                                 \
        Compute({op, &dst.recorded_, &src0.recorded_, &src1.recorded_, 0, nullptr, true}, count);                     \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint64_t mask,       \
              const uint8_t repeatTime, const UnaryRepeatParams& params)                                              \
    {                                                                                                                 \
        CUBESMITH_TAKES(Name, FLOATS | SIGNED_WORDS);                                                                 \
        Compute({op, &dst.recorded_, &src0.recorded_, &src1.recorded_, 0, nullptr, true}, isSetMask, mask, repeatTime, \
                params);                                                                                              \
    }

#define CUBESMITH_ON_ONE_TENSOR(Name, op, types, more)                                                                \
    template <typename T>                                                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count)                             \
    {                                                                                                                 \
        CUBESMITH_TAKES(Name, types | more);                                                                          \
        Compute({op, &dst.recorded_, &src.recorded_, nullptr, 0, nullptr}, count);                                    \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint64_t mask, const uint8_t repeatTime,          \
              const UnaryRepeatParams& params)                                                                        \
    {                                                                                                                 \
        CUBESMITH_TAKES(Name, types);                                                                                 \
        Compute({op, &dst.recorded_, &src.recorded_, nullptr, 0, nullptr}, isSetMask, mask, repeatTime, params);      \
    }

CUBESMITH_ON_ONE_TENSOR(Relu, "Max", HALF_AND_FLOAT | TYPES<int32_t>, INTEGERS_64)
CUBESMITH_ON_ONE_TENSOR(Abs, "Abs", HALF_AND_FLOAT | SIGNED_WORDS, TYPES<int8_t> | INTEGERS_64)
CUBESMITH_ON_ONE_TENSOR(Exp, "Exp", HALF_AND_FLOAT, 0)
CUBESMITH_ON_TWO_TENSORS(Add, FLOATS | WORDS, NON_WORDS)
CUBESMITH_ON_TWO_TENSORS(Sub, FLOATS | WORDS, NON_WORDS)
CUBESMITH_ON_TWO_TENSORS(Mul, FLOATS | WORDS, INTEGERS_64)
CUBESMITH_ON_TWO_TENSORS(Div, HALF_AND_FLOAT | WORDS, INTEGERS_64)
CUBESMITH_ON_TWO_TENSORS(Max, FLOATS | WORDS, NON_WORDS)
CUBESMITH_ON_TWO_TENSORS(Min, FLOATS | WORDS, NON_WORDS)
CUBESMITH_ON_TWO_TENSORS(And, WORDS, NON_WORDS)
CUBESMITH_ON_TWO_TENSORS(Or, WORDS, NON_WORDS)
CUBESMITH_WITH_ANY_SCALAR(Adds, "Add", NON_WORDS)
CUBESMITH_WITH_ANY_SCALAR(Muls, "Mul", INTEGERS_64)
CUBESMITH_WITH_ANY_SCALAR(Maxs, "Max", NON_WORDS)
CUBESMITH_WITH_ANY_SCALAR(Mins, "Min", NON_WORDS)
CUBESMITH_WITH_A_SCALAR(LeakyRelu, "LeakyRelu", HALF_AND_FLOAT, 0)
CUBESMITH_WITH_A_SCALAR(ShiftLeft, "ShiftLeft", WORDS, NON_WORDS)
CUBESMITH_WITH_A_SCALAR(ShiftRight, "ShiftRight", WORDS, NON_WORDS)

#undef CUBESMITH_ON_ONE_TENSOR
#undef CUBESMITH_ON_TWO_TENSORS
#undef CUBESMITH_WITH_ANY_SCALAR
#undef CUBESMITH_WITH_A_SCALAR

template <typename T>
void Duplicate(const LocalTensor<T>& dst, const T& scalar, const int32_t& count)
{
    cubesmith_record::Compute({"Duplicate", &dst.recorded_, nullptr, nullptr, cubesmith_record::BitsOf(scalar), nullptr}, count);
}

template <typename T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, const T& scalar, uint64_t mask, const uint8_t repeatTime,
               const uint16_t dstBlockStride, const uint8_t dstRepeatStride)
{
    CUBESMITH_TAKES(Duplicate, FLOATS | WORDS);
    cubesmith_record::Compute({"Duplicate", &dst.recorded_, nullptr, nullptr, cubesmith_record::BitsOf(scalar), nullptr},
                              isSetMask, mask, repeatTime, UnaryRepeatParams(dstBlockStride, 0, dstRepeatStride, 0));
}

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, const uint32_t count)
{
    cubesmith_record::Compute({"Cast", &dst.recorded_, &src.recorded_, nullptr, 0, &roundMode}, count);
}

template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, const uint64_t mask,
          const uint8_t repeatTime, const UnaryRepeatParams& params)
{
    cubesmith_record::Compute({"Cast", &dst.recorded_, &src.recorded_, nullptr, 0, &roundMode}, isSetMask, mask,
                              repeatTime, params);
}

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint8_t repeatTime, const BrcbRepeatParams& params)
{
    cubesmith_record::Spread(dst.recorded_, src.recorded_, repeatTime, params);
}

template <typename T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, const int32_t count)
{
    CUBESMITH_TAKES(Interleave, FLOATS | WORDS | NON_WORDS);
    Shuffle(dst0.recorded_, dst1.recorded_, src0.recorded_, src1.recorded_, count, false);
}

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                  const LocalTensor<T>& src1, const int32_t count)
{
    CUBESMITH_TAKES(DeInterleave, FLOATS | WORDS | NON_WORDS);
    Shuffle(dst0.recorded_, dst1.recorded_, src0.recorded_, src1.recorded_, count, true);
}

template <typename T>
void DeInterleave(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&, const int32_t)
{
    cubesmith_record::Unsupported("`DeInterleave` of one source");
}

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, const int32_t mask, const int32_t repeatTime,
                     const int32_t dstRepStride, const int32_t srcBlkStride, const int32_t srcRepStride)
{
    CUBESMITH_TAKES(ReduceDataBlock, HALF_AND_FLOAT);
    Reduce(dst.recorded_, src.recorded_,
           {reduceType, true, true, isSetMask, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride});
}

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, const int32_t mask, const int32_t repeatTime,
                  const int32_t dstRepStride, const int32_t srcBlkStride, const int32_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)
{
    CUBESMITH_TAKES(ReduceRepeat, HALF_AND_FLOAT | WORDS);
    Reduce(dst.recorded_, src.recorded_,
           {reduceType, false, order == ReduceOrder::ORDER_ONLY_VALUE, isSetMask, mask, repeatTime, dstRepStride,
            srcBlkStride, srcRepStride});
}

#undef CUBESMITH_TAKES

}  // namespace AscendC

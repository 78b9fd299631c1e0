// The vector arithmetic that matmul kernels use: clearing, reducing, scaling, converting and activating.
#pragma once

#include "tensor.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE = 0, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD, CAST_HYBRID, CAST_EVEN,
    CAST_ZERO, UNKNOWN = 0xFF,
};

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
};

void Compute(const VectorCall& call, int64_t count);
void Compute(const VectorCall& call, bool setsMask, uint64_t mask, uint8_t repeats, const AscendC::BinaryRepeatParams& params);
void Compute(const VectorCall& call, bool setsMask, uint64_t mask, uint8_t repeats, const AscendC::UnaryRepeatParams& params);
void Spread(const Tensor& dst, const Tensor& src, uint8_t repeats, const AscendC::BrcbRepeatParams& params);

}  // namespace cubesmith_record

namespace AscendC {

#define CUBESMITH_ON_TWO_TENSORS(Name)                                                                                \
    template <typename T>                                                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, const int32_t& count) \
    {                                                                                                                 \
        cubesmith_record::Compute({#Name, &dst.recorded_, &src0.recorded_, &src1.recorded_, 0, nullptr}, count);      \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint64_t mask,       \
              const uint8_t repeatTime, const BinaryRepeatParams& params)                                             \
    {                                                                                                                 \
        cubesmith_record::Compute({#Name, &dst.recorded_, &src0.recorded_, &src1.recorded_, 0, nullptr}, isSetMask,   \
                                  mask, repeatTime, params);                                                          \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&, uint64_t[], const uint8_t,         \
              const BinaryRepeatParams&)                                                                              \
    {                                                                                                                 \
        cubesmith_record::Unsupported("`" #Name "` with a bit mask");                                                 \
    }

#define CUBESMITH_WITH_A_SCALAR(Name, op)                                                                             \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, const int32_t& count)            \
    {                                                                                                                 \
        cubesmith_record::Compute({op, &dst.recorded_, &src.recorded_, nullptr, cubesmith_record::BitsOf(scalar), nullptr}, \
                                  count);                                                                             \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, uint64_t mask,                   \
              const uint8_t repeatTime, const UnaryRepeatParams& params)                                              \
    {                                                                                                                 \
        cubesmith_record::Compute({op, &dst.recorded_, &src.recorded_, nullptr, cubesmith_record::BitsOf(scalar), nullptr}, \
                                  isSetMask, mask, repeatTime, params);                                               \
    }

#define CUBESMITH_ON_ONE_TENSOR(Name, op)                                                                             \
    template <typename T>                                                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count)                             \
    {                                                                                                                 \
        cubesmith_record::Compute({op, &dst.recorded_, &src.recorded_, nullptr, 0, nullptr}, count);                  \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint64_t mask, const uint8_t repeatTime,          \
              const UnaryRepeatParams& params)                                                                        \
    {                                                                                                                 \
        cubesmith_record::Compute({op, &dst.recorded_, &src.recorded_, nullptr, 0, nullptr}, isSetMask, mask,         \
                                  repeatTime, params);                                                                \
    }

CUBESMITH_ON_ONE_TENSOR(Relu, "Max")
CUBESMITH_ON_ONE_TENSOR(Abs, "Abs")
CUBESMITH_ON_ONE_TENSOR(Exp, "Exp")
CUBESMITH_ON_TWO_TENSORS(Add)
CUBESMITH_ON_TWO_TENSORS(Sub)
CUBESMITH_ON_TWO_TENSORS(Mul)
CUBESMITH_ON_TWO_TENSORS(Div)
CUBESMITH_ON_TWO_TENSORS(Max)
CUBESMITH_ON_TWO_TENSORS(Min)
CUBESMITH_WITH_A_SCALAR(Adds, "Add")
CUBESMITH_WITH_A_SCALAR(Muls, "Mul")
CUBESMITH_WITH_A_SCALAR(Maxs, "Max")
CUBESMITH_WITH_A_SCALAR(Mins, "Min")
CUBESMITH_WITH_A_SCALAR(LeakyRelu, "LeakyRelu")

#undef CUBESMITH_ON_ONE_TENSOR
#undef CUBESMITH_ON_TWO_TENSORS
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

}  // namespace AscendC

// Generated from templates/kernel/tile_vector.h. To regenerate, run `cubesmith generate`.
// The tile layer of a vector core: copies of blocks, and arithmetic along their rows. None synchronises.
#pragma once

#include "common.h"

namespace cubesmith {

// Floats that one repeat of a vector instruction covers.
constexpr uint64_t VECTOR_WIDTH = 64;

// `count` rows of `cols`, `gmPitch` elements apart, to UB; there each is padded to 32 bytes.
template <class T>
__aicore__ inline void CopyGmToUb(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                                  uint64_t count, uint64_t cols, uint64_t gmPitch)
{
    AscendC::DataCopyExtParams params;
    params.blockCount = static_cast<uint16_t>(count);
    params.blockLen = static_cast<uint32_t>(cols * sizeof(T));
    params.srcStride = static_cast<int64_t>((gmPitch - cols) * sizeof(T));
    params.dstStride = 0;
    AscendC::DataCopyPad(dst, src, params, AscendC::DataCopyPadExtParams<T>());
}

// A block in UB. `pitch` is a whole number of 32-byte blocks in the output's type.
struct UbBlock {
    uint64_t rows;
    uint64_t cols;
    uint64_t pitch;
};

template <class T>
__aicore__ inline void CopyUbToGm(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                  const UbBlock& block, uint64_t gmPitch)
{
    AscendC::DataCopyExtParams params;
    params.blockCount = static_cast<uint16_t>(block.rows);
    params.blockLen = static_cast<uint32_t>(block.cols * sizeof(T));
    // Both are gaps, not pitches: 32-byte blocks in UB and bytes in GM.
    params.srcStride = static_cast<int64_t>(block.pitch / C0<T> - CeilDiv(block.cols, C0<T>));
    params.dstStride = static_cast<int64_t>((gmPitch - block.cols) * sizeof(T));
    AscendC::DataCopyPad(dst, src, params);
}

// `count` runs of `length` data blocks. The pitches are in data blocks too.
__aicore__ inline void CopyUbToL1(uint64_t address, const AscendC::LocalTensor<uint8_t>& src, uint64_t count,
                                  uint64_t length, uint64_t ubPitch, uint64_t l1Pitch)
{
    const AscendC::LocalTensor<uint8_t> l1(AscendC::TPosition::A1, address, ((count - 1) * l1Pitch + length) * DATA_BLOCK_BYTES);
    AscendC::DataCopy(l1, src, AscendC::DataCopyParams(static_cast<uint16_t>(count), static_cast<uint16_t>(length),
                                                       static_cast<uint16_t>(ubPitch - length), static_cast<uint16_t>(l1Pitch - length)));
}

template <class T>
__aicore__ inline AscendC::LocalTensor<T> InUb(uint32_t address, uint64_t elements)
{
    return AscendC::LocalTensor<T>(AscendC::TPosition::VECCALC, address, elements);
}

// A 4-byte operand of an instruction that takes a row in each repeat. `pitch` is 0 for one row that
// serves all.
template <class T>
struct Rows {
    AscendC::LocalTensor<T> start;
    uint64_t pitch;
    // Whether each row is one data block, which serves all its columns.
    bool isSpread = false;

    __aicore__ inline uint8_t RepeatStride() const { return static_cast<uint8_t>(pitch / C0<T>); }
    __aicore__ inline AscendC::LocalTensor<T> From(uint64_t col) const { return start[isSpread ? 0 : col]; }
};

// Gives each of `count` values a data block of its own in `dst`, as an operand for rows.
__aicore__ inline Rows<float> Spread(const AscendC::LocalTensor<float>& dst, const AscendC::LocalTensor<float>& values,
                                     uint64_t count)
{
    AscendC::Brcb(dst, values, static_cast<uint8_t>(CeilDiv(count, C0<float>)), AscendC::BrcbRepeatParams(1, 8));
    return {dst, C0<float>, true};
}

enum class Arithmetic { ADD, MULTIPLY, DIVIDE, MAX };

// values = values `op` other, over at most 255 rows.
template <Arithmetic op, class T>
__aicore__ inline void Combine(const Rows<T>& values, const Rows<T>& other, uint64_t rows, uint64_t cols)
{
    AscendC::BinaryRepeatParams strides;
    strides.dstRepStride = values.RepeatStride();
    strides.src0RepStride = values.RepeatStride();
    strides.src1RepStride = other.RepeatStride();
    strides.src1BlkStride = other.isSpread ? 0 : 1;
    const auto repeats = static_cast<uint8_t>(rows);
    for (uint64_t col = 0; col < cols; col += VECTOR_WIDTH) {
        const uint64_t mask = Min(VECTOR_WIDTH, cols - col);
        const auto part = values.From(col);
        if constexpr (op == Arithmetic::ADD) {
            AscendC::Add(part, part, other.From(col), mask, repeats, strides);
        } else if constexpr (op == Arithmetic::MULTIPLY) {
            AscendC::Mul(part, part, other.From(col), mask, repeats, strides);
        } else if constexpr (op == Arithmetic::DIVIDE) {
            AscendC::Div(part, part, other.From(col), mask, repeats, strides);
        } else {
            AscendC::Max(part, part, other.From(col), mask, repeats, strides);
        }
    }
}

// left = left / (1 + exp(-left)) * right. `spare` has room for the rows at its own pitch.
__aicore__ inline void Swiglu(const Rows<float>& left, const Rows<float>& right, const Rows<float>& spare, uint64_t rows,
                              uint64_t cols)
{
    const AscendC::UnaryRepeatParams strides(1, 1, spare.RepeatStride(), left.RepeatStride());
    for (uint64_t col = 0; col < cols; col += VECTOR_WIDTH) {
        AscendC::Muls(spare.From(col), left.From(col), -1.0f, Min(VECTOR_WIDTH, cols - col), static_cast<uint8_t>(rows), strides);
    }
    const auto count = static_cast<int32_t>(rows * spare.pitch);
    AscendC::Exp(spare.start, spare.start, count);
    AscendC::Adds(spare.start, spare.start, 1.0f, count);
    Combine<Arithmetic::DIVIDE>(left, spare, rows, cols);
    Combine<Arithmetic::MULTIPLY>(left, right, rows, cols);
}

}  // namespace cubesmith

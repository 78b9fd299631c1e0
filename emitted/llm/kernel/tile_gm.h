// Generated from templates/kernel/tile_gm.h. To regenerate, run `cubesmith generate`.
// The tile layer from GM to L1: one copy for each layout. None synchronises.
#pragma once

#include "common.h"

namespace cubesmith {

// A matrix in L1, in NZ layout: blocks of 32-byte columns, each `rows` high.
template <class In>
struct L1View {
    uint64_t address;
    uint64_t rows;

    // From its start to (x, k); both are multiples of the operand's grains.
    __aicore__ inline uint64_t BytesTo(uint64_t x, uint64_t k) const
    {
        const uint64_t row = In::K_INNER ? x : k;
        const uint64_t col = In::K_INNER ? k : x;
        return (col / C0<typename In::Type> * rows + row) * DATA_BLOCK_BYTES;
    }

    // The part that starts there.
    __aicore__ inline L1View At(uint64_t x, uint64_t k) const { return {address + BytesTo(x, k), rows}; }
};

// Bytes from the start of a ring to one of its slots.
template <class Ring>
__aicore__ inline uint64_t SlotOffset(const Ring& ring, uint32_t slot)
{
    return slot % 2 * ring.oddOffset + slot / 2 * ring.pairStride;
}

// `count` matrices in GM, each `x` by `k`. Strides are in elements, and even for a 4-bit type.
struct GmMatrices {
    uint64_t x;
    uint64_t k;
    uint64_t pitch;
    uint64_t count;
    uint64_t stride;
};

// Elements from the start of a matrix in GM to (x, k). In NZ the column is a multiple of C0.
template <class In>
__aicore__ inline uint64_t GmOffset(uint64_t pitch, uint64_t x, uint64_t k)
{
    const uint64_t row = In::K_INNER ? x : k;
    const uint64_t col = In::K_INNER ? k : x;
    return In::FORMAT == Format::NZ ? col * pitch + row * C0<typename In::Type> : row * pitch + col;
}

// Padding is left stale: Mmad gets exact sizes.
template <class In, class T>
__aicore__ inline void CopyNdToL1(const L1View<In>& dst, const AscendC::GlobalTensor<T>& src,
                                  const GmMatrices& from, uint64_t l1Stride)
{
    constexpr uint64_t PACKED = PACKING<typename In::Type>;
    const uint64_t cols = (In::K_INNER ? from.k : from.x) / PACKED;
    const uint64_t laterMatrices = (from.count - 1) * l1Stride / PACKED;
    const uint64_t lastMatrix = (CeilDiv(cols, C0<T>) - 1) * dst.rows * C0<T> + (In::K_INNER ? from.x : from.k) * C0<T>;
    AscendC::Nd2NzParams params;
    params.ndNum = static_cast<uint16_t>(from.count);
    params.nValue = static_cast<uint16_t>(In::K_INNER ? from.x : from.k);
    params.dValue = static_cast<uint32_t>(cols);
    params.srcNdMatrixStride = from.count > 1 ? from.stride / PACKED : 0;
    params.srcDValue = from.pitch / PACKED;
    params.dstNzC0Stride = static_cast<uint16_t>(dst.rows);
    params.dstNzNStride = 1;
    params.dstNzMatrixStride = static_cast<uint32_t>(from.count > 1 ? l1Stride / PACKED : 0);
    const AscendC::LocalTensor<T> l1(AscendC::TPosition::A1, dst.address, laterMatrices + lastMatrix);
    AscendC::DataCopy(l1, src, params);
}

// `count` runs of `length` data blocks. The pitches are in data blocks too.
template <class T>
__aicore__ inline void CopyRunsToL1(uint64_t address, const AscendC::GlobalTensor<T>& src, uint64_t count,
                                    uint64_t length, uint64_t gmPitch, uint64_t l1Pitch)
{
    AscendC::DataCopyExtParams params;
    params.blockCount = static_cast<uint16_t>(count);
    params.blockLen = static_cast<uint32_t>(length * DATA_BLOCK_BYTES);
    // Both are gaps, not pitches: bytes in GM and data blocks in L1.
    params.srcStride = static_cast<int64_t>((gmPitch - length) * DATA_BLOCK_BYTES);
    params.dstStride = static_cast<int64_t>(l1Pitch - length);
    const AscendC::LocalTensor<T> l1(AscendC::TPosition::A1, address, ((count - 1) * l1Pitch + length) * C0<T>);
    AscendC::DataCopyPad(l1, src, params, AscendC::DataCopyPadExtParams<T>());
}

// A column block of a matrix is one run, zero padding included. An instruction walks either the
// column blocks or the matrices, so it is given the longer of the two.
template <class In, class T>
__aicore__ inline void CopyNzToL1(const L1View<In>& dst, const AscendC::GlobalTensor<T>& src, const GmMatrices& from,
                                  uint64_t l1Stride)
{
    constexpr uint64_t WIDTH = C0<typename In::Type>;
    const uint64_t rows = Padded(In::K_INNER ? from.x : from.k);
    const uint64_t blocks = CeilDiv(In::K_INNER ? from.k : from.x, WIDTH);
    const uint64_t inGm = from.stride / WIDTH;
    const uint64_t inL1 = l1Stride / WIDTH;
    if (inGm == blocks * from.pitch && inL1 == blocks * dst.rows) {
        // The column blocks of each matrix follow on from the last one's, on both sides.
        CopyRunsToL1(dst.address, src, from.count * blocks, rows, from.pitch, dst.rows);
    } else if (from.count <= blocks || inGm < rows) {
        for (uint64_t i = 0; i < from.count; ++i) {
            CopyRunsToL1(dst.address + i * inL1 * DATA_BLOCK_BYTES, src[i * inGm * C0<T>], blocks, rows, from.pitch, dst.rows);
        }
    } else {
        for (uint64_t i = 0; i < blocks; ++i) {
            CopyRunsToL1(dst.address + i * dst.rows * DATA_BLOCK_BYTES, src[i * from.pitch * C0<T>], from.count, rows,
                         inGm, inL1);
        }
    }
}

// Matrix i lands `i * l1Stride` elements into `dst`.
template <class In, class T>
__aicore__ inline void CopyGmToL1(const L1View<In>& dst, const AscendC::GlobalTensor<T>& src, const GmMatrices& from,
                                  uint64_t l1Stride)
{
    if constexpr (In::FORMAT == Format::NZ) {
        CopyNzToL1(dst, src, from, l1Stride);
    } else {
        CopyNdToL1(dst, src, from, l1Stride);
    }
}

// An MX Mmad sums K up to a whole pair of scales, so the padding after `k` must be real zeros. This
// writes those that the copy of a chunk `x` wide has not, and touches none of the copy's bytes.
template <class In>
__aicore__ inline void ClearPaddingOfK(const L1View<In>& chunk, uint64_t x, uint64_t k)
{
    constexpr uint64_t WIDTH = C0<typename In::Type>;
    const uint64_t copied = In::K_INNER ? Aligned(k, WIDTH) : In::FORMAT == Format::NZ ? Padded(k) : k;
    const uint64_t missing = Aligned(k, MX_PAIR) - copied;
    if (missing == 0) {
        return;
    }
    // One whole column block, or the last rows of each.
    const uint64_t blocks = In::K_INNER ? 1 : CeilDiv(x, WIDTH);
    const uint64_t rows = In::K_INNER ? chunk.rows : missing;
    const AscendC::LocalTensor<uint16_t> l1(AscendC::TPosition::A1, chunk.At(0, copied).address,
                                            ((blocks - 1) * chunk.rows + rows) * C0<uint16_t>);
    AscendC::Fill(l1, AscendC::InitConstValueParams<uint16_t>(static_cast<uint16_t>(blocks), static_cast<uint16_t>(rows),
                                                              static_cast<uint16_t>(chunk.rows - rows), 0));
}

// MX scales in L1: for each 16 of X, `pairs` data blocks along K. `firstPair` is where a step starts.
struct ScalesInL1 {
    uint64_t address;
    uint64_t pairs;
    uint64_t firstPair;
};

// The scales of `x` rows from `xStart` and of `dst.pairs` pairs from `pair`, in a matrix `extent` by `k`.
template <class In>
__aicore__ inline void CopyScalesToL1(const ScalesInL1& dst, const AscendC::GlobalTensor<half>& src, uint64_t extent,
                                      uint64_t k, uint64_t xStart, uint64_t x, uint64_t pair)
{
    const AscendC::LocalTensor<half> l1(AscendC::TPosition::A1, dst.address, Padded(x) * dst.pairs);
    const auto pairs = static_cast<uint16_t>(dst.pairs);
    const auto width = static_cast<uint32_t>(x);
    if constexpr (In::K_INNER) {
        const uint64_t pitch = CeilDiv(k, MX_PAIR);
        AscendC::DataCopy(l1, src[xStart * pitch + pair], AscendC::Dn2NzParams(1, pairs, width, 0, pitch, pairs, 1, 0));
    } else {
        AscendC::DataCopy(l1, src[pair * extent + xStart], AscendC::Nd2NzParams(1, pairs, width, 0, extent, pairs, 1, 0));
    }
}

// A row of bias, or of Fixpipe's scales.
template <class T>
__aicore__ inline void CopyRowToL1(uint64_t address, const AscendC::GlobalTensor<T>& src, uint64_t cols,
                                   const AscendC::DataCopyPadParams& padding = {})
{
    AscendC::DataCopyParams params;
    params.blockCount = 1;
    params.blockLen = static_cast<uint16_t>(cols * sizeof(T));
    const AscendC::LocalTensor<T> l1(AscendC::TPosition::C1, address, Padded(cols));
    AscendC::DataCopyPad(l1, src, params, padding);
}

// The same, with zeros in the rest of its last fractal's columns.
template <class T>
__aicore__ inline void CopyPaddedRowToL1(uint64_t address, const AscendC::GlobalTensor<T>& src, uint64_t cols)
{
    const uint64_t copied = Aligned(cols, C0<T>);
    CopyRowToL1(address, src, cols, AscendC::DataCopyPadParams(true, 0, static_cast<uint8_t>(copied - cols), 0));
    if (const auto blocks = static_cast<uint16_t>((Padded(cols) - copied) / C0<T>); blocks > 0) {
        const AscendC::LocalTensor<uint16_t> l1(AscendC::TPosition::A1, address + copied * sizeof(T), blocks * C0<uint16_t>);
        AscendC::Fill(l1, AscendC::InitConstValueParams<uint16_t>(1, blocks, 0, 0));
    }
}

}  // namespace cubesmith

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

    // The part that starts at (x, k); both are multiples of 16.
    __aicore__ inline L1View At(uint64_t x, uint64_t k) const
    {
        const uint64_t row = In::K_INNER ? x : k;
        const uint64_t col = In::K_INNER ? k : x;
        return {address + (col / C0<typename In::Type> * rows + row) * DATA_BLOCK_BYTES, rows};
    }
};

__aicore__ inline uint64_t SlotAddress(const L1Ring& ring, uint32_t slot)
{
    return ring.address + slot % 2 * ring.oddOffset + slot / 2 * ring.pairStride;
}

// `count` matrices in GM, each `x` by `k`. Strides are in elements.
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
    const uint64_t cols = In::K_INNER ? from.k : from.x;
    const uint64_t laterMatrices = (from.count - 1) * l1Stride;
    const uint64_t lastMatrix = (CeilDiv(cols, C0<T>) - 1) * dst.rows * C0<T> + (In::K_INNER ? from.x : from.k) * C0<T>;
    AscendC::Nd2NzParams params;
    params.ndNum = static_cast<uint16_t>(from.count);
    params.nValue = static_cast<uint16_t>(In::K_INNER ? from.x : from.k);
    params.dValue = static_cast<uint32_t>(cols);
    params.srcNdMatrixStride = from.count > 1 ? from.stride : 0;
    params.srcDValue = from.pitch;
    params.dstNzC0Stride = static_cast<uint16_t>(dst.rows);
    params.dstNzNStride = 1;
    params.dstNzMatrixStride = static_cast<uint32_t>(from.count > 1 ? l1Stride : 0);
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
    const uint64_t rows = Padded(In::K_INNER ? from.x : from.k);
    const uint64_t blocks = CeilDiv(In::K_INNER ? from.k : from.x, C0<T>);
    if (from.stride == blocks * from.pitch * C0<T> && l1Stride == blocks * dst.rows * C0<T>) {
        // The column blocks of each matrix follow on from the last one's, on both sides.
        CopyRunsToL1(dst.address, src, from.count * blocks, rows, from.pitch, dst.rows);
    } else if (from.count <= blocks || from.stride == 0) {
        for (uint64_t i = 0; i < from.count; ++i) {
            CopyRunsToL1(dst.address + i * l1Stride / C0<T> * DATA_BLOCK_BYTES, src[i * from.stride], blocks, rows,
                         from.pitch, dst.rows);
        }
    } else {
        for (uint64_t i = 0; i < blocks; ++i) {
            CopyRunsToL1(dst.address + i * dst.rows * DATA_BLOCK_BYTES, src[i * from.pitch * C0<T>], from.count, rows,
                         from.stride / C0<T>, l1Stride / C0<T>);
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

}  // namespace cubesmith

// Generated from templates/kernel/tile_cube.h. To regenerate, run `cubesmith generate`.
// The tile layer from L1 onwards: each function is one instruction, and none synchronises.
#pragma once

#include "tile_gm.h"

namespace cubesmith {

// Packs L0 for exactly `x` rows, because Mmad derives its strides from its own m and n.
template <class In, class T>
__aicore__ inline void CopyL1ToL0(const AscendC::LocalTensor<T>& dst, const L1View<In>& src, uint64_t x,
                                  uint64_t k)
{
    // A transposing load works on 16 by 16 squares, which in fp32 are two column blocks wide.
    const uint64_t colBlocks = In::K_INNER ? CeilDiv(k, C0<T>) : Padded(x) / C0<T>;
    const uint64_t rows = Padded(In::K_INNER ? x : k);
    AscendC::LoadData2DParamsV2 params;
    params.mStep = static_cast<uint16_t>(rows / FRACTAL);
    params.kStep = static_cast<uint16_t>(colBlocks);
    params.srcStride = static_cast<int32_t>(src.rows / FRACTAL);
    params.dstStride = static_cast<uint16_t>(CeilDiv(x, FRACTAL));
    params.ifTranspose = !In::K_INNER;
    const AscendC::LocalTensor<T> l1(AscendC::TPosition::A1, src.address, ((colBlocks - 1) * src.rows + rows) * C0<T>);
    AscendC::LoadData(dst, l1, params);
}

template <class T>
__aicore__ inline void CopyBiasToL1(uint64_t address, const AscendC::GlobalTensor<T>& src, uint64_t cols)
{
    AscendC::DataCopyParams params;
    params.blockCount = 1;
    params.blockLen = static_cast<uint16_t>(cols * sizeof(T));
    const AscendC::LocalTensor<T> l1(AscendC::TPosition::C1, address, Padded(cols));
    AscendC::DataCopyPad(l1, src, params, AscendC::DataCopyPadParams());
}

// A 16-bit bias is widened on the way.
template <class T>
__aicore__ inline void CopyBiasToTable(const AscendC::LocalTensor<float>& dst, uint64_t address, uint64_t cols)
{
    AscendC::DataCopyParams params;
    params.blockCount = 1;
    params.blockLen = static_cast<uint16_t>(Padded(cols) / C0<T>);
    AscendC::DataCopy(dst, AscendC::LocalTensor<T>(AscendC::TPosition::C1, address, Padded(cols)), params);
}

// Values of unitFlag. With KEEP an Mmad leaves its part of L0C open to the next Mmad; with PASS an
// Mmad hands it to Fixpipe, and Fixpipe hands it back, 512 bytes at a time.
constexpr uint8_t UNIT_FLAG_OFF = 0;
constexpr uint8_t UNIT_FLAG_KEEP = 2;
constexpr uint8_t UNIT_FLAG_PASS = 3;

__aicore__ inline AscendC::MmadParams MmadOf(uint64_t m, uint64_t n, uint64_t k, bool fromZero, uint8_t unitFlag)
{
    AscendC::MmadParams params;
    params.m = static_cast<uint16_t>(m);
    params.n = static_cast<uint16_t>(n);
    params.k = static_cast<uint16_t>(k);
    params.unitFlag = unitFlag;
    params.cmatrixInitVal = fromZero;
    // Otherwise a block of one row would be read as a plain vector, not as fractals.
    params.disableGemv = true;
    return params;
}

// The hardware orders consecutive Mmads on one accumulator only from 10 whole fractals up.
__aicore__ inline bool NeedsMmadBarrier(uint64_t m, uint64_t n)
{
    return (m / FRACTAL) * (n / FRACTAL) < 10;
}

// `count` results in L0C, each `rows` by `cols`, and where they go in GM.
struct Results {
    uint64_t rows;
    uint64_t cols;
    uint64_t count;
    uint64_t l0cRows;    // the m of the Mmad that made them
    uint64_t l0cStride;  // between results, in rows of 16 values
    uint64_t gmPitch;
    uint64_t gmStride;
};

// The Fixpipe instruction. `AscendC::Fixpipe` issues the same one behind a barrier, which would idle
// the pipe until the last block has landed; blocks never overlap, so none is needed.
template <class T>
__aicore__ inline void CopyL0CToGm(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<float>& src,
                                   const Results& results, uint8_t unitFlag)
{
    AscendC::DataCopyCO12DstParams params;
    params.nSize = static_cast<uint16_t>(results.cols);
    params.mSize = static_cast<uint16_t>(results.rows);
    params.srcStride = static_cast<uint16_t>(Padded(results.l0cRows));
    params.dstStride = static_cast<uint32_t>(results.gmPitch);
    params.quantPre = FROM_FP32<T>;
    params.unitFlag = unitFlag;
    params.nz2ndEn = true;
    // One result uses neither stride, but both must be in range.
    const bool several = results.count > 1;
    AscendC::SetFixpipeNz2ndFlag(static_cast<uint16_t>(results.count), static_cast<uint16_t>(several ? results.l0cStride : 1),
                                 static_cast<uint32_t>(several ? results.gmStride : 1));
    AscendC::DataCopy(dst, src, params);
}

}  // namespace cubesmith

// Generated from templates/kernel/tile_cube.h. To regenerate, run `cubesmith generate`.
// The tile layer from L1 to L0C: the loads, and Mmad. None waits for another pipe.
#pragma once

#include "tile_gm.h"

namespace cubesmith {

// One load of `rows` by `colBlocks`, with any MX scales of all `k`. It packs L0 for exactly `x` rows,
// because Mmad derives its strides from its own m and n.
template <bool WITH_SCALES, class In, class T>
__aicore__ inline void LoadFractals(const AscendC::LocalTensor<T>& dst, const L1View<In>& src, const ScalesInL1& scales,
                                    uint64_t rows, uint64_t colBlocks, uint64_t x, uint64_t k)
{
    AscendC::LoadData2DParamsV2 params;
    params.mStep = static_cast<uint16_t>(rows / FRACTAL);
    params.kStep = static_cast<uint16_t>(colBlocks);
    params.srcStride = static_cast<int32_t>(src.rows / FRACTAL);
    params.dstStride = static_cast<uint16_t>(CeilDiv(x, FRACTAL));
    params.ifTranspose = !In::K_INNER;
    const AscendC::LocalTensor<T> l1(AscendC::TPosition::A1, src.address, ((colBlocks - 1) * src.rows + rows) * C0<T>);
    if constexpr (WITH_SCALES) {
        AscendC::LoadData2DMxParams mx;
        mx.yStartPosition = static_cast<uint16_t>(scales.firstPair);
        mx.xStep = static_cast<uint8_t>(CeilDiv(x, FRACTAL));
        mx.yStep = static_cast<uint8_t>(k / MX_PAIR);
        mx.srcStride = static_cast<uint16_t>(scales.pairs);
        mx.dstStride = static_cast<uint16_t>(k / MX_PAIR);
        const AscendC::LocalTensor<fp8_e8m0_t> l1Scales(AscendC::TPosition::A1, scales.address, Padded(x) * scales.pairs * 2);
        AscendC::LoadData(dst, l1, l1Scales, params, mx);
    } else {
        AscendC::LoadData(dst, l1, params);
    }
}

template <class In, class T>
__aicore__ inline void CopyL1ToL0(const AscendC::LocalTensor<T>& dst, const L1View<In>& src, const ScalesInL1& scales,
                                  uint64_t x, uint64_t k)
{
    // A transposing load works on squares, which in fp32 are two column blocks wide.
    const uint64_t colBlocks = In::K_INNER ? CeilDiv(k, C0<T>) : Aligned(x, In::GRAIN_X) / C0<T>;
    if (Aligned(x, In::GRAIN_X) == Padded(x)) {
        LoadFractals<In::MX>(dst, src, scales, In::K_INNER ? Padded(x) : Aligned(k, In::GRAIN_K), colBlocks, x, k);
        return;
    }
    // The squares of a narrow type overhang this x. Each row of them is loaded over the last one's overhang.
    LoadFractals<In::MX>(dst, src, scales, C0<T>, colBlocks, x, k);
    for (uint64_t done = C0<T>; done < k; done += C0<T>) {
        AscendC::PipeBarrier<PIPE_MTE1>();
        LoadFractals<false>(dst[done * Padded(x)], src.At(0, done), scales, C0<T>, colBlocks, x, k);
    }
}

// A 16-bit bias is widened on the way.
template <class T, class Sum>
__aicore__ inline void CopyBiasToTable(const AscendC::LocalTensor<Sum>& dst, uint64_t address, uint64_t cols)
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

// `bias` is the table to start from, if there is one.
template <bool MX, class Sum, class A, class B, class... Bias>
__aicore__ inline void IssueMmad(const AscendC::LocalTensor<Sum>& sum, const AscendC::LocalTensor<A>& a,
                                 const AscendC::LocalTensor<B>& b, const AscendC::MmadParams& params, const Bias&... bias)
{
    if constexpr (MX) {
        AscendC::MmadMx(sum, a, b, bias..., params);
    } else {
        AscendC::Mmad(sum, a, b, bias..., params);
    }
}

// The hardware orders consecutive Mmads on one accumulator only from 10 whole fractals up.
__aicore__ inline bool NeedsMmadBarrier(uint64_t m, uint64_t n)
{
    return (m / FRACTAL) * (n / FRACTAL) < 10;
}

}  // namespace cubesmith

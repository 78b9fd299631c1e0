// Generated from templates/kernel/tile_cube.h. To regenerate, run `cubesmith generate`.
// The tile layer from L1 to L0C: the loads, and Mmad. None waits for another pipe.
#pragma once

#include "tile_gm.h"

namespace cubesmith {

// The load of a step's `x` by `k` of an operand, with any MX scales. It packs L0 for exactly `x` rows,
// because Mmad derives its strides from its own m and n.
template <class In>
class L0Load {
public:
    using T = typename In::Type;

    // From an L1View of `l1Rows`.
    __aicore__ inline L0Load(uint64_t l1Rows, uint64_t x) : l1Rows_(l1Rows), x_(x) {}

    __aicore__ inline void SetDepth(uint64_t k)
    {
        // A transposing load works on squares, which in fp32 are two column blocks wide.
        const uint64_t colBlocks = In::K_INNER ? CeilDiv(k, C0<T>) : Aligned(x_, In::GRAIN_X) / C0<T>;
        const uint64_t rows = In::K_INNER ? Padded(x_) : Overhangs() ? C0<T> : Aligned(k, In::GRAIN_K);
        mStep_ = static_cast<uint16_t>(rows / FRACTAL);
        kStep_ = static_cast<uint16_t>(colBlocks);
        elements_ = ((colBlocks - 1) * l1Rows_ + rows) * C0<T>;
        k_ = k;
    }

    __aicore__ inline void Issue(const AscendC::LocalTensor<T>& dst, uint64_t address,
                                 [[maybe_unused]] const ScalesInL1& scales) const
    {
        const AscendC::LocalTensor<T> l1(AscendC::TPosition::A1, address, elements_);
        AscendC::LoadData2DParamsV2 params;
        params.mStep = mStep_;
        params.kStep = kStep_;
        params.srcStride = static_cast<int32_t>(l1Rows_ / FRACTAL);
        params.dstStride = static_cast<uint16_t>(CeilDiv(x_, FRACTAL));
        params.ifTranspose = !In::K_INNER;
        if constexpr (In::MX) {
            AscendC::LoadData2DMxParams mx;
            mx.yStartPosition = static_cast<uint16_t>(scales.firstPair);
            mx.xStep = static_cast<uint8_t>(CeilDiv(x_, FRACTAL));
            mx.yStep = static_cast<uint8_t>(k_ / MX_PAIR);
            mx.srcStride = static_cast<uint16_t>(scales.pairs);
            mx.dstStride = static_cast<uint16_t>(k_ / MX_PAIR);
            const AscendC::LocalTensor<fp8_e8m0_t> l1Scales(AscendC::TPosition::A1, scales.address, Padded(x_) * scales.pairs * 2);
            AscendC::LoadData(dst, l1, l1Scales, params, mx);
        } else {
            AscendC::LoadData(dst, l1, params);
        }
        if (!Overhangs()) {
            return;
        }
        // Each further row of squares is loaded over the last one's overhang.
        for (uint64_t done = C0<T>; done < k_; done += C0<T>) {
            const AscendC::LocalTensor<T> further(AscendC::TPosition::A1, address + done * DATA_BLOCK_BYTES, elements_);
            AscendC::PipeBarrier<PIPE_MTE1>();
            AscendC::LoadData(dst[done * Padded(x_)], further, params);
        }
    }

private:
    // Whether the squares of a narrow type reach past this x.
    __aicore__ inline bool Overhangs() const { return In::GRAIN_X > FRACTAL && Aligned(x_, In::GRAIN_X) != Padded(x_); }

    const uint64_t l1Rows_;
    const uint64_t x_;
    uint64_t k_ = 0;
    uint64_t elements_ = 0;
    uint16_t mStep_ = 0;
    uint16_t kStep_ = 0;
};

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

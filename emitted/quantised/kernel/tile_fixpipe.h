// Generated from templates/kernel/tile_fixpipe.h. To regenerate, run `cubesmith generate`.
// The tile layer out of L0C: Fixpipe, to GM or to the vector cores. None waits for another pipe.
#pragma once

#include "common.h"

namespace cubesmith {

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
template <bool RELU, class T, class Sum>
__aicore__ inline void CopyL0CToGm(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<Sum>& src,
                                   const Results& results, uint8_t unitFlag)
{
    AscendC::DataCopyCO12DstParams params;
    params.nSize = static_cast<uint16_t>(results.cols);
    params.mSize = static_cast<uint16_t>(results.rows);
    params.srcStride = static_cast<uint16_t>(Padded(results.l0cRows));
    params.dstStride = static_cast<uint32_t>(results.gmPitch);
    params.quantPre = FROM_FP32<T>;
    params.reluPre = RELU;
    params.unitFlag = unitFlag;
    params.nz2ndEn = true;
    // One result uses neither stride, but both must be in range.
    const bool several = results.count > 1;
    AscendC::SetFixpipeNz2ndFlag(static_cast<uint16_t>(results.count), static_cast<uint16_t>(several ? results.l0cStride : 1),
                                 static_cast<uint32_t>(several ? results.gmStride : 1));
    AscendC::DataCopy(dst, src, params);
}

// How Fixpipe scales a sum and converts it to T, with one scale or with one for each column.
template <class Sum, class T, bool BY_COLUMN>
__aicore__ constexpr QuantMode_t ScaledConversion()
{
    if constexpr (SAME<T, int8_t>) {
        return BY_COLUMN ? QuantMode_t::VREQ8 : QuantMode_t::REQ8;
    } else if constexpr (SAME<Sum, int32_t> && SAME<T, half>) {
        return BY_COLUMN ? QuantMode_t::VDEQF16 : QuantMode_t::DEQF16;
    } else if constexpr (SAME<Sum, int32_t>) {
        static_assert(SAME<T, bfloat16_t>, "Fixpipe scales int32 to fp16, bf16 or 8 bits");
        return BY_COLUMN ? QuantMode_t::VQS322BF16_PRE : QuantMode_t::QS322BF16_PRE;
    } else if constexpr (SAME<T, half>) {
        return BY_COLUMN ? QuantMode_t::VQF322F16_PRE : QuantMode_t::QF322F16_PRE;
    } else if constexpr (SAME<T, bfloat16_t>) {
        return BY_COLUMN ? QuantMode_t::VQF322BF16_PRE : QuantMode_t::QF322BF16_PRE;
    } else {
        static_assert(SAME<T, float>, "no other output of a scaled fp32 sum is written here");
        return BY_COLUMN ? QuantMode_t::VQF322F32_PRE : QuantMode_t::QF322F32_PRE;
    }
}

using RowMajorParams = AscendC::FixpipeParamsArch3510<AscendC::CO2Layout::ROW_MAJOR>;

__aicore__ inline RowMajorParams OneResult(uint64_t rows, uint64_t cols, uint64_t pitch, uint8_t unitFlag)
{
    RowMajorParams params(static_cast<uint16_t>(cols), static_cast<uint16_t>(rows), static_cast<uint16_t>(Padded(rows)),
                          static_cast<uint32_t>(pitch));
    params.unitFlag = unitFlag;
    return params;
}

// `scale` is Fixpipe's word, or with BY_COLUMN the address of a row of them in L1. The DataCopy form
// lacks most of these conversions.
template <bool BY_COLUMN, class T, const AscendC::FixpipeConfig& CONFIG, class Tensor, class Sum>
__aicore__ inline void ScaledFixpipe(const Tensor& dst, const AscendC::LocalTensor<Sum>& src, RowMajorParams& params, uint64_t scale)
{
    params.quantPre = ScaledConversion<Sum, T, BY_COLUMN>();
    if constexpr (BY_COLUMN) {
        const AscendC::LocalTensor<uint64_t> scales(AscendC::TPosition::C1, scale, Padded(params.nSize));
        AscendC::Fixpipe<T, Sum, CONFIG>(dst, src, scales, params);
    } else {
        params.deqScalar = scale;
        AscendC::Fixpipe<T, Sum, CONFIG>(dst, src, params);
    }
}

// One result, scaled.
template <bool RELU, bool BY_COLUMN, class T, class Sum>
__aicore__ inline void ScaleL0CToGm(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<Sum>& src,
                                    const Results& results, uint64_t scale, uint8_t unitFlag)
{
    RowMajorParams params = OneResult(results.rows, results.cols, results.gmPitch, unitFlag);
    params.reluEn = RELU;
    ScaledFixpipe<BY_COLUMN, T, AscendC::CFG_ROW_MAJOR>(dst, src, params, scale);
}

constexpr AscendC::FixpipeConfig ROWS_TO_UB = {AscendC::CO2Layout::ROW_MAJOR, true};
constexpr uint8_t HALF_THE_ROWS_EACH = 1;

// The sums as they are, to the start of both UBs with rows padded to 16. The first gets an odd row.
template <class Sum>
__aicore__ inline void CopyL0CToUb(const AscendC::LocalTensor<Sum>& src, uint64_t rows, uint64_t cols, uint8_t unitFlag)
{
    RowMajorParams params = OneResult(Aligned(rows, 2), Padded(cols), Padded(cols), unitFlag);
    params.dualDstCtl = HALF_THE_ROWS_EACH;
    const AscendC::LocalTensor<Sum> ub(AscendC::TPosition::VECCALC, 0, CeilDiv(rows, 2) * Padded(cols));
    AscendC::Fixpipe<Sum, Sum, ROWS_TO_UB>(ub, src, params);
}

// The results as C stores them, one after another from the start of the UB of `vectorCore`, 0 or 1,
// with rows padded to 16. Fixpipe converts nothing that it shares between two UBs.
template <class Config>
__aicore__ inline void FinishL0CToUb(uint32_t vectorCore, const AscendC::LocalTensor<typename Config::Sum>& src,
                                     const Results& results, [[maybe_unused]] uint64_t scale, uint8_t unitFlag)
{
    using Out = typename Config::Out;
    const uint64_t pitch = Padded(results.cols);
    RowMajorParams params = OneResult(results.rows, pitch, pitch, unitFlag);
    params.reluEn = Config::template HAS<STEP_RELU>;
    params.subBlockId = vectorCore != 0;
    if (results.count > 1) {
        params.params.ndNum = static_cast<uint16_t>(results.count);
        params.params.srcNdStride = static_cast<uint16_t>(results.l0cStride);
        params.params.dstNdStride = static_cast<uint32_t>(results.rows * pitch);
    }
    const AscendC::LocalTensor<Out> ub(AscendC::TPosition::VECCALC, 0, results.count * results.rows * pitch);
    if constexpr (Config::template HAS<STEP_SCALE_IN_FIXPIPE>) {
        ScaledFixpipe<Config::B::SCALE == Scale::CHANNEL, Out, ROWS_TO_UB>(ub, src, params, scale);
    } else {
        params.quantPre = FROM_FP32<Out>;
        AscendC::Fixpipe<Out, typename Config::Sum, ROWS_TO_UB>(ub, src, params);
    }
}

}  // namespace cubesmith

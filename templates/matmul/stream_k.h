// stream_k: the last blocks are cut along K, and the vector cores sum their slices. The slices run
// first, so that the sum overlaps any blocks that run whole.
//
// A Matmul object has one output type, but slices are fp32 whatever C is. So a callback copies out.
#pragma once

#include "block_matmul.h"
#include "block_reduce.h"

namespace cubesmith {

// Where the callback writes. It is given a bare address, so the cache hint comes this way too.
constexpr uint64_t TO_WORKSPACE = 0;
constexpr uint64_t TO_C = 1;
constexpr uint64_t TO_C_PAST_L2 = 2;

// Fixpipe waits for each 512 bytes that the last Mmad hands over, and hands them back.
constexpr uint8_t FIXPIPE_UNIT_FLAG = 3;

template <class Out>
__aicore__ inline void CopyOutBlock(const __gm__ void* gm, const AscendC::LocalTensor<int8_t>& co1Local,
                                    const void* dataCopyOutParams, const uint64_t /*tilingPtr*/, const uint64_t destination)
{
    const auto& block = *static_cast<const AscendC::DataCopyOutParams*>(dataCopyOutParams);
    // burstLen counts the 32-byte blocks in 16 columns of fp32.
    const uint64_t rows = block.burstLen * C0<float> / FRACTAL;
    AscendC::FixpipeParamsArch3510<AscendC::CO2Layout::ROW_MAJOR> params;
    params.nSize = block.oriNSize;
    params.mSize = static_cast<uint16_t>(rows);
    params.srcStride = static_cast<uint16_t>(Padded(rows));
    // The library sets UnitFlag on its own Mmads, but not on a callback's Fixpipe.
    params.unitFlag = block.enUnitFlag ? FIXPIPE_UNIT_FLAG : 0;
    GM_ADDR address = static_cast<GM_ADDR>(const_cast<__gm__ void*>(gm));
    const auto sums = co1Local.ReinterpretCast<float>();
    if (destination == TO_WORKSPACE) {
        params.dstStride = static_cast<uint32_t>(Padded(block.oriNSize));
        AscendC::Fixpipe<float, float, AscendC::CFG_ROW_MAJOR>(GlobalAt<float>(address, 0), sums, params);
        return;
    }
    params.dstStride = block.dstStride;
    params.quantPre = FROM_FP32<Out>;
    AscendC::Fixpipe<Out, float, AscendC::CFG_ROW_MAJOR>(GlobalAt<Out>(address, destination == TO_C_PAST_L2), sums, params);
}

template <class Config>
__aicore__ inline void MultiplySlicesAndBlocks(const Tensors<Config>& gm, const MatmulTiling& matmulTiling)
{
    using Out = typename Config::Out;
    const Tiling& tiling = matmulTiling.blocks;
    const Split& split = tiling.split;
    const uint64_t slices = split.blocks * split.gridK;
    const uint64_t whole = BlockCount(tiling) - split.blocks;
    AscendC::TPipe pipe;
    BlockMatmul<Config, AscendC::MatmulCallBackFunc<CopyOutBlock<Out>, nullptr, nullptr>> matmul(gm, matmulTiling);
    matmul.Open(pipe);
    auto& mm = matmul.Object();
    mm.SetUserDefInfo(0);

    mm.SetSelfDefineData(TO_WORKSPACE);
    uint64_t item = CoreIndex();
    for (; item < slices; item += tiling.cores) {
        const uint64_t kStart = item % split.gridK * split.sliceK;
        // The vector cores add the bias.
        matmul.Multiply(BlockAt(tiling, whole + item / split.gridK), kStart, Min(split.sliceK, tiling.layout.k - kStart), false);
        mm.GetTensorC(gm.workspace[item * SliceElements(tiling)].template ReinterpretCast<Out>(), OVERWRITE,
                      /*enSequentialWrite=*/true);
    }
    // Even a core with no slice has vector cores that wait for it.
    AnnounceSlices();

    mm.SetSelfDefineData(tiling.bypass.c != 0 ? TO_C_PAST_L2 : TO_C);
    for (; item < slices + whole; item += tiling.cores) {
        matmul.Compute(BlockAt(tiling, item - slices));
    }
    matmul.Close();
}

template <class Config>
__aicore__ inline void RunStreamK(const Tensors<Config>& gm, const MatmulTiling& matmulTiling)
{
    if ASCEND_IS_AIC {
        MultiplySlicesAndBlocks(gm, matmulTiling);
    }
    if ASCEND_IS_AIV {
        AwaitSlices();
        ReduceSlices(gm, matmulTiling.blocks);
    }
}

}  // namespace cubesmith

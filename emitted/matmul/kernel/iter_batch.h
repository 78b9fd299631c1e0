// Generated from templates/matmul/iter_batch.h. To regenerate, run `cubesmith generate`.
// iter_batch: each core takes a run of batches, and gives IterateBatch as many at a time as L1 holds.
//
//   L1   BatchNum matrices of A, as many of B, and the bias; an even BatchNum is two buffers
#pragma once

#include "library.h"

namespace cubesmith {

// IterateBatch works only with the Norm template.
__aicore__ constexpr MatmulConfig BatchConfig(bool unitFlag)
{
    MatmulConfig config = GetNormalConfig(
        /*intrinsicsLimit=*/false,
        /*batchLoop=*/false,
        /*isVecND2NZ=*/false,
        /*bmmMode=*/BatchMode::BATCH_LESS_THAN_L1,
        /*isMsgReuse=*/true,
        /*iterateOrder=*/IterateOrder::UNDEF,
        /*scheduleType=*/ScheduleType::INNER_PRODUCT,
        /*enUnitFlag=*/unitFlag,
        /*enableMixDualMaster=*/false,
        /*bmmOutMode=*/BatchOutMode::SINGLE_BATCH);
    // All batches share one row of bias.
    config.isBiasBatch = false;
    return config;
}

template <bool unitFlag>
constexpr MatmulConfig BATCH_MM_CFG = BatchConfig(unitFlag);

template <class Config>
__aicore__ inline void RunIterBatch(const Tensors<Config>& gm, const MatmulTiling& matmulTiling)
{
    const Layout& layout = matmulTiling.blocks.layout;
    const BatchAxis& inner = layout.axis0;
    const uint64_t most = static_cast<uint64_t>(matmulTiling.cube.BatchNum);
    AscendC::TPipe pipe;
    MatmulFor<Config, LayoutMode::NORMAL, BATCH_MM_CFG<Config::UNIT_FLAG>> mm;
    OpenMatmul<Config>(mm, matmulTiling.cube, pipe);
    const Share share = ShareOf(matmulTiling.blocks, CoreIndex(), layout.batches);
    for (uint64_t first = share.first; first < share.end;) {
        // A call stays within the innermost axis, where the matrices follow one another.
        const uint64_t count = Min(Min(most, share.end - first), inner.count - first % inner.count);
        const Offsets batch = BatchOffsets(layout, first);
        mm.SetTensorA(gm.a[batch.a], !Config::A::K_INNER);
        mm.SetTensorB(gm.b[batch.b], Config::B::K_INNER);
        if constexpr (Config::BIAS) {
            mm.SetBias(gm.bias);
        }
        mm.SetBatchNum(static_cast<int32_t>(inner.strideA == 0 ? 1 : count), static_cast<int32_t>(inner.strideB == 0 ? 1 : count));
        mm.IterateBatch(gm.c[batch.c], /*enPartialSum=*/false, /*enAtomic=*/0, /*enSequentialWrite=*/false);
        first += count;
    }
    CloseMatmul<Config>(mm);
}

}  // namespace cubesmith

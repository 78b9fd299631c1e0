// Generated from templates/kernel/stream_k.h. To regenerate, run `cubesmith generate`.
// stream_k: the last blocks are cut along K, and the vector cores sum their slices. The slices run
// first, so that the sum overlaps any blocks that run whole.
#pragma once

#include "block_reduce.h"
#include "block_stream.h"

namespace cubesmith {

template <class Config>
__aicore__ inline void MultiplySlicesAndBlocks(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    const auto& split = tiling.split;
    const uint64_t slices = split.blocks * split.gridK;
    const uint64_t whole = BlockCount(tiling) - split.blocks;
    BlockStream<Config, true> stream(gm, tiling);
    stream.Open();
    uint64_t item = CoreIndex();
    if (item >= slices) {
        // A core with no slice still has vector cores that wait for it.
        AnnounceSlices();
    }
    // One loop for both, so that the kernel holds one copy of the K loop.
    for (; item < slices + whole; item += tiling.cores) {
        const bool isSlice = item < slices;
        Job job = WholeK(tiling, BlockAt(tiling, isSlice ? whole + item / split.gridK : item - slices), 1);
        if (isSlice) {
            job.kStart = item % split.gridK * split.sliceK;
            job.k = Min(split.sliceK, job.k - job.kStart);
            job.slice = true;
            job.workspaceSlot = item;
            job.lastSlice = item + tiling.cores >= slices;
        }
        stream.Run(job);
    }
    stream.Close();
}

template <class Config>
__aicore__ inline void RunStreamK(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    if ASCEND_IS_AIC {
        MultiplySlicesAndBlocks(gm, tiling);
    }
    if ASCEND_IS_AIV {
        AwaitSlices();
        ReduceSlices(gm, tiling);
    }
}

}  // namespace cubesmith

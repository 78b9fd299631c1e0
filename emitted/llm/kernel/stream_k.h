// Generated from templates/kernel/stream_k.h. To regenerate, run `cubesmith generate`.
// stream_k: the last blocks are cut along K, and the vector cores sum their slices. The slices run
// first, so that the sum overlaps any blocks that run whole.
#pragma once

#include "block_reduce.h"
#include "block_stream.h"

namespace cubesmith {

template <class Config>
__aicore__ inline void MultiplySlicesAndBlocks(const Tensors<Config>& gm, const Tiling& tiling)
{
    const Split& split = tiling.split;
    const uint64_t slices = split.blocks * split.gridK;
    const uint64_t whole = BlockCount(tiling) - split.blocks;
    BlockStream<Config, true> stream(gm, tiling);
    stream.Open();
    uint64_t item = CoreIndex();
    if (item >= slices) {
        // A core with no slice still has vector cores that wait for it.
        AnnounceSlices();
    }
    for (; item < slices; item += tiling.cores) {
        const uint64_t kStart = item % split.gridK * split.sliceK;
        stream.Submit({BlockAt(tiling, whole + item / split.gridK), 1, kStart, Min(split.sliceK, tiling.layout.k - kStart),
                       true, item * SliceElements(tiling), item + tiling.cores >= slices});
    }
    for (; item < slices + whole; item += tiling.cores) {
        stream.Submit(WholeK(tiling, BlockAt(tiling, item - slices), 1));
    }
    stream.Close();
}

template <class Config>
__aicore__ inline void RunStreamK(const Tensors<Config>& gm, const Tiling& tiling)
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

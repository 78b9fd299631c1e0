// Generated from templates/kernel/merge_batch.h. To regenerate, run `cubesmith generate`.
// merge_batch: several batches are multiplied as one matrix, and only its diagonal is written.
#pragma once

#include "batch_groups.h"
#include "block_stream.h"

namespace cubesmith {

template <class Config>
__aicore__ inline void RunMergeBatch(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    static_assert(!Config::UNIT_FLAG, "no Fixpipe would hand the blocks off the diagonal back");
    BlockStream<Config> stream(gm, tiling);
    stream.Open();
    for (BatchGroups<Config> groups(tiling, CoreIndex()); groups.Next();) {
        stream.Run(WholeK(tiling, {groups.First(), 0, 0, tiling.layout.m, tiling.layout.n}, groups.Count()));
    }
    stream.Close();
}

}  // namespace cubesmith

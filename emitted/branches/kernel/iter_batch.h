// Generated from templates/kernel/iter_batch.h. To regenerate, run `cubesmith generate`.
// iter_batch: groups of batches are dealt to the cores, and each group is copied to L1 whole.
#pragma once

#include "block_batch.h"

namespace cubesmith {

template <class Config>
__aicore__ inline void MultiplyGroups(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    BlockBatch<Config> resident(gm, tiling);
    resident.Open();
    BatchGroups<Config> groups(tiling, CoreIndex());
    resident.Run(groups);
    resident.Close();
}

// The vector cores take the same blocks as their cube core.
template <class Config>
__aicore__ inline void StoreGroups(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    RelayReceiver<Config> relay(gm, tiling);
    for (BatchGroups<Config> groups(tiling, CoreIndex() / 2); groups.Next();) {
        GroupBlocks<Config> blocks(tiling, groups.Count());
        do {
            Block block = blocks.Current();
            block.batch += groups.First();
            relay.Take(block, blocks.Stacked());
        } while (blocks.Next());
    }
}

template <class Config>
__aicore__ inline void RunIterBatch(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    if ASCEND_IS_AIC {
        MultiplyGroups(gm, tiling);
    }
    if constexpr (Config::RELAYS) {
        if ASCEND_IS_AIV {
            StoreGroups(gm, tiling);
        }
    }
}

}  // namespace cubesmith

// Generated from templates/kernel/iter_batch.h. To regenerate, run `cubesmith generate`.
// iter_batch: groups of batches are dealt to the cores, and each group is copied to L1 whole.
#pragma once

#include "batch_groups.h"
#include "block_batch.h"

namespace cubesmith {

template <class Config>
__aicore__ inline void RunIterBatch(const Tensors<Config>& gm, const Tiling& tiling)
{
    BlockBatch<Config> resident(gm, tiling);
    resident.Open();
    for (BatchGroups groups(tiling); groups.Next();) {
        resident.Submit(groups.First(), groups.Count());
    }
    resident.Close();
}

}  // namespace cubesmith

// Generated from templates/kernel/iter_batch_streamed.h. To regenerate, run `cubesmith generate`.
// iter_batch for batches too large for L1: one operand stays for the batch and the other streams
// along K, or both stream.
#pragma once

#include "block_stream.h"

namespace cubesmith {

template <class Config>
__aicore__ inline void RunIterBatchStreamed(const Tensors<Config>& gm, const Tiling& tiling)
{
    BlockStream<Config> stream(gm, tiling);
    stream.Open();
    const uint64_t blocks = BlocksPerBatch(tiling);
    const Share share = ShareOf(tiling, CoreIndex(), tiling.layout.batches);
    for (uint64_t batch = share.first; batch < share.end; batch += share.step) {
        for (uint64_t index = 0; index < blocks; ++index) {
            stream.Submit(WholeK(tiling, BlockAt(tiling, batch * blocks + index), 1));
        }
    }
    stream.Close();
}

}  // namespace cubesmith

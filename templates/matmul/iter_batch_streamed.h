// iter_batch for batches too large for L1. The library's batch interface has no MDL form, so the
// batches are dealt to the cores here, and each is computed block by block.
#pragma once

#include "block_matmul.h"

namespace cubesmith {

template <class Config>
__aicore__ inline void RunIterBatchStreamed(const Tensors<Config>& gm, const MatmulTiling& matmulTiling)
{
    const Tiling& tiling = matmulTiling.blocks;
    AscendC::TPipe pipe;
    BlockMatmul<Config> matmul(gm, matmulTiling);
    matmul.Open(pipe);
    const uint64_t blocks = BlocksPerBatch(tiling);
    const Share share = ShareOf(tiling, CoreIndex(), tiling.layout.batches);
    for (uint64_t batch = share.first; batch < share.end; batch += share.step) {
        for (uint64_t index = 0; index < blocks; ++index) {
            matmul.Compute(BlockAt(tiling, batch * blocks + index));
        }
    }
    matmul.Close();
}

}  // namespace cubesmith

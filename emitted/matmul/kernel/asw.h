// Generated from templates/matmul/asw.h. To regenerate, run `cubesmith generate`.
// asw: output blocks are dealt to the cores in the tiling's order, and the library computes each.
#pragma once

#include "block_matmul.h"

namespace cubesmith {

template <class Config>
__aicore__ inline void RunAsw(const Tensors<Config>& gm, const MatmulTiling& matmulTiling)
{
    const Tiling& tiling = matmulTiling.blocks;
    AscendC::TPipe pipe;
    BlockMatmul<Config> matmul(gm, matmulTiling);
    matmul.Open(pipe);
    const Share share = ShareOf(tiling, CoreIndex(), PieceCount(tiling));
    for (uint64_t index = share.first; index < share.end; index += share.step) {
        const Block piece = PieceAt(tiling, index);
        if (piece.rows > 0 && piece.cols > 0) {
            matmul.Compute(piece);
        }
    }
    matmul.Close();
}

}  // namespace cubesmith

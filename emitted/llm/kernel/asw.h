// Generated from templates/kernel/asw.h. To regenerate, run `cubesmith generate`.
// asw: output blocks are dealt to the cores, and each core sums all of K for its own.
#pragma once

#include "block_stream.h"

namespace cubesmith {

template <class Config>
__aicore__ inline void RunAsw(const Tensors<Config>& gm, const Tiling& tiling)
{
    BlockStream<Config> stream(gm, tiling);
    stream.Open();
    const Share wholeThenCut[] = {ShareOf(tiling, CoreIndex(), BlockCount(tiling) - tiling.split.blocks),
                                  CutShareOf(tiling, CoreIndex())};
    for (const Share& share : wholeThenCut) {
        for (uint64_t index = share.first; index < share.end; index += share.step) {
            const Block piece = PieceAt(tiling, index);
            if (piece.rows > 0 && piece.cols > 0) {
                stream.Submit(WholeK(tiling, piece, 1));
            }
        }
    }
    stream.Close();
}

}  // namespace cubesmith

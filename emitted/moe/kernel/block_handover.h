// Generated from templates/kernel/block_handover.h. To regenerate, run `cubesmith generate`.
// The vector cores' side of the hand-over: each takes half the rows of a block's sums from its UB,
// and finishes them while the cube sums the next block.
#pragma once

#include "block_output.h"
#include "block_vector.h"

namespace cubesmith {

template <class Config>
class BlockHandover {
public:
    __aicore__ inline BlockHandover(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
        : layout_(tiling.layout), vector_(gm, tiling)
    {}

    __aicore__ inline void Open() { vector_.Open(); }
    __aicore__ inline void Close() { vector_.Close(); }

    __aicore__ inline void Take(const Block& block)
    {
        const uint64_t firstHalf = CeilDiv(block.rows, 2);
        const bool isSecond = AscendC::GetSubBlockIdx() != 0;
        const uint64_t rows = isSecond ? block.rows - firstHalf : firstHalf;
        const uint64_t pitch = Padded(Columns<Config>(layout_, block).Width());
        const uint64_t bandRows = Min(VECTOR_MAX_ROWS, BAND_MAX_ELEMENTS / Aligned(pitch, Config::HALVES * FRACTAL));
        const auto sums = InUb<typename Config::Sum>(0, firstHalf * pitch);
        AscendC::CrossCoreWaitFlag<PAIR_MODE, PIPE_V>(SUMS_IN_UB);
        for (uint64_t top = 0; top < rows; top += bandRows) {
            const Block band = {block.batch, block.row + (isSecond ? firstHalf : 0) + top, block.col,
                                Min(bandRows, rows - top), block.cols};
            vector_.BeginLoads(band);
            vector_.EndLoads();
            vector_.Store(sums[top * pitch], pitch, band);
        }
        if (Vector::ROUNDS || rows == 0) {
            AscendC::CrossCoreSetFlag<PAIR_MODE, PIPE_V>(UB_FREE);
        } else {
            AscendC::CrossCoreSetFlag<PAIR_MODE, PIPE_MTE3>(UB_FREE);
        }
    }

private:
    using Vector = BlockVector<Config, true>;

    const LayoutOf<Config>& layout_;
    Vector vector_;
};

}  // namespace cubesmith

// Generated from templates/kernel/block_reduce.h. To regenerate, run `cubesmith generate`.
// Sums the slices of K that the cube cores left in the workspace.
//
//   workspace   for each cut block, for each slice: rows of sums, padded to 16 columns
#pragma once

#include "block_vector.h"

namespace cubesmith {

// Each vector core hears from its own cube core; once all have met, every slice is in GM.
__aicore__ inline void AwaitSlices()
{
    // The wait holds MTE3, on which SyncAll signals.
    AscendC::CrossCoreWaitFlag<CUBE_AND_VECTOR_MODE, PIPE_MTE3>(SLICES_WRITTEN);
    AscendC::SyncAll();
}

// Halves the slices until one is left. The order is fixed, so every run gives the same bits.
template <class Sum>
__aicore__ inline void SumSlices(const AscendC::LocalTensor<Sum>& slices, uint64_t count, uint64_t elements)
{
    while (count > 1) {
        const uint64_t pairs = count / 2;
        count -= pairs;
        AscendC::Add(slices, slices, slices[count * elements], static_cast<int32_t>(pairs * elements));
    }
}

// Deals bands of rows to all vector cores. The caller has waited for every slice.
template <class Config>
__aicore__ inline void ReduceSlices(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    const auto& split = tiling.split;
    const uint64_t firstCut = BlockCount(tiling) - split.blocks;
    const uint64_t bands = CeilDiv(Min(tiling.baseM, tiling.layout.m), tiling.reduceRows);
    const uint64_t sliceElements = SliceElements(tiling);
    BlockVector<Config> vector(gm, tiling);
    vector.Open();
    for (uint64_t item = CoreIndex(); item < split.blocks * bands; item += 2 * tiling.cores) {
        const uint64_t cut = item / bands;
        const uint64_t top = item % bands * tiling.reduceRows;
        const Block block = BlockAt(tiling, firstCut + cut);
        if (top >= block.rows) {
            continue;
        }
        const Block band = {block.batch, block.row + top, block.col, Min(tiling.reduceRows, block.rows - top), block.cols};
        const uint64_t pitch = Padded(Columns<Config>(tiling.layout, block).Width());
        const uint64_t elements = band.rows * pitch;
        const auto slices = vector.template At<typename Config::Sum>(0, split.gridK * elements);
        vector.BeginLoads(band);
        CopyGmToUb(slices, gm.workspace[cut * split.gridK * sliceElements + top * pitch], split.gridK, elements, sliceElements);
        vector.EndLoads();
        SumSlices(slices, split.gridK, elements);
        vector.Store(slices, pitch, band);
    }
    vector.Close();
}

}  // namespace cubesmith

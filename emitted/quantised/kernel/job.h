// Generated from templates/kernel/job.h. To regenerate, run `cubesmith generate`.
// One accumulator's worth of work, and where its columns lie.
#pragma once

#include "common.h"

namespace cubesmith {

struct Job {
    Block block;
    uint64_t batches;  // merged into one Mmad, from block.batch on
    uint64_t kStart;
    uint64_t k;
    // A slice of K goes to this slot of the workspace, as it is summed and without the bias.
    bool slice;
    uint64_t workspaceSlot;
    bool lastSlice;  // of this core
    // With groups: whether all its group's jobs have these rows, so that no other reads its part of B.
    bool isOneStrip = false;
};

template <class AnyTiling>
__aicore__ inline Job WholeK(const AnyTiling& tiling, const Block& block, uint64_t batches)
{
    return {block, batches, 0, tiling.layout.k, false, 0, false};
}

// The job's way along K on cube core `core`. With groups, only those that all share their rows stagger.
template <class Config>
__aicore__ inline Rotation RotationOfJob(const TilingOf<Config>& tiling, uint64_t core, const Job& job)
{
    return RotationOf(tiling, Config::GROUPING == Grouping::NONE || job.isOneStrip ? core : 0, job.k);
}

// Whether blocks may be wider than a full one where they are shorter, and the reverse.
template <class Config>
__aicore__ inline bool Stretches(const TilingOf<Config>& tiling)
{
    return Config::GROUPING != Grouping::NONE && tiling.groups.stretch != 0;
}

// Where the job's ring of B starts in L1. Where blocks stretch, that is where the job's A ends.
template <class Config>
__aicore__ inline uint64_t StartOfB(const TilingOf<Config>& tiling, const Job& job)
{
    if (Stretches<Config>(tiling)) {
        return tiling.a.address + Padded(job.block.rows) * tiling.a.k / C0<typename Config::A::Type> * DATA_BLOCK_BYTES;
    }
    return tiling.b.address;
}

// A block's columns. A gated epilogue makes a column of C from one in each half of B, so a block
// takes half of its columns from each, and the halves lie side by side on the chip.
template <class Config>
struct Columns {
    __aicore__ inline Columns(const LayoutOf<Config>& layout, const Block& block)
        : first(block.col / Config::HALVES),
          count(block.cols / Config::HALVES),
          apartInGm(layout.n / Config::HALVES),
          apartOnChip(Aligned(count, Config::B::GRAIN_X)),
          // Each group along M has its own row of bias and of scales.
          inRow((Config::GROUPING == Grouping::M ? block.batch * layout.n : 0) + first)
    {}

    // The n of its Mmad.
    __aicore__ inline uint64_t Width() const { return (Config::HALVES - 1) * apartOnChip + count; }

    // In C, and in the first half of B.
    const uint64_t first;
    const uint64_t count;
    const uint64_t apartInGm;
    const uint64_t apartOnChip;
    // The first one's element of the bias, or of scales by channel.
    const uint64_t inRow;
};

}  // namespace cubesmith

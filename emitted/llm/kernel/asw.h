// Generated from templates/kernel/asw.h. To regenerate, run `cubesmith generate`.
// asw: output blocks are dealt to the cores, and each core sums all of K for its own.
#pragma once

#include "run_jobs.h"

namespace cubesmith {

// A core's whole blocks, and then its pieces of those that are cut.
template <class Config>
class AswWalk {
public:
    __aicore__ inline AswWalk(const Tensors<Config>&, const TilingOf<Config>& tiling, uint64_t core)
        : tiling_(tiling), core_(core), share_(ShareOf(tiling, core, BlockCount(tiling) - tiling.split.blocks))
    {}

    __aicore__ inline bool Next(Job& job)
    {
        do {
            if (share_.first >= share_.end && !MoveToPieces()) {
                return false;
            }
            job = WholeK(tiling_, PieceAt(tiling_, share_.first), 1);
            share_.first += share_.step;
        } while (job.block.rows == 0 || job.block.cols == 0);
        return true;
    }

    __aicore__ inline uint64_t Rows() const { return tiling_.layout.m; }

private:
    __aicore__ inline bool MoveToPieces()
    {
        if (isAtPieces_) {
            return false;
        }
        isAtPieces_ = true;
        share_ = CutShareOf(tiling_, core_);
        return share_.first < share_.end;
    }

    const TilingOf<Config>& tiling_;
    const uint64_t core_;
    Share share_;
    bool isAtPieces_ = false;
};

template <class Config>
__aicore__ inline void RunAsw(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    RunJobs<AswWalk<Config>>(gm, tiling);
}

}  // namespace cubesmith

// Generated from templates/kernel/asw.h. To regenerate, run `cubesmith generate`.
// asw: output blocks are dealt to the cores, and each core sums all of K for its own.
#pragma once

#include "run_jobs.h"

namespace cubesmith {

// A core's whole blocks, and then its pieces of those that are cut.
class AswWalk {
public:
    template <class Config>
    __aicore__ inline AswWalk(const Tensors<Config>&, const Tiling& tiling, uint64_t core)
        : tiling_(tiling), whole_(ShareOf(tiling, core, BlockCount(tiling) - tiling.split.blocks)), cut_(CutShareOf(tiling, core))
    {}

    __aicore__ inline bool Next(Job& job) { return NextOf(whole_, job) || NextOf(cut_, job); }
    __aicore__ inline uint64_t Rows() const { return tiling_.layout.m; }

private:
    __aicore__ inline bool NextOf(Share& share, Job& job)
    {
        while (share.first < share.end) {
            job = WholeK(tiling_, PieceAt(tiling_, share.first), 1);
            share.first += share.step;
            if (job.block.rows > 0 && job.block.cols > 0) {
                return true;
            }
        }
        return false;
    }

    const Tiling& tiling_;
    Share whole_;
    Share cut_;
};

template <class Config>
__aicore__ inline void RunAsw(const Tensors<Config>& gm, const Tiling& tiling)
{
    RunJobs<AswWalk>(gm, tiling);
}

}  // namespace cubesmith

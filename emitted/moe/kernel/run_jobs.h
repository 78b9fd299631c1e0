// Generated from templates/kernel/run_jobs.h. To regenerate, run `cubesmith generate`.
// Runs the jobs of a walk. A family of streaming kernels is its walk: a class that is built from the
// tensors, the tiling and a cube core's index, whose Next gives that core's jobs in order, and whose
// Rows gives the rows of each matrix that all cores' jobs cover.
#pragma once

#include "block_handover.h"
#include "block_quantise.h"
#include "block_stream.h"
#include "block_widen.h"

namespace cubesmith {

template <class Walk, class Config>
__aicore__ inline void MultiplyJobs(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    BlockStream<Config> stream(gm, tiling);
    stream.Open();
    Walk walk(gm, tiling, CoreIndex());
    for (Job job; walk.Next(job);) {
        stream.Run(job);
    }
    stream.Close();
}

// Stands in for a part that a form does not need.
struct NoHelp {
    template <class Config>
    __aicore__ inline NoHelp(const Tensors<Config>&, const TilingOf<Config>&) {}
    __aicore__ inline void Open() {}
    __aicore__ inline void Feed(const Job&, uint64_t, uint64_t) {}
    __aicore__ inline void Take(const Block&) {}
    __aicore__ inline void Close() {}
};

// The vector cores take the same walk as their cube core, so nothing need tell them what comes next.
template <class Walk, class Config>
__aicore__ inline void AssistJobs(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    constexpr bool WIDENS = Config::B::WIDENED;
    constexpr bool FINISHES = Config::HANDS_OVER;
    AscendC::Std::conditional_t<WIDENS, BlockWiden<Config, FINISHES ? BlockVector<Config, true>::END : 0>, NoHelp> widen(gm, tiling);
    using Relay = AscendC::Std::conditional_t<Config::RELAYS, RelayReceiver<Config>, NoHelp>;
    AscendC::Std::conditional_t<FINISHES, BlockHandover<Config>, Relay> handover(gm, tiling);
    widen.Open();
    handover.Open();
    Walk walk(gm, tiling, CoreIndex() / 2);
    // A block is finished only once the next one's weights fill L1, so that the cube has work meanwhile.
    const uint64_t ahead = tiling.l1Stages * tiling.b.k;
    Block summed = {};
    for (Job job; walk.Next(job); summed = job.block) {
        widen.Feed(job, 0, ahead);
        if (summed.rows > 0) {
            handover.Take(summed);
        }
        widen.Feed(job, ahead, job.k);
    }
    if (summed.rows > 0) {
        handover.Take(summed);
    }
    widen.Close();
    handover.Close();
    if constexpr (Config::template HAS<STEP_QUANTISE>) {
        // A row's scale depends on the blocks of other cores.
        AscendC::SyncAll();
        BlockQuantise<Config>(gm, tiling).Run(tiling.layout.batches, walk.Rows());
    }
}

template <class Walk, class Config>
__aicore__ inline void RunJobs(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    if ASCEND_IS_AIC {
        MultiplyJobs<Walk>(gm, tiling);
    }
    if constexpr (Config::HANDS_OVER || Config::RELAYS || Config::B::WIDENED) {
        if ASCEND_IS_AIV {
            AssistJobs<Walk>(gm, tiling);
        }
    }
}

}  // namespace cubesmith

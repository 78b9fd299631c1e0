// Generated from templates/kernel/iter_batch_streamed.h. To regenerate, run `cubesmith generate`.
// iter_batch for batches too large for L1: one operand stays for the batch and the other streams
// along K, or both stream.
#pragma once

#include "run_jobs.h"

namespace cubesmith {

// All the blocks of each of a core's batches.
template <class Config>
class BatchWalk {
public:
    __aicore__ inline BatchWalk(const Tensors<Config>&, const TilingOf<Config>& tiling, uint64_t core)
        : tiling_(tiling), blocks_(BlocksPerBatch(tiling)), batches_(ShareOf(tiling, core, tiling.layout.batches))
    {}

    __aicore__ inline bool Next(Job& job)
    {
        if (batches_.first >= batches_.end) {
            return false;
        }
        job = WholeK(tiling_, BlockAt(tiling_, batches_.first * blocks_ + block_), 1);
        if (++block_ == blocks_) {
            block_ = 0;
            batches_.first += batches_.step;
        }
        return true;
    }

    __aicore__ inline uint64_t Rows() const { return tiling_.layout.m; }

private:
    const TilingOf<Config>& tiling_;
    const uint64_t blocks_;
    Share batches_;
    uint64_t block_ = 0;
};

template <class Config>
__aicore__ inline void RunIterBatchStreamed(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    RunJobs<BatchWalk<Config>>(gm, tiling);
}

}  // namespace cubesmith

// Generated from templates/kernel/batch_groups.h. To regenerate, run `cubesmith generate`.
// Deals groups of batches to the cores.
#pragma once

#include "common.h"

namespace cubesmith {

// Walks this core's groups. Dealt in runs, the cores' loads differ by one batch at most.
class BatchGroups {
public:
    __aicore__ inline explicit BatchGroups(const Tiling& tiling)
        : tiling_(tiling),
          runs_(tiling.order.deal == DEAL_RUNS),
          share_(ShareOf(tiling, CoreIndex(), runs_ ? tiling.layout.batches : GroupCount(tiling)))
    {}

    // Moves to the next group, if there is one.
    __aicore__ inline bool Next()
    {
        if (share_.first >= share_.end) {
            return false;
        }
        first_ = runs_ ? share_.first : GroupStart(tiling_, share_.first);
        count_ = GroupSize(tiling_, first_, runs_ ? share_.end : tiling_.layout.batches);
        share_.first += runs_ ? count_ : share_.step;
        return true;
    }

    __aicore__ inline uint64_t First() const { return first_; }
    __aicore__ inline uint64_t Count() const { return count_; }

private:
    const Tiling& tiling_;
    const bool runs_;
    Share share_;
    uint64_t first_ = 0;
    uint64_t count_ = 0;
};

}  // namespace cubesmith

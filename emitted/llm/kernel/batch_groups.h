// Generated from templates/kernel/batch_groups.h. To regenerate, run `cubesmith generate`.
// Deals groups of batches to the cores, and walks the blocks of a group.
#pragma once

#include "common.h"

namespace cubesmith {

// Walks this core's groups. Dealt in runs, the cores' loads differ by one batch at most.
template <class Config>
class BatchGroups {
public:
    __aicore__ inline BatchGroups(const TilingOf<Config>& tiling, uint64_t core)
        : tiling_(tiling),
          runs_(tiling.order.deal == DEAL_RUNS),
          share_(ShareOf(tiling, core, runs_ ? uint64_t{tiling.layout.batches} : GroupCount(tiling)))
    {}

    // Moves to the next group, if there is one.
    __aicore__ inline bool Next()
    {
        if (share_.first >= share_.end) {
            return false;
        }
        first_ = runs_ ? share_.first : GroupStart(tiling_, share_.first);
        count_ = GroupSize(tiling_, first_, runs_ ? share_.end : uint64_t{tiling_.layout.batches});
        share_.first += runs_ ? count_ : share_.step;
        return true;
    }

    __aicore__ inline uint64_t First() const { return first_; }
    __aicore__ inline uint64_t Count() const { return count_; }

private:
    const TilingOf<Config>& tiling_;
    const bool runs_;
    Share share_;
    uint64_t first_ = 0;
    uint64_t count_ = 0;
};

// Walks the blocks of a group of `count` batches: down M, along N, and then to the next that share L0.
template <class Config>
class GroupBlocks {
public:
    __aicore__ inline GroupBlocks(const TilingOf<Config>& tiling, uint64_t count) : tiling_(tiling), count_(count) {}

    // Its batch counts within the group.
    __aicore__ inline Block Current() const
    {
        return {batch_, row_, col_, Min(tiling_.baseM, tiling_.layout.m - row_), Min(tiling_.baseN, tiling_.layout.n - col_)};
    }

    // The batches that have this block in L0 together.
    __aicore__ inline uint64_t Stacked() const { return Min(tiling_.batchL0, count_ - batch_); }

    // Moves to the next block, if there is one.
    __aicore__ inline bool Next()
    {
        return Step(row_, tiling_.baseM, tiling_.layout.m) || Step(col_, tiling_.baseN, tiling_.layout.n) ||
               Step(batch_, tiling_.batchL0, count_);
    }

private:
    // Starts again, and returns false, at `end`.
    __aicore__ static inline bool Step(uint64_t& place, uint64_t step, uint64_t end)
    {
        place = place + step < end ? place + step : 0;
        return place != 0;
    }

    const TilingOf<Config>& tiling_;
    const uint64_t count_;
    uint64_t batch_ = 0;
    uint64_t row_ = 0;
    uint64_t col_ = 0;
};

}  // namespace cubesmith

// Generated from templates/kernel/l1_stages.h. To regenerate, run `cubesmith generate`.
// The hand-over of L1 between MTE2, which fills a stage, and MTE1, which drains it.
#pragma once

#include "common.h"

namespace cubesmith {

constexpr uint32_t MAX_L1_STAGES = 4;
static_assert(MAX_L1_STAGES <= 6, "a stage's index is its event id, and ids 6 and 7 are reserved");

// A queue of stages. Filling runs as far ahead of draining as there are stages, across the ends of
// blocks too, so the cube does not wait for a new block's first copy.
class L1Stages {
public:
    __aicore__ inline explicit L1Stages(const Tiling& tiling) : count_(tiling.l1Stages) {}

    __aicore__ inline void Open()
    {
        for (uint32_t stage = 0; stage < count_; ++stage) {
            AscendC::SetFlag<AscendC::HardEvent::MTE1_MTE2>(stage);
        }
    }

    __aicore__ inline void Close()
    {
        for (uint32_t stage = 0; stage < count_; ++stage) {
            AscendC::WaitFlag<AscendC::HardEvent::MTE1_MTE2>(stage);
        }
    }

    __aicore__ inline bool Full() const { return filled_ == count_; }
    __aicore__ inline bool Empty() const { return filled_ == 0; }

    __aicore__ inline uint32_t BeginFill()
    {
        // Refill this stage only once MTE1 has drained it.
        AscendC::WaitFlag<AscendC::HardEvent::MTE1_MTE2>(newest_);
        return newest_;
    }

    __aicore__ inline void EndFill()
    {
        AscendC::SetFlag<AscendC::HardEvent::MTE2_MTE1>(newest_);
        newest_ = NextInRing(newest_, count_);
        ++filled_;
    }

    __aicore__ inline uint32_t BeginDrain()
    {
        // Read this stage only once its copies have landed.
        AscendC::WaitFlag<AscendC::HardEvent::MTE2_MTE1>(oldest_);
        return oldest_;
    }

    __aicore__ inline void EndDrain()
    {
        AscendC::SetFlag<AscendC::HardEvent::MTE1_MTE2>(oldest_);
        oldest_ = NextInRing(oldest_, count_);
        --filled_;
    }

private:
    const uint64_t count_;
    uint32_t newest_ = 0;
    uint32_t oldest_ = 0;
    uint32_t filled_ = 0;
};

}  // namespace cubesmith

// Generated from templates/kernel/l1_stages.h. To regenerate, run `cubesmith generate`.
// The hand-over of L1 between MTE2, which fills a stage, and MTE1, which drains it.
#pragma once

#include "common.h"

namespace cubesmith {

constexpr uint32_t MAX_L1_STAGES = 4;
static_assert(MAX_L1_STAGES <= 6, "a stage's index is its event id, and ids 6 and 7 are reserved");

// These waits hold a pipe and not the scalar unit. So MTE2 runs ahead of the cube, across the ends of
// blocks too, even where each stage's copies are issued just before its arithmetic.
class L1Stages {
public:
    __aicore__ inline explicit L1Stages(uint64_t count) : count_(count) {}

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

    // The stage that is drained next, and the one after it.
    __aicore__ inline uint32_t Current() const { return stage_; }
    __aicore__ inline uint32_t Following() const { return NextInRing(stage_, count_); }

    // Refill a stage only once MTE1 has drained it.
    __aicore__ static inline void BeginFill(uint32_t stage) { AscendC::WaitFlag<AscendC::HardEvent::MTE1_MTE2>(stage); }
    __aicore__ static inline void EndFill(uint32_t stage) { AscendC::SetFlag<AscendC::HardEvent::MTE2_MTE1>(stage); }

    // Read this stage only once its copies have landed.
    __aicore__ inline void BeginDrain() { AscendC::WaitFlag<AscendC::HardEvent::MTE2_MTE1>(stage_); }

    __aicore__ inline void EndDrain()
    {
        AscendC::SetFlag<AscendC::HardEvent::MTE1_MTE2>(stage_);
        stage_ = Following();
    }

private:
    const uint32_t count_;
    uint32_t stage_ = 0;
};

}  // namespace cubesmith

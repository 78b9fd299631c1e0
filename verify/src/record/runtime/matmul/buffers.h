// The library's buffers in L1 and L0C, which it allocates from the TPipe.
#pragma once

#include "../runtime.h"

namespace cubesmith_record {

// One or two buffers that one pipe fills and another drains. The library uses a TQue, whose event ids
// move between buffers. Here each buffer keeps its own, which gives the same order and leaves no doubt
// of the model's flags in a finding about the kernel.
class BufferRing {
public:
    BufferRing(AscendC::TPosition position, AscendC::HardEvent filled, AscendC::HardEvent freed)
        : storage_(position, position, 0), filled_(filled), freed_(freed) {}
    ~BufferRing() { ReleaseIds(); }

    void Reserve(int64_t count, int64_t bytes)
    {
        ReleaseIds();
        storage_.Init(static_cast<uint8_t>(count), static_cast<uint32_t>(bytes));
        for (next_ = 0; count_ < count; ++count_) {
            filledIds_[count_] = TakeEventId(filled_);
            freedIds_[count_] = TakeEventId(freed_);
            storage_.Only()[count_].freedEvent = freed_;
        }
    }

    // The next buffer, once it has been drained.
    QueueBuffer* Take()
    {
        QueueBuffer* buffer = storage_.Only() + next_;
        next_ = (next_ + 1) % count_;
        AwaitFree(*buffer);
        return buffer;
    }

    void HandOver(const QueueBuffer* buffer)
    {
        Flag(Side::SET, filled_, filledIds_[buffer - storage_.Only()]);
        Flag(Side::WAIT, filled_, filledIds_[buffer - storage_.Only()]);
    }

    // The TPipe waits for this flag if nothing else does.
    void GiveBack(QueueBuffer* buffer)
    {
        buffer->freedId = freedIds_[buffer - storage_.Only()];
        Flag(Side::SET, freed_, buffer->freedId);
    }

    void AwaitAll()
    {
        for (int i = 0; i < count_; ++i) AwaitFree(storage_.Only()[i]);
    }

private:
    void AwaitFree(QueueBuffer& buffer)
    {
        if (buffer.freedId >= 0) Flag(Side::WAIT, freed_, buffer.freedId);
        buffer.freedId = -1;
    }

    void ReleaseIds()
    {
        for (; count_ > 0; --count_) {
            ReleaseEventId(filled_, filledIds_[count_ - 1]);
            ReleaseEventId(freed_, freedIds_[count_ - 1]);
        }
    }

    Queue storage_;
    const AscendC::HardEvent filled_;
    const AscendC::HardEvent freed_;
    AscendC::TEventID filledIds_[2] = {};
    AscendC::TEventID freedIds_[2] = {};
    int count_ = 0;
    int next_ = 0;
};

struct L1Buffers : BufferRing {
    L1Buffers() : BufferRing(AscendC::TPosition::A1, AscendC::HardEvent::MTE2_MTE1, AscendC::HardEvent::MTE1_MTE2) {}
};

}  // namespace cubesmith_record

// Times launches on the device's own clock.
#pragma once

#include <algorithm>

#include "device.h"

namespace cubesmith::runner {

class Stopwatch {
public:
    explicit Stopwatch(void* stream) : stream_(stream), headStart_(Allocate(HEAD_START_BYTES)) {}

    // The median over the rounds of the mean of a round's launches.
    template <class Launch>
    double Microseconds(const Launch& launch) const
    {
        float milliseconds[ROUNDS];
        for (float& elapsed : milliseconds) {
            CHECK_ACL(aclrtMemsetAsync(headStart_.get(), HEAD_START_BYTES, 0, HEAD_START_BYTES, stream_));
            launch();  // Brings the inputs into L2.
            const Handle start = RecordEvent();
            for (int i = 0; i < LAUNCHES; ++i) {
                launch();
            }
            const Handle end = RecordEvent();
            CHECK_ACL(aclrtSynchronizeStream(stream_));
            CHECK_ACL(aclrtEventElapsedTime(&elapsed, start.get(), end.get()));
        }
        std::sort(milliseconds, milliseconds + ROUNDS);
        return milliseconds[ROUNDS / 2] * 1000.0 / LAUNCHES;
    }

private:
    static constexpr int ROUNDS = 5;
    static constexpr int LAUNCHES = 10;
    // Clearing this much keeps the device busy while the host queues a round. Otherwise a short kernel
    // would be timed at the rate at which the host can launch it.
    static constexpr size_t HEAD_START_BYTES = size_t{512} << 20;

    Handle RecordEvent() const
    {
        aclrtEvent created = nullptr;
        CHECK_ACL(aclrtCreateEventExWithFlag(&created, ACL_EVENT_TIME_LINE));
        Handle event(created, aclrtDestroyEvent);
        CHECK_ACL(aclrtRecordEvent(created, stream_));
        return event;
    }

    void* stream_;
    Memory headStart_;
};

}  // namespace cubesmith::runner

// Flags, barriers and mutexes, within a core and between cores.
#pragma once

#include "types.h"

namespace AscendC {

enum class HardEvent : uint8_t {
    MTE2_MTE1, MTE1_MTE2, MTE1_M, M_MTE1, MTE2_V, V_MTE2, MTE3_V, V_MTE3, M_V, V_M, V_V, MTE3_MTE1, MTE1_MTE3, MTE1_V,
    MTE2_M, M_MTE2, V_MTE1, M_FIX, FIX_M, MTE3_MTE2, MTE2_MTE3, S_V, V_S, S_MTE2, MTE2_S, S_MTE3, MTE3_S, MTE2_FIX,
    FIX_MTE2, FIX_S, M_S, FIX_MTE3, MTE1_FIX, FIX_MTE1, FIX_FIX, MAX,
};

using TEventID = int8_t;
using MutexID = uint8_t;

struct SyncAllConfig {
    pipe_t triggerPipe;
    pipe_t waitPipe;
};
constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

}  // namespace AscendC

namespace cubesmith_record {

enum class Side { SET, WAIT };

void Flag(Side side, AscendC::HardEvent event, int32_t id);
void Flag(Side side, pipe_t from, pipe_t to, int32_t id);
void CrossCoreFlag(Side side, uint8_t mode, pipe_t pipe, uint16_t id);
void Barrier(pipe_t pipe);
void Lock(pipe_t pipe, uint8_t id);
void Unlock(pipe_t pipe, uint8_t id);
void SyncCores(bool aivOnly, AscendC::SyncAllConfig config);

}  // namespace cubesmith_record

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t eventID) { cubesmith_record::Flag(cubesmith_record::Side::SET, event, eventID); }

template <HardEvent event>
void WaitFlag(int32_t eventID) { cubesmith_record::Flag(cubesmith_record::Side::WAIT, event, eventID); }

template <pipe_t pipe>
void PipeBarrier()
{
    static_assert(pipe != PIPE_S, "the scalar pipe has no barrier");
    cubesmith_record::Barrier(pipe);
}

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId) { cubesmith_record::CrossCoreFlag(cubesmith_record::Side::SET, modeId, pipe, flagId); }

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId) { cubesmith_record::CrossCoreFlag(cubesmith_record::Side::WAIT, modeId, pipe, flagId); }

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll() { cubesmith_record::SyncCores(isAIVOnly, config); }

template <pipe_t src, pipe_t dst>
class TQueSync {
    static_assert(src != dst && src != PIPE_ALL && dst != PIPE_ALL, "a flag joins two different pipes");

public:
    void SetFlag(TEventID id) { cubesmith_record::Flag(cubesmith_record::Side::SET, src, dst, id); }
    void WaitFlag(TEventID id) { cubesmith_record::Flag(cubesmith_record::Side::WAIT, src, dst, id); }
};

class Mutex {
public:
    template <pipe_t pipe>
    static void Lock(MutexID id) { cubesmith_record::Lock(pipe, id); }
    template <pipe_t pipe>
    static void Unlock(MutexID id) { cubesmith_record::Unlock(pipe, id); }
};

MutexID AllocMutexID();
void ReleaseMutexID(MutexID id);

}  // namespace AscendC

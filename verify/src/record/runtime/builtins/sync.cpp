// Flags, barriers and mutexes, and the sequences of them that make up `SyncAll`.
#include "device/sync.h"

#include "decode.h"

namespace cubesmith_record {

struct SyncStep {
    Side side;
    uint8_t mode;
    pipe_t pipe;
    uint16_t id;
};

namespace {

constexpr uint8_t WITHIN_BLOCK = 4;
// A wait does not name its mode, unless that is 4.
constexpr uint8_t ANY_MODE = 0;
constexpr SyncStep DONE = {Side::SET, 0, PIPE_ALL, 0};

// Each follows a barrier on all pipes.
constexpr SyncStep AMONG_VECTORS[] = {{Side::SET, 0, PIPE_MTE3, 14}, {Side::WAIT, ANY_MODE, PIPE_S, 14}, DONE};
constexpr SyncStep OF_VECTOR[] = {{Side::SET, 4, PIPE_MTE3, 12}, {Side::WAIT, 4, PIPE_S, 13}, DONE};
constexpr SyncStep OF_CUBE[] = {{Side::WAIT, 4, PIPE_S, 12},        {Side::WAIT, 4, PIPE_S, 28}, {Side::SET, 0, PIPE_FIX, 11},
                                {Side::WAIT, ANY_MODE, PIPE_S, 11}, {Side::SET, 4, PIPE_S, 13},  {Side::SET, 4, PIPE_S, 29},
                                DONE};

bool IsSame(const SyncStep& a, const SyncStep& b) { return a.side == b.side && a.mode == b.mode && a.pipe == b.pipe && a.id == b.id; }

// The sequence that `call` begins, if any. Without the barrier it is a flag like any other.
const SyncStep* SequenceFrom(const SyncStep& call)
{
    if (state.builtins.drainedAt == 0 || state.builtins.drainedAt != instructionCount) return nullptr;
    if (core.isCube) return IsSame(call, *OF_CUBE) ? OF_CUBE : nullptr;
    return IsSame(call, *OF_VECTOR) ? OF_VECTOR : IsSame(call, *AMONG_VECTORS) ? AMONG_VECTORS : nullptr;
}

void Signal(Side side, uint8_t mode, pipe_t pipe, Wide id)
{
    const SyncStep call{side, mode, pipe, Narrow<uint16_t>(id, "flagId")};
    const SyncStep*& step = state.builtins.syncStep;
    if (step == nullptr) step = SequenceFrom(call);
    if (step == nullptr) return CrossCoreFlag(side, mode, pipe, call.id);
    if (!IsSame(call, *step) || state.builtins.drainedAt != instructionCount) RefuseHalfOfSyncAll();
    if (!IsSame(*++step, DONE)) return;
    const bool amongVectors = step == AMONG_VECTORS + 2;
    step = nullptr;
    SyncCores(amongVectors, AscendC::DEFAULT_SYNC_ALL_CONFIG);
}

// Nothing tells the ids that a `TPipe` hands out from those that a kernel picks.
void PooledFlag(Side side, pipe_t from, pipe_t to, Wide id) { IssueFlag(side, from, to, Narrow<int32_t>(id, "eventID"), true); }

}  // namespace

inline namespace builtins {

void set_flag(pipe_t from, pipe_t to, Wide id) { PooledFlag(Side::SET, from, to, id); }
void wait_flag(pipe_t from, pipe_t to, Wide id) { PooledFlag(Side::WAIT, from, to, id); }

void pipe_barrier(pipe_t pipe)
{
    if (state.builtins.syncStep != nullptr) RefuseHalfOfSyncAll();
    Barrier(pipe);
    if (pipe == PIPE_ALL) state.builtins.drainedAt = instructionCount;
}

void get_buf(pipe_t pipe, Wide mutex, bool doesNotBlock) { IssueMutex(true, pipe, Narrow<uint8_t>(mutex, "id"), doesNotBlock); }
void rls_buf(pipe_t pipe, Wide mutex, bool doesNotBlock) { IssueMutex(false, pipe, Narrow<uint8_t>(mutex, "id"), doesNotBlock); }

void ffts_cross_core_sync(pipe_t pipe, uint64_t message) { Signal(Side::SET, Bits(message, 4, 2), pipe, Bits(message, 8, 4)); }
void wait_flag_dev(pipe_t pipe, Wide id) { Signal(Side::WAIT, ANY_MODE, pipe, id); }
void set_intra_block(pipe_t pipe, Wide id) { Signal(Side::SET, WITHIN_BLOCK, pipe, id); }
void wait_intra_block(pipe_t pipe, Wide id) { Signal(Side::WAIT, WITHIN_BLOCK, pipe, id); }

}  // namespace builtins
}  // namespace cubesmith_record

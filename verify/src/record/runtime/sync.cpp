// Flags, barriers and mutexes.
#include "runtime.h"

using namespace AscendC;

namespace cubesmith_record {
namespace {

constexpr MutexID MUTEX_COUNT = 28;

struct Pipes {
    pipe_t from, to;
};

Pipes PipesOf(HardEvent event)
{
#define EVENT(from, to) \
    case HardEvent::from##_##to: return {PIPE_##from, PIPE_##to};
#define BOTH_WAYS(one, other) EVENT(one, other) EVENT(other, one)
    switch (event) {
        BOTH_WAYS(MTE2, MTE1) BOTH_WAYS(MTE1, M) BOTH_WAYS(MTE2, M) BOTH_WAYS(M, FIX) BOTH_WAYS(MTE2, FIX)
        BOTH_WAYS(MTE1, FIX) BOTH_WAYS(MTE2, V) BOTH_WAYS(MTE3, V) BOTH_WAYS(MTE3, MTE2) BOTH_WAYS(S, V)
        BOTH_WAYS(S, MTE2) BOTH_WAYS(S, MTE3) BOTH_WAYS(M, V) BOTH_WAYS(MTE3, MTE1) BOTH_WAYS(MTE1, V)
        EVENT(V, V) EVENT(FIX, FIX) EVENT(FIX, S) EVENT(M, S) EVENT(FIX, MTE3)
        default: Crash("`HardEvent::MAX` names no pipes");
    }
}

uint64_t NameOf(pipe_t pipe)
{
    switch (pipe) {
        case PIPE_S: return Text("S");
        case PIPE_V: return Text("V");
        case PIPE_M: return Text("M");
        case PIPE_MTE1: return Text("MTE1");
        case PIPE_MTE2: return Text("MTE2");
        case PIPE_MTE3: return Text("MTE3");
        case PIPE_FIX: return Text("FIX");
        default: Crash("this call needs one pipe");
    }
}

bool IsShared(pipe_t pipe) { return pipe == PIPE_S || pipe == PIPE_MTE2; }

bool CoreHas(pipe_t pipe) { return IsShared(pipe) || core.isVector == (pipe == PIPE_V || pipe == PIPE_MTE3); }

// In a kernel with one kind of core, a call on a missing pipe is a mistake, and is kept for the checks.
bool Vanishes(pipe_t pipe) { return hasBothKinds && !CoreHas(pipe); }

}  // namespace

void IssueFlag(Side side, pipe_t from, pipe_t to, int32_t id, bool isPooled)
{
    // A flag from one kind's pipe to the other's works on neither, so it is kept.
    const bool joinsKinds = CoreHas(from) != CoreHas(to) && !IsShared(from) && !IsShared(to);
    if ((Vanishes(from) || Vanishes(to)) && !joinsKinds) return;
    Issue(ANY, side == Side::SET ? "SetFlag from=%s to=%s id=%d pooled=%b" : "WaitFlag from=%s to=%s id=%d pooled=%b",
          {NameOf(from), NameOf(to), static_cast<uint64_t>(id), isPooled});
}

bool CoreHas(HardEvent event) { return CoreHas(PipesOf(event).from) && CoreHas(PipesOf(event).to); }

void Flag(Side side, pipe_t from, pipe_t to, int32_t id) { IssueFlag(side, from, to, id, false); }

void Flag(Side side, HardEvent event, int32_t id)
{
    const Pipes pipes = PipesOf(event);
    const bool isPooled = id >= 0 && id < 8 && (state.eventIdsEverTaken[static_cast<int>(event)] >> id & 1) != 0;
    IssueFlag(side, pipes.from, pipes.to, id, isPooled);
}

void CrossCoreFlag(Side side, uint8_t mode, pipe_t pipe, uint16_t id)
{
    if (pipe == PIPE_ALL) {
        RaiseError("bad-operand", "a cross-core flag needs one pipe; with `PIPE_ALL` the call does nothing");
        return;
    }
    if (Vanishes(pipe)) return;
    if (side == Side::SET && mode == 0) NoteBarrierOverBlocks();
    Issue(ANY, side == Side::SET ? "CrossCoreSetFlag mode=%u pipe=%s id=%u" : "CrossCoreWaitFlag mode=%u pipe=%s id=%u",
          {mode, NameOf(pipe), id});
}

void Barrier(pipe_t pipe)
{
    if (pipe == PIPE_ALL) return Issue(ANY, "PipeBarrier", {});
    if (!Vanishes(pipe)) Issue(ANY, "PipeBarrier pipe=%s", {NameOf(pipe)});
}

void IssueMutex(bool locks, pipe_t pipe, uint8_t id, bool isNonBlocking)
{
    const char* form = locks ? "Lock pipe=%s id=%u non_blocking=%b" : "Unlock pipe=%s id=%u non_blocking=%b";
    if (!Vanishes(pipe)) Issue(ANY, form, {NameOf(pipe), id, isNonBlocking});
}

void Lock(pipe_t pipe, uint8_t id) { IssueMutex(true, pipe, id, false); }
void Unlock(pipe_t pipe, uint8_t id) { IssueMutex(false, pipe, id, false); }

void SyncCores(bool aivOnly, SyncAllConfig config)
{
    if (aivOnly && (config.triggerPipe != PIPE_ALL || config.waitPipe != PIPE_ALL)) Unsupported("`SyncAll` on single pipes");
    if (core.isVector || !aivOnly) NoteBarrierOverBlocks();
    Issue(ANY, "SyncAll aiv_only=%b", {aivOnly});
}

}  // namespace cubesmith_record

MutexID AscendC::AllocMutexID()
{
    using namespace cubesmith_record;
    const auto id = static_cast<MutexID>(__builtin_ctz(~state.mutexesTaken));
    if (id >= MUTEX_COUNT) Crash("all %d mutexes are taken", MUTEX_COUNT);
    state.mutexesTaken |= 1u << id;
    return id;
}

void AscendC::ReleaseMutexID(MutexID id)
{
    if (id < cubesmith_record::MUTEX_COUNT) cubesmith_record::state.mutexesTaken &= ~(1u << id);
}

// TPipe and TQue, with the addresses and event ids that the vendor's would choose.
#include "runtime.h"

using namespace AscendC;

namespace cubesmith_record {
namespace {

constexpr TEventID NO_ID = -1;
constexpr int EVENT_ID_COUNT = 8;
// A TPipe sets this many M_MTE1 flags for the Matmul library, which shares L0A and L0B through them.
constexpr int PRESET_FLAGS = 3;

using State = QueueBuffer::State;

// A queue's flags vanish on the kind of core that lacks their pipes.
void QueueFlag(Side side, HardEvent event, TEventID id)
{
    if (event != HardEvent::MAX && CoreHas(event)) Flag(side, event, id);
}

TEventID Signal(HardEvent event)
{
    if (event == HardEvent::MAX) return NO_ID;
    const TEventID id = TakeEventId(event);
    QueueFlag(Side::SET, event, id);
    return id;
}

void Await(HardEvent event, TEventID& id)
{
    if (id == NO_ID) return;
    QueueFlag(Side::WAIT, event, id);
    ReleaseEventId(event, id);
    id = NO_ID;
}

void AwaitEveryFreedBuffer()
{
    for (int i = 0; i < state.bufferCount; ++i) Await(state.buffers[i].freedEvent, state.buffers[i].freedId);
}

void ForgetBuffers()
{
    state.bufferCount = 0;
    for (uint32_t& bytes : state.bytesTaken) bytes = 0;
}

}  // namespace

TEventID TakeEventId(HardEvent event)
{
    uint8_t& taken = state.eventIdsTaken[static_cast<int>(event)];
    const int id = __builtin_ctz(~taken);
    if (id >= EVENT_ID_COUNT) Crash("all %d ids of one event are taken", EVENT_ID_COUNT);
    taken |= 1 << id;
    state.eventIdsEverTaken[static_cast<int>(event)] |= taken;
    return static_cast<TEventID>(id);
}

void ReleaseEventId(HardEvent event, TEventID id)
{
    if (id >= 0 && id < EVENT_ID_COUNT) state.eventIdsTaken[static_cast<int>(event)] &= ~(1 << id);
}

Queue::Queue(TPosition src, TPosition dst, int32_t depth)
    : position_(GetPhyType(dst) == Hardware::GM ? src : dst), depth_(depth)
{
    constexpr struct {
        Hardware from, to;
        HardEvent filled, freed;
    } PATHS[] = {
        {Hardware::GM, Hardware::UB, HardEvent::MTE2_V, HardEvent::V_MTE2},
        {Hardware::GM, Hardware::L1, HardEvent::MTE2_MTE1, HardEvent::MTE1_MTE2},
        {Hardware::UB, Hardware::GM, HardEvent::V_MTE3, HardEvent::MTE3_V},
        {Hardware::UB, Hardware::UB, HardEvent::MTE2_MTE3, HardEvent::MTE3_MTE2},
        {Hardware::L1, Hardware::L0A, HardEvent::MTE1_M, HardEvent::M_MTE1},
        {Hardware::L1, Hardware::L0B, HardEvent::MTE1_M, HardEvent::M_MTE1},
        {Hardware::L1, Hardware::BIAS, HardEvent::MTE1_M, HardEvent::M_MTE1},
        {Hardware::L1, Hardware::FIXBUF, HardEvent::MTE1_FIX, HardEvent::FIX_MTE1},
        {Hardware::L0C, Hardware::GM, HardEvent::M_FIX, HardEvent::FIX_M},
    };
    if (dst == TPosition::TSCM && src != dst) Unsupported("a `TSCM` queue");
    for (const auto& path : PATHS) {
        if (src != dst && path.from == GetPhyType(src) && path.to == GetPhyType(dst)) {
            filled_ = path.filled;
            freed_ = path.freed;
        }
    }
    if (src != dst && filled_ == HardEvent::MAX) Unsupported("a `TQueBind` between these positions");
}

void Queue::Init(uint8_t count, uint32_t bytes)
{
    if (state.bufferCount + count > MAX_BUFFERS) Crash("a `TPipe` holds at most %d buffers", MAX_BUFFERS);
    if (depth_ == 0 && filled_ != HardEvent::MAX) Unsupported("a `TQue` of depth 0");
    buffers_ = state.buffers + state.bufferCount;
    state.bufferCount += count;
    count_ = count;
    cursor_ = head_ = length_ = 0;
    bytes = AlignUp(bytes, ONE_BLK_SIZE);
    uint32_t& taken = state.bytesTaken[static_cast<int>(GetPhyType(position_))];
    for (int i = 0; i < count; ++i, taken += bytes) buffers_[i] = {taken, bytes, State::FREE, freed_, NO_ID, NO_ID};
}

QueueBuffer* Queue::Only() const
{
    if (count_ == 0) Crash("this `TBuf` or `TQue` has had no `InitBuffer`");
    return buffers_;
}

bool Queue::HasIdleBuffer() const
{
    for (int i = 0; i < count_; ++i) {
        if (buffers_[i].state == State::FREE) return true;
    }
    return false;
}

QueueBuffer* Queue::Alloc()
{
    QueueBuffer* buffer = Only();
    if (!HasIdleBuffer()) Crash("`AllocTensor` would spin for ever: none of the queue's %d buffers has been freed", count_);
    do {
        buffer = buffers_ + cursor_;
        cursor_ = (cursor_ + 1) % count_;
    } while (buffer->state != State::FREE);
    buffer->state = State::HELD;
    Await(freed_, buffer->freedId);
    return buffer;
}

void Queue::CheckOwned(const QueueBuffer* buffer, const char* call) const
{
    if (buffer < buffers_ || buffer >= buffers_ + count_) Crash("`%s` gets a tensor that is not from this queue", call);
    if (buffer->state == State::FREE) Crash("`%s` gets a tensor that has been freed", call);
}

void Queue::Free(QueueBuffer* buffer)
{
    CheckOwned(buffer, "FreeTensor");
    buffer->freedId = Signal(freed_);
    buffer->state = State::FREE;
}

void Queue::Push(QueueBuffer* buffer)
{
    CheckOwned(buffer, "EnQue");
    if (length_ >= depth_ || length_ >= MAX_BUFFERS) Crash("`EnQue` overflows a queue of depth %d", depth_);
    queued_[(head_ + length_++) % MAX_BUFFERS] = static_cast<uint8_t>(buffer - buffers_);
    buffer->filledId = Signal(filled_);
}

QueueBuffer* Queue::Pop()
{
    if (length_ == 0) Crash("`DeQue` finds its queue empty");
    QueueBuffer* buffer = buffers_ + queued_[head_];
    head_ = (head_ + 1) % MAX_BUFFERS;
    --length_;
    Await(filled_, buffer->filledId);
    return buffer;
}

void Queue::WaitForFreed()
{
    for (int i = 0; i < count_; ++i) Await(freed_, buffers_[i].freedId);
}

}  // namespace cubesmith_record

using namespace cubesmith_record;

TPipe::TPipe()
{
    InitSocState();
    Init();
}

TPipe::~TPipe()
{
    if (!destroyed_) Destroy();
}

void TPipe::Init()
{
    ForgetBuffers();
    for (uint8_t& taken : state.eventIdsTaken) taken = 0;
    for (int i = 0; core.isCube && i < PRESET_FLAGS; ++i) Signal(HardEvent::M_MTE1);
    state.pipe = this;
    destroyed_ = false;
}

void TPipe::Destroy()
{
    destroyed_ = true;
    AwaitEveryFreedBuffer();
    for (TEventID id = 0; core.isCube && id < PRESET_FLAGS; ++id) {
        TEventID preset = id;
        Await(HardEvent::M_MTE1, preset);
    }
    Barrier(PIPE_ALL);
}

void TPipe::Reset()
{
    AwaitEveryFreedBuffer();
    InitSocState();
    ForgetBuffers();
}

TEventID TPipe::FetchEventID(HardEvent evt)
{
    const TEventID id = TakeEventId(evt);
    ReleaseEventId(evt, id);
    return id;
}

TPipe* GetTPipePtr() { return state.pipe; }

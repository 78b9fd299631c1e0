// TPipe, TQue and TBuf: an allocator, and queues that turn into SetFlag and WaitFlag.
#pragma once

#include "sync.h"
#include "tensor.h"

namespace cubesmith_record {

struct QueueBuffer {
    enum class State : uint8_t { FREE, HELD };
    uint32_t address;
    uint32_t bytes;
    State state;
    AscendC::HardEvent freedEvent;
    // Ids of flags that are set and not yet waited for, or -1.
    AscendC::TEventID filledId;
    AscendC::TEventID freedId;
};

// A TQue without its template arguments.
class Queue {
public:
    Queue(AscendC::TPosition src, AscendC::TPosition dst, int32_t depth);

    void Init(uint8_t count, uint32_t bytes);
    QueueBuffer* Alloc();
    void Free(QueueBuffer* buffer);
    void Push(QueueBuffer* buffer);
    QueueBuffer* Pop();
    void WaitForFreed();
    bool HasIdleBuffer() const;
    // The one buffer of a TBuf.
    QueueBuffer* Only() const;
    int32_t Length() const { return length_; }

    template <typename T>
    AscendC::LocalTensor<T> TensorOf(QueueBuffer* buffer) const
    {
        AscendC::LocalTensor<T> tensor(position_, buffer->address, static_cast<uint32_t>(ElementsIn<T>(buffer->bytes)));
        tensor.recordedBuffer_ = buffer;
        return tensor;
    }

    static constexpr int MAX_BUFFERS = 64;

private:
    void CheckOwned(const QueueBuffer* buffer, const char* call) const;

    AscendC::TPosition position_;
    AscendC::HardEvent filled_ = AscendC::HardEvent::MAX;
    AscendC::HardEvent freed_ = AscendC::HardEvent::MAX;
    int32_t depth_;
    QueueBuffer* buffers_ = nullptr;
    int count_ = 0;
    int cursor_ = 0;
    uint8_t queued_[MAX_BUFFERS] = {};
    int head_ = 0;
    int length_ = 0;
};

AscendC::TEventID TakeEventId(AscendC::HardEvent event);
void ReleaseEventId(AscendC::HardEvent event, AscendC::TEventID id);

constexpr AscendC::TPosition QueueSource(AscendC::TPosition pos)
{
    using AscendC::TPosition;
    switch (pos) {
        case TPosition::A2: return TPosition::A1;
        case TPosition::B2:
        case TPosition::C2PIPE2GM: return TPosition::B1;
        case TPosition::C2: return TPosition::C1;
        case TPosition::CO1:
        case TPosition::CO2:
        case TPosition::VECCALC:
        case TPosition::VECOUT: return pos;
        default: return TPosition::GM;
    }
}

constexpr AscendC::TPosition QueueDestination(AscendC::TPosition pos)
{
    using AscendC::TPosition;
    return pos == TPosition::CO1 ? TPosition::CO2 : pos == TPosition::CO2 || pos == TPosition::VECOUT ? TPosition::GM : pos;
}

}  // namespace cubesmith_record

namespace AscendC {

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
public:
    TQueBind() : queue_(src, dst, depth) {}

    template <typename T>
    LocalTensor<T> AllocTensor() { return queue_.TensorOf<T>(queue_.Alloc()); }
    template <typename T>
    void AllocTensor(LocalTensor<T>&) { cubesmith_record::Unsupported("a `TQue` of depth 0"); }
    template <typename T>
    void FreeTensor(LocalTensor<T>& tensor) { queue_.Free(tensor.recordedBuffer_); }

    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor)
    {
        queue_.Push(tensor.recordedBuffer_);
        return true;
    }

    template <typename T>
    LocalTensor<T> DeQue() { return queue_.TensorOf<T>(queue_.Pop()); }
    template <typename T>
    void DeQue(LocalTensor<T>&) { cubesmith_record::Unsupported("a `TQue` of depth 0"); }

    bool VacantInQue() { return queue_.Length() < depth; }
    bool HasTensorInQue() { return queue_.Length() > 0; }
    int32_t GetTensorCountInQue() { return queue_.Length(); }
    bool HasIdleBuffer() { return queue_.HasIdleBuffer(); }
    void FreeAllEvent() { queue_.WaitForFreed(); }

private:
    friend class TPipe;
    cubesmith_record::Queue queue_;
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<cubesmith_record::QueueSource(pos), cubesmith_record::QueueDestination(pos), depth, mask> {
public:
    TQue() = default;
};

template <TPosition pos = TPosition::LCM>
class TBuf {
public:
    TBuf() : buffer_(pos, pos, 0) {}

    template <typename T>
    LocalTensor<T> Get() { return buffer_.TensorOf<T>(buffer_.Only()); }
    template <typename T>
    LocalTensor<T> Get(uint32_t len) { return GetWithOffset<T>(len, 0); }
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset)
    {
        return LocalTensor<T>(pos, buffer_.Only()->address + bufOffset, size);
    }

    // As a queue, a TBuf orders nothing.
    template <typename T>
    LocalTensor<T> AllocTensor() { return Get<T>(); }
    template <typename T>
    void EnQue(const LocalTensor<T>&) {}
    template <typename T>
    LocalTensor<T> DeQue() { return Get<T>(); }
    template <typename T>
    void FreeTensor(LocalTensor<T>&) {}

private:
    friend class TPipe;
    cubesmith_record::Queue buffer_;
};

class TPipe {
public:
    TPipe();
    ~TPipe();
    void Init();
    void Destroy();
    void Reset();

    template <class T>
    bool InitBuffer(T& que, uint8_t num, uint32_t len)
    {
        que.queue_.Init(num, len);
        return true;
    }

    template <TPosition pos>
    bool InitBuffer(TBuf<pos>& buf, uint32_t len)
    {
        buf.buffer_.Init(1, len);
        return true;
    }

    template <HardEvent evt>
    TEventID AllocEventID() { return cubesmith_record::TakeEventId(evt); }
    template <HardEvent evt>
    void ReleaseEventID(TEventID id) { cubesmith_record::ReleaseEventId(evt, id); }
    template <HardEvent evt>
    TEventID FetchEventID() { return FetchEventID(evt); }
    TEventID FetchEventID(HardEvent evt);

private:
    bool destroyed_ = false;
};

}  // namespace AscendC

AscendC::TPipe* GetTPipePtr();

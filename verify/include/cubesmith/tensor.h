// Tensors. They hold an address and no data.
#pragma once

#include "element.h"

namespace cubesmith_record {

// A tensor of any type and position, as the recorder takes it.
struct Tensor {
    uint64_t address;
    // In GM, the pointer that SetGlobalBuffer got: it names the buffer however far `address` strays.
    uint64_t origin;
    AscendC::TPosition position;
    Element element;
    bool isSet;
    bool bypassL2;
};

template <typename T>
uint64_t BitsOf(const T& value)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    return bits;
}

[[noreturn]] void TensorData(const char* call);
// The address of element `index` of a group list or a per-tensor scale. Other tensors have no data.
void* ControlValue(const Tensor& tensor, uint64_t index, uint64_t bytes, const char* call);

struct QueueBuffer;

}  // namespace cubesmith_record

namespace AscendC {

template <typename T>
class LocalTensor {
public:
    using PrimType = PrimT<T>;

    LocalTensor() {}
    LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize)
        : recorded_{addr, 0, pos, cubesmith_record::ELEMENT<T>, true, false},
          recordedBytes_(static_cast<uint32_t>(cubesmith_record::BytesIn<T>(tileSize))) {}

    LocalTensor operator[](const uint32_t offset) const
    {
        LocalTensor slice = *this;
        // On-chip addresses are 32 bits wide, and wrap.
        slice.recorded_.address = static_cast<uint32_t>(recorded_.address + cubesmith_record::BytesIn<T>(offset));
        slice.recordedBytes_ = static_cast<uint32_t>(recordedBytes_ - cubesmith_record::BytesIn<T>(offset));
        return slice;
    }

    template <typename U>
    LocalTensor<U> ReinterpretCast() const
    {
        LocalTensor<U> cast;
        cast.recorded_ = recorded_;
        cast.recorded_.element = cubesmith_record::ELEMENT<U>;
        cast.recordedBytes_ = recordedBytes_;
        cast.recordedBuffer_ = recordedBuffer_;
        return cast;
    }

    uint64_t GetPhyAddr() const { return recorded_.address; }
    uint64_t GetPhyAddr(const uint32_t offset) const { return recorded_.address + offset * sizeof(T); }
    int32_t GetPosition() const { return static_cast<int32_t>(recorded_.position); }
    uint32_t GetSize() const { return static_cast<uint32_t>(cubesmith_record::ElementsIn<T>(recordedBytes_)); }
    void SetSize(const uint32_t size) { recordedBytes_ = static_cast<uint32_t>(cubesmith_record::BytesIn<T>(size)); }
    void SetBufferLen(uint32_t dataLen) { recordedBytes_ = dataLen; }

    PrimType GetValue(const uint32_t) const { cubesmith_record::TensorData("LocalTensor::GetValue"); }
    PrimType CubesmithPrintedValue(const uint32_t) const { return {}; }
    PrimType& operator()(const uint32_t) const { cubesmith_record::TensorData("LocalTensor::operator()"); }
    template <typename S>
    void SetValue(const uint32_t, const S) const { cubesmith_record::TensorData("LocalTensor::SetValue"); }

    cubesmith_record::Tensor recorded_{0, 0, TPosition::MAX, cubesmith_record::ELEMENT<T>, false, false};
    uint32_t recordedBytes_ = 0;
    cubesmith_record::QueueBuffer* recordedBuffer_ = nullptr;
};

template <typename T>
class GlobalTensor {
public:
    using PrimType = PrimT<T>;

    GlobalTensor() {}

    void SetGlobalBuffer(__gm__ PrimType* buffer, uint64_t bufferSize)
    {
        SetGlobalBuffer(buffer);
        bufferSize_ = bufferSize;
    }

    void SetGlobalBuffer(__gm__ PrimType* buffer)
    {
        recorded_.address = recorded_.origin = reinterpret_cast<uintptr_t>(buffer);
        recorded_.isSet = true;
    }

    GlobalTensor operator[](const uint64_t offset) const
    {
        GlobalTensor slice = *this;
        slice.recorded_.address += cubesmith_record::BytesIn<T>(offset);
        return slice;
    }

    template <typename U>
    GlobalTensor<U> ReinterpretCast() const
    {
        GlobalTensor<U> cast;
        cast.recorded_ = recorded_;
        cast.recorded_.element = cubesmith_record::ELEMENT<U>;
        cast.bufferSize_ = cubesmith_record::ElementsIn<U>(cubesmith_record::BytesIn<T>(bufferSize_));
        return cast;
    }

    template <CacheRwMode rwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode) { recorded_.bypassL2 = mode == CacheMode::CACHE_MODE_DISABLE; }

    const __gm__ PrimType* GetPhyAddr() const { return GetPhyAddr(0); }
    __gm__ PrimType* GetPhyAddr(const uint64_t offset) const
    {
        return reinterpret_cast<__gm__ PrimType*>(recorded_.address + cubesmith_record::BytesIn<T>(offset));
    }
    uint64_t GetSize() const { return bufferSize_; }

    PrimType GetValue(const uint64_t offset) const
    {
        return *static_cast<PrimType*>(cubesmith_record::ControlValue(recorded_, offset, sizeof(T), "GlobalTensor::GetValue"));
    }
    PrimType CubesmithPrintedValue(const uint64_t) const { return {}; }
    __gm__ PrimType& operator()(const uint64_t offset) const
    {
        return *static_cast<PrimType*>(cubesmith_record::ControlValue(recorded_, offset, sizeof(T), "GlobalTensor::operator()"));
    }
    void SetValue(const uint64_t, PrimType) { cubesmith_record::TensorData("GlobalTensor::SetValue"); }

    cubesmith_record::Tensor recorded_{0, 0, TPosition::GM, cubesmith_record::ELEMENT<T>, false, false};
    uint64_t bufferSize_ = 0;
};

// Hands out addresses in order, with no padding between tensors.
template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
    static_assert(hard != Hardware::GM && hard != Hardware::MAX, "an allocator needs an on-chip memory");

public:
    LocalMemAllocator() {}
    uint32_t GetCurAddr() const { return head_; }

    template <TPosition pos, class DataType>
    LocalTensor<DataType> Alloc(uint32_t tileSize)
    {
        static_assert(GetPhyType(pos) == hard, "the position is not in the allocator's memory");
        const LocalTensor<DataType> tensor(pos, head_, tileSize);
        head_ += tensor.recordedBytes_;
        return tensor;
    }

    template <TPosition pos, class DataType, uint32_t tileSize>
    LocalTensor<DataType> Alloc() { return Alloc<pos, DataType>(tileSize); }
    template <class DataType, uint32_t tileSize>
    LocalTensor<DataType> Alloc() { return Alloc<USUAL, DataType>(tileSize); }
    template <class DataType>
    LocalTensor<DataType> Alloc(uint32_t tileSize) { return Alloc<USUAL, DataType>(tileSize); }

private:
    static constexpr TPosition USUAL = hard == Hardware::L1       ? TPosition::A1
                                       : hard == Hardware::L0A    ? TPosition::A2
                                       : hard == Hardware::L0B    ? TPosition::B2
                                       : hard == Hardware::L0C    ? TPosition::CO1
                                       : hard == Hardware::BIAS   ? TPosition::C2
                                       : hard == Hardware::FIXBUF ? TPosition::C2PIPE2GM
                                                                  : TPosition::VECCALC;
    uint32_t head_ = 0;
};

}  // namespace AscendC

// DataCopy and DataCopyPad, but for the copies out of L0C.
#pragma once

#include "tensor.h"

namespace AscendC {

enum class PaddingMode : uint8_t { Normal = 0, Compact };

struct DataCopyParams {
    DataCopyParams() {}
    DataCopyParams(uint16_t count, uint16_t len, uint16_t srcGapIn, uint16_t dstGapIn)
        : blockCount(count), blockLen(len), srcGap(srcGapIn), dstGap(dstGapIn) {}

    cubesmith_record::U16 blockCount{1};
    cubesmith_record::U16 blockLen{0};
    union {
        cubesmith_record::U16 srcGap{0};
        cubesmith_record::U16 srcStride;
    };
    union {
        cubesmith_record::U16 dstGap{0};
        cubesmith_record::U16 dstStride;
    };
};

struct DataCopyExtParams {
    DataCopyExtParams() {}
    DataCopyExtParams(uint16_t count, uint32_t len, int64_t srcGap, int64_t dstGap, uint32_t reserved)
        : blockCount(count), blockLen(len), srcStride(srcGap), dstStride(dstGap), rsv(reserved) {}

    cubesmith_record::U16 blockCount{1};
    cubesmith_record::U32 blockLen{0};
    int64_t srcStride = 0;
    int64_t dstStride = 0;
    uint32_t rsv = 0;
};

struct DataCopyPadParams {
    DataCopyPadParams() {}
    DataCopyPadParams(bool pad, uint8_t left, uint8_t right, uint64_t value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

    bool isPad = false;
    cubesmith_record::U8 leftPadding{0};
    cubesmith_record::U8 rightPadding{0};
    uint64_t paddingValue = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() {}
    DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

    bool isPad = false;
    cubesmith_record::U8 leftPadding{0};
    cubesmith_record::U8 rightPadding{0};
    T paddingValue{};
};

struct Nd2NzParams {
    Nd2NzParams() {}
    Nd2NzParams(uint16_t count, uint16_t n, uint32_t d, uint64_t srcMatrix, uint64_t srcD, uint16_t dstC0,
                uint16_t dstN, uint32_t dstMatrix)
        : ndNum(count), nValue(n), dValue(d), srcNdMatrixStride(srcMatrix), srcDValue(srcD), dstNzC0Stride(dstC0),
          dstNzNStride(dstN), dstNzMatrixStride(dstMatrix) {}

    cubesmith_record::U16 ndNum{0};
    cubesmith_record::U16 nValue{0};
    cubesmith_record::U32 dValue{0};
    uint64_t srcNdMatrixStride = 0;
    uint64_t srcDValue = 0;
    cubesmith_record::U16 dstNzC0Stride{0};
    cubesmith_record::U16 dstNzNStride{0};
    cubesmith_record::U32 dstNzMatrixStride{0};
};

struct Dn2NzParams {
    Dn2NzParams() {}
    Dn2NzParams(uint16_t count, uint16_t n, uint32_t d, uint64_t srcMatrix, uint64_t srcD, uint16_t dstC0,
                uint16_t dstN, uint32_t dstMatrix)
        : dnNum(count), nValue(n), dValue(d), srcDnMatrixStride(srcMatrix), srcDValue(srcD), dstNzC0Stride(dstC0),
          dstNzNStride(dstN), dstNzMatrixStride(dstMatrix) {}

    cubesmith_record::U16 dnNum{0};
    cubesmith_record::U16 nValue{0};
    cubesmith_record::U32 dValue{0};
    uint64_t srcDnMatrixStride = 0;
    uint64_t srcDValue = 0;
    cubesmith_record::U16 dstNzC0Stride{0};
    cubesmith_record::U16 dstNzNStride{0};
    cubesmith_record::U32 dstNzMatrixStride{0};
};

}  // namespace AscendC

namespace cubesmith_record {

void Copy(const Tensor& dst, const Tensor& src, const AscendC::DataCopyParams& params);
void Copy(const Tensor& dst, const Tensor& src, uint32_t count);
void Copy(const Tensor& dst, const Tensor& src, const AscendC::Nd2NzParams& params, bool smallC0);
void Copy(const Tensor& dst, const Tensor& src, const AscendC::Dn2NzParams& params, bool smallC0);
void CopyPad(const Tensor& dst, const Tensor& src, const AscendC::DataCopyParams& params,
             const AscendC::DataCopyPadParams& pad, AscendC::PaddingMode mode);
void CopyPad(const Tensor& dst, const Tensor& src, const AscendC::DataCopyExtParams& params,
             const AscendC::DataCopyPadParams& pad, AscendC::PaddingMode mode);

}  // namespace cubesmith_record

namespace AscendC {

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params)
{
    cubesmith_record::Copy(dst.recorded_, src.recorded_, params);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params)
{
    cubesmith_record::Copy(dst.recorded_, src.recorded_, params);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params)
{
    cubesmith_record::Copy(dst.recorded_, src.recorded_, params);
}

template <typename T, typename U>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params)
{
    cubesmith_record::Copy(dst.recorded_, src.recorded_, params);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const uint32_t count)
{
    cubesmith_record::Copy(dst.recorded_, src.recorded_, count);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t count)
{
    cubesmith_record::Copy(dst.recorded_, src.recorded_, count);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t count)
{
    cubesmith_record::Copy(dst.recorded_, src.recorded_, count);
}

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params)
{
    cubesmith_record::Copy(dst.recorded_, src.recorded_, params, enableSmallC0);
}

template <typename T>
void DataCopy(const LocalTensor<T>&, const LocalTensor<T>&, const Nd2NzParams&)
{
    cubesmith_record::Unsupported("`DataCopy` from UB with `Nd2NzParams`");
}

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params)
{
    cubesmith_record::Copy(dst.recorded_, src.recorded_, params, enableSmallC0);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& pad)
{
    cubesmith_record::CopyPad(dst.recorded_, src.recorded_, params, pad, mode);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<T>& pad)
{
    DataCopyPadParams untyped(pad.isPad, 0, 0, cubesmith_record::BitsOf(pad.paddingValue));
    untyped.leftPadding = pad.leftPadding;
    untyped.rightPadding = pad.rightPadding;
    cubesmith_record::CopyPad(dst.recorded_, src.recorded_, params, untyped, mode);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params)
{
    cubesmith_record::CopyPad(dst.recorded_, src.recorded_, params, {}, mode);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params)
{
    cubesmith_record::CopyPad(dst.recorded_, src.recorded_, params, {}, mode);
}

}  // namespace AscendC

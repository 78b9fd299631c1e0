// Copies out of L0C: Fixpipe, and DataCopy with DataCopyCO12DstParams.
#pragma once

#include "tensor.h"

namespace AscendC {

enum class CO2Layout : uint8_t { NZ = 0, ROW_MAJOR, COLUMN_MAJOR };
enum class ReluMode { NO_RELU = 0, NORMAL_RELU = 1, SCALAR_RELU = 2, VECTOR_RELU = 3 };
enum class ClipReluMode { NOCLIP_RELU = 0, CLIP_RELU = 1 };

struct FixpipeConfig {
    constexpr FixpipeConfig(CO2Layout layout) : format(layout), isToUB(false) {}
    constexpr FixpipeConfig(CO2Layout layout, bool toUB) : format(layout), isToUB(toUB) {}
    constexpr FixpipeConfig(CO2Layout layout, bool toUB, bool) : format(layout), isToUB(toUB) {}

    CO2Layout format;
    bool isToUB;
};

constexpr FixpipeConfig CFG_NZ(CO2Layout::NZ);
constexpr FixpipeConfig CFG_ROW_MAJOR(CO2Layout::ROW_MAJOR);
constexpr FixpipeConfig CFG_COLUMN_MAJOR(CO2Layout::COLUMN_MAJOR);

struct Nz2NdParams {
    Nz2NdParams() {}
    Nz2NdParams(uint16_t count, uint16_t src, uint32_t dst) : ndNum(count), srcNdStride(src), dstNdStride(dst) {}

    cubesmith_record::U16 ndNum{1};
    cubesmith_record::U16 srcNdStride{0};
    cubesmith_record::U32 dstNdStride{0};
};

struct Nz2DnParams {
    Nz2DnParams() {}
    Nz2DnParams(uint16_t count, uint16_t src, uint32_t dst, uint16_t srcC0)
        : dnNum(count), srcNzMatrixStride(src), dstDnMatrixStride(dst), srcNzC0Stride(srcC0) {}

    cubesmith_record::U16 dnNum{1};
    cubesmith_record::U16 srcNzMatrixStride{0};
    cubesmith_record::U32 dstDnMatrixStride{0};
    cubesmith_record::U16 srcNzC0Stride{0};
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    FixpipeParamsArch3510() {}
    FixpipeParamsArch3510(uint16_t n, uint16_t m, uint16_t src, uint32_t dst)
        : nSize(n), mSize(m), srcStride(src), dstStride(dst) {}

    ReluMode preReluMode = ReluMode::NO_RELU;
    ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
    uint64_t reluScalar;
    uint64_t vectorRelu;
    cubesmith_record::U16 nSize{0};
    cubesmith_record::U16 mSize{0};
    cubesmith_record::U16 srcStride{0};
    cubesmith_record::U32 dstStride{0};
    QuantMode_t quantPre = QuantMode_t::NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    cubesmith_record::U8 unitFlag{0};
    cubesmith_record::U8 dualDstCtl{0};
    bool subBlockId = false;
    Std::conditional_t<format == CO2Layout::NZ, uint8_t,
                       Std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>> params;
    bool isChannelSplit = false;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
    FixpipeParamsC310() {}
    FixpipeParamsC310(uint16_t n, uint16_t m, uint16_t src, uint32_t dst) : FixpipeParamsArch3510<format>(n, m, src, dst) {}
};

struct FixpipeParamsV220 {
    FixpipeParamsV220() {}
    FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t src, uint32_t dst, bool relu)
        : nSize(n), mSize(m), srcStride(src), dstStride(dst), reluEn(relu) {}
    FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t src, uint32_t dst, bool relu, QuantMode_t quant, int64_t scale,
                      uint16_t count, uint16_t srcNd, uint16_t dstNd, uint8_t flag)
        : FixpipeParamsV220(n, m, src, dst, relu, quant, scale, count, srcNd, dstNd, flag, false) {}
    FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t src, uint32_t dst, bool relu, QuantMode_t quant, int64_t scale,
                      uint16_t count, uint16_t srcNd, uint16_t dstNd, uint8_t flag, bool split)
        : nSize(n), mSize(m), srcStride(src), dstStride(dst), quantPre(quant), deqScalar(scale), ndNum(count),
          srcNdStride(srcNd), dstNdStride(dstNd), reluEn(relu), unitFlag(flag), isChannelSplit(split) {}

    cubesmith_record::U16 nSize{0};
    cubesmith_record::U16 mSize{0};
    cubesmith_record::U16 srcStride{0};
    cubesmith_record::U32 dstStride{0};
    QuantMode_t quantPre = QuantMode_t::NoQuant;
    uint64_t deqScalar = 0;
    cubesmith_record::U16 ndNum{1};
    cubesmith_record::U16 srcNdStride{0};
    cubesmith_record::U16 dstNdStride{0};
    bool reluEn = false;
    cubesmith_record::U8 unitFlag{0};
    bool isChannelSplit = false;
};

struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() {}
    DataCopyCO12DstParams(uint16_t n, uint16_t m, uint32_t dst, uint16_t src, QuantMode_t quant, uint8_t relu,
                          bool split, bool toNd)
        : nSize(n), mSize(m), dstStride(dst), srcStride(src), quantPre(quant), reluPre(relu), channelSplit(split),
          nz2ndEn(toNd) {}

    uint8_t sid = 0;
    cubesmith_record::U16 nSize{0};
    cubesmith_record::U16 mSize{0};
    cubesmith_record::U32 dstStride{0};
    cubesmith_record::U16 srcStride{0};
    cubesmith_record::U8 unitFlag{0};
    uint8_t clipReluPre = 0;
    uint8_t eltWiseOp = 0;
    QuantMode_t quantPre = QuantMode_t::NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;
};

}  // namespace AscendC

namespace cubesmith_record {

// `scales` is the tensor in L1 of the overloads that have one.
template <AscendC::CO2Layout format>
void CopyOut(const Tensor& dst, const Tensor& src, const AscendC::FixpipeParamsArch3510<format>& params, bool toUB,
             const Tensor* scales = nullptr);
void CopyOut(const Tensor& dst, const Tensor& src, const AscendC::FixpipeParamsV220& params, AscendC::CO2Layout format,
             const Tensor* scales = nullptr);
void CopyOut(const Tensor& dst, const Tensor& src, const AscendC::DataCopyCO12DstParams& params);
void ConfigureFixpipe(const Tensor* scales, bool clearUnitFlags);

template <typename Dst, typename Src>
constexpr bool FIXPIPE_CONVERTS =
    (IsIn<Src>(TYPES<float>) && IsIn<Dst>(FLOATS | INTEGERS_8 | TYPES<fp8_e4m3fn_t, hifloat8_t>)) ||
    (IsIn<Src>(TYPES<int32_t>) && IsIn<Dst>(INTEGERS_8 | TYPES<half, bfloat16_t, int32_t>));
template <typename Dst, typename Src>
constexpr bool COPY_CONVERTS = (IsIn<Src>(TYPES<float>) && IsIn<Dst>(FLOATS | INTEGERS_8)) ||
                               (IsIn<Src>(TYPES<int32_t>) && IsIn<Dst>(INTEGERS_8 | TYPES<half, int16_t, int32_t>));

}  // namespace cubesmith_record

namespace AscendC {

// The calls for one kind of destination. `toUB` is what the 3510 makes of the config.
#define CUBESMITH_COPIES_OUT(Destination, toUB)                                                                       \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                    \
    void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const FixpipeParamsArch3510<config.format>& params) \
    {                                                                                                                 \
        static_assert(cubesmith_record::FIXPIPE_CONVERTS<T, U>, "Fixpipe has no such conversion");                    \
        cubesmith_record::CopyOut(dst.recorded_, src.recorded_, params, toUB);                                        \
    }                                                                                                                 \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                    \
    void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& cbufWorkspace,    \
                 const FixpipeParamsArch3510<config.format>& params)                                                  \
    {                                                                                                                 \
        static_assert(cubesmith_record::FIXPIPE_CONVERTS<T, U>, "Fixpipe has no such conversion");                    \
        cubesmith_record::CopyOut(dst.recorded_, src.recorded_, params, toUB, &cbufWorkspace.recorded_);              \
    }                                                                                                                 \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                    \
    void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params)               \
    {                                                                                                                 \
        static_assert(cubesmith_record::FIXPIPE_CONVERTS<T, U>, "Fixpipe has no such conversion");                    \
        static_assert(config.format != CO2Layout::COLUMN_MAJOR, "column-major output needs FixpipeParamsArch3510");   \
        cubesmith_record::CopyOut(dst.recorded_, src.recorded_, params, config.format);                               \
    }                                                                                                                 \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t,             \
              typename Std::enable_if<Std::is_same<PrimT<S>, uint64_t>::value, bool>::type = true>                    \
    void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,           \
                 const FixpipeParamsV220& params)                                                                     \
    {                                                                                                                 \
        static_assert(cubesmith_record::FIXPIPE_CONVERTS<T, U>, "Fixpipe has no such conversion");                    \
        static_assert(config.format != CO2Layout::COLUMN_MAJOR, "column-major output needs FixpipeParamsArch3510");   \
        cubesmith_record::CopyOut(dst.recorded_, src.recorded_, params, config.format, &cbufWorkspace.recorded_);     \
    }                                                                                                                 \
    template <typename T, typename U>                                                                                 \
    void DataCopy(const Destination<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params)          \
    {                                                                                                                 \
        static_assert(cubesmith_record::COPY_CONVERTS<T, U>, "DataCopy has no such conversion; Fixpipe has more");    \
        cubesmith_record::CopyOut(dst.recorded_, src.recorded_, params);                                              \
    }

CUBESMITH_COPIES_OUT(GlobalTensor, false)
CUBESMITH_COPIES_OUT(LocalTensor, config.isToUB)

#undef CUBESMITH_COPIES_OUT

// ReLU's tensor matters only to the scaled ReLUs, which are refused where they are used.
template <typename T>
void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& quantPre, bool isUnitFlag = false)
{
    cubesmith_record::ConfigureFixpipe(&quantPre.recorded_, isUnitFlag);
}

template <typename T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false)
{
    cubesmith_record::ConfigureFixpipe(setRelu ? nullptr : &preData.recorded_, isUnitFlag);
}

void SetFixpipePreQuantFlag(uint64_t config);
void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride);

}  // namespace AscendC

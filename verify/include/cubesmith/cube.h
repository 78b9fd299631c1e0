// Loads into L0, Mmad and its modes.
#pragma once

#include "tensor.h"

namespace AscendC {

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

struct LoadData2DParams {
    LoadData2DParams() {}
    LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t stride, uint8_t id, uint16_t gap, bool transpose,
                     uint8_t mode)
        : startIndex(start), dstGap(gap), srcStride(stride), ifTranspose(transpose), repeatTimes(repeats), sid(id),
          addrMode(mode) {}

    cubesmith_record::U16 startIndex{0};
    cubesmith_record::U16 dstGap{0};
    cubesmith_record::U16 srcStride{0};
    bool ifTranspose = false;
    cubesmith_record::U8 repeatTimes{0};
    uint8_t sid = 0;
    uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
    LoadData2DParamsV2() {}
    LoadData2DParamsV2(uint32_t mStart, uint32_t kStart, uint16_t m, uint16_t k, int32_t src, uint16_t dst,
                       bool transpose, uint8_t id)
        : mStartPosition(mStart), kStartPosition(kStart), mStep(m), kStep(k), srcStride(src), dstStride(dst),
          ifTranspose(transpose), sid(id) {}

    cubesmith_record::U32 mStartPosition{0};
    cubesmith_record::U32 kStartPosition{0};
    cubesmith_record::U16 mStep{0};
    cubesmith_record::U16 kStep{0};
    cubesmith_record::I32 srcStride{0};
    cubesmith_record::U16 dstStride{0};
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2DMxParams {
    LoadData2DMxParams() {}
    LoadData2DMxParams(uint16_t xStart, uint16_t yStart, uint8_t x, uint8_t y, uint16_t src, uint16_t dst)
        : xStartPosition(xStart), yStartPosition(yStart), xStep(x), yStep(y), srcStride(src), dstStride(dst) {}

    cubesmith_record::U16 xStartPosition{0};
    cubesmith_record::U16 yStartPosition{0};
    cubesmith_record::U8 xStep{0};
    cubesmith_record::U8 yStep{0};
    cubesmith_record::U16 srcStride{0};
    cubesmith_record::U16 dstStride{0};
};

struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() {}
    LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap, uint16_t fracGap,
                              uint8_t mode)
        : startIndex(start), repeatTimes(repeats), srcStride(stride), dstGap(gap), dstFracGap(fracGap),
          addrMode(mode) {}
    LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap, uint16_t fracGap)
        : LoadData2dTransposeParams(start, repeats, stride, gap, fracGap, 0) {}

    cubesmith_record::U16 startIndex{0};
    cubesmith_record::U8 repeatTimes{0};
    cubesmith_record::U16 srcStride{0};
    cubesmith_record::U16 dstGap{0};
    cubesmith_record::U16 dstFracGap{0};
    uint8_t addrMode = 0;
};

struct LoadData2dTransposeParamsV2 {
    LoadData2dTransposeParamsV2() {}
    LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap, uint16_t dstFrac,
                                uint16_t srcFrac, uint8_t mode)
        : startIndex(start), repeatTimes(repeats), srcStride(stride), dstGap(gap), dstFracGap(dstFrac),
          srcFracGap(srcFrac), addrMode(mode) {}
    LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap, uint16_t dstFrac,
                                uint16_t srcFrac)
        : LoadData2dTransposeParamsV2(start, repeats, stride, gap, dstFrac, srcFrac, 0) {}

    cubesmith_record::U16 startIndex{0};
    cubesmith_record::U8 repeatTimes{0};
    cubesmith_record::U16 srcStride{0};
    cubesmith_record::U16 dstGap{0};
    cubesmith_record::U16 dstFracGap{0};
    cubesmith_record::U16 srcFracGap{0};
    uint8_t addrMode = 0;
};

struct MmadParams {
    MmadParams() {}
    MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool bias, int32_t offset, bool sparse,
               bool winogradA, bool winogradB)
        : m(rows), n(columns), k(depth), isBias(bias), fmOffset(offset), enSsparse(sparse), enWinogradA(winogradA),
          enWinogradB(winogradB) {}
    MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool source, bool initVal)
        : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixSource(source), cmatrixInitVal(initVal) {}

    cubesmith_record::U16 m{0};
    cubesmith_record::U16 n{0};
    cubesmith_record::U16 k{0};
    bool isBias = false;
    int32_t fmOffset = 0;
    bool enSsparse = false;
    bool enWinogradA = false;
    bool enWinogradB = false;
    cubesmith_record::U8 unitFlag{0};
    bool kDirectionAlign = false;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
    bool disableGemv = false;
};

template <typename T>
struct InitConstValueParams {
    InitConstValueParams() {}
    InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
    InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}

    cubesmith_record::U16 repeatTimes{0};
    cubesmith_record::U16 blockNum{0};
    cubesmith_record::U16 dstGap{0};
    T initValue{};
};

}  // namespace AscendC

namespace cubesmith_record {

void Load(const Tensor& dst, const Tensor& src, const AscendC::LoadData2DParams& params);
void Load(const Tensor& dst, const Tensor& src, const AscendC::LoadData2DParamsV2& params);
void Load(const Tensor& dst, const Tensor& src, const AscendC::LoadData2dTransposeParams& params);
void Load(const Tensor& dst, const Tensor& src, const AscendC::LoadData2dTransposeParamsV2& params);
void Load(const Tensor& dst, const Tensor& scales, const AscendC::LoadData2DMxParams& params);
void Multiply(const Tensor& c, const Tensor& a, const Tensor& b, const Tensor* bias, const AscendC::MmadParams& params,
              bool mx = false);
void Fill(const Tensor& dst, U16 repeatTimes, U16 blockNum, U16 dstGap, uint64_t bits);

template <typename T>
constexpr bool IS_MX_FP8 = AscendC::SupportType<T, AscendC::mx_fp8_e4m3_t, AscendC::mx_fp8_e5m2_t>();
// Whether plain `Mmad` applies scales, and whether `MmadMx` takes the types.
template <typename A, typename B>
constexpr bool IMPLIES_MX = (IsIn<A>(FP4) && IsIn<B>(FP4)) || (IS_MX_FP8<A> && IS_MX_FP8<B>);
template <typename C, typename A, typename B>
constexpr bool ALLOWS_MX = IsIn<C>(TYPES<float>) && !IS_MX_FP8<A> && !IS_MX_FP8<B> &&
                           ((IsIn<A>(FP4) && IsIn<B>(FP4)) || (IsIn<A>(FP8) && IsIn<B>(FP8)));
template <typename T>
constexpr bool TRANSPOSES = IsIn<T>(FLOATS | INTEGERS_8 | INTEGERS_32);
template <typename T>
constexpr bool LOADS = TRANSPOSES<T> || IsIn<T>(INTEGERS_16);
template <typename T>
constexpr bool LOADS_V2 = IsIn<T>(FLOATS | FP4 | FP8 | TYPES<hifloat8_t> | INTEGERS_8 | INTEGERS_32) && !IS_MX_FP8<T>;

}  // namespace cubesmith_record

namespace AscendC {

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params)
{
    static_assert(cubesmith_record::LOADS<T>, "LoadData2DParams does not take this type");
    cubesmith_record::Load(dst.recorded_, src.recorded_, params);
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params)
{
    cubesmith_record::Load(dst.recorded_, src.recorded_, params);
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& params)
{
    static_assert(cubesmith_record::LOADS_V2<T>, "LoadData2DParamsV2 does not take this type");
    cubesmith_record::Load(dst.recorded_, src.recorded_, params);
}

template <typename T, typename U = T>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& srcMx,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& mxParams)
{
    using namespace cubesmith_record;
    static_assert(IsIn<T>(FP4 | FP8) && !IS_MX_FP8<T> && ELEMENT<T> == ELEMENT<U>, "MX scales go with fp4 or fp8");
    Load(dst.recorded_, src.recorded_, params);
    Load(dst.recorded_, srcMx.recorded_, mxParams);
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParamsV2& params)
{
    cubesmith_record::Load(dst.recorded_, src.recorded_, params);
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params)
{
    static_assert(cubesmith_record::TRANSPOSES<T>, "LoadDataWithTranspose does not take this type");
    cubesmith_record::Load(dst.recorded_, src.recorded_, params);
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParamsV2& params)
{
    static_assert(cubesmith_record::TRANSPOSES<T>, "LoadDataWithTranspose does not take this type");
    cubesmith_record::Load(dst.recorded_, src.recorded_, params);
}

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params)
{
    cubesmith_record::Multiply(dst.recorded_, fm.recorded_, filter.recorded_, nullptr, params,
                               cubesmith_record::IMPLIES_MX<U, S>);
}

template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const LocalTensor<V>& bias,
          const MmadParams& params)
{
    cubesmith_record::Multiply(dst.recorded_, fm.recorded_, filter.recorded_, &bias.recorded_, params,
                               cubesmith_record::IMPLIES_MX<U, S>);
}

template <typename T, typename U, typename S>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params)
{
    static_assert(cubesmith_record::ALLOWS_MX<T, U, S>, "MmadMx multiplies fp4 by fp4 or fp8 by fp8, into float");
    cubesmith_record::Multiply(dst.recorded_, fm.recorded_, filter.recorded_, nullptr, params, true);
}

template <typename T, typename U, typename S, typename V>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const LocalTensor<V>& bias,
            const MmadParams& params)
{
    static_assert(cubesmith_record::ALLOWS_MX<T, U, S>, "MmadMx multiplies fp4 by fp4 or fp8 by fp8, into float");
    cubesmith_record::Multiply(dst.recorded_, fm.recorded_, filter.recorded_, &bias.recorded_, params, true);
}

template <typename T, typename U = PrimT<T>, typename Std::enable_if<Std::is_same<PrimT<T>, U>::value, bool>::type = true>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params)
{
    cubesmith_record::Fill(dst.recorded_, params.repeatTimes, params.blockNum, params.dstGap,
                           cubesmith_record::BitsOf(params.initValue));
}

template <typename T, typename U = PrimT<T>, typename Std::enable_if<Std::is_same<PrimT<T>, U>::value, bool>::type = true>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) { Fill(dst, params); }

template <typename T>
void Fill(GlobalTensor<T>&, const uint64_t, const T) { cubesmith_record::Unsupported("`Fill` of a tensor in GM"); }

void SetHF32Mode(HF32Mode mode);
void SetHF32Mode(bool hf32Mode);
void SetHF32TransMode(HF32TransMode mode);
void SetHF32TransMode(bool hf32TransMode);
void SetMMRowMajor();
void SetMMColumnMajor();
void SetMMLayoutTransform(bool mmLayoutMode);

}  // namespace AscendC

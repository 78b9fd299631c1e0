// The convolution loads. With a 1 x 1 filter they move a plain matrix, and matmul kernels use them so.
#pragma once

#include "tensor.h"

namespace AscendC {

enum class FmatrixMode : uint8_t { FMATRIX_LEFT = 0, FMATRIX_RIGHT = 1 };

struct IsResetLoad3dConfig {
    constexpr IsResetLoad3dConfig(bool setsFMatrix, bool setsPadding) : isSetFMatrix(setsFMatrix), isSetPadding(setsPadding) {}

    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

struct LoadDataRepeatParamWithStride {
    LoadDataRepeatParamWithStride() {}
    LoadDataRepeatParamWithStride(uint16_t stride, uint8_t times, uint8_t mode, uint16_t dst)
        : repeatStride(stride), repeatTime(times), repeatMode(mode), dstStride(dst) {}

    cubesmith_record::U16 repeatStride{0};
    cubesmith_record::U8 repeatTime{1};
    uint8_t repeatMode = 0;
    cubesmith_record::U16 dstStride{0};
};

}  // namespace AscendC

namespace cubesmith_record {

// The fields of LoadData3DParamsV2 that do not depend on its type.
struct Window {
    uint8_t padList[AscendC::PAD_SIZE] = {};
    U16 l1H{0};
    U16 l1W{0};
    U16 channelSize{0};
    U16 kExtension{0};
    U16 mExtension{0};
    U16 kStartPt{0};
    U16 mStartPt{0};
    uint8_t strideW = 1;
    uint8_t strideH = 1;
    uint8_t filterW = 1;
    uint8_t filterH = 1;
    uint8_t dilationFilterW = 1;
    uint8_t dilationFilterH = 1;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
};

void Load(const Tensor& dst, const Tensor& src, const Window& params, bool setsMap, bool withStride);

}  // namespace cubesmith_record

namespace AscendC {

template <typename T>
struct LoadData3DParamsV2 : cubesmith_record::Window {
    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t h, uint16_t w, uint16_t channels, uint16_t k, uint16_t m,
                       uint16_t kStart, uint16_t mStart, uint8_t stepW, uint8_t stepH, uint8_t sizeW, uint8_t sizeH,
                       uint8_t dilationW, uint8_t dilationH, bool transpose, bool smallK, T pad)
        : LoadData3DParamsV2(pads, h, w, channels, k, m, kStart, mStart, stepW, stepH, sizeW, sizeH, dilationW, dilationH,
                             transpose, smallK, pad, false, false, false) {}
    LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t h, uint16_t w, uint16_t channels, uint16_t k, uint16_t m,
                       uint16_t kStart, uint16_t mStart, uint8_t stepW, uint8_t stepH, uint8_t sizeW, uint8_t sizeH,
                       uint8_t dilationW, uint8_t dilationH, bool transpose, bool smallK, T pad, bool wide, bool tall,
                       bool rightMap)
        : Window{{pads[0], pads[1], pads[2], pads[3]}, U16(h), U16(w), U16(channels), U16(k), U16(m), U16(kStart),
                 U16(mStart), stepW, stepH, sizeW, sizeH, dilationW, dilationH, transpose, smallK, wide, tall, rightMap},
          padValue(pad) {}

    T padValue{};

private:
    using U16 = cubesmith_record::U16;
};

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<T>& params)
{
    cubesmith_record::Load(dst.recorded_, src.recorded_, params, config.isSetFMatrix, false);
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<T>& params)
{
    cubesmith_record::Load(dst.recorded_, src.recorded_, params, config.isSetFMatrix, true);
}

void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& fmatrixMode);
void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& repeatParams);

// The value matters only to a padded load, which is refused where it is used.
template <typename T>
void SetLoadDataPaddingValue(const T) {}

}  // namespace AscendC

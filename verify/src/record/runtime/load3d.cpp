// The convolution loads, where they amount to a load of whole fractals.
#include "runtime.h"

using namespace AscendC;

namespace cubesmith_record {

void Load(const Tensor& dst, const Tensor& src, const Window& p, bool setsMap, bool withStride)
{
    if (setsMap) SetFmatrix(FIELD(p, l1H), FIELD(p, l1W), p.padList, FmatrixMode::FMATRIX_LEFT);
    if (!state.map.isSet) return RaiseError("mode", "with `isSetFMatrix` false, this load needs an earlier `SetFmatrix`");
    if (withStride && !state.repeat.isSet) {
        return RaiseError("mode", "`LoadDataWithStride` needs an earlier `SetLoadDataRepeatWithStride`");
    }
    const uint32_t rows = state.map.rows, channels = FIELD(p, channelSize);
    const uint32_t top = FIELD(p, mStartPt), height = FIELD(p, mExtension);
    const uint32_t left = FIELD(p, kStartPt), width = FIELD(p, kExtension);
    const uint32_t repeats = withStride ? state.repeat.times : 1;
    if (rows == 0 || channels == 0 || height == 0 || width == 0 || repeats == 0) return;

    const bool isPointwise = p.filterW == 1 && p.filterH == 1 && !p.filterSizeW && !p.filterSizeH && p.strideW == 1 &&
                             p.strideH == 1 && !state.map.isPadded;
    if (!isPointwise) Unsupported("a convolution load with a filter, a stride or padding");
    if (repeats > 1 || p.fMatrixCtrl) Unsupported("a convolution load with repeats or `fMatrixCtrl`");
    const uint32_t c0 = ONE_BLK_SIZE / BytesOf(src.element);
    const bool transposes = p.enTranspose || MemoryOf(dst) == Hardware::L0B;
    const bool isWhole = rows % BLOCK_CUBE == 0 && top % BLOCK_CUBE == 0 && channels % c0 == 0 && left % c0 == 0 &&
                         (height % BLOCK_CUBE == 0 || !transposes);
    if (!isWhole || top + height > rows || left + width > channels) {
        Unsupported("a convolution load of anything but whole fractals of its feature map");
    }
    // The plain call derives its stride from `enTranspose`, even into L0B, which always transposes.
    const uint32_t dstStride = withStride ? state.repeat.dstStride : DivCeil(p.enTranspose ? width : height, BLOCK_CUBE);
    Issue(CUBE, LOAD_DATA " is_3d=true",
          {Operand(dst), Operand(src), top / BLOCK_CUBE, left / c0, DivCeil(height, BLOCK_CUBE), DivCeil(width, c0),
           rows / BLOCK_CUBE, dstStride, transposes});
}

}  // namespace cubesmith_record

void AscendC::SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& fmatrixMode)
{
    // Only a load with `fMatrixCtrl` reads the other map.
    if (fmatrixMode != FmatrixMode::FMATRIX_LEFT) return;
    cubesmith_record::state.map = {true, (padList[0] | padList[1] | padList[2] | padList[3]) != 0, uint32_t{l1H} * l1W};
}

void AscendC::SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& p)
{
    using namespace cubesmith_record;
    state.repeat = {true, FIELD(p, repeatTime), FIELD(p, dstStride)};
}

// Loads into L0, and `mad`.
#include "device/cube.h"

#include "decode.h"

namespace cubesmith_record {
namespace {

Element& LastLoaded(Space space) { return state.builtins.loaded[space == Space::L0B]; }

bool HasNibbles(Element element) { return element == Element::E2M1 || element == Element::E1M2; }

// The name of the built-in, not the pointer's type, says whether it transposes nibbles.
void LoadFractals(Pointer dst, Pointer src, bool nibbles, Wide mStart, Wide kStart, Wide mStep, Wide kStep, Wide srcStride,
                  Wide dstStride, bool transposes)
{
    if (HasNibbles(src.element) != nibbles) dst.element = src.element = nibbles ? Element::E2M1 : Element::U8;
    AscendC::LoadData2DParamsV2 params;
    params.mStartPosition = mStart;
    params.kStartPosition = kStart;
    params.mStep = mStep;
    params.kStep = kStep;
    params.srcStride = srcStride;
    params.dstStride = dstStride;
    params.ifTranspose = transposes;
    LastLoaded(dst.space) = dst.element;
    Load(TensorAt(dst), TensorAt(src), params);
}

void LoadScales(Space space, uint64_t dst, Pointer src, Wide xStart, Wide yStart, Wide xStep, Wide yStep, Wide srcStride,
                Wide dstStride)
{
    constexpr uint64_t DATA_BYTES_PER_SCALE_BYTE = 16;
    AscendC::LoadData2DMxParams params;
    params.xStartPosition = xStart;
    params.yStartPosition = yStart;
    params.xStep = xStep;
    params.yStep = yStep;
    params.srcStride = srcStride;
    params.dstStride = dstStride;
    src.element = Element::E8M0;
    Load(TensorAt({space, dst * DATA_BYTES_PER_SCALE_BYTE, LastLoaded(space)}), TensorAt(src), params);
}

void LoadWindow(const Pointer& dst, const Pointer& src, CUBESMITH_WINDOW)
{
    Window window;
    window.kExtension = width;
    window.mExtension = height;
    window.kStartPt = left;
    window.mStartPt = top;
    window.channelSize = channels;
    window.strideW = strideW;
    window.strideH = strideH;
    window.filterW = filterW;
    window.filterH = filterH;
    window.dilationFilterW = dilationW;
    window.dilationFilterH = dilationH;
    window.filterSizeW = wideFilter;
    window.filterSizeH = tallFilter;
    window.enTranspose = transposes;
    window.fMatrixCtrl = rightMap;
    Load(TensorAt(dst), TensorAt(src), window, false, true);
}

void Accumulate(bool mx, InL0C c, InL0A a, InL0B b, Wide m, Wide k, Wide n, Wide unitFlag, bool noGemv, bool fromBias,
                bool fromZero)
{
    AscendC::MmadParams params(0, 0, 0, 0, fromBias, fromZero);
    params.m = m;
    params.n = n;
    params.k = k;
    params.unitFlag = unitFlag;
    params.disableGemv = noGemv;
    const Tensor bias = TensorAt({Space::BT, c.address >> 32, c.element});
    Multiply(TensorAt(c), TensorAt(a), TensorAt(b), fromBias ? &bias : nullptr, params, mx);
}

void AccumulatePacked(bool mx, InL0C c, InL0A a, InL0B b, uint64_t packed)
{
    Accumulate(mx, c, a, b, Bits(packed, 0, 12), Bits(packed, 12, 12), Bits(packed, 24, 12), Bits(packed, 55, 2),
               Bits(packed, 61, 1), Bits(packed, 62, 1), Bits(packed, 63, 1));
}

}  // namespace

inline namespace builtins {

#define LOAD(name, Destination, nibbles)                                                                                \
    void name(Destination dst, InL1 src, Wide mStart, Wide kStart, Wide mStep, Wide kStep, Wide srcStride,             \
              Wide dstStride, bool transposes)                                                                          \
    {                                                                                                                   \
        LoadFractals(dst, src, nibbles, mStart, kStart, mStep, kStep, srcStride, dstStride, transposes);                \
    }                                                                                                                   \
    void name(Destination dst, InL1 src, uint64_t window, uint64_t strides, bool transposes)                            \
    {                                                                                                                   \
        LoadFractals(dst, src, nibbles, Bits(window, 0, 16), Bits(window, 16, 16), Bits(window, 32, 8),                 \
                     Bits(window, 40, 8), static_cast<int16_t>(strides), Bits(strides, 16, 16), transposes);            \
    }

LOAD(load_cbuf_to_ca, InL0A, false)
LOAD(load_cbuf_to_cb, InL0B, false)
LOAD(load_cbuf_to_ca_s4, InL0A, true)
LOAD(load_cbuf_to_cb_s4, InL0B, true)

#undef LOAD

void load_cbuf_to_cb_transpose(InL0B dst, InL1 src, Wide start, Wide repeats, Wide srcStride, Wide dstGap, bool descends,
                               Wide dstFractalGap, Wide srcFractalGap)
{
    if (descends) Unsupported("`load_cbuf_to_cb_transpose` with falling addresses");
    AscendC::LoadData2dTransposeParamsV2 params;
    params.startIndex = start;
    params.repeatTimes = repeats;
    params.srcStride = srcStride;
    params.dstGap = dstGap;
    params.dstFracGap = dstFractalGap;
    params.srcFracGap = srcFractalGap;
    Load(TensorAt(dst), TensorAt(src), params);
}

void load_cbuf_to_ca_mx(uint64_t dst, InL1 src, Wide xStart, Wide yStart, Wide xStep, Wide yStep, Wide srcStride,
                        Wide dstStride)
{
    LoadScales(Space::L0A, dst, src, xStart, yStart, xStep, yStep, srcStride, dstStride);
}

void load_cbuf_to_cb_mx(uint64_t dst, InL1 src, Wide xStart, Wide yStart, Wide xStep, Wide yStep, Wide srcStride,
                        Wide dstStride)
{
    LoadScales(Space::L0B, dst, src, xStart, yStart, xStep, yStep, srcStride, dstStride);
}

#define LOAD_WINDOW(name, Destination)                                                                             \
    void name(Destination dst, InL1 src, CUBESMITH_WINDOW)                                                         \
    {                                                                                                              \
        LoadWindow(dst, src, width, height, left, top, strideW, strideH, filterW, filterH, dilationW, dilationH,   \
                   wideFilter, tallFilter, transposes, rightMap, channels);                                        \
    }                                                                                                              \
    void name(Destination, InL1, uint64_t, uint64_t) { Unsupported("the packed form of `" #name "`"); }

LOAD_WINDOW(img2colv2_cbuf_to_ca, InL0A)
LOAD_WINDOW(img2colv2_cbuf_to_cb, InL0B)

#undef LOAD_WINDOW

void mad(InL0C c, InL0A a, InL0B b, Wide m, Wide k, Wide n, Wide unitFlag, bool noGemv, bool fromBias, bool fromZero)
{
    Accumulate(false, c, a, b, m, k, n, unitFlag, noGemv, fromBias, fromZero);
}

void mad_mx(InL0C c, InL0A a, InL0B b, Wide m, Wide k, Wide n, Wide unitFlag, bool noGemv, bool fromBias, bool fromZero)
{
    Accumulate(true, c, a, b, m, k, n, unitFlag, noGemv, fromBias, fromZero);
}

void mad(InL0C c, InL0A a, InL0B b, uint64_t packed) { AccumulatePacked(false, c, a, b, packed); }
void mad_mx(InL0C c, InL0A a, InL0B b, uint64_t packed) { AccumulatePacked(true, c, a, b, packed); }

}  // namespace builtins
}  // namespace cubesmith_record

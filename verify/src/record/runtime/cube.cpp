// Loads into L0 and Mmad. The older load calls become the one instruction that the 3510 has.
#include "runtime.h"

using namespace AscendC;

namespace cubesmith_record {
namespace {

constexpr uint64_t FRACTAL_BYTES = 512;

Tensor Skip(Tensor tensor, uint64_t fractals)
{
    tensor.address = static_cast<uint32_t>(tensor.address + fractals * FRACTAL_BYTES);
    return tensor;
}

}  // namespace

void Load(const Tensor& dst, const Tensor& src, const LoadData2DParamsV2& p)
{
    if (MemoryOf(src) == Hardware::GM && MemoryOf(dst) == Hardware::L1) Unsupported("`LoadData` from GM to L1");
    Issue(CUBE, LOAD_DATA,
          {Operand(dst), Operand(src), FIELD(p, mStartPosition), FIELD(p, kStartPosition), FIELD(p, mStep),
           FIELD(p, kStep), FIELD(p, srcStride), FIELD(p, dstStride), p.ifTranspose});
}

void Load(const Tensor& dst, const Tensor& scales, const LoadData2DMxParams& p)
{
    Issue(CUBE,
          "LoadMxScales dst=%t src=%t x_start_position=%u y_start_position=%u x_step=%u y_step=%u src_stride=%u dst_stride=%u",
          {Operand(dst), Operand(scales), FIELD(p, xStartPosition), FIELD(p, yStartPosition), FIELD(p, xStep),
           FIELD(p, yStep), FIELD(p, srcStride), FIELD(p, dstStride)});
}

// As the vendor's header lowers it: `startIndex` becomes a K position, and so counts in strides,
// and a transposing load into L0B goes a fractal at a time and ignores it.
void Load(const Tensor& dst, const Tensor& src, const LoadData2DParams& p)
{
    const uint16_t repeats = FIELD(p, repeatTimes);
    const int16_t srcStride = FIELD(p, srcStride);
    const uint16_t dstStride = FIELD(p, dstGap) + 1;
    if (p.ifTranspose && MemoryOf(dst) == Hardware::L0B) {
        for (uint32_t i = 0; i < repeats; ++i) {
            Load(Skip(dst, i * dstStride), src, LoadData2DParamsV2(0, i, 1, 1, srcStride, dstStride, true, 0));
        }
    } else {
        Load(dst, src, LoadData2DParamsV2(0, FIELD(p, startIndex), 1, repeats, srcStride, dstStride, p.ifTranspose, 0));
    }
}

void Load(const Tensor& dst, const Tensor& src, const LoadData2dTransposeParams& p)
{
    // This form counts in squares, which are two fractals unless an element has two bytes.
    const int fractals = BytesOf(src.element) == 2 ? 1 : 2;
    Load(dst, src,
         LoadData2dTransposeParamsV2(FIELD(p, startIndex) * fractals, FIELD(p, repeatTimes), FIELD(p, srcStride) * fractals,
                                     FIELD(p, dstGap), FIELD(p, dstFracGap), 0));
}

// Each repeat transposes one square.
void Load(const Tensor& dst, const Tensor& src, const LoadData2dTransposeParamsV2& p)
{
    if (MemoryOf(dst) == Hardware::L0A) {
        RaiseError("bad-operand", "the 3510 has no `LoadDataWithTranspose` into L0A; use `LoadData` with `ifTranspose`");
        return;
    }
    // A square of bytes is two fractals high, and `LoadData` keeps those together.
    const bool tall = BytesOf(src.element) == 1;
    if (tall && (p.srcFracGap != 0 || p.dstFracGap != 0)) Unsupported("`LoadDataWithTranspose` of bytes with gaps inside a square");
    const bool wide = BytesOf(src.element) == 4;
    const LoadData2DParamsV2 square(0, 0, tall ? 2 : 1, wide ? 2 : 1, wide ? FIELD(p, srcFracGap) + 1 : 1,
                                    wide ? FIELD(p, dstFracGap) + 1 : 1, true, 0);
    for (uint64_t i = 0, repeats = FIELD(p, repeatTimes); i < repeats; ++i) {
        Load(Skip(dst, i * (FIELD(p, dstGap) + 1)), Skip(src, FIELD(p, startIndex) + i * FIELD(p, srcStride)), square);
    }
}

#define MMAD_FIELDS \
    " m=%u n=%u k=%u unit_flag=%u cmatrix_init_val=%b cmatrix_source=%b disable_gemv=%b is_bias=%b k_direction_align=%b mx=%b"

void Multiply(const Tensor& c, const Tensor& a, const Tensor& b, const Tensor* bias, const MmadParams& p, bool mx)
{
    if (bias != nullptr && MemoryOf(*bias) == Hardware::L0C && bias->address != c.address) {
        Unsupported("`Mmad` with a bias in another tile of L0C");
    }
    Issue(CUBE, bias != nullptr ? "Mmad c=%t a=%t b=%t" MMAD_FIELDS " bias=%t" : "Mmad c=%t a=%t b=%t" MMAD_FIELDS,
          {Operand(c), Operand(a), Operand(b), FIELD(p, m), FIELD(p, n), FIELD(p, k), FIELD(p, unitFlag),
           p.cmatrixInitVal, p.cmatrixSource, p.disableGemv, p.isBias, p.kDirectionAlign, mx,
           bias != nullptr ? Operand(*bias) : 0});
}

void Fill(const Tensor& dst, U16 repeatTimes, U16 blockNum, U16 dstGap, uint64_t bits)
{
    Issue(CUBE, "Fill dst=%t repeat_times=%u block_num=%u dst_gap=%u value_bits=%u",
          {Operand(dst), Read(repeatTimes, "repeatTimes"), Read(blockNum, "blockNum"), Read(dstGap, "dstGap"), bits});
}

}  // namespace cubesmith_record

// DataCopy and DataCopyPad.
#include "runtime.h"

using namespace AscendC;

namespace cubesmith_record {
namespace {

// Copies between L1 and UB cross cores. They are recorded on the core that owns the source.
Unit UnitOf(const Tensor& dst, const Tensor& src)
{
    if (MemoryOf(src) == Hardware::L1 && MemoryOf(dst) == Hardware::GM) NoteUnitFlagOrL1ToGm(true);
    const Hardware owner = MemoryOf(src) == Hardware::GM ? MemoryOf(dst) : MemoryOf(src);
    return owner == Hardware::UB ? VECTOR : CUBE;
}

void CheckPlainNz(const Tensor& dst, bool smallC0)
{
    if (smallC0) Unsupported("`DataCopy` with `enableSmallC0`");
    if (dst.isSet && MemoryOf(dst) == Hardware::UB) Unsupported("`DataCopy` from ND in GM to NZ in UB");
}

template <typename Params>
void IssuePad(const Tensor& dst, const Tensor& src, const Params& p, const DataCopyPadParams& pad, PaddingMode mode)
{
    const bool repeats = p.blockCount > 1;
    Issue(UnitOf(dst, src),
          "DataCopyPad dst=%t src=%t block_count=%u block_len=%u src_stride=%d dst_stride=%d compact=%b is_pad=%b "
          "left_padding=%u right_padding=%u padding_bits=%u",
          {Operand(dst), Operand(src), FIELD(p, blockCount), FIELD(p, blockLen), FIELD_IF(repeats, p, srcStride),
           FIELD_IF(repeats, p, dstStride), mode == PaddingMode::Compact, pad.isPad, FIELD(pad, leftPadding),
           FIELD(pad, rightPadding), pad.paddingValue});
}

}  // namespace

void LoadFixpipeScales(const Tensor& dst, const Tensor& src, uint64_t bytes)
{
    const uint64_t blocks = (bytes + FIXPIPE_BUFFER_UNIT - 1) / FIXPIPE_BUFFER_UNIT * (FIXPIPE_BUFFER_UNIT / ONE_BLK_SIZE);
    Issue(CUBE, "DataCopy dst=%t src=%t block_count=1 block_len=%u src_gap=0 dst_gap=0",
          {Operand(dst), Operand(src), Narrow<uint16_t>(blocks, "blockLen")});
}

void Copy(const Tensor& dst, const Tensor& src, const DataCopyParams& p)
{
    const bool repeats = p.blockCount > 1;
    if (MemoryOf(dst) == Hardware::FIXBUF) {
        // The vendor's page and its header disagree on what the gaps mean here.
        if (repeats) Unsupported("`DataCopy` of several runs to the Fixpipe buffer");
        if (p.blockCount == 1) LoadFixpipeScales(dst, src, FIELD(p, blockLen) * FIXPIPE_BUFFER_UNIT);
        return;
    }
    Issue(UnitOf(dst, src),
          MemoryOf(dst) == Hardware::BIAS ? "LoadBias dst=%t src=%t block_count=%u block_len=%u src_gap=%u dst_gap=%u"
                                          : "DataCopy dst=%t src=%t block_count=%u block_len=%u src_gap=%u dst_gap=%u",
          {Operand(dst), Operand(src), FIELD(p, blockCount), FIELD(p, blockLen), FIELD_IF(repeats, p, srcGap),
           FIELD_IF(repeats, p, dstGap)});
}

void Copy(const Tensor& dst, const Tensor& src, uint32_t count)
{
    // Only the copies from and to GM count 4-bit elements in nibbles.
    const bool hasNibbles = (src.element == Element::E2M1 || src.element == Element::E1M2) &&
                            (MemoryOf(src) == Hardware::GM || MemoryOf(dst) == Hardware::GM);
    const uint32_t unit = MemoryOf(dst) == Hardware::FIXBUF ? FIXPIPE_BUFFER_UNIT : ONE_BLK_SIZE;
    const uint32_t perBlock = unit / BytesOf(src.element) * (hasNibbles ? 2 : 1);
    if (count % perBlock != 0) {
        RaiseWarning("bad-operand", "`DataCopy` moves whole %u-byte blocks, so it copies %u of these %u elements", unit,
                     count / perBlock * perBlock, count);
    }
    Copy(dst, src, DataCopyParams(1, Narrow<uint16_t>(count / perBlock, "blockLen"), 0, 0));
}

#define TO_NZ_FIELDS                                                                                          \
    " dst=%t src=%t nd_num=%u n_value=%u d_value=%u src_nd_matrix_stride=%u src_d_value=%u dst_nz_c0_stride=%u " \
    "dst_nz_n_stride=%u dst_nz_matrix_stride=%u"

void Copy(const Tensor& dst, const Tensor& src, const Nd2NzParams& p, bool smallC0)
{
    CheckPlainNz(dst, smallC0);
    Issue(CUBE, "Nd2Nz" TO_NZ_FIELDS,
          {Operand(dst), Operand(src), FIELD(p, ndNum), FIELD(p, nValue), FIELD(p, dValue), p.srcNdMatrixStride,
           p.srcDValue, FIELD(p, dstNzC0Stride), FIELD(p, dstNzNStride), FIELD_IF(p.ndNum > 1, p, dstNzMatrixStride)});
}

void Copy(const Tensor& dst, const Tensor& src, const Dn2NzParams& p, bool smallC0)
{
    CheckPlainNz(dst, smallC0);
    Issue(CUBE, "Dn2Nz" TO_NZ_FIELDS,
          {Operand(dst), Operand(src), FIELD(p, dnNum), FIELD(p, nValue), FIELD(p, dValue), p.srcDnMatrixStride,
           p.srcDValue, FIELD(p, dstNzC0Stride), FIELD(p, dstNzNStride), FIELD_IF(p.dnNum > 1, p, dstNzMatrixStride)});
}

void CopyPad(const Tensor& dst, const Tensor& src, const DataCopyParams& p, const DataCopyPadParams& pad, PaddingMode mode)
{
    IssuePad(dst, src, p, pad, mode);
}

void CopyPad(const Tensor& dst, const Tensor& src, const DataCopyExtParams& p, const DataCopyPadParams& pad, PaddingMode mode)
{
    IssuePad(dst, src, p, pad, mode);
}

}  // namespace cubesmith_record

// Every copy out of L0C, reduced to one instruction.
#include "runtime.h"

using namespace AscendC;

namespace cubesmith_record {
namespace {

using Params = FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR>;

const char* NameOf(QuantMode_t mode)
{
    switch (mode) {
        case NoQuant: return "NoQuant";
        case F322F16: return "F322F16";
        case F322BF16: return "F322BF16";
        default: ScaledCopyOut();
    }
}

#define FIXPIPE                                                                                                        \
    "Fixpipe dst=%t src=%t layout=%s n_size=%u m_size=%u src_stride=%u dst_stride=%u quant_pre=%s relu_en=%b "          \
    "unit_flag=%u nd_num=%u src_nd_stride=%u dst_nd_stride=%u dual_dst_ctl=%u sub_block_id=%b is_channel_split=%b"

// The matrix count and strides come from the core's register, as on the device.
template <CO2Layout any>
void IssueCopy(const Tensor& dst, const Tensor& src, CO2Layout layout, const FixpipeParamsArch3510<any>& p, uint64_t srcNzC0Stride)
{
    if (!IsFloat(src.element)) Unsupported("a copy of integers out of L0C");
    const bool toNz = layout == CO2Layout::NZ;
    const bool toDn = layout == CO2Layout::COLUMN_MAJOR;
    const bool toUB = MemoryOf(dst) == Hardware::UB;
    Issue(CUBE, toDn ? FIXPIPE " src_nz_c0_stride=%u" : FIXPIPE,
          {Operand(dst), Operand(src), Text(toNz ? "NZ" : toDn ? "DN" : "ND"), FIELD(p, nSize), FIELD(p, mSize),
           FIELD(p, srcStride), FIELD(p, dstStride), Text(NameOf(p.quantPre)), p.reluEn, FIELD(p, unitFlag),
           toNz ? 1u : state.matrices.count, toNz ? 0u : state.matrices.srcStride, toNz ? 0u : state.matrices.dstStride,
           toUB ? FIELD(p, dualDstCtl) : 0, toUB && p.subBlockId, MemoryOf(dst) == Hardware::GM && p.isChannelSplit,
           srcNzC0Stride});
}

template <typename Matrices>
void SetMatrices(const Matrices& p)
{
    SetFixpipeNz2ndFlag(FIELD(p, ndNum), FIELD_IF(p.ndNum > 1, p, srcNdStride), FIELD_IF(p.ndNum > 1, p, dstNdStride));
}

// The vendor's `Fixpipe` puts a barrier before its copy. Its `DataCopy` from L0C does not.
void BarrierBeforeCopy() { Issue(CUBE, "PipeBarrier pipe=FIX", {}); }

template <typename Older>
Params SharedFields(const Older& p)
{
    Params params;
    params.nSize = p.nSize;
    params.mSize = p.mSize;
    params.srcStride = p.srcStride;
    params.dstStride = p.dstStride;
    params.quantPre = p.quantPre;
    params.unitFlag = p.unitFlag;
    return params;
}

}  // namespace

void ScaledCopyOut() { Unsupported("a scaled (quantising) copy out of L0C"); }

template <CO2Layout format>
void CopyOut(const Tensor& dst, const Tensor& src, const FixpipeParamsArch3510<format>& p, bool toUB)
{
    if (toUB != (MemoryOf(dst) == Hardware::UB)) {
        RaiseError("bad-operand", "`FixpipeConfig::isToUB` is %s, but the destination is %sin UB", toUB ? "true" : "false",
                   toUB ? "not " : "");
    }
    uint64_t srcNzC0Stride = 0;
    if constexpr (format == CO2Layout::ROW_MAJOR) {
        SetMatrices(p.params);
    } else if constexpr (format == CO2Layout::COLUMN_MAJOR) {
        const bool repeats = p.params.dnNum > 1;
        SetFixpipeNz2ndFlag(FIELD(p.params, dnNum), FIELD_IF(repeats, p.params, srcNzMatrixStride),
                            FIELD_IF(repeats, p.params, dstDnMatrixStride));
        srcNzC0Stride = FIELD(p.params, srcNzC0Stride);
    }
    BarrierBeforeCopy();
    IssueCopy(dst, src, format, p, srcNzC0Stride);
}

template void CopyOut(const Tensor&, const Tensor&, const FixpipeParamsArch3510<CO2Layout::NZ>&, bool);
template void CopyOut(const Tensor&, const Tensor&, const FixpipeParamsArch3510<CO2Layout::ROW_MAJOR>&, bool);
template void CopyOut(const Tensor&, const Tensor&, const FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR>&, bool);

// The 3510 takes this struct's fields as they are, though they are documented in other units.
void CopyOut(const Tensor& dst, const Tensor& src, const FixpipeParamsV220& p, CO2Layout format)
{
    Params params = SharedFields(p);
    params.reluEn = p.reluEn;
    params.isChannelSplit = p.isChannelSplit;
    if (format == CO2Layout::ROW_MAJOR) SetMatrices(p);
    BarrierBeforeCopy();
    IssueCopy(dst, src, format, params, 0);
}

void CopyOut(const Tensor& dst, const Tensor& src, const DataCopyCO12DstParams& p)
{
    if (p.reluPre > 1) Unsupported("a scaled ReLU in a copy out of L0C");
    Params params = SharedFields(p);
    params.reluEn = p.reluPre == 1;
    params.isChannelSplit = p.channelSplit;
    if (!p.nz2ndEn) {
        // This struct gives an NZ stride in blocks.
        params.dstStride = FIELD(p, dstStride) * ONE_BLK_SIZE / BytesOf(dst.element);
    } else if (core.isCube && !state.matrices.isSet) {
        RaiseError("mode", "`nz2ndEn` needs an earlier `SetFixpipeNz2ndFlag`; the matrix count is what the last kernel left");
        SetFixpipeNz2ndFlag(1, 0, 0);
    }
    IssueCopy(dst, src, p.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, params, 0);
}

void ConfigureFixpipe(bool clearUnitFlags)
{
    if (clearUnitFlags) Issue(CUBE, "ClearUnitFlags", {});
}

}  // namespace cubesmith_record

void AscendC::SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride)
{
    cubesmith_record::state.matrices = {true, ndNum, srcNdStride, dstNdStride};
}

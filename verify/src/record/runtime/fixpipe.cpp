// Every copy out of L0C, reduced to one instruction.
#include "runtime.h"

using namespace AscendC;

namespace cubesmith_record {
namespace {

enum class Scales { NONE, ONE, BY_COLUMN };

struct Conversion {
    const char* name;
    Scales scales;
    // Whether `DataCopy` has it too.
    bool isBasic;
};

Conversion ConversionOf(QuantMode_t mode)
{
#define SCALED(name, isBasic)                        \
    case name: return {#name, Scales::ONE, isBasic}; \
    case V##name: return {#name, Scales::BY_COLUMN, isBasic}
    switch (mode) {
        case NoQuant: return {"NoQuant", Scales::NONE, true};
        case F322F16: return {"F322F16", Scales::NONE, true};
        case F322BF16: return {"F322BF16", Scales::NONE, true};
        SCALED(DEQF16, true);
        SCALED(REQ8, true);
        SCALED(QF322B8_PRE, true);
        SCALED(QS322BF16_PRE, false);
        SCALED(QF322FP8_PRE, false);
        SCALED(QF322HIF8_PRE, false);
        SCALED(QF322F16_PRE, false);
        SCALED(QF322BF16_PRE, false);
        SCALED(QF322F32_PRE, false);
        case QF322HIF8_PRE_HYBRID:
        case VQF322HIF8_PRE_HYBRID: Unsupported("a conversion to `hifloat8_t` with hybrid rounding");
        default: Unsupported("conversion %d in a copy out of L0C", static_cast<int>(mode));
    }
#undef SCALED
}

Tensor InFixpipeBuffer(uint64_t address) { return {address, 0, TPosition::C2PIPE2GM, Element::U64, true, false}; }

// The scale, or the tensor of scales, from the core's registers.
uint64_t ScalesFor(Scales scales)
{
    if (scales == Scales::NONE) return Text("");
    const bool isOne = scales == Scales::ONE;
    if (core.isCube && !(isOne ? state.scale : state.scalesAt).isSet) {
        RaiseError("mode", "this `quantPre` needs an earlier `%s`; its scales are what the last kernel left",
                   isOne ? "SetFixpipePreQuantFlag" : "SetFixPipeConfig");
    }
    return isOne ? state.scale.value : Operand(InFixpipeBuffer(state.scalesAt.value));
}

#define FIXPIPE                                                                                                        \
    "Fixpipe dst=%t src=%t layout=%s n_size=%u m_size=%u src_stride=%u dst_stride=%u quant_pre=%s relu_en=%b "          \
    "unit_flag=%u nd_num=%u src_nd_stride=%u dst_nd_stride=%u dual_dst_ctl=%u sub_block_id=%b is_channel_split=%b"

// The matrix count and strides come from the core's register, as on the device.
template <CO2Layout any>
void IssueCopy(const Tensor& dst, const Tensor& src, CO2Layout layout, const FixpipeParamsArch3510<any>& p, uint64_t srcNzC0Stride)
{
    const Conversion conversion = ConversionOf(p.quantPre);
    const bool toNz = layout == CO2Layout::NZ;
    const bool toDn = layout == CO2Layout::COLUMN_MAJOR;
    const bool toUB = MemoryOf(dst) == Hardware::UB;
#define FIXPIPE_WITH(scales) (toDn ? FIXPIPE scales " src_nz_c0_stride=%u" : FIXPIPE scales)
    const char* form = conversion.scales == Scales::NONE  ? FIXPIPE_WITH("%s")
                       : conversion.scales == Scales::ONE ? FIXPIPE_WITH(" deq_scalar=%u")
                                                          : FIXPIPE_WITH(" scales=%t");
#undef FIXPIPE_WITH
    const uint64_t scales = ScalesFor(conversion.scales);
    Issue(CUBE, form,
          {Operand(dst), Operand(src), Text(toNz ? "NZ" : toDn ? "DN" : "ND"), FIELD(p, nSize), FIELD(p, mSize),
           FIELD(p, srcStride), FIELD(p, dstStride), Text(conversion.name), p.reluEn, FIELD(p, unitFlag),
           toNz ? 1u : state.matrices.count, toNz ? 0u : state.matrices.srcStride, toNz ? 0u : state.matrices.dstStride,
           toUB ? FIELD(p, dualDstCtl) : 0, toUB && p.subBlockId, MemoryOf(dst) == Hardware::GM && p.isChannelSplit,
           scales, srcNzC0Stride});
}

template <typename Matrices>
void SetMatrices(const Matrices& p)
{
    SetFixpipeNz2ndFlag(FIELD(p, ndNum), FIELD_IF(p.ndNum > 1, p, srcNdStride), FIELD_IF(p.ndNum > 1, p, dstNdStride));
}

// The vendor's `Fixpipe` sets up its scales and puts a barrier before its copy. Its `DataCopy` from L0C does neither.
template <typename AnyParams>
void PrepareCopy(const AnyParams& p, const Tensor* scales)
{
    constexpr uint64_t MOST_COLUMNS_AT_ONCE = 1024;
    const Scales wanted = ConversionOf(p.quantPre).scales;
    if (wanted == Scales::ONE) SetFixpipePreQuantFlag(p.deqScalar);
    if (scales != nullptr && wanted != Scales::BY_COLUMN) {
        RaiseError("bad-operand", "`Fixpipe` with a tensor of scales copies nothing unless its `quantPre` begins with V");
    } else if (scales != nullptr) {
        if (p.nSize > MOST_COLUMNS_AT_ONCE) Unsupported("`Fixpipe` with more than 1024 scales");
        LoadFixpipeScales(InFixpipeBuffer(0), *scales, p.nSize * sizeof(uint64_t));
        state.scalesAt = {true, 0};
    }
    Issue(CUBE, "PipeBarrier pipe=FIX", {});
}

template <typename Older>
FixpipeFields SharedFields(const Older& p)
{
    FixpipeFields params;
    params.nSize = p.nSize;
    params.mSize = p.mSize;
    params.srcStride = p.srcStride;
    params.dstStride = p.dstStride;
    params.quantPre = p.quantPre;
    params.unitFlag = p.unitFlag;
    return params;
}

}  // namespace

void IssueFixpipe(const Tensor& dst, const Tensor& src, CO2Layout layout, const FixpipeFields& fields, uint64_t srcNzC0Stride)
{
    IssueCopy(dst, src, layout, fields, srcNzC0Stride);
}

template <CO2Layout format>
void CopyOut(const Tensor& dst, const Tensor& src, const FixpipeParamsArch3510<format>& p, bool toUB, const Tensor* scales)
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
    PrepareCopy(p, scales);
    IssueCopy(dst, src, format, p, srcNzC0Stride);
}

template void CopyOut(const Tensor&, const Tensor&, const FixpipeParamsArch3510<CO2Layout::NZ>&, bool, const Tensor*);
template void CopyOut(const Tensor&, const Tensor&, const FixpipeParamsArch3510<CO2Layout::ROW_MAJOR>&, bool, const Tensor*);
template void CopyOut(const Tensor&, const Tensor&, const FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR>&, bool, const Tensor*);

// The 3510 takes this struct's fields as they are, though they are documented in other units.
void CopyOut(const Tensor& dst, const Tensor& src, const FixpipeParamsV220& p, CO2Layout format, const Tensor* scales)
{
    FixpipeFields params = SharedFields(p);
    params.reluEn = p.reluEn;
    params.isChannelSplit = p.isChannelSplit;
    if (format == CO2Layout::ROW_MAJOR) SetMatrices(p);
    PrepareCopy(p, scales);
    IssueCopy(dst, src, format, params, 0);
}

void CopyOut(const Tensor& dst, const Tensor& src, const DataCopyCO12DstParams& p)
{
    if (p.reluPre > 1) Unsupported("a scaled ReLU in a copy out of L0C");
    if (!ConversionOf(p.quantPre).isBasic) RaiseError("bad-operand", "`DataCopy` from L0C lacks this `quantPre`; use `Fixpipe`");
    if (MemoryOf(dst) == Hardware::UB) RaiseError("bad-operand", "`DataCopy` from L0C cannot write UB; use `Fixpipe`");
    FixpipeFields params = SharedFields(p);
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

void ConfigureFixpipe(const Tensor* scales, bool clearUnitFlags)
{
    // The register drops the address's low bits, and the call sets all of the register.
    const bool hasScales = scales != nullptr && scales->isSet && MemoryOf(*scales) == Hardware::FIXBUF;
    state.scalesAt = {hasScales, hasScales ? scales->address / FIXPIPE_BUFFER_UNIT * FIXPIPE_BUFFER_UNIT : 0};
    if (clearUnitFlags) Issue(CUBE, "ClearUnitFlags", {});
}

}  // namespace cubesmith_record

void AscendC::SetFixpipePreQuantFlag(uint64_t config) { cubesmith_record::state.scale = {true, config}; }

void AscendC::SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride)
{
    cubesmith_record::state.matrices = {true, ndNum, srcNdStride, dstNdStride};
}

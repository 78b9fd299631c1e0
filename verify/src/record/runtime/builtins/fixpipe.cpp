// The three copies out of L0C.
#include "decode.h"
#include "device/cube.h"

namespace cubesmith_record {
namespace {

using AscendC::CO2Layout;

void Drain(const Tensor& dst, InL0C src, Wide n, Wide m, Wide dstStride, Wide srcStride, Wide dual, bool subBlock,
           CUBESMITH_COPY_OUT)
{
    if (clipRelu != 0 || relu > 1 || relu < 0) Unsupported("a clipped or scaled ReLU in a copy out of L0C");
    if (postQuant != 0 || postRelu != 0 || postClipRelu || loopEnhance || elementwise != 0 || elementwiseAntiquant ||
        loopMerge || padsC0 || winograd || broadcasts) {
        Unsupported("a copy out of L0C with a second conversion, or with an operation of convolutions,");
    }
    if (toNd && toDn) return RaiseError("bad-operand", "a copy out of L0C asks for both ND and DN");
    if ((toNd || toDn) && !state.matrices.isSet) {
        Needed({}, "set_loop3_para");
        state.matrices = {true, 1, 0, 0};
    }
    FixpipeFields fields;
    fields.nSize = n;
    fields.mSize = m;
    fields.dstStride = dstStride;
    fields.srcStride = srcStride;
    fields.unitFlag = unitFlag;
    fields.dualDstCtl = dual;
    fields.subBlockId = subBlock;
    fields.reluEn = relu == 1;
    fields.isChannelSplit = splitsChannels;
    if (quant < 0 || quant > QS322BF16_PRE) Unsupported("conversion %lld in a copy out of L0C", static_cast<long long>(quant));
    fields.quantPre = static_cast<QuantMode_t>(quant);
    const CO2Layout layout = toNd ? CO2Layout::ROW_MAJOR : toDn ? CO2Layout::COLUMN_MAJOR : CO2Layout::NZ;
    const uint64_t dnStride = toDn ? Bits(Needed(state.builtins.dnStride, "set_channel_para"), 48, 16) : 0;
    IssueFixpipe(dst, TensorAt(src), layout, fields, dnStride);
}

}  // namespace

inline namespace builtins {

#define PASSED_ON                                                                                                      \
    clipRelu, unitFlag, quant, relu, splitsChannels, toNd, postQuant, postRelu, postClipRelu, loopEnhance, elementwise, \
        elementwiseAntiquant, loopMerge, padsC0, winograd, broadcasts, toDn

void copy_matrix_cc_to_gm(InGM dst, InL0C src, Wide, Wide n, Wide m, Wide dstStride, Wide srcStride, Wide l2Mode,
                          CUBESMITH_COPY_OUT)
{
    Drain(StoredAt(dst, l2Mode), src, n, m, dstStride, srcStride, 0, false, PASSED_ON);
}

void copy_matrix_cc_to_cbuf(InL1 dst, InL0C src, Wide, Wide n, Wide m, Wide dstStride, Wide srcStride, Wide,
                            CUBESMITH_COPY_OUT)
{
    Drain(TensorAt(dst), src, n, m, dstStride, srcStride, 0, false, PASSED_ON);
}

void copy_matrix_cc_to_ub(InUB dst, InL0C src, Wide, Wide n, Wide m, Wide dstStride, Wide srcStride, Wide dual,
                          bool subBlock, CUBESMITH_COPY_OUT)
{
    Drain(TensorAt(dst), src, n, m, dstStride, srcStride, dual, subBlock, PASSED_ON);
}

#undef PASSED_ON

}  // namespace builtins
}  // namespace cubesmith_record

// From each operator's arguments to a call.
#pragma once

#include <string>

#include "call.h"

namespace cubesmith::binding {

using at::Tensor;
using MaybeTensor = const std::optional<Tensor>&;
using MaybeName = const std::optional<std::string>&;
using MaybeType = std::optional<at::ScalarType>;

// torch_npu's group_type.
constexpr int64_t SPLIT_M = 0;
constexpr int64_t SPLIT_K = 2;

inline Operand OperandOf(const Tensor& values, MaybeTensor scales = {}, MaybeName typeName = {})
{
    TORCH_CHECK(!typeName || values.element_size() == 1, "cubesmith: a tensor of ", *typeName, " must hold bytes");
    Operand operand;
    operand.values = values;
    operand.scales = scales.value_or(Tensor());
    operand.type = typeName ? NarrowTypeNamed(*typeName) : TypeOf(values.scalar_type());
    return operand;
}

inline Call CallOf(const Operand& a, const Operand& b, MaybeTensor bias, const std::string& epilogue, bool batchInvariant)
{
    const std::optional<int64_t> named = host::EpilogueNamed(epilogue);
    TORCH_CHECK(named && named != CUBESMITH_EPILOGUE_SWIGLU_QUANT,
        "cubesmith: epilogue must be none, relu or swiglu, not ", epilogue);
    Call call;
    call.a = a;
    call.b = b;
    call.bias = bias.value_or(Tensor());
    call.form.epilogue = *named;
    call.form.batch_invariant = batchInvariant;
    return call;
}

inline void SetHf32(Call& call, bool hf32)
{
    if (hf32) {
        TORCH_CHECK(call.a.type == CUBESMITH_TYPE_FP32, "cubesmith: hf32 needs float32 inputs");
        call.a.type = CUBESMITH_TYPE_HF32;
    }
}

inline void SetGroups(Call& call, const Tensor& groupList, int64_t groupType, int64_t groupListType)
{
    const std::optional<int64_t> kind = host::GroupListOfType(groupListType);
    TORCH_CHECK(kind, "cubesmith: group_list_type must be 0 for running totals or 1 for counts");
    TORCH_CHECK(groupType == SPLIT_M || groupType == SPLIT_K, "cubesmith: group_type must be 0 for M or 2 for K");
    call.groupList = groupList;
    call.form.group_list = *kind;
    call.form.group_axis = groupType == SPLIT_K ? CUBESMITH_GROUP_AXIS_K : CUBESMITH_GROUP_AXIS_M;
    // So that a copy, if one is needed, is [k, m] too.
    if (groupType == SPLIT_K && call.a.values.dim() >= 2) {
        call.a = call.a.Flipped();
    }
}

constexpr char FUSED_ARGUMENTS[] =
    "Tensor a, Tensor b, Tensor? bias=None, *, bool trans_a=False, bool trans_b=False, bool fp32_output=False, "
    "bool hf32=False, str epilogue='none', bool batch_invariant=False";

inline Call Fused(const Tensor& a, const Tensor& b, MaybeTensor bias, bool transA, bool transB, bool fp32Output, bool hf32,
    std::string epilogue, bool batchInvariant)
{
    Call call = CallOf(OperandOf(a), OperandOf(b), bias, epilogue, batchInvariant);
    TORCH_CHECK(host::Facts(call.a.type).bits > 8, "cubesmith: inputs of 8 bits or fewer go to quant_matmul");
    call.a.isTransposed = transA;
    call.b.isTransposed = transB;
    call.outType = fp32Output ? MaybeType(at::kFloat) : std::nullopt;
    SetHf32(call, hf32);
    return call;
}

constexpr char PLAIN_ARGUMENTS[] =
    "Tensor a, Tensor b, Tensor? bias=None, *, bool trans_a=False, bool trans_b=False, bool fp32_output=False, "
    "bool hf32=False";

inline Call Plain(const Tensor& a, const Tensor& b, MaybeTensor bias, bool transA, bool transB, bool fp32Output, bool hf32)
{
    return Fused(a, b, bias, transA, transB, fp32Output, hf32, "none", false);
}

constexpr char QUANTISED_ARGUMENTS[] =
    "Tensor x1, Tensor x2, Tensor? scale=None, *, Tensor? pertoken_scale=None, Tensor? bias=None, "
    "ScalarType? output_dtype=None, str? x1_dtype=None, str? x2_dtype=None, str epilogue='none', "
    "bool batch_invariant=False";

inline Call Quantised(const Tensor& x1, const Tensor& x2, MaybeTensor scale, MaybeTensor pertokenScale, MaybeTensor bias,
    MaybeType outputType, MaybeName x1Type, MaybeName x2Type, std::string epilogue, bool batchInvariant)
{
    Call call = CallOf(OperandOf(x1, pertokenScale, x1Type), OperandOf(x2, scale, x2Type), bias, epilogue, batchInvariant);
    call.outType = outputType;
    return call;
}

// torch.library gives no backward to an operator whose tensors go only by keyword.
constexpr char GROUPED_ARGUMENTS[] =
    "Tensor x, Tensor weight, Tensor group_list, Tensor? bias=None, Tensor? scale=None, Tensor? per_token_scale=None, *, "
    "int group_type=0, int group_list_type=0, ScalarType? output_dtype=None, str? x_dtype=None, str? weight_dtype=None, "
    "bool hf32=False, str epilogue='none', bool batch_invariant=False";

inline Call Grouped(const Tensor& x, const Tensor& weight, const Tensor& groupList, MaybeTensor bias, MaybeTensor scale,
    MaybeTensor perTokenScale, int64_t groupType, int64_t groupListType, MaybeType outputType, MaybeName xType,
    MaybeName weightType, bool hf32, std::string epilogue, bool batchInvariant)
{
    Call call = CallOf(OperandOf(x, perTokenScale, xType), OperandOf(weight, scale, weightType), bias, epilogue, batchInvariant);
    call.outType = outputType;
    SetHf32(call, hf32);
    SetGroups(call, groupList, groupType, groupListType);
    return call;
}

constexpr char SWIGLU_QUANT_ARGUMENTS[] =
    "Tensor x, Tensor weight, Tensor weight_scale, Tensor x_scale, Tensor? group_list=None, *, Tensor? bias=None, "
    "int group_list_type=0, ScalarType? output_dtype=None, str? weight_dtype=None, bool batch_invariant=False";

inline Call SwigluQuant(const Tensor& x, const Tensor& weight, const Tensor& weightScale, const Tensor& xScale,
    MaybeTensor groupList, MaybeTensor bias, int64_t groupListType, MaybeType outputType, MaybeName weightType,
    bool batchInvariant)
{
    Call call = CallOf(OperandOf(x, xScale), OperandOf(weight, weightScale, weightType), bias, "none", batchInvariant);
    call.form.epilogue = CUBESMITH_EPILOGUE_SWIGLU_QUANT;
    call.outType = outputType;
    if (groupList) {
        SetGroups(call, *groupList, SPLIT_M, groupListType);
    }
    return call;
}

}  // namespace cubesmith::binding

// The operators of torch.ops.cubesmith. They have no backward pass.
#include <torch/library.h>

#include <string>

#include "call.h"

namespace cubesmith::binding {
namespace {

using at::Tensor;
using MaybeTensor = std::optional<Tensor>;
using MaybeName = std::optional<std::string>;
using MaybeType = std::optional<at::ScalarType>;

// torch_npu's group_type.
constexpr int64_t SPLIT_M = 0;
constexpr int64_t SPLIT_K = 2;

Operand OperandOf(const Tensor& values, const MaybeTensor& scales = {}, const MaybeName& typeName = {})
{
    TORCH_CHECK(!typeName || values.element_size() == 1, "cubesmith: a tensor of ", *typeName, " must hold bytes");
    Operand operand;
    operand.values = values;
    operand.scales = scales.value_or(Tensor());
    operand.type = typeName ? NarrowTypeNamed(*typeName) : TypeOf(values.scalar_type());
    return operand;
}

Call CallOf(const Operand& a, const Operand& b, const MaybeTensor& bias, const std::string& epilogue = "none")
{
    const std::optional<int64_t> named = host::EpilogueNamed(epilogue);
    TORCH_CHECK(named && named != CUBESMITH_EPILOGUE_SWIGLU_QUANT,
        "cubesmith: epilogue must be none, relu or swiglu, not ", epilogue);
    Call call;
    call.a = a;
    call.b = b;
    call.bias = bias.value_or(Tensor());
    call.form.epilogue = *named;
    const bool isUnscaledInt8 = a.type == CUBESMITH_TYPE_INT8 && !b.scales.defined();
    call.outType = host::Facts(a.type).bits > 8 ? a.values.scalar_type() : isUnscaledInt8 ? at::kInt : at::kBFloat16;
    return call;
}

Call FloatCall(const Tensor& a, const Tensor& b, const MaybeTensor& bias, bool transA, bool transB, bool hf32,
    const std::string& epilogue)
{
    TORCH_CHECK(!hf32 || a.scalar_type() == at::kFloat, "cubesmith: hf32 needs float32 inputs");
    Call call = CallOf(OperandOf(a), OperandOf(b), bias, epilogue);
    call.a.isTransposed = transA;
    call.b.isTransposed = transB;
    if (hf32) {
        call.a.type = CUBESMITH_TYPE_HF32;
    }
    return call;
}

void WriteTo(Call& call, const Tensor& out, bool accumulate)
{
    call.out = out;
    call.outType = out.scalar_type();
    call.form.accumulate = accumulate;
}

void Group(Call& call, const Tensor& groupList, int64_t groupType, int64_t groupListType)
{
    const std::optional<int64_t> kind = host::GroupListOfType(groupListType);
    TORCH_CHECK(kind, "cubesmith: group_list_type must be 0 for running totals or 1 for counts");
    TORCH_CHECK(groupType == SPLIT_M || groupType == SPLIT_K, "cubesmith: group_type must be 0 for M or 2 for K");
    call.groupList = groupList;
    call.form.group_list = *kind;
    call.form.group_axis = groupType == SPLIT_K ? CUBESMITH_GROUP_AXIS_K : CUBESMITH_GROUP_AXIS_M;
}

Tensor FusedMatmul(const Tensor& a, const Tensor& b, const MaybeTensor& bias, bool transA, bool transB, bool fp32Output,
    bool hf32, std::string epilogue, bool batchInvariant)
{
    Call call = FloatCall(a, b, bias, transA, transB, hf32, epilogue);
    call.outType = fp32Output ? at::kFloat : call.outType;
    call.form.batch_invariant = batchInvariant;
    return std::get<0>(call.Run());
}

Tensor Matmul(const Tensor& a, const Tensor& b, const MaybeTensor& bias, bool transA, bool transB, bool fp32Output,
    bool hf32)
{
    return FusedMatmul(a, b, bias, transA, transB, fp32Output, hf32, "none", false);
}

Tensor& MatmulInto(Tensor& out, const Tensor& a, const Tensor& b, const MaybeTensor& bias, bool transA, bool transB,
    bool hf32, bool accumulate)
{
    Call call = FloatCall(a, b, bias, transA, transB, hf32, "none");
    WriteTo(call, out, accumulate);
    call.Run();
    return out;
}

Tensor QuantMatmul(const Tensor& x1, const Tensor& x2, const MaybeTensor& scale, const MaybeTensor& pertokenScale,
    const MaybeTensor& bias, MaybeType outputType, MaybeName x1Type, MaybeName x2Type, std::string epilogue,
    bool batchInvariant)
{
    Call call = CallOf(OperandOf(x1, pertokenScale, x1Type), OperandOf(x2, scale, x2Type), bias, epilogue);
    call.outType = outputType.value_or(call.outType);
    call.form.batch_invariant = batchInvariant;
    return std::get<0>(call.Run());
}

Tensor GroupedMatmul(const Tensor& x, const Tensor& weight, const Tensor& groupList, const MaybeTensor& bias,
    const MaybeTensor& scale, const MaybeTensor& perTokenScale, int64_t groupType, int64_t groupListType,
    MaybeType outputType, MaybeName xType, MaybeName weightType, std::string epilogue)
{
    Call call = CallOf(OperandOf(x, perTokenScale, xType), OperandOf(weight, scale, weightType), bias, epilogue);
    call.outType = outputType.value_or(call.outType);
    Group(call, groupList, groupType, groupListType);
    return std::get<0>(call.Run());
}

Tensor& GroupedMatmulAdd(Tensor& out, const Tensor& x, const Tensor& weight, const Tensor& groupList, int64_t groupType,
    int64_t groupListType)
{
    Call call = CallOf(OperandOf(x), OperandOf(weight), {});
    WriteTo(call, out, true);
    Group(call, groupList, groupType, groupListType);
    call.Run();
    return out;
}

std::tuple<Tensor, Tensor> MatmulSwigluQuant(const Tensor& x, const Tensor& weight, const Tensor& weightScale,
    const Tensor& xScale, const MaybeTensor& groupList, const MaybeTensor& bias, int64_t groupListType,
    MaybeType outputType, MaybeName weightType)
{
    Call call = CallOf(OperandOf(x, xScale), OperandOf(weight, weightScale, weightType), bias);
    call.form.epilogue = CUBESMITH_EPILOGUE_SWIGLU_QUANT;
    call.outType = outputType.value_or(x.scalar_type());
    if (groupList) {
        Group(call, *groupList, SPLIT_M, groupListType);
    }
    return call.Run();
}

}  // namespace

TORCH_LIBRARY(cubesmith, library)
{
    library.def("matmul(Tensor a, Tensor b, Tensor? bias=None, *, bool trans_a=False, bool trans_b=False, "
                "bool fp32_output=False, bool hf32=False) -> Tensor");
    library.def("fused_matmul(Tensor a, Tensor b, Tensor? bias=None, *, bool trans_a=False, bool trans_b=False, "
                "bool fp32_output=False, bool hf32=False, str epilogue='none', bool batch_invariant=False) -> Tensor");
    library.def("matmul_(Tensor(a!) out, Tensor a, Tensor b, Tensor? bias=None, *, bool trans_a=False, "
                "bool trans_b=False, bool hf32=False, bool accumulate=False) -> Tensor(a!)");
    library.def("quant_matmul(Tensor x1, Tensor x2, Tensor? scale=None, *, Tensor? pertoken_scale=None, "
                "Tensor? bias=None, ScalarType? output_dtype=None, str? x1_dtype=None, str? x2_dtype=None, "
                "str epilogue='none', bool batch_invariant=False) -> Tensor");
    library.def("grouped_matmul(Tensor x, Tensor weight, Tensor group_list, *, Tensor? bias=None, Tensor? scale=None, "
                "Tensor? per_token_scale=None, int group_type=0, int group_list_type=0, ScalarType? output_dtype=None, "
                "str? x_dtype=None, str? weight_dtype=None, str epilogue='none') -> Tensor");
    library.def("grouped_matmul_add_(Tensor(a!) out, Tensor x, Tensor weight, Tensor group_list, *, int group_type=2, "
                "int group_list_type=0) -> Tensor(a!)");
    library.def("matmul_swiglu_quant(Tensor x, Tensor weight, Tensor weight_scale, Tensor x_scale, "
                "Tensor? group_list=None, *, Tensor? bias=None, int group_list_type=0, ScalarType? output_dtype=None, "
                "str? weight_dtype=None) -> (Tensor, Tensor)");
}

TORCH_LIBRARY_IMPL(cubesmith, PrivateUse1, library)
{
    library.impl("matmul", TORCH_FN(Matmul));
    library.impl("fused_matmul", TORCH_FN(FusedMatmul));
    library.impl("matmul_", TORCH_FN(MatmulInto));
    library.impl("quant_matmul", TORCH_FN(QuantMatmul));
    library.impl("grouped_matmul", TORCH_FN(GroupedMatmul));
    library.impl("grouped_matmul_add_", TORCH_FN(GroupedMatmulAdd));
    library.impl("matmul_swiglu_quant", TORCH_FN(MatmulSwigluQuant));
}

}  // namespace cubesmith::binding

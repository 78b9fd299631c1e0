#include "callbacks.h"

#include <cstdio>
{% if api == Api::Matmul %}
#include "../../host/cube_tiling.h"
{%- endif %}
#include "../../host/shapes.h"
#include "../../host/tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace cubesmith::op {
namespace {

// The only size in a shape whose rank is not known yet.
constexpr int64_t UNKNOWN_RANK = -2;
// Starts all the blocks together, which a barrier between cores needs.
constexpr uint32_t BATCH_SCHEDULING = 1;

ge::graphStatus Fail(const char* reason)
{
    std::fprintf(stderr, "CubesmithBatchMatmul: %s\n", reason);
    return ge::GRAPH_FAILED;
}

bool IsSet(const gert::RuntimeAttrs* attributes, Attribute attribute)
{
    const bool* value = attributes != nullptr ? attributes->GetAttrPointer<bool>(attribute) : nullptr;
    return value != nullptr && *value;
}

std::optional<host::Sizes> SizesOf(const gert::Shape* shape)
{
    if (shape == nullptr) {
        return std::nullopt;
    }
    host::Sizes sizes(shape->GetDimNum());
    for (size_t i = 0; i < sizes.size(); ++i) {
        sizes[i] = shape->GetDim(i);
    }
    return sizes;
}

std::optional<host::Sizes> SizesOf(const gert::StorageShape* shape)
{
    return SizesOf(shape != nullptr ? &shape->GetOriginShape() : nullptr);
}

// Sets all of `problem` but its types, and returns the shape of C.
template <class Context>
std::optional<host::Sizes> ReadInputs(const Context& context, host::Problem& problem)
{
    const auto a = SizesOf(context.GetInputShape(INPUT_A));
    const auto b = SizesOf(context.GetInputShape(INPUT_B));
    auto bias = SizesOf(context.GetOptionalInputShape(INPUT_BIAS));
    const host::Sizes unranked{UNKNOWN_RANK};
    if (a == unranked || b == unranked) {
        return unranked;
    }
    if (bias == unranked) {
        bias = host::Sizes{host::UNKNOWN_SIZE};
    }
    problem.trans_a = IsSet(context.GetAttrs(), TRANS_A);
    problem.trans_b = IsSet(context.GetAttrs(), TRANS_B);
    return a && b ? host::ReadShapes(*a, *b, bias, problem) : std::nullopt;
}

// The definition admits no other types.
host::Type DtypeOf(ge::DataType type)
{
    return type == ge::DT_FLOAT16 ? CUBESMITH_TYPE_FP16 : type == ge::DT_BF16 ? CUBESMITH_TYPE_BF16 : CUBESMITH_TYPE_FP32;
}

}  // namespace

ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    host::Problem problem{};
    const auto sizes = ReadInputs(*context, problem);
    gert::Shape* c = context->GetOutputShape(0);
    if (!sizes || c == nullptr) {
        return Fail(host::SHAPE_RULE);
    }
    c->SetDimNum(sizes->size());
    for (size_t i = 0; i < sizes->size(); ++i) {
        c->SetDim(i, (*sizes)[i]);
    }
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    const bool widens = IsSet(context->GetAttrs(), FP32_OUTPUT);
    return context->SetOutputDataType(0, widens ? ge::DT_FLOAT : context->GetInputDataType(INPUT_A));
}

ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::CompileTimeTensorDesc* a = context->GetInputDesc(INPUT_A);
    const gert::CompileTimeTensorDesc* c = context->GetOutputDesc(0);
    auto* tiling = context->GetTilingData<{% if api == Api::Matmul %}Matmul{% endif %}Tiling>();
    size_t* workspace = context->GetWorkspaceSizes(1);
    if (a == nullptr || c == nullptr || tiling == nullptr || workspace == nullptr) {
        return Fail("the tiling context is incomplete");
    }

    host::Problem problem{};
    const auto sizes = ReadInputs(*context, problem);
    if (!sizes) {
        return Fail(host::SHAPE_RULE);
    }
    // A caller of the aclnn interface allocates C itself.
    if (sizes != SizesOf(context->GetOutputShape(0))) {
        return Fail("c does not have the shape of the product");
    }
    problem.dtype = DtypeOf(a->GetDataType());
    problem.out_dtype = DtypeOf(c->GetDataType());
    if (IsSet(context->GetAttrs(), HF32)) {
        if (problem.dtype != CUBESMITH_TYPE_FP32) {
            return Fail("hf32 needs float32 inputs");
        }
        problem.dtype = CUBESMITH_TYPE_HF32;
    }

    const host::Outcome outcome = host::MakePlan(problem);
    if (outcome.refusal) {
        return Fail(outcome.refusal.rule);
    }
    const host::Plan& plan = outcome.plan;
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    if (plan.tiling.split.gridK > 1) {
        if (plan.blocks > platform.GetCoreNumAic()) {
            return Fail("the plan splits K over more cube cores than there are; generate for this chip");
        }
        context->SetScheduleMode(BATCH_SCHEDULING);
    }
    *tiling = {% if api == Api::Matmul %}host::WithCubeTiling(plan.tilingKey, plan.tiling){% else %}plan.tiling{% endif %};
    // The kernel's workspace pointer starts after the system's part.
    workspace[0] = platform.GetLibApiWorkSpaceSize() + plan.workspaceBytes;
    // An empty output has key 0, whose kernel does nothing.
    context->SetTilingKey(plan.tilingKey);
    return context->SetBlockDim(std::max(plan.blocks, 1U));
}

}  // namespace cubesmith::op

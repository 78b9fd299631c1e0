#include "callbacks.h"

#include <cstdio>

#include "../../host/catalog.h"
{%- if api == Api::Matmul %}
#include "../../host/cube_tiling.h"
{%- endif %}
#include "../../host/tiling.h"
#include "dtypes.h"
#include "node.h"
#include "tiling/platform/platform_ascendc.h"

namespace cubesmith::op {
namespace {

// Starts all the blocks together, which a barrier between cores needs.
constexpr uint32_t BATCH_SCHEDULING = 1;
// The default of out_dtype.
constexpr int64_t USUAL_OUTPUT = -1;

ge::graphStatus Fail(const Signature& signature, const char* reason)
{
    std::fprintf(stderr, "%s: %s\n", signature.name, reason);
    return ge::GRAPH_FAILED;
}

const Sizes& ShapeOf(const host::Outputs& outputs, Role role)
{
    return role == Role::C ? outputs.c : outputs.scaleC;
}

// Returns the rule that the types break, if any.
const char* ReadTypes(const Node<gert::TilingContext>& node, ge::DataType output, host::Problem& p)
{
    p.dtype = TypeOf(node.DataType(Role::A));
    p.dtype_b = TypeOf(node.DataType(Role::B));
    p.bias_dtype = TypeOf(node.DataType(Role::BIAS));
    p.scale_dtype = TypeOf(node.DataType(Role::SCALE_B));
    p.out_dtype = TypeOf(output);
    const auto format = ge::GetPrimaryFormat(node.Desc(Role::B)->GetStorageFormat());
    p.format_b = format == ge::FORMAT_FRACTAL_NZ || format == ge::FORMAT_FRACTAL_NZ_C0_32;
    if (node.Value<bool>(Attribute::HF32)) {
        if (p.dtype != CUBESMITH_TYPE_FP32) {
            return "hf32 needs float32 inputs";
        }
        p.dtype = CUBESMITH_TYPE_HF32;
    }
    return nullptr;
}

// The plan of the first reading that the bundle serves, or else why the first is refused.
host::Outcome FirstServed(const host::Problem& problem)
{
    for (const host::Problem& reading : host::Readings(problem)) {
        if (host::Outcome outcome = host::MakePlan(reading); !outcome.refusal) {
            return outcome;
        }
    }
    return host::MakePlan(problem);
}

}  // namespace

ge::graphStatus InferShape(const Signature& signature, gert::InferShapeContext& context)
{
    const Node node(signature, context);
    host::Problem problem = CUBESMITH_PROBLEM_EX_INIT;
    problem.scale_dtype = TypeOf(node.DataType(Role::SCALE_B));
    const host::Outputs outputs = node.ReadShapes(problem);
    if (outputs.brokenRule != nullptr) {
        return Fail(signature, outputs.brokenRule);
    }
    for (size_t place = 0; place < signature.outputs.size(); ++place) {
        const Sizes& sizes = ShapeOf(outputs, signature.outputs[place]);
        gert::Shape* shape = context.GetOutputShape(place);
        if (shape == nullptr) {
            return Fail(signature, "an output is missing");
        }
        shape->SetDimNum(sizes.size());
        for (size_t i = 0; i < sizes.size(); ++i) {
            shape->SetDim(i, sizes[i]);
        }
    }
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(const Signature& signature, gert::InferDataTypeContext& context)
{
    const Node node(signature, context);
    const auto scalePlace = PlaceOf(signature.inputs, Role::SCALE_B);
    const ge::DataType scale = scalePlace ? context.GetOptionalInputDataType(*scalePlace) : ge::DT_UNDEFINED;
    const auto scaleC = PlaceOf(signature.outputs, Role::SCALE_C);

    host::Problem form = CUBESMITH_PROBLEM_EX_INIT;
    form.dtype = TypeOf(context.GetInputDataType(0));
    form.scale_b = scale != ge::DT_UNDEFINED ? CUBESMITH_SCALE_TENSOR : CUBESMITH_SCALE_NONE;
    form.epilogue = scaleC ? CUBESMITH_EPILOGUE_SWIGLU_QUANT : CUBESMITH_EPILOGUE_NONE;
    if (!host::IsType(form.dtype)) {
        return Fail(signature, "a has a type that no kernel takes");
    }
    ge::DataType output = GraphType(host::UsualOutput(form));
    if (const int64_t given = node.Value(Attribute::OUT_DTYPE, USUAL_OUTPUT); given != USUAL_OUTPUT) {
        output = static_cast<ge::DataType>(given);
    } else if (node.Value<bool>(Attribute::FP32_OUTPUT) || PlaceOf(signature.inputs, Role::C)) {
        output = ge::DT_FLOAT;
    }
    if (scaleC) {
        context.SetOutputDataType(*scaleC, scale == ge::DT_FLOAT8_E8M0 ? scale : ge::DT_FLOAT);
    }
    return context.SetOutputDataType(0, output);
}

ge::graphStatus Tile(const Signature& signature, gert::TilingContext& context)
{
    const Node node(signature, context);
    const gert::CompileTimeTensorDesc* c = context.GetOutputDesc(0);
    auto* tiling = context.GetTilingData<{% if api == Api::Matmul %}Matmul{% endif %}Tiling>();
    size_t* workspace = context.GetWorkspaceSizes(1);
    if (node.Desc(Role::B) == nullptr || c == nullptr || tiling == nullptr || workspace == nullptr) {
        return Fail(signature, "the tiling context is incomplete");
    }

    host::Problem problem = CUBESMITH_PROBLEM_EX_INIT;
    if (const char* rule = ReadTypes(node, c->GetDataType(), problem)) {
        return Fail(signature, rule);
    }
    const host::Outputs outputs = node.ReadShapes(problem);
    if (outputs.brokenRule != nullptr) {
        return Fail(signature, outputs.brokenRule);
    }
    // A caller of the aclnn interface allocates the outputs itself.
    for (size_t place = 0; place < signature.outputs.size(); ++place) {
        if (SizesOf(context.GetOutputShape(place)) != ShapeOf(outputs, signature.outputs[place])) {
            return Fail(signature, "an output does not have the shape of the product");
        }
    }
    node.ReadLayouts(outputs.c, problem);

    // These counts follow the limits of the stream that the operator runs on.
    const platform_ascendc::PlatformAscendC platform(context.GetPlatformInfo());
    problem.max_cores = std::max(std::min(platform.GetCoreNumAic(), platform.GetCoreNumAiv() / 2), 1U);
    const host::Outcome outcome = FirstServed(problem);
    if (outcome.refusal) {
        return Fail(signature, outcome.refusal.rule);
    }
    const host::Plan& plan = outcome.plan;
    if (host::CoresOf(plan.tilingKey) == host::Cores::MIXED) {
        context.SetScheduleMode(BATCH_SCHEDULING);
    }
    *tiling = {% if api == Api::Matmul %}host::WithCubeTiling(plan.tilingKey, plan.tiling){% else %}plan.tiling{% endif %};
    // The kernel's workspace pointer starts after the system's part.
    workspace[0] = platform.GetLibApiWorkSpaceSize() + plan.workspaceBytes;
    // An empty output has key 0, whose kernel does nothing.
    context.SetTilingKey(plan.tilingKey);
    return context.SetBlockDim(std::max(plan.blocks, 1U));
}

}  // namespace cubesmith::op

// One product of PyTorch tensors, from their shapes to the launch.
#pragma once

#include <ATen/ops/empty.h>
#include <c10/core/DeviceGuard.h>

#include <optional>
#include <tuple>

#include "../../host/overlap.h"
#include "../../include/cubesmith.h"
#include "dtypes.h"
#include "operand.h"

namespace cubesmith::binding {

inline void CheckStatus(int status)
{
    TORCH_CHECK(status == CUBESMITH_OK, "cubesmith: ", cubesmith_status_text(status));
}

// torch's own check passes any two views with gaps. Both tensors have the axes of a product's.
inline bool MayShareBytes(const at::Tensor& out, const at::Tensor& input)
{
    if (!input.defined() || input.numel() == 0 || out.numel() == 0) {
        return false;
    }
    if (IsNz(input)) {
        return input.is_alias_of(out);
    }
    host::OverlapSearch search;
    for (int64_t axis = 0; axis < out.dim(); ++axis) {
        search.Add(0, out.size(axis) - 1, out.stride(axis) * out.element_size());
    }
    for (int64_t axis = 0; axis < input.dim(); ++axis) {
        search.Add(input.size(axis) - 1, 0, input.stride(axis) * input.element_size());
    }
    search.Add(input.element_size() - 1, out.element_size() - 1, 1);
    return search.Covers(reinterpret_cast<intptr_t>(input.data_ptr()) - reinterpret_cast<intptr_t>(out.data_ptr()));
}

// Set the members, and Run. Tensors that are absent stay undefined.
class Call {
public:
    Operand a;
    Operand b;
    at::Tensor bias;
    at::Tensor groupList;
    // C, if the caller has one.
    at::Tensor out;
    // By default that of `out`, and else the catalog's.
    std::optional<at::ScalarType> outType;
    // Holds what no tensor tells: the epilogue, accumulate and so on.
    host::Problem form = CUBESMITH_PROBLEM_EX_INIT;

    // Returns C, and the scales that swiglu_quant finds.
    std::tuple<at::Tensor, at::Tensor> Run()
    {
        const c10::DeviceGuard guard(a.values.device());
        return Launch(Served(BestReading()));
    }

    // Returns C, or nothing if the bundle has no kernel for the call.
    std::optional<at::Tensor> TryToRun()
    {
        const c10::DeviceGuard guard(a.values.device());
        const std::optional<Reading> best = BestReading();
        return best && best->brokenRule == nullptr ? std::optional(std::get<0>(Launch(*best))) : std::nullopt;
    }

    // Throws what Run would, or if B would be copied.
    void Check()
    {
        const c10::DeviceGuard guard(a.values.device());
        TORCH_CHECK(!Served(BestReading()).b.needsCopy, "cubesmith: the weight would be copied at each call");
    }

private:
    struct Reading {
        Operand a;
        Operand b;
        host::Problem problem;
        host::Outputs outputs;
        const char* brokenRule;
    };

    static std::optional<host::Sizes> SizesOf(const at::Tensor& tensor)
    {
        return tensor.defined() ? std::optional(tensor.sizes().vec()) : std::nullopt;
    }

    Reading Served(const std::optional<Reading>& best) const
    {
        TORCH_CHECK(best && best->brokenRule == nullptr, "cubesmith: ",
            best ? best->brokenRule : "a 4-bit or NZ tensor cannot be read in this view", "; got ",
            host::Facts(a.type).name, " ", a.values.sizes(), " and ", host::Facts(b.type).name, " ", b.values.sizes(),
            bias.defined() ? " with a bias" : "");
        return *best;
    }

    at::ScalarType UsualOutput() const
    {
        if (host::Facts(a.type).bits > 8 || form.epilogue == CUBESMITH_EPILOGUE_SWIGLU_QUANT) {
            return a.values.scalar_type();
        }
        return a.type == CUBESMITH_TYPE_INT8 && !b.scales.defined() ? at::kInt : at::kBFloat16;
    }

    void CheckTensors() const
    {
        for (const at::Tensor* tensor : {&a.values, &b.values, &a.scales, &b.scales, &bias, &groupList, &out}) {
            if (!tensor->defined()) {
                continue;
            }
            TORCH_CHECK(tensor->device() == a.values.device(), "cubesmith: the tensors are on different devices");
            TORCH_CHECK(device::IsRowMajor(*tensor) || (tensor == &b.values && IsNz(*tensor)),
                "cubesmith: only the second input may be in FRACTAL_NZ, and none in another private format; "
                "convert the tensor to ND with torch_npu.npu_format_cast");
        }
        TORCH_CHECK(!out.defined() || !outType || outType == out.scalar_type(), "cubesmith: out must be of type ", *outType);
    }

    void ReadTypes()
    {
        outType = out.defined() ? out.scalar_type() : outType.value_or(UsualOutput());
        form.dtype = a.type;
        form.dtype_b = b.type;
        form.out_dtype = TypeOf(*outType);
        form.format_b = IsNz(b.values) ? CUBESMITH_FORMAT_NZ : CUBESMITH_FORMAT_ND;
        if (bias.defined()) {
            form.bias_dtype = TypeOf(bias.scalar_type());
        }
        if (b.scales.defined()) {
            form.scale_dtype = TypeOfScale(b.scales.scalar_type());
        }
        a.hasMxScales = a.scales.defined() && TypeOfScale(a.scales.scalar_type()) == CUBESMITH_TYPE_E8M0;
        b.hasMxScales = form.scale_dtype == CUBESMITH_TYPE_E8M0;
        TORCH_CHECK(a.hasMxScales == b.hasMxScales, "cubesmith: MX scales are needed for both inputs, or for neither");
        TORCH_CHECK(!a.scales.defined() || a.hasMxScales || a.scales.scalar_type() == at::kFloat,
            "cubesmith: the scale of the first input must be float32");
        TORCH_CHECK(!groupList.defined() || groupList.scalar_type() == at::kLong, "cubesmith: group_list must be int64");
    }

    const char* ReadLayouts(Reading& r) const
    {
        const auto lies = [&](host::Role role, const Operand& operand) {
            return operand.needsCopy || host::ReadStrides(role, operand.Sizes(), operand.Strides(), r.problem);
        };
        if (!lies(host::Role::A, r.a) || !(IsNz(r.b.values) || lies(host::Role::B, r.b))) {
            return "the rows of an input overlap";
        }
        if (out.defined() && out.sizes().vec() != r.outputs.c) {
            return "out does not have the shape of the product";
        }
        if (out.defined() && !host::ReadStrides(host::Role::C, r.outputs.c, out.strides().vec(), r.problem)) {
            return "the rows of out must be contiguous";
        }
        return nullptr;
    }

    Reading Read(const Operand& left, const Operand& right) const
    {
        Reading r = {left, right, form, {}, nullptr};
        r.problem.trans_a = left.isTransposed;
        r.problem.trans_b = right.isTransposed;
        const host::Shapes shapes = {
            left.Sizes(), right.Sizes(), SizesOf(bias), SizesOf(left.scales), SizesOf(right.scales), SizesOf(groupList)};
        r.outputs = host::ReadShapes(shapes, r.problem);
        if (r.outputs.brokenRule == nullptr && r.problem.group_axis != form.group_axis) {
            r.outputs.brokenRule = "groups along M need x with rows of K, and groups along K its transposed view";
        }
        r.brokenRule = r.outputs.brokenRule != nullptr ? r.outputs.brokenRule : ReadLayouts(r);
        if (r.brokenRule != nullptr || HasEmptyBatch(r.problem)) {
            return r;
        }
        r.brokenRule = cubesmith_refusal_text_ex(&r.problem);
        for (const host::Problem& other : host::Readings(r.problem)) {
            if (r.brokenRule != nullptr && cubesmith_refusal_text_ex(&other) == nullptr) {
                r.problem = other;
                r.brokenRule = nullptr;
            }
        }
        if (r.brokenRule == nullptr && IsNz(right.values) && !FillsItsBlocks(right, r.problem)) {
            r.brokenRule = "a tensor in FRACTAL_NZ must be whole or transposed, and in blocks of its type's width";
        }
        return r;
    }

    // The first that the bundle serves, or else the one whose refusal tells most.
    std::optional<Reading> BestReading()
    {
        CheckTensors();
        ReadTypes();
        uint32_t cores = 0;
        CheckStatus(cubesmith_stream_cores(device::Stream(), &cores));
        form.max_cores = cores;

        std::optional<Reading> refused;
        for (const Operand& left : WaysToRead(a)) {
            for (const Operand& right : WaysToRead(b)) {
                const Reading reading = Read(left, right);
                if (reading.brokenRule == nullptr) {
                    return reading;
                }
                // The first way is the likeliest to be meant, unless its shapes make no sense.
                if (!refused || (refused->outputs.brokenRule != nullptr && reading.outputs.brokenRule == nullptr)) {
                    refused = reading;
                }
            }
        }
        return refused;
    }

    // The C API takes several zeros in a batch for a mistake.
    static bool HasEmptyBatch(const host::Problem& problem) { return host::layout::OutputBatch(problem).Count() == 0; }

    std::tuple<at::Tensor, at::Tensor> Launch(const Reading& r) const
    {
        const auto empty = [&](const host::Sizes& sizes, at::ScalarType type) {
            return at::empty(sizes, a.values.options().dtype(type));
        };
        for (const at::Tensor* input : {&a.values, &b.values, &a.scales, &b.scales, &bias, &groupList}) {
            TORCH_CHECK(!out.defined() || !MayShareBytes(out, *input),
                "cubesmith: out shares a memory location with an input, or interleaves with it in too many rows to tell");
        }
        const at::Tensor c = out.defined() ? out : empty(r.outputs.c, *outType);
        const bool quantises = form.epilogue == CUBESMITH_EPILOGUE_SWIGLU_QUANT;
        const at::Tensor scaleC = quantises ? empty(r.outputs.scaleC, a.hasMxScales ? at::kByte : at::kFloat) : at::Tensor();
        if (HasEmptyBatch(r.problem)) {
            return {c, scaleC};
        }
        uint64_t workspaceBytes = 0;
        CheckStatus(cubesmith_workspace_size_ex(&r.problem, &workspaceBytes));

        // The allocator reuses a freed block only in stream order, so these may go before the kernel runs.
        std::vector<at::Tensor> alive;
        const auto address = [&](const at::Tensor& tensor, bool needsCopy) {
            return tensor.defined() ? alive.emplace_back(needsCopy ? tensor.contiguous() : tensor).data_ptr() : nullptr;
        };
        cubesmith_tensors tensors = CUBESMITH_TENSORS_INIT;
        tensors.a = address(r.a.values, r.a.needsCopy);
        const bool isNz = form.format_b == CUBESMITH_FORMAT_NZ;
        tensors.b = address(isNz ? device::Fractals(r.b.values, FractalsOf(r.b, r.problem)) : r.b.values, r.b.needsCopy);
        tensors.bias = address(bias, true);
        tensors.c = address(c, false);
        tensors.scale_a = address(r.a.scales, true);
        tensors.scale_b = address(r.b.scales, true);
        tensors.scale_c = address(scaleC, false);
        tensors.group_list = address(groupList, true);
        tensors.workspace = address(empty({static_cast<int64_t>(workspaceBytes)}, at::kByte), false);
        CheckStatus(cubesmith_launch_ex(&r.problem, &tensors, device::StreamToLaunchOn()));
        return {c, scaleC};
    }
};

}  // namespace cubesmith::binding

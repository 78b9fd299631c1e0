// torch.ops.cubesmith.matmul, for inference: it has no backward pass.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "../../host/shapes.h"
#include "../../include/cubesmith.h"
#include "cores.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace cubesmith {
namespace {

int32_t DtypeOf(at::ScalarType type)
{
    TORCH_CHECK(type == at::kHalf || type == at::kBFloat16 || type == at::kFloat, "cubesmith: no kernel takes ", type);
    return type == at::kHalf ? CUBESMITH_TYPE_FP16 : type == at::kBFloat16 ? CUBESMITH_TYPE_BF16 : CUBESMITH_TYPE_FP32;
}

void CheckStatus(int status)
{
    TORCH_CHECK(status == CUBESMITH_OK, "cubesmith: ", cubesmith_status_text(status));
}

// A tensor in a private format such as FRACTAL_NZ counts as contiguous, but is not row-major.
at::Tensor RowMajor(const at::Tensor& tensor)
{
    const int64_t format = at_npu::native::get_npu_format(tensor);
    TORCH_CHECK(format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NCDHW,
        "cubesmith: a tensor is in NPU format ", format, "; convert it to ND with torch_npu.npu_format_cast");
    return tensor.contiguous();
}

at::Tensor Matmul(const at::Tensor& a, const at::Tensor& b, const c10::optional<at::Tensor>& bias, bool transA,
    bool transB, bool fp32Output, bool hf32)
{
    const at::ScalarType outType = fp32Output ? at::kFloat : a.scalar_type();
    TORCH_CHECK(b.device() == a.device() && (!bias || bias->device() == a.device()),
        "cubesmith: the tensors are on different devices");
    TORCH_CHECK(b.scalar_type() == a.scalar_type() && (!bias || bias->scalar_type() == outType),
        "cubesmith: b needs the type of a, and the bias that of the output");
    TORCH_CHECK(!hf32 || a.scalar_type() == at::kFloat, "cubesmith: hf32 needs float32 inputs");

    cubesmith_problem_ex problem = CUBESMITH_PROBLEM_EX_INIT;
    problem.dtype = hf32 ? CUBESMITH_TYPE_HF32 : DtypeOf(a.scalar_type());
    problem.out_dtype = DtypeOf(outType);
    problem.trans_a = transA;
    problem.trans_b = transB;
    const auto biasSizes = bias ? std::optional(bias->sizes().vec()) : std::nullopt;
    const auto sizes = host::ReadShapes(a.sizes().vec(), b.sizes().vec(), biasSizes, problem);
    TORCH_CHECK(sizes, "cubesmith: ", host::SHAPE_RULE, "; got ", a.sizes(), " and ", b.sizes());
    cubesmith_plan plan{};
    CheckStatus(cubesmith_get_plan_ex(&problem, &plan, nullptr, 0));
    const auto workspaceBytes = static_cast<int64_t>(plan.workspace_bytes);
    if (workspaceBytes > 0) {
        // A kernel that splits K waits for all its cores, and would hang on a device with fewer.
        const int64_t cores = CubeCores(a.device().index());
        TORCH_CHECK(plan.blocks <= cores, "cubesmith: the plan needs ", plan.blocks, " cube cores; there are ", cores);
    }

    // The allocator reuses a freed block only in stream order, so these may go before the kernel runs.
    const c10::DeviceGuard guard(a.device());
    const at::Tensor denseA = RowMajor(a);
    const at::Tensor denseB = RowMajor(b);
    const at::Tensor denseBias = bias ? RowMajor(*bias) : at::Tensor();
    const at::Tensor workspace = at::empty({workspaceBytes}, a.options().dtype(at::kByte));
    at::Tensor c = at::empty(*sizes, a.options().dtype(outType));

    // Unlike stream(false), stream() first submits the operators that torch_npu still holds on the
    // host, which may be those that produce the inputs.
    void* stream = c10_npu::getCurrentNPUStream().stream();
    cubesmith_tensors tensors = CUBESMITH_TENSORS_INIT;
    tensors.a = denseA.data_ptr();
    tensors.b = denseB.data_ptr();
    tensors.bias = bias ? denseBias.data_ptr() : nullptr;
    tensors.c = c.data_ptr();
    tensors.workspace = workspace.data_ptr();
    CheckStatus(cubesmith_launch_ex(&problem, &tensors, stream));
    return c;
}

}  // namespace
}  // namespace cubesmith

TORCH_LIBRARY(cubesmith, library)
{
    library.def("matmul(Tensor a, Tensor b, Tensor? bias=None, *, bool trans_a=False, bool trans_b=False, "
                "bool fp32_output=False, bool hf32=False) -> Tensor");
}

TORCH_LIBRARY_IMPL(cubesmith, PrivateUse1, library)
{
    library.impl("matmul", TORCH_FN(cubesmith::Matmul));
}

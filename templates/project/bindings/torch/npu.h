// What the binding asks of torch_npu. cpu.h answers the same for the CPU build.
#pragma once

#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include "../../host/shapes.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace cubesmith::binding::device {

constexpr c10::DispatchKey KEY = c10::DispatchKey::PrivateUse1;

// The runtime's numbers of formats. torch_npu's copy of its header lacks the last.
constexpr int64_t FORMAT_NCHW = 0;
constexpr int64_t FORMAT_ND = 2;
constexpr int64_t FORMAT_NCDHW = 30;
constexpr int64_t FORMAT_NZ = 29;
constexpr int64_t FORMAT_NZ_16_WIDE = 50;

inline void* Stream()
{
    return c10_npu::getCurrentNPUStream().stream(false);
}

// First submits the operators that torch_npu still holds on the host, which may produce the inputs.
inline void* StreamToLaunchOn()
{
    return c10_npu::getCurrentNPUStream().stream();
}

inline bool IsNz(const at::Tensor& tensor)
{
    const int64_t format = at_npu::native::get_npu_format(tensor);
    return format == FORMAT_NZ || format == FORMAT_NZ_16_WIDE;
}

// A tensor in a private format has the strides of a row-major one, but not its layout.
inline bool IsRowMajor(const at::Tensor& tensor)
{
    const int64_t format = at_npu::native::get_npu_format(tensor);
    return format == FORMAT_ND || format == FORMAT_NCHW || format == FORMAT_NCDHW;
}

// Whether each matrix in an NZ tensor's storage has these four axes.
inline bool HasFractals(const at::Tensor& tensor, const host::Sizes& fractals)
{
    const host::Sizes stored = at_npu::native::get_npu_storage_sizes(tensor);
    return stored.size() >= fractals.size() && std::equal(fractals.rbegin(), fractals.rend(), stored.rbegin());
}

// The memory that holds those.
inline at::Tensor Fractals(const at::Tensor& tensor, const host::Sizes&)
{
    return tensor;
}

inline void DefineOwnOperators(torch::Library&) {}

}  // namespace cubesmith::binding::device

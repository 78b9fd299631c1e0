// What npu.h answers, for the CPU build.
//
// CPU tensors have no private formats. An NZ tensor here is a row-major one whose storage is marked by
// its deleter, so that torch's own operators still read it. Its fractals are made at each launch.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/from_blob.h>
#include <torch/library.h>

#include "../../host/shapes.h"

namespace cubesmith::binding::device {

constexpr c10::DispatchKey KEY = c10::DispatchKey::CPU;

inline void* Stream()
{
    return nullptr;
}

inline void* StreamToLaunchOn()
{
    return nullptr;
}

inline void ReleaseNz(void* whole)
{
    delete static_cast<at::Tensor*>(whole);
}

inline at::Tensor ToNz(const at::Tensor& tensor)
{
    auto* whole = new at::Tensor(tensor.detach().clone(at::MemoryFormat::Contiguous));
    return at::for_blob(whole->data_ptr(), whole->sizes()).context(whole, ReleaseNz).options(whole->options()).make_tensor();
}

inline bool IsNz(const at::Tensor& tensor)
{
    return tensor.storage().data_ptr().get_deleter() == ReleaseNz;
}

inline bool IsRowMajor(const at::Tensor& tensor)
{
    return !IsNz(tensor);
}

inline bool HasFractals(const at::Tensor& tensor, const host::Sizes&)
{
    return static_cast<const at::Tensor*>(tensor.storage().data_ptr().get_context())->sizes() == tensor.sizes();
}

inline at::Tensor Fractals(const at::Tensor& tensor, const host::Sizes& fractals)
{
    const at::Tensor bytes = tensor.view(at::kByte);
    const int64_t blocks = fractals[0];
    const int64_t rows = fractals[1] * fractals[2];
    const int64_t width = fractals[3] * tensor.element_size();
    const at::Tensor padded = at::constant_pad_nd(bytes, {0, blocks * width - bytes.size(-1), 0, rows - bytes.size(-2)});
    return padded.unflatten(-1, {blocks, width}).transpose(-2, -3).contiguous();
}

inline void DefineOwnOperators(torch::Library& library)
{
    library.def("_to_nz(Tensor weight) -> Tensor", torch::dispatch(KEY, ToNz));
}

}  // namespace cubesmith::binding::device

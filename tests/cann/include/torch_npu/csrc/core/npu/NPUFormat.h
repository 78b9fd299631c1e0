// Our own declarations of torch_npu's queries of a tensor's format. check_torch.cpp defines them.
#pragma once

#include <ATen/core/Tensor.h>

namespace at_npu::native {
int64_t get_npu_format(const at::Tensor& self);
std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& self);
}  // namespace at_npu::native

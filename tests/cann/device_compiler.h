// Makes clang, in its CUDA mode, hold a kernel to two rules of the device compiler that a host
// compiler ignores: a pointer to GM is marked __gm__, and a kernel calls only __aicore__ functions.
#pragma once

#define __gm__ __attribute__((address_space(1)))
#define __aicore__ __attribute__((device))

#include <cstdint>

// The recording headers, and the variable that they read, stand for the device's own library.
namespace cubesmith_record {
struct Core;
extern __aicore__ Core core;
}  // namespace cubesmith_record

#pragma clang force_cuda_host_device begin
#include "kernel_operator.h"
#if __has_include("lib/matmul_intf.h")
#include "lib/matmul_intf.h"
#endif
#pragma clang force_cuda_host_device end

#undef __global__
#define __global__ __attribute__((device))

// What CANN's operator build defines.
#define REGISTER_TILING_DEFAULT(type) using RegisteredTiling = type
#define GET_TILING_DATA(name, address) const RegisteredTiling name = ReadTiling<RegisteredTiling>(address)
#define TILING_KEY_IS(key) (CurrentTilingKey() == (key))
#define KERNEL_TASK_TYPE(key, type) static_assert((key) > 0 && (type) < KERNEL_TYPE_MAX)

template <class T>
__aicore__ T ReadTiling(__gm__ const uint8_t* address);
__aicore__ uint64_t CurrentTilingKey();

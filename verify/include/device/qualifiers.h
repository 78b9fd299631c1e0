// The device compiler's macros and qualifiers. The recorder defines those of one kind of core.
#pragma once

#include "../cubesmith/record.h"
#include "pointer.h"

#define __NPU_ARCH__ 3510
#define __NPU_DEVICE__ 1
#define __CCE__ 1
#define __CCE_AICORE__ 310
#define __DAV_C310__ 1

// GM is the host's own address space, since host code shares this build and hands over plain pointers.
#define __gm__
#define __ubuf__ CUBESMITH_IN(UB)
#define __local_mem__ CUBESMITH_IN(UB)
#define __cbuf__ CUBESMITH_IN(L1)
#define __ca__ CUBESMITH_IN(L0A)
#define __cb__ CUBESMITH_IN(L0B)
#define __cc__ CUBESMITH_IN(L0C)
#define __biasbuf__ CUBESMITH_IN(BT)
#define __fbuf__ CUBESMITH_IN(FB)
#define __ssbuf__ CUBESMITH_IN(SSBUF)

// The recorder reads these markers to rank overloads, and then drops them.
#define __aicore__ __cubesmith_aicore__
#define __host__ __cubesmith_host__
#define __host_aicore__ __host__ __aicore__

#define __global__
#define __callee__
#define __forceinline__ inline
#define __kfc_workspace__
#define __launch_bounds__(...)
#define __no_simd_vf_fusion__

// Hints for automatic synchronisation, which this chip's compiler does not insert.
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __sync_alias__
#define __sync_noalias__
#define __check_sync_alias__

// The recorder moves each marker into its function's body, as a call of DeclareCores or DeclareSchedule.
#define __cube__ __cubesmith_cores__(1, 0, false)
#define __vector__ __cubesmith_cores__(0, 1, false)
#define __mix__(cube, vector) __cubesmith_cores__(cube, vector, true)
#define __schedmode__(mode) __cubesmith_schedule__(mode)

// The recorder replaces the block after this marker with a stop, so the built-ins inside need no declaration.
#define __simd_vf__ __cubesmith_vector_code__
#define __simd_callee__ __cubesmith_vector_code__
#define __simt_vf__ __cubesmith_vector_code__
#define __simt_callee__ __cubesmith_vector_code__
#define __SIMT_DEVICE_FUNCTIONS_DECL__ __cubesmith_vector_code__
#define __VEC_SCOPE__ __cubesmith_vector_code__

// A library puts what a core may call here, and counts on the compiler to make it visible.
namespace __asc_aicore {}
using namespace __asc_aicore;

// The library leaves this macro to a compiler that says it has one.
#define __PLUGIN__KERNEL_TASK_TYPE_DEFAULT_DEFINED__
#define KERNEL_TASK_TYPE_DEFAULT(type) ::cubesmith_record::DeclareKernelType(type)

// What the device compiler knows without any header: its macros, qualifiers and types.
#pragma once

#include "builtin_types.h"
#include "record.h"

#define __NPU_ARCH__ 3510
#define __CCE_AICORE__ 310
#define __DAV_C310__ 1

// A build that enforces these two defines them first.
#ifndef __gm__
#define __gm__
#endif
#ifndef __aicore__
#define __aicore__
#endif
#define __global__
#define __host_aicore__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __kfc_workspace__

// The recorder moves each marker into its function's body, as a call of DeclareCores or DeclareSchedule.
#ifdef CUBESMITH_RECORDING
#define __cube__ __cubesmith_cores__(1, 0, false)
#define __vector__ __cubesmith_cores__(0, 1, false)
#define __mix__(cube, vector) __cubesmith_cores__(cube, vector, true)
#define __schedmode__(mode) __cubesmith_schedule__(mode)
#else
#define __cube__
#define __vector__
#define __mix__(cube, vector)
#define __schedmode__(mode)
#endif

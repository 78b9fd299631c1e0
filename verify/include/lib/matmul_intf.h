// The high-level Matmul API. A model of the library expands its object into basic instructions.
#pragma once

#include "../cubesmith/matmul.h"
#include "../kernel_operator.h"

namespace cubesmith_record {

// An object that comes without a tiling gets it later, from Init.
template <class Object>
void RegisterMatmul(AscendC::TPipe*, Object&) {}

template <class Object>
void RegisterMatmul(AscendC::TPipe* pipe, Object& object, const TCubeTiling* tiling) { object.Init(tiling, pipe); }

template <class Object, class Next, class Last, class... Rest>
void RegisterMatmul(AscendC::TPipe*, Object&, Next&&, Last&&, Rest&&...) { Unsupported("a second `Matmul` object"); }

}  // namespace cubesmith_record

// Only the messages between vector and cube cores use the system's workspace, so it is no buffer here.
inline GM_ADDR GetSysWorkSpacePtr() { return reinterpret_cast<GM_ADDR>(uintptr_t{1}); }

#define REGIST_MATMUL_OBJ(tpipe, workspace, ...) ::cubesmith_record::RegisterMatmul(tpipe, __VA_ARGS__)

namespace AscendC {

#ifdef ASCENDC_CUBE_ONLY
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<nullptr, nullptr, nullptr>>
using Matmul = MatmulImpl<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB>;
#else
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<nullptr, nullptr, nullptr>>
struct Matmul : MatmulImpl<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB> {
    Matmul() { cubesmith_record::Unsupported("a `Matmul` that vector cores drive by messages (no `ASCENDC_CUBE_ONLY`)"); }
};
#endif

}  // namespace AscendC

namespace matmul = AscendC;

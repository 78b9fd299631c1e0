// Generated from templates/matmul/library.h. To regenerate, run `cubesmith generate`.
// The Matmul library, on the cube core alone: no vector core sends it messages.
#pragma once

#define ASCENDC_CUBE_ONLY
#include "common.h"
#include "lib/matmul_intf.h"
#include "matmul_tiling.h"

namespace cubesmith {

template <class T, bool transposed, LayoutMode layout>
using InGm = AscendC::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, T, transposed, layout>;

template <class Config, LayoutMode layout, const MatmulConfig& config,
          class Callbacks = AscendC::MatmulCallBackFunc<nullptr, nullptr, nullptr>>
using MatmulFor = AscendC::MatmulImpl<InGm<typename Config::A::Type, !Config::A::K_INNER, layout>,
                                      InGm<typename Config::B::Type, Config::B::K_INNER, layout>,
                                      InGm<typename Config::Out, false, layout>,
                                      InGm<typename Config::Out, false, layout>, config, Callbacks>;

// The library takes its buffers and flags from `pipe`, whose constructor has reset the modes.
template <class Config, class Matmul>
__aicore__ inline void OpenMatmul(Matmul& mm, const TCubeTiling& cube, AscendC::TPipe& pipe)
{
    mm.SetSubBlockIdx(0);
    mm.Init(&cube, &pipe);
    if constexpr (Config::HF32) {
        mm.SetHF32(true, /*transMode=*/0);
    }
    if constexpr (Config::UNIT_FLAG) {
        // Mmad then finishes L0C in the order in which Fixpipe reads it. With batches, Init leaves this out.
        AscendC::SetMMRowMajor();
    }
}

// Leaves no flag or mode set for the next kernel.
template <class Config, class Matmul>
__aicore__ inline void CloseMatmul(Matmul& mm)
{
    // A mode must not change under an Mmad that is still queued.
    AscendC::PipeBarrier<PIPE_ALL>();
    mm.End();
    if constexpr (Config::UNIT_FLAG) {
        AscendC::SetMMColumnMajor();
    }
    if constexpr (Config::HF32) {
        mm.SetHF32(false, /*transMode=*/0);
    }
}

}  // namespace cubesmith

// A correct use of the Matmul API on the default problem, for the kernels in matmul-api/ to break.
#pragma once

#define ASCENDC_CUBE_ONLY
#include "lib/matmul_intf.h"
#include "tile.h"

constexpr MatmulConfig WITH_UNIT_FLAG = GetMDLConfig(false, false, 0, false, false, false, /*enUnitFlag=*/true);

template <const MatmulConfig& CONFIG, LayoutMode LAYOUT = LayoutMode::NONE, bool MAY_TRANSPOSE_B = true>
using Product = Matmul<MatmulType<TPosition::GM, CubeFormat::ND, half, false, LAYOUT>,
                       MatmulType<TPosition::GM, CubeFormat::ND, half, MAY_TRANSPOSE_B, LAYOUT>,
                       MatmulType<TPosition::GM, CubeFormat::ND, float, false, LAYOUT>,
                       MatmulType<TPosition::GM, CubeFormat::ND, float, false, LAYOUT>, CONFIG>;

// One block of 64 by 64, and K in two copies of two Mmads.
INLINE TCubeTiling LegalTiling()
{
    TCubeTiling tiling;
    tiling.usedCoreNum = 1;
    tiling.M = tiling.N = tiling.singleCoreM = tiling.singleCoreN = tiling.baseM = tiling.baseN = 64;
    tiling.Ka = tiling.Kb = tiling.singleCoreK = 128;
    tiling.baseK = 32;
    tiling.stepM = tiling.stepN = 1;
    tiling.stepKa = tiling.stepKb = 2;
    tiling.depthA1 = tiling.depthB1 = 4;
    tiling.dbL0A = tiling.dbL0B = 2;
    tiling.dbL0C = 1;
    return tiling;
}

// Points the object at the inputs from K position `k` on.
template <class Object>
INLINE void SetInputs(Object& mm, GM_ADDR a, GM_ADDR b, uint32_t k = 0)
{
    mm.SetTensorA(Global<half>(a)[k]);
    mm.SetTensorB(Global<half>(b)[k], true);
}

template <class Object>
INLINE void MultiplyAll(Object& mm, GM_ADDR a, GM_ADDR b, GM_ADDR c)
{
    SetInputs(mm, a, b);
    mm.IterateAll(Global<float>(c));
    mm.End();
}

// Fills TCubeTiling. The planner and LibraryForm have kept each plan within the library's constraints.
#include "cube_tiling.h"

#include "library_rules.h"
#include "tiling_keys.h"

namespace cubesmith::host {
namespace {

// Only an M with batches folded into it can be larger, and the library never reads that M.
int32_t Narrowed(uint64_t value)
{
    return static_cast<int32_t>(Min(value, INT32_MAX));
}

// One axis of plain matrices, as SetBatchInfoForNormal describes it.
void DescribeBatches(AscendC::tiling::TCubeTiling& cube)
{
    cube.ALayoutInfoB = cube.BLayoutInfoB = cube.CLayoutInfoB = cube.BatchNum;
    cube.ALayoutInfoN = cube.BLayoutInfoN = cube.CLayoutInfoN = 1;
    cube.ALayoutInfoG = cube.BLayoutInfoG = cube.CLayoutInfoG = 1;
    cube.ALayoutInfoS = cube.CLayoutInfoS1 = cube.M;
    cube.BLayoutInfoS = cube.CLayoutInfoS2 = cube.N;
    cube.ALayoutInfoD = cube.BLayoutInfoD = cube.Ka;
}

[[maybe_unused]] MatmulTiling Filled(const Tiling& tiling, const Family& family, bool inRounds, bool bias)
{
    const CubeSteps steps = CubeStepsOf(tiling, family, inRounds);
    AscendC::tiling::TCubeTiling cube;
    cube.usedCoreNum = Narrowed(tiling.cores);
    cube.M = Narrowed(tiling.layout.m);
    cube.N = Narrowed(tiling.layout.n);
    cube.Ka = cube.Kb = Narrowed(tiling.layout.k);
    cube.singleCoreM = Narrowed(steps.singleM);
    cube.singleCoreN = Narrowed(steps.singleN);
    cube.singleCoreK = Narrowed(steps.singleK);
    cube.baseM = Narrowed(steps.baseM);
    cube.baseN = Narrowed(steps.baseN);
    cube.baseK = Narrowed(tiling.baseK);
    cube.stepM = Narrowed(steps.stepM);
    cube.stepN = Narrowed(steps.stepN);
    cube.stepKa = Narrowed(steps.stepKa);
    cube.stepKb = Narrowed(steps.stepKb);
    cube.depthA1 = Narrowed(steps.stepM * steps.stepKa * steps.l1Buffers);
    cube.depthB1 = Narrowed(steps.stepN * steps.stepKb * steps.l1Buffers);
    cube.dbL0A = cube.dbL0B = Narrowed(tiling.l0Stages);
    cube.dbL0C = Narrowed(tiling.dbL0c);
    cube.isBias = bias ? 1 : 0;
    cube.BatchNum = Narrowed(steps.batches);
    if (steps.batches > 0) {
        DescribeBatches(cube);
    }
    return {tiling, cube};
}

}  // namespace

MatmulTiling WithCubeTiling(uint64_t tilingKey, const Tiling& tiling)
{
    switch (tilingKey) {
{%- for variant in variants %}
        case {{ table::key_name(variant) }}:
            return Filled(tiling, {{ self::family_constant(variant) }}, /*inRounds=*/{{ self::in_rounds(variant) }}, /*bias=*/{{ variant.form.bias }});
{%- endfor %}
        default:
            return {tiling, {}};
    }
}

}  // namespace cubesmith::host

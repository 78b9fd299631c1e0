// The run-time rules, held to the bundle's limits.
#pragma once

#include "catalog.h"
#include "rules_bridge.h"

namespace cubesmith::host {

inline Choice WithSettings(Choice choice)
{
    if (LIMITS.withoutUnitFlag) {
        choice.unitFlag = false;
    }
    if (LIMITS.singleL0c) {
        choice.tiling.dbL0c = 1;
    }
    if (LIMITS.withoutStagger) {
        choice.tiling.stagger = 1;
    }
    if (LIMITS.fixesBypass) {
        choice.tiling.bypass.a = LIMITS.bypass & 1;
        choice.tiling.bypass.b = LIMITS.bypass >> 1 & 1;
        choice.tiling.bypass.c = LIMITS.bypass >> 2 & 1;
    }
    return choice;
}

// The search cuts blocks and K. Groups, a K too short for the cube and small batches have their own kernels.
inline bool IsLeftToSearch(const Choice& choice)
{
    if (choice.family.dealsBatches) {
        return CoresOf(ToPlan(choice).tilingKey) == Cores::NO_KERNEL;
    }
    return choice.family.onCube && !choice.family.readsGroups;
}

// Sets `choice` to what the rules want, or to the nearest within the limits. Returns false if that
// is the general kernel.
inline bool ChooseWithinLimits(const Shape& shape, const Layout& stored, const Resources& resources, Choice& choice)
{
    if (LIMITS.generalOnly) {
        return false;
    }
    choice = AnalysisChoice(shape, stored, resources, FIGURES);
    if (SEARCHES && IsLeftToSearch(choice)) {
        const uint64_t mostSlices = LIMITS.mostSlices > 0 ? LIMITS.mostSlices : resources.cores;
        choice = SearchedChoice(shape, stored, resources, RATES, mostSlices);
    } else if (LIMITS.mostSlices > 0 && choice.tiling.split.gridK > LIMITS.mostSlices) {
        if (LIMITS.mostSlices == 1) {
            return false;
        }
        choice = SlicingChoice(shape, PlainLayout(shape, stored), resources, LIMITS.mostSlices);
    }
    return true;
}

}  // namespace cubesmith::host

// The run-time rules, held to the bundle's limits.
#pragma once

#include "catalog.h"
#include "rules.h"

namespace cubesmith::host {

inline Choice WithSettings(Choice choice)
{
    if (LIMITS.withoutUnitFlag) {
        choice.unitFlag = false;
    }
    if (LIMITS.singleL0c) {
        choice.tiling.dbL0c = 1;
    }
    if (LIMITS.fixesBypass) {
        choice.tiling.bypass.a = LIMITS.bypass & 1;
        choice.tiling.bypass.b = LIMITS.bypass >> 1 & 1;
        choice.tiling.bypass.c = LIMITS.bypass >> 2 & 1;
    }
    return choice;
}

// Sets `choice` to what the rules want, or to the nearest within the limits. Returns false if that
// is the general kernel.
inline bool ChooseWithinLimits(const Shape& shape, const Layout& stored, const Resources& resources, Choice& choice)
{
    if (LIMITS.generalOnly) {
        return false;
    }
    choice = AnalysisChoice(shape, stored, resources, FIGURES);
    if (LIMITS.mostSlices > 0 && choice.tiling.split.gridK > LIMITS.mostSlices) {
        if (LIMITS.mostSlices == 1) {
            return false;
        }
        choice = SlicingChoice(shape, PlainLayout(shape, stored), resources, LIMITS.mostSlices);
    }
    return true;
}

}  // namespace cubesmith::host

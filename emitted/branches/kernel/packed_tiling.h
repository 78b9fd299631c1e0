// Generated from templates/kernel/packed_tiling.h. To regenerate, run `cubesmith generate`.
// The tiling of a launch with at most one batch axis, in two lines of the scalar unit's
// cache. It has the fields of Tiling under the same names, so a kernel reads either one in place.
#pragma once

#include "rules.h"

namespace cubesmith {

// A field that counts in `unit`s. It reads as 64 bits, so no product of two fields overflows.
template <class T, uint64_t unit = 1>
struct Narrow {
    T stored;

    __aicore__ inline operator uint64_t() const { return stored * unit; }
};

using Narrow8 = Narrow<uint8_t>;
using Narrow16 = Narrow<uint16_t>;
using Narrow32 = Narrow<uint32_t>;
using L1Bytes = Narrow<uint16_t, DATA_BLOCK_BITS / 8>;

struct PackedAxis {
    Narrow32 count, strideA, strideB, strideC, strideScaleA, strideScaleB;
};

struct PackedLayout {
    Narrow32 m, n, k, pitchA, pitchB, pitchC, batches;
    PackedAxis axis0;
    static constexpr BatchAxis axis1 = {1, 0, 0, 0, 0, 0};
    static constexpr BatchAxis axis2 = axis1;
    static constexpr BatchAxis axis3 = axis1;
};

struct PackedOrder {
    Narrow16 rows, cols;
    Narrow8 swizzle, deal;
};

struct PackedSplit {
    Narrow32 sliceK;
    Narrow16 blocks, gridM, gridN, gridK;
};

struct NoSplit {
    static constexpr uint64_t sliceK = 0, blocks = 0, gridM = 1, gridN = 1, gridK = 1;
};

struct PackedGroups {
    Narrow16 count, stretch, unit, leastCols;
    Narrow8 enoughCores, cumulative, alongK, adapts;
};

struct NoGroups {
    static constexpr uint64_t count = 0, stretch = 0, unit = 0, leastCols = 0;
    static constexpr uint64_t enoughCores = 0, cumulative = 0, alongK = 0, adapts = 0;
};

struct PackedRing {
    Narrow16 k, slots, whole;
    L1Bytes address, oddOffset, pairStride;
};

struct PackedBypass {
    Narrow8 a, b, c;
};

struct PackedGrain {
    Narrow8 rows, cols;
};

struct PackedScaleStages {
    Narrow16 k;
    L1Bytes address, stride;
};

// In an order that leaves no padding, whichever of the two sets is empty and takes one byte.
template <class SplitFields, class GroupFields>
struct PackedFields {
    PackedLayout layout;
    SplitFields split;
    Narrow8 l1Stages, l0Stages, dbL0c, stagger, reduceRows, batchL0;
    PackedBypass bypass;
    PackedGrain grain;
    GroupFields groups;
    PackedRing a, b;
    PackedOrder order;
    PackedScaleStages scales;
    Narrow16 cores, baseM, baseN, baseK, firstK, batchL1;
    L1Bytes biasAddress, biasStride;
};

// The host cuts no blocks of groups, so the two sets of fields take each other's room.
using PackedTiling = PackedFields<PackedSplit, NoGroups>;
using PackedGroupedTiling = PackedFields<NoSplit, PackedGroups>;
static_assert(sizeof(PackedTiling) == 128 && sizeof(PackedGroupedTiling) == 128,
              "each further line is a miss before the first copy");

// With one axis there is nothing to divide.
__aicore__ inline Offsets BatchOffsets(const PackedLayout& layout, uint64_t batch)
{
    const PackedAxis& axis = layout.axis0;
    return {batch * axis.strideA, batch * axis.strideB, batch * axis.strideC, batch * axis.strideScaleA,
            batch * axis.strideScaleB};
}

}  // namespace cubesmith

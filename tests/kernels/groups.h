// Products of 64 columns and a K of 128, for groups along M.
#pragma once

#include "tile.h"

// A count from the list, cut to the rows that are left.
INLINE uint32_t RowsOf(int64_t count, uint32_t left)
{
    return count < 0 ? 0 : count < left ? static_cast<uint32_t>(count) : left;
}

INLINE Tile<> GroupTile(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint32_t group, uint32_t top, uint32_t rows)
{
    return Tile<>(a + top * 128 * sizeof(half), b + group * 64 * 128 * sizeof(half), c + top * 64 * sizeof(float), rows);
}

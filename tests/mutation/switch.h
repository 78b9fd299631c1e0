// Switches one edit of an instrumented bundle on. The mutant's number rides in the case index.
#pragma once

#include <cstdint>

inline uint32_t g_mutant = 0;

inline uint32_t SelectMutant(uint32_t index)
{
    g_mutant = index >> 16;
    return index & 0xffff;
}

inline bool Mutated(uint32_t number)
{
    return g_mutant == number;
}

// A value stops at zero: one that wrapped round would be too easy to catch.
template <class T>
T Shifted(uint32_t number, int64_t amount, T value)
{
    const int64_t shifted = static_cast<int64_t>(value) + amount;
    return Mutated(number) ? static_cast<T>(shifted < 0 ? 0 : shifted) : value;
}

inline uint8_t Replaced(uint32_t number, uint8_t from, uint8_t to, uint8_t value)
{
    return Mutated(number) && value == from ? to : value;
}

// Switches one edit of an instrumented bundle on.
#pragma once

#include <cstdint>
#include <cstdlib>

// The mutant's number rides in the last digits of the recorder's limit on instructions.
inline bool Mutated(uint32_t number)
{
    static const uint32_t chosen = std::strtoul(std::getenv("CUBESMITH_LIMITS"), nullptr, 10) % 1000000;
    return chosen == number;
}

// A value stops at zero: one that wrapped round would be too easy to catch.
template <class T>
T Shifted(uint32_t number, int64_t amount, T value)
{
    const int64_t shifted = static_cast<int64_t>(value) + amount;
    return Mutated(number) ? static_cast<T>(shifted < 0 ? 0 : shifted) : value;
}

// A field of a packed tiling, which reads as 64 bits.
template <template <class, uint64_t> class Narrow, class Stored, uint64_t unit>
uint64_t Shifted(uint32_t number, int64_t amount, Narrow<Stored, unit> value)
{
    return Shifted<uint64_t>(number, amount, value);
}

inline uint8_t Replaced(uint32_t number, uint8_t from, uint8_t to, uint8_t value)
{
    return Mutated(number) && value == from ? to : value;
}

template <class T>
T* Redirected(uint32_t number, const void* other, T* address)
{
    return Mutated(number) ? static_cast<T*>(const_cast<void*>(other)) : address;
}

inline uint64_t Halved(uint32_t number, uint64_t bytes)
{
    return Mutated(number) ? bytes / 2 : bytes;
}

// What the decoders of built-ins share.
#pragma once

#include "../runtime.h"
#include "device/pointer.h"

namespace cubesmith_record {

inline uint64_t Bits(uint64_t word, int first, int count) { return word >> first & ((uint64_t{1} << count) - 1); }

// Modes from 4 up allocate nothing in L2, and only a load has more than the first of those.
constexpr Wide LAST_CACHED_MODE = 2, FIRST_BYPASS_MODE = 4, LAST_BYPASS_MODE = 6;

inline Tensor TensorAt(const Pointer& pointer, Wide l2Mode = 0, Wide lastMode = LAST_BYPASS_MODE)
{
    using AscendC::TPosition;
    constexpr TPosition POSITIONS[] = {TPosition::GM,  TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                       TPosition::B2,  TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    if (l2Mode < 0 || (l2Mode > LAST_CACHED_MODE && l2Mode < FIRST_BYPASS_MODE) || l2Mode > lastMode) {
        RaiseError("bad-operand", "L2 mode %lld is none of 0, 1, 2 and 4, or for a load 5 and 6", static_cast<long long>(l2Mode));
    }
    // A library keeps its cache hint in the top bits of a GM address.
    const bool inGm = pointer.space == Space::GM;
    const uint64_t address = Bits(pointer.address, 0, inGm ? 60 : 32);
    return {address, address, POSITIONS[static_cast<int>(pointer.space)], pointer.element, true, inGm && l2Mode >= FIRST_BYPASS_MODE};
}

inline Tensor StoredAt(const Pointer& pointer, Wide l2Mode) { return TensorAt(pointer, l2Mode, FIRST_BYPASS_MODE); }

// The value of a register, with a finding if this kernel has not written it.
inline uint64_t Needed(const Register& held, const char* setter)
{
    if (!held.isSet) RaiseError("mode", "this needs an earlier `%s`; the register holds what the last kernel left", setter);
    return held.value;
}

// The type of the atomic mode, or `element` while that is off.
Element StoredAs(Element element);

}  // namespace cubesmith_record

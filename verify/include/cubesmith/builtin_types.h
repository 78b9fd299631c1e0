// The types that the device compiler knows without any header: pipes, conversions and small floats.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };

enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

enum QuantMode_t {
    NoQuant = 0,
    F322F16 = 1,
    VQF322HIF8_PRE = 2,
    QF322HIF8_PRE = 3,
    VQF322HIF8_PRE_HYBRID = 4,
    QF322HIF8_PRE_HYBRID = 5,
    VREQ8 = 8,
    REQ8 = 9,
    VDEQF16 = 10,
    DEQF16 = 11,
    VQF322FP8_PRE = 12,
    QF322FP8_PRE = 13,
    VQF322F32_PRE = 14,
    QF322F32_PRE = 15,
    F322BF16 = 16,
    VQF322B8_PRE = 23,
    QF322B8_PRE = 24,
    VQF322F16_PRE = 31,
    QF322F16_PRE = 32,
    VQF322BF16_PRE = 33,
    QF322BF16_PRE = 34,
    VQS322BF16_PRE = 35,
    QS322BF16_PRE = 36,
};

namespace cubesmith_record {

// A 16-bit float. It converts by arithmetic, so that constants work on compilers without bit_cast.
template <int fractionBits>
class Float16 {
public:
    Float16() = default;
    constexpr Float16(double value) : bits_(value < 0 ? SIGN | Encode(-value) : Encode(value)) {}
    template <int other>
    constexpr explicit Float16(Float16<other> value) : Float16(static_cast<float>(value)) {}

    constexpr operator float() const
    {
        const int exponent = (bits_ & ~SIGN) / ONE;
        const int fraction = bits_ % ONE;
        double value = exponent == 0 ? fraction * SmallestStep() : (ONE + fraction) * SmallestStep();
        for (int i = 1; i < exponent; ++i) value *= 2;
        if ((bits_ & INF) == INF) value = fraction == 0 ? __builtin_inf() : __builtin_nan("");
        return static_cast<float>(bits_ & SIGN ? -value : value);
    }

private:
    static constexpr int SIGN = 0x8000;
    static constexpr int ONE = 1 << fractionBits;
    static constexpr int INF = SIGN - ONE;

    static constexpr double SmallestStep() { return fractionBits == 10 ? 0x1p-24 : 0x1p-133; }

    // Rounds to nearest, ties to even. A carry out of the fraction lands in the exponent.
    static constexpr int Encode(double magnitude)
    {
        if (magnitude != magnitude) return INF | ONE / 2;
        double steps = magnitude / SmallestStep();
        int bits = 0;
        for (; steps >= 2 * ONE; steps /= 2) {
            bits += ONE;
            if (bits >= INF - ONE) return INF;
        }
        const int whole = static_cast<int>(steps);
        const double rest = steps - whole;
        return bits + whole + (rest > 0.5 || (rest == 0.5 && whole % 2 == 1));
    }

    uint16_t bits_;
};

}  // namespace cubesmith_record

using half = cubesmith_record::Float16<10>;
using bfloat16_t = cubesmith_record::Float16<7>;

// The 8-bit floats, and pairs of 4-bit ones. Only tensors hold their values.
#ifdef CUBESMITH_PLAYS_COMPILER
// The vendor's `DataCopyPad` keeps a padding value as its bits, and casts those back.
#define CUBESMITH_BYTE(Name)                                    \
    struct Name {                                               \
        Name() = default;                                       \
        constexpr explicit Name(uint8_t value) : bits(value) {} \
        uint8_t bits;                                           \
    }
#else
#define CUBESMITH_BYTE(Name) struct Name { uint8_t bits; }
#endif
CUBESMITH_BYTE(hifloat8_t);
CUBESMITH_BYTE(fp8_e4m3fn_t);
CUBESMITH_BYTE(fp8_e5m2_t);
CUBESMITH_BYTE(fp8_e8m0_t);
CUBESMITH_BYTE(fp4x2_e2m1_t);
CUBESMITH_BYTE(fp4x2_e1m2_t);
#undef CUBESMITH_BYTE

// The element types as numbers: from bits to a value, and back.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "../host/types.h"

namespace cubesmith::runner {

// A sign, an exponent and a fraction, with subnormals.
struct FloatFormat {
    int exponentBits;
    int fractionBits;
    int bias;
    double largest;
    // The narrow types saturate instead.
    bool overflowsToInfinity;

    // To nearest even.
    double Round(double value) const
    {
        const int step = Exponent(value) - fractionBits;
        const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -step)), step);
        return std::fabs(rounded) <= largest ? rounded : std::copysign(overflowsToInfinity ? INFINITY : largest, value);
    }

    // `value` is finite, and one of the format's.
    uint64_t Encode(double value) const
    {
        const int exponent = Exponent(value);
        const auto significand = static_cast<uint64_t>(std::ldexp(std::fabs(value), fractionBits - exponent));
        const uint64_t sign = uint64_t{value < 0} << (exponentBits + fractionBits);
        return sign | ((static_cast<uint64_t>(exponent + bias - 1) << fractionBits) + significand);
    }

    double Decode(uint64_t bits) const
    {
        const uint64_t one = uint64_t{1} << fractionBits;
        const int field = static_cast<int>(bits >> fractionBits) & ((1 << exponentBits) - 1);
        const uint64_t fraction = bits & (one - 1);
        double size = std::ldexp(field > 0 ? one + fraction : fraction, std::max(field, 1) - bias - fractionBits);
        if (size > largest) {
            size = fraction == 0 ? INFINITY : NAN;
        }
        return (bits >> (exponentBits + fractionBits) & 1) != 0 ? -size : size;
    }

    int Exponent(double value) const { return value == 0 ? 1 - bias : std::max(std::ilogb(value), 1 - bias); }
};

constexpr FloatFormat FP32 = {8, 23, 127, 0x1.fffffep127, true};
constexpr FloatFormat BF16 = {8, 7, 127, 0x1.fep127, true};
constexpr int E8M0_BIAS = 127;

inline FloatFormat FormatOf(host::Type type)
{
    switch (host::Facts(type).stored) {
        case CUBESMITH_TYPE_FP32: return FP32;
        case CUBESMITH_TYPE_BF16: return BF16;
        case CUBESMITH_TYPE_FP16: return {5, 10, 15, 65504, true};
        case CUBESMITH_TYPE_FP8_E4M3: return {4, 3, 7, 448, false};
        case CUBESMITH_TYPE_FP8_E5M2: return {5, 2, 15, 57344, false};
        case CUBESMITH_TYPE_FP4_E2M1: return {2, 1, 1, 6, false};
        case CUBESMITH_TYPE_FP4_E1M2: return {1, 2, 1, 1.75, false};
        default: throw std::logic_error(std::string(host::Facts(type).name) + " has no exponent and fraction");
    }
}

// The nearest value of an output's type.
inline double Round(double value, host::Type type)
{
    switch (type) {
        case CUBESMITH_TYPE_INT8: return std::clamp(std::nearbyint(value), -128.0, 127.0);
        case CUBESMITH_TYPE_INT32: return std::nearbyint(value);
        default: return FormatOf(type).Round(value);
    }
}

// hif8 is only ever an input here, so its values are -1, 0 and 1.
constexpr uint64_t HIF8_ONE = 0x08;
constexpr uint64_t HIF8_SIGN = 0x80;

// Fixpipe's word holds an fp32 scale in its low half, and above that an offset for an 8-bit output.
constexpr int PACKED_OFFSET_SHIFT = 37;
constexpr uint64_t PACKED_OFFSET_MASK = 0x1FF;
constexpr uint64_t PACKED_SIGNED_OUTPUT = uint64_t{1} << 46;

// `value` is one of the type's.
inline uint64_t Encode(double value, host::Type type)
{
    switch (type) {
        case CUBESMITH_TYPE_INT8:
        case CUBESMITH_TYPE_INT32:
        case CUBESMITH_TYPE_INT64: return static_cast<int64_t>(value);
        case CUBESMITH_TYPE_HIF8: return value == 0 ? 0 : HIF8_ONE | (value < 0 ? HIF8_SIGN : 0);
        case CUBESMITH_TYPE_E8M0: return std::ilogb(value) + E8M0_BIAS;
        case CUBESMITH_TYPE_PACKED: return FP32.Encode(value);
        default: return FormatOf(type).Encode(value);
    }
}

inline double Decode(uint64_t bits, host::Type type)
{
    switch (type) {
        case CUBESMITH_TYPE_INT8: return static_cast<int8_t>(bits);
        case CUBESMITH_TYPE_INT32: return static_cast<int32_t>(bits);
        case CUBESMITH_TYPE_INT64: return static_cast<double>(static_cast<int64_t>(bits));
        case CUBESMITH_TYPE_HIF8: return bits == 0 ? 0 : (bits & HIF8_SIGN) != 0 ? -1 : 1;
        case CUBESMITH_TYPE_E8M0: return std::ldexp(1, static_cast<int>(bits) - E8M0_BIAS);
        case CUBESMITH_TYPE_PACKED: return FP32.Decode(bits);
        default: return FormatOf(type).Decode(bits);
    }
}

}  // namespace cubesmith::runner

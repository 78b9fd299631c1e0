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
        if (std::isnan(value)) {
            return value;
        }
        const int step = Exponent(value) - fractionBits;
        const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -step)), step);
        return std::fabs(rounded) <= largest ? rounded : std::copysign(overflowsToInfinity ? INFINITY : largest, value);
    }

    // `value` is one of the format's.
    uint64_t Encode(double value) const
    {
        const uint64_t allOnes = (uint64_t{1} << (exponentBits + fractionBits)) - 1;
        const uint64_t sign = std::signbit(value) ? allOnes + 1 : 0;
        if (!std::isfinite(value)) {
            return std::isnan(value) ? allOnes : sign | allOnes >> fractionBits << fractionBits;
        }
        const int exponent = Exponent(value);
        const auto significand = static_cast<uint64_t>(std::ldexp(std::fabs(value), fractionBits - exponent));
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
constexpr FloatFormat HF32 = {8, 10, 127, 0x1.ffcp127, true};
constexpr int E8M0_BIAS = 127;
constexpr uint64_t E8M0_NAN = 0xFF;
// Values along K that share an MX scale.
constexpr uint64_t MX_GROUP = 32;
constexpr double INT8_LARGEST = 127;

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

// hif8 is only ever an input, so the runner writes no value of it but -1, 0 and 1.
constexpr uint64_t HIF8_ONE = 0x08;
constexpr uint64_t HIF8_SIGN = 0x80;

// After the sign, a prefix tells how many of the other bits are the exponent's.
inline double DecodeHif8(uint64_t bits)
{
    constexpr int INFINITE = 0x6F;
    constexpr int SUBNORMAL_BIAS = 23;
    const int code = static_cast<int>(bits & ~HIF8_SIGN);
    const double sign = (bits & HIF8_SIGN) != 0 ? -1 : 1;
    if (code < static_cast<int>(HIF8_ONE)) {
        return code > 0 ? std::ldexp(sign, code - SUBNORMAL_BIAS) : sign > 0 ? 0 : NAN;
    }
    const int exponentBits = code < 0x10 ? 0 : code < 0x20 ? 1 : code < 0x40 ? 2 : code < 0x60 ? 3 : 4;
    const int fractionBits = std::min(3, 5 - exponentBits);
    // The exponent's top bit is its sign, and stands where its size has a hidden 1.
    const int field = code >> fractionBits & ((1 << exponentBits) - 1);
    const int top = (1 << exponentBits) / 2;
    const int exponent = (field & top) != 0 ? -field : field | top;
    const int significand = (1 << fractionBits) + code % (1 << fractionBits);
    return sign * (code == INFINITE ? INFINITY : std::ldexp(significand, exponent - fractionBits));
}

// Fixpipe's word holds an fp32 scale in its low half, and above that an offset for an 8-bit output.
constexpr int PACKED_OFFSET_SHIFT = 37;
constexpr uint64_t PACKED_OFFSET_MASK = 0x1FF;
constexpr uint64_t PACKED_SIGNED_OUTPUT = uint64_t{1} << 46;

// Fixpipe keeps the top 19 bits of a scale.
inline double CutScale(float scale)
{
    constexpr int DROPPED_BITS = 13;
    return FP32.Decode(FP32.Encode(scale) >> DROPPED_BITS << DROPPED_BITS);
}

// What Fixpipe makes of a scaled sum under `word`, as an int8.
inline double Requantise(double value, uint64_t word)
{
    const int field = static_cast<int>(word >> PACKED_OFFSET_SHIFT & PACKED_OFFSET_MASK);
    const double shifted = std::clamp(std::nearbyint(value), -256.0, 255.0) + (field < 256 ? field : field - 512);
    if ((word & PACKED_SIGNED_OUTPUT) != 0) {
        return std::clamp(shifted, -128.0, 127.0);
    }
    return shifted < 128 ? std::max(shifted, 0.0) : std::min(shifted, 255.0) - 256;
}

// The MX scale of a group whose largest size is `size`, for values of `type`.
inline double MxScaleFor(double size, host::Type type)
{
    if (!std::isfinite(size)) {
        return NAN;
    }
    const int headroom = std::ilogb(FormatOf(type).largest);
    return std::ldexp(1, size > 0 ? std::max(std::ilogb(size) - headroom, -E8M0_BIAS) : -E8M0_BIAS);
}

// `value` is one of the type's.
inline uint64_t Encode(double value, host::Type type)
{
    switch (type) {
        case CUBESMITH_TYPE_INT8:
        case CUBESMITH_TYPE_INT32:
        case CUBESMITH_TYPE_INT64: return std::isnan(value) ? 0 : static_cast<int64_t>(value);
        case CUBESMITH_TYPE_HIF8: return value == 0 ? 0 : HIF8_ONE | (value < 0 ? HIF8_SIGN : 0);
        case CUBESMITH_TYPE_E8M0: return std::isnan(value) ? E8M0_NAN : std::ilogb(value) + E8M0_BIAS;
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
        case CUBESMITH_TYPE_HIF8: return DecodeHif8(bits);
        case CUBESMITH_TYPE_E8M0: return bits == E8M0_NAN ? NAN : std::ldexp(1, static_cast<int>(bits) - E8M0_BIAS);
        case CUBESMITH_TYPE_PACKED: return FP32.Decode(bits);
        default: return FormatOf(type).Decode(bits);
    }
}

}  // namespace cubesmith::runner

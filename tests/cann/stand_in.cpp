// A plain loop in place of the kernels, so that the host code and the runner can run. It shares no
// code with the runner's reference. STAND_IN_FAULT makes it wrong in one way.
#include "stand_in.h"

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <utility>

#include "acl/acl.h"

namespace cubesmith {
namespace {

enum Type { FP16, BF16, FP32 };

struct Format {
    int fractionBits;
    int exponentBias;
};
constexpr Format NARROW[] = {{10, 15}, {7, 127}};

// Normal numbers and zero are all that the runner uses.
float Load(const void* tensor, uint64_t index, Type type)
{
    if (type == FP32) {
        return static_cast<const float*>(tensor)[index];
    }
    const auto [fractionBits, exponentBias] = NARROW[type];
    const uint16_t bits = static_cast<const uint16_t*>(tensor)[index];
    const int exponent = (bits & 0x7FFF) >> fractionBits;
    const int significand = (1 << fractionBits) + bits % (1 << fractionBits);
    const float size = exponent == 0 ? 0 : std::ldexp(significand, exponent - exponentBias - fractionBits);
    return bits >> 15 ? -size : size;
}

void Store(void* tensor, uint64_t index, Type type, float value)
{
    if (type == FP32) {
        static_cast<float*>(tensor)[index] = value;
        return;
    }
    const auto [fractionBits, exponentBias] = NARROW[type];
    int exponent = 0;
    const long significand = std::lrint(std::ldexp(std::frexp(std::fabs(value), &exponent), fractionBits + 1));
    const long size = value == 0 ? 0 : ((exponent + exponentBias - 2) << fractionBits) + significand;
    static_cast<uint16_t*>(tensor)[index] = static_cast<uint16_t>(std::signbit(value) << 15 | size);
}

constexpr aclError INVALID_STREAM = 107003;
thread_local aclError lastError = ACL_SUCCESS;

uint32_t Setting(const char* name, uint32_t usual)
{
    const char* text = std::getenv(name);
    return text != nullptr ? std::atoi(text) : usual;
}

bool HasFault(const char* name)
{
    const char* fault = std::getenv("STAND_IN_FAULT");
    return fault != nullptr && std::strcmp(fault, name) == 0;
}

}  // namespace

void StandIn(uint64_t tilingKey, void* stream, const Buffers& buffers, const Tiling& tiling)
{
    if (stream == nullptr || HasFault("refused")) {
        lastError = INVALID_STREAM;
        return;
    }
    const auto digit = [=](uint64_t place) { return tilingKey / place % 10; };
    const bool hasBias = digit(10), transB = digit(100), transA = digit(1000);
    const Type in = digit(100000) > FP32 ? FP32 : static_cast<Type>(digit(100000));
    const Type out = digit(10000) ? FP32 : in;
    const Layout& layout = tiling.layout;
    const uint64_t depth = layout.k - (layout.k > 0 && HasFault("short_k"));

    for (uint64_t batch = 0; batch < layout.batches; ++batch) {
        uint64_t a = 0, b = 0, c = 0, rest = batch;
        for (const BatchAxis& axis : {layout.axis0, layout.axis1, layout.axis2, layout.axis3}) {
            a += rest % axis.count * axis.strideA;
            b += rest % axis.count * axis.strideB;
            c += rest % axis.count * axis.strideC;
            rest /= axis.count;
        }
        for (uint64_t row = 0; row < layout.m; ++row) {
            for (uint64_t col = 0; col < layout.n; ++col) {
                float sum = hasBias ? Load(buffers.bias, col, out) : 0;
                for (uint64_t i = 0; i < depth; ++i) {
                    sum += Load(buffers.a, a + (transA ? i * layout.pitchA + row : row * layout.pitchA + i), in) *
                        Load(buffers.b, b + (transB ? col * layout.pitchB + i : i * layout.pitchB + col), in);
                }
                Store(buffers.c, c + row * layout.pitchC + col, out, sum);
            }
        }
    }
    if (HasFault("overrun")) {
        Store(buffers.c, layout.batches * layout.m * layout.n, out, 0);
    }
    *static_cast<double*>(stream) += 12.5;
}

}  // namespace cubesmith

// The calls that the library itself makes. A null stream is one that the runtime refuses.
aclError aclrtGetLastError(aclrtLastErrLevel) { return std::exchange(cubesmith::lastError, ACL_SUCCESS); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return cubesmith::lastError; }

aclError aclrtGetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t* value)
{
    using namespace cubesmith;
    const uint32_t cube = Setting("STAND_IN_CORES", 32);
    *value = type == ACL_RT_DEV_RES_CUBE_CORE ? cube : Setting("STAND_IN_VECTOR_CORES", 2 * cube);
    return stream != nullptr ? ACL_SUCCESS : lastError = INVALID_STREAM;
}

// A caller's problem: whether it is valid, and how large its tensors are.
#pragma once

#include <cstdint>

#include "../include/cubesmith.h"

namespace cubesmith::host {

constexpr int BATCH_AXES = 4;
constexpr int64_t MAX_EXTENT = INT32_MAX;
// The copy engines hold strides in 40 bits.
constexpr uint64_t MAX_TENSOR_BYTES = (uint64_t{1} << 40) - 1;

// A tensor as [batch..., rows, cols].
struct Extents {
    int64_t axes[BATCH_AXES + 2];
    uint64_t elementBytes;

    // Valid only where Fits holds.
    uint64_t Bytes() const
    {
        uint64_t bytes = elementBytes;
        for (int64_t axis : axes) {
            bytes *= axis;
        }
        return bytes;
    }

    // An empty axis counts as 1, so that an empty tensor's strides fit too.
    bool Fits() const
    {
        uint64_t room = MAX_TENSOR_BYTES / elementBytes;
        for (int64_t axis : axes) {
            if (axis > MAX_EXTENT) {
                return false;
            }
            room /= axis > 0 ? axis : 1;
        }
        return room > 0;
    }
};

inline uint64_t ElementBytes(int32_t dtype)
{
    return dtype == CUBESMITH_FP16 || dtype == CUBESMITH_BF16 ? 2 : 4;
}

inline int64_t Broadcast(int64_t a, int64_t b)
{
    return a == 1 ? b : a;
}

inline Extents ExtentsOfA(const cubesmith_problem& p)
{
    return {{p.batch_a[0], p.batch_a[1], p.batch_a[2], p.batch_a[3], p.m, p.k}, ElementBytes(p.dtype)};
}

inline Extents ExtentsOfB(const cubesmith_problem& p)
{
    return {{p.batch_b[0], p.batch_b[1], p.batch_b[2], p.batch_b[3], p.k, p.n}, ElementBytes(p.dtype)};
}

inline Extents ExtentsOfC(const cubesmith_problem& p)
{
    Extents c{{1, 1, 1, 1, p.m, p.n}, ElementBytes(p.out_dtype)};
    for (int i = 0; i < BATCH_AXES; ++i) {
        c.axes[i] = Broadcast(p.batch_a[i], p.batch_b[i]);
    }
    return c;
}

inline bool IsFlag(int32_t value)
{
    return value == 0 || value == 1;
}

inline cubesmith_status CheckProblem(const cubesmith_problem& p)
{
    const bool knownTypes = p.dtype >= CUBESMITH_FP16 && p.dtype <= CUBESMITH_HF32 &&
        (p.out_dtype == CUBESMITH_FP32 || (p.out_dtype == p.dtype && p.dtype != CUBESMITH_HF32));
    if (!knownTypes || !IsFlag(p.trans_a) || !IsFlag(p.trans_b) || !IsFlag(p.bias) || p.m < 0 || p.n < 0 || p.k < 0) {
        return CUBESMITH_INVALID_PROBLEM;
    }
    for (int i = 0; i < BATCH_AXES; ++i) {
        const int64_t a = p.batch_a[i];
        const int64_t b = p.batch_b[i];
        if (a < 0 || b < 0 || (a != b && a != 1 && b != 1)) {
            return CUBESMITH_INVALID_PROBLEM;
        }
    }
    return ExtentsOfA(p).Fits() && ExtentsOfB(p).Fits() && ExtentsOfC(p).Fits() ? CUBESMITH_OK : CUBESMITH_TOO_LARGE;
}

}  // namespace cubesmith::host

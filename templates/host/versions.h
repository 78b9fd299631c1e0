// Reads the structs of callers that were compiled against another release of the header.
#pragma once

#include <cstdint>
#include <cstring>

#include "tensors.h"

namespace cubesmith::host {

// Anything larger is a size that was never set.
constexpr uint64_t MAX_STRUCT_BYTES = 4096;

// Copies between two versions of a struct, leaving its size alone. What `from` lacks is zero, and
// what `to` lacks must be.
inline bool CopyVersion(const void* from, uint64_t fromBytes, void* to, uint64_t toBytes)
{
    constexpr uint64_t FIELD = sizeof(uint64_t);
    const auto isSize = [](uint64_t bytes) { return bytes >= FIELD && bytes <= MAX_STRUCT_BYTES && bytes % FIELD == 0; };
    if (!isSize(fromBytes) || !isSize(toBytes)) {
        return false;
    }
    const auto* source = static_cast<const unsigned char*>(from);
    auto* target = static_cast<unsigned char*>(to);
    const uint64_t shared = fromBytes < toBytes ? fromBytes : toBytes;
    for (uint64_t byte = shared; byte < fromBytes; ++byte) {
        if (source[byte] != 0) {
            return false;
        }
    }
    std::memcpy(target + FIELD, source + FIELD, shared - FIELD);
    std::memset(target + shared, 0, toBytes - shared);
    return true;
}

// The caller's struct may be shorter than its type, so it is touched only as bytes.
inline uint64_t SizeField(const void* versioned)
{
    uint64_t bytes = 0;
    std::memcpy(&bytes, versioned, sizeof(bytes));
    return bytes;
}

template <class Struct>
cubesmith_status ReadVersion(const Struct* given, Struct& own)
{
    if (given == nullptr) {
        return CUBESMITH_NULL_POINTER;
    }
    own.size = sizeof(Struct);
    return CopyVersion(given, SizeField(given), &own, sizeof(Struct)) ? CUBESMITH_OK : CUBESMITH_WRONG_STRUCT_SIZE;
}

inline Problem Extended(const cubesmith_problem& plain)
{
    const auto typeOf = [](int32_t dtype) { return dtype >= 0 && dtype <= CUBESMITH_HF32 ? FIRST_TYPE + dtype : -1; };
    Problem p{};
    p.size = sizeof(p);
    p.m = plain.m;
    p.n = plain.n;
    p.k = plain.k;
    std::memcpy(p.batch_a, plain.batch_a, sizeof(p.batch_a));
    std::memcpy(p.batch_b, plain.batch_b, sizeof(p.batch_b));
    p.dtype = typeOf(plain.dtype);
    p.out_dtype = typeOf(plain.out_dtype);
    p.trans_a = plain.trans_a;
    p.trans_b = plain.trans_b;
    p.bias = plain.bias;
    return p;
}

// Writes `plain` only if it can say all of `listed`.
inline cubesmith_status WritePlain(const Problem& listed, cubesmith_problem& plain)
{
    const Problem p = Canonical(listed);
    if (IsQuantised(p)) {
        return CUBESMITH_NEEDS_EX;
    }
    cubesmith_problem narrowed{};
    narrowed.m = p.m;
    narrowed.n = p.n;
    narrowed.k = p.k;
    std::memcpy(narrowed.batch_a, p.batch_a, sizeof(p.batch_a));
    std::memcpy(narrowed.batch_b, p.batch_b, sizeof(p.batch_b));
    narrowed.dtype = static_cast<int32_t>(p.dtype - FIRST_TYPE);
    narrowed.out_dtype = static_cast<int32_t>(p.out_dtype - FIRST_TYPE);
    narrowed.trans_a = static_cast<int32_t>(p.trans_a);
    narrowed.trans_b = static_cast<int32_t>(p.trans_b);
    narrowed.bias = static_cast<int32_t>(p.bias);
    if (!Compare(Canonical(Extended(narrowed)), p).IsEqual()) {
        return CUBESMITH_NEEDS_EX;
    }
    plain = narrowed;
    return CUBESMITH_OK;
}

}  // namespace cubesmith::host

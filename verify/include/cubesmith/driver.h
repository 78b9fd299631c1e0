// What the recorder's `main` shares with the few lines that start a bundle or a lone kernel.
#pragma once

#include "record.h"

namespace cubesmith_record {

// A kernel argument. Only control tensors are mapped, so the scalar unit cannot touch other data unseen.
struct Argument {
    template <typename T>
    operator T*() const { return reinterpret_cast<T*>(address); }
    // In bytes, as on a GM_ADDR.
    template <typename Bytes>
    Argument operator+(Bytes bytes) const { return {address + static_cast<uintptr_t>(bytes)}; }

    uintptr_t address;
};

enum { A, B, BIAS, C, SCALE_A, SCALE_B, SCALE_C, GROUP_LIST, WORKSPACE, BUFFER_COUNT };

// Buffers are 4 TiB apart, and no tensor is larger than 1 TiB.
constexpr int BUFFER_SHIFT = 42;

constexpr Argument ArgumentFor(int buffer) { return {static_cast<uintptr_t>(buffer + 1) << BUFFER_SHIFT}; }

// The structs of `in_gm` lie past the buffers, where only the scalar unit finds them.
constexpr int STRUCTS = BUFFER_COUNT;

Argument PlaceInGm(const void* bytes, uint64_t size);

// For a launch: the address of a read-only copy of `value`, as if the host had copied it to GM.
template <typename T>
Argument in_gm(const T& value)
{
    static_assert(__is_trivially_copyable(T) && (__is_class(T) || __is_union(T)),
                  "`in_gm` takes a struct that can be copied as bytes, and not a pointer to one");
    return PlaceInGm(&value, sizeof value);
}

struct Request {
    // The bundle's case, or -1 to ask by shape.
    int64_t index;
    // From here on, the fields of `cubesmith_problem_ex` from `m` to `batch_invariant`.
    int64_t m, n, k, batchA[4], batchB[4], dtype, outDtype, transA, transB, bias;
    int64_t extensions[30];
};

// Makes the launch.
void Start(const Request& request);

void DeclareWorkspace(uint64_t bytes);

// States where a bundle's plan came from, as a `cubesmith_origin`, and the words of its tiling.
void DeclarePlan(int32_t origin, const uint64_t* tiling, size_t words);

// Ends the recording because the host code will not launch the problem.
[[noreturn]] void Refuse(const char* format, ...) __attribute__((format(printf, 1, 2)));

}  // namespace cubesmith_record

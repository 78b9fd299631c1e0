// The built-ins of the scalar unit, whose results steer a kernel.
#pragma once

#include <stdlib.h>

#include "../cubesmith/driver.h"

inline const int64_t& block_idx = cubesmith_record::core.block;
inline const int64_t& block_num = cubesmith_record::core.blocks;

inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return cubesmith_record::core.subBlock; }
inline int64_t get_subblockdim() { return cubesmith_record::core.perBlock; }

// An on-chip address, which the caller casts to a pointer.
inline uint64_t get_imm(uint64_t address) { return address; }

inline uint64_t sbitset0(uint64_t bits, int64_t index) { return bits & ~(uint64_t{1} << index); }
inline uint64_t sbitset1(uint64_t bits, int64_t index) { return bits | uint64_t{1} << index; }
// The lowest bit that is 1, or 0; -1 if there is none.
inline int64_t sff1(uint64_t bits) { return __builtin_ffsll(static_cast<long long>(bits)) - 1; }
inline int64_t sff0(uint64_t bits) { return sff1(~bits); }
inline int64_t bcnt1(uint64_t bits) { return __builtin_popcountll(bits); }
inline int64_t bcnt0(uint64_t bits) { return bcnt1(~bits); }
inline int64_t clz(uint64_t bits) { return bits == 0 ? 64 : __builtin_clzll(bits); }

inline int32_t get_repeat_ceiling(int32_t count, int32_t size) { return (count + size - 1) / size; }

// The device compiler knows this and `abs` without a header. All of <math.h> would clash with a library's names.
extern "C" double sqrt(double) noexcept;

template <typename T>
constexpr T min(T a, T b) { return b < a ? b : a; }
template <typename T>
constexpr T max(T a, T b) { return a < b ? b : a; }

// Prefetches and the profiler's marks change no result. `get_pc` tells a prefetch where to begin.
inline int64_t get_pc() { return 0; }
template <typename... Arguments>
void preload(const Arguments&...) {}
template <typename... Arguments>
void dc_preload(const Arguments&...) {}

namespace bisheng::cce {
inline void metrics_prof_start() {}
inline void metrics_prof_stop() {}
template <pipe_t, uint16_t>
void mark_stamp() {}
}  // namespace bisheng::cce

[[noreturn]] inline void trap() { cubesmith_record::Crash("the kernel traps"); }

// A library declares its own beside the C library's, for the other side. This one wins over both.
__attribute__((noreturn, enable_if(true, "")))
inline void __assert_fail(const char* condition, const char*, unsigned, const char*)
{
    cubesmith_record::Crash("the assertion `%s` fails", condition);
}

// Makes a constant of a tiling's bytes.
template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes)
{
    struct { uint8_t bytes[sizeof(T)]; } copy{};
    for (size_t i = 0; i < sizeof(T); ++i) copy.bytes[i] = bytes[i];
    return __builtin_bit_cast(T, copy);
}

namespace cubesmith_record {
inline uint8_t* systemWorkspace = nullptr;
}

inline void __set_kfc_workspace_addr(uint8_t* address) { cubesmith_record::systemWorkspace = address; }
inline uint8_t* __get_kfc_workspace_addr()
{
    using namespace cubesmith_record;
    return systemWorkspace != nullptr ? systemWorkspace : ArgumentFor(WORKSPACE);
}

// How the headers speak to the recorder. None of this exists on a device.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace cubesmith_record {

// Reports a finding at the kernel's current line, and goes on. `code` is a finding code as the
// diagnostics spell it, such as "bad-operand". Repeats from one call stack are counted.
void RaiseError(const char* code, const char* format, ...) __attribute__((format(printf, 2, 3)));
void RaiseWarning(const char* code, const char* format, ...) __attribute__((format(printf, 2, 3)));

// Ends the recording as `unsupported`. The text names the construct: "... is not modelled" follows.
[[noreturn]] void Unsupported(const char* format, ...) __attribute__((format(printf, 1, 2)));

// Ends the recording where the device would trap or spin for ever.
[[noreturn]] void Crash(const char* format, ...) __attribute__((format(printf, 1, 2)));

// The core that is running.
struct Core {
    bool isCube;
    bool isVector;
    int64_t index;
    int64_t block;
    int64_t subBlock;
    int64_t perBlock;
    int64_t blocks;
};
extern Core core;

// States which cores a block has.
void DeclareCores(int cube, int vector, bool mixed);

// The same by a `KernelMetaType`.
void DeclareKernelType(int type);

// States the `__schedmode__` of the kernel.
void DeclareSchedule(int mode);

void RunOnEveryCore(void (*call)(const void*), const void* kernel, uint32_t blocks);

// The bytes that a launch passes, which a cold core must fetch. They are only named, never evaluated.
template <size_t BYTES>
struct Passed {};
template <typename... Values>
Passed<(sizeof(Values) + ... + 0)> PassedOf(const Values&...);

void DeclareArgumentBytes(uint32_t bytes);

// What `kernel<<<blocks, ...>>>(arguments)` is rewritten to.
template <typename Kernel, size_t BYTES, typename... Rest>
void Launch(const Kernel& kernel, Passed<BYTES>, uint32_t blocks, const Rest&...)
{
    if constexpr (BYTES > 0) DeclareArgumentBytes(BYTES);
    RunOnEveryCore([](const void* erased) { (*static_cast<const Kernel*>(erased))(); }, &kernel, blocks);
}

// What tells one launch from another.
struct LaunchNote {
    int count;
    const void* kernel;
    uint32_t blocks;
    uintptr_t stream;
    // A hash of their bytes.
    uint64_t arguments;
};
extern LaunchNote notedLaunch;
// While this is set, a bundle's launch is only noted.
extern bool isRehearsing;

void NoteArgument(const void* bytes, size_t size);

inline uintptr_t StreamOf(...) { return 0; }
template <typename Bytes>
uintptr_t StreamOf(const Bytes&, void* stream) { return reinterpret_cast<uintptr_t>(stream); }

// The same in a bundle, where `arguments` hands the kernel's arguments to a function.
template <typename Kernel, typename Arguments, typename Bytes, typename... Rest>
void NoteAndLaunch(const Kernel& kernel, const Arguments& arguments, Bytes bytes, uint32_t blocks, const Rest&... rest)
{
    if (!isRehearsing) return Launch(kernel, bytes, blocks);
    static const char identity = 0;
    notedLaunch = {notedLaunch.count + 1, &identity, blocks, StreamOf(rest...), 0};
    // Padding holds anything, so a struct that has some cannot be compared.
    arguments([](auto... values) {
        (NoteArgument(&values, __has_unique_object_representations(decltype(values)) ? sizeof values : 0), ...);
    });
}

// A narrow field of a parameter struct. It reads as a T, but keeps what was assigned, so that the
// instruction which uses it can report a value that the device would truncate.
template <typename T>
struct WideField {
    WideField() = default;
    __attribute__((always_inline)) constexpr explicit WideField(T value) : assigned(value) {}
    constexpr operator T() const { return static_cast<T>(assigned); }
    __attribute__((always_inline)) constexpr WideField& operator=(int64_t value)
    {
        assigned = value;
        return *this;
    }
    constexpr WideField& operator+=(int64_t value) { return *this = assigned + value; }
    constexpr WideField& operator-=(int64_t value) { return *this = assigned - value; }
    constexpr WideField& operator*=(int64_t value) { return *this = assigned * value; }

    int64_t assigned;
};

// Code that needs a field's exact type, such as `std::min(params.m, x)`, is built with plain fields.
#ifdef CUBESMITH_PLAIN_FIELDS
template <typename T>
using Field = T;
#else
template <typename T>
using Field = WideField<T>;
#endif

using U8 = Field<uint8_t>;
using U16 = Field<uint16_t>;
using U32 = Field<uint32_t>;
using I32 = Field<int32_t>;

}  // namespace cubesmith_record

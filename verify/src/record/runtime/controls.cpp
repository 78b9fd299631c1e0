// Gives the scalar unit the group list, the per-tensor scales and the structs of `in_gm`, read-only.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

namespace cubesmith_record {
namespace {

// Fills the rest of a tensor's last page: a huge count or scale, so that a read past the end shows.
constexpr int PAST_THE_END = 0x5A;

uint64_t controlBytes[BUFFER_COUNT];

// Each struct has a slot of its own, so far from the next that no stray read lands in it.
constexpr int SLOT_SHIFT = 30;
constexpr uint32_t MAX_STRUCTS = 64;
// Kernels copy a tiling in words of up to this size, and may round its size up to one.
constexpr uint64_t WORD_BYTES = 8;

uint32_t structsOfHost;

uint64_t NearestBuffer(uintptr_t address) { return ((address + (uint64_t{1} << (BUFFER_SHIFT - 1))) >> BUFFER_SHIFT) - 1; }

uint64_t RoundUp(uint64_t bytes, uint64_t unit) { return (bytes + unit - 1) / unit * unit; }

// Maps the pages that hold `bytes` at `data`, and returns their size.
uint64_t MapPages(uint8_t* data, uint64_t bytes)
{
    const uint64_t mapped = RoundUp(bytes, static_cast<uint64_t>(sysconf(_SC_PAGESIZE)));
    if (mmap(data, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != data) {
        Unsupported("a group list, a per-tensor scale or `in_gm` on a host with less than 46 bits of address space");
    }
    memset(data, PAST_THE_END, mapped);
    return mapped;
}

}  // namespace

void MapControls()
{
    for (char* text = getenv("CUBESMITH_CONTROLS"); text != nullptr && *text != '\0';) {
        const auto buffer = static_cast<int>(strtol(text, &text, 10));
        const uint64_t bytes = strtoull(text, &text, 10);
        uint8_t* data = ArgumentFor(buffer);
        const uint64_t mapped = MapPages(data, bytes);
        for (uint64_t i = 0; i < bytes; ++i) data[i] = static_cast<uint8_t>(strtol(text, &text, 10));
        mprotect(data, mapped, PROT_READ);
        controlBytes[buffer] = bytes;
    }
}

Argument PlaceInGm(const void* bytes, uint64_t size)
{
    // A launch's arguments are evaluated anew for each core, which then takes the same slots.
    const uint32_t index = core.blocks == 0 ? structsOfHost++ : structsOfHost + state.structsInGm++;
    if (index >= MAX_STRUCTS) Unsupported("a launch with more than %u structs of `in_gm`", MAX_STRUCTS);
    const Argument slot = ArgumentFor(STRUCTS) + (uint64_t{index} << SLOT_SHIFT);
    munmap(static_cast<uint8_t*>(slot), uint64_t{1} << SLOT_SHIFT);
    const uint64_t mapped = MapPages(slot, size);
    // At the end of its pages, so that a read past it faults.
    const Argument copy = slot + (mapped - RoundUp(size, WORD_BYTES));
    memcpy(static_cast<uint8_t*>(copy), bytes, size);
    mprotect(static_cast<uint8_t*>(slot), mapped, PROT_READ);
    return copy;
}

void* ControlValue(const Tensor& tensor, uint64_t index, uint64_t bytes, const char* call)
{
    const uint64_t buffer = NearestBuffer(tensor.origin);
    if (tensor.isSet && buffer == STRUCTS) return reinterpret_cast<void*>(tensor.address + index * bytes);
    if (!tensor.isSet || buffer >= BUFFER_COUNT || controlBytes[buffer] == 0) TensorData(call);
    const uintptr_t first = ArgumentFor(static_cast<int>(buffer)).address;
    const uint64_t start = tensor.address + index * bytes - first;
    if (start < controlBytes[buffer] && bytes <= controlBytes[buffer] - start) return reinterpret_cast<void*>(first + start);
    RaiseError("out-of-bounds", "`%s` reads bytes %lld..%lld of a tensor that has %llu", call, static_cast<long long>(start),
               static_cast<long long>(start + bytes), static_cast<unsigned long long>(controlBytes[buffer]));
    return reinterpret_cast<void*>(first);
}

void ExplainScalarAccess(uintptr_t address, StackStart start)
{
    const uint64_t buffer = NearestBuffer(address);
    if (buffer == STRUCTS) Stop(Ending::CRASH, start, "scalar code writes the struct of `in_gm`, or reads outside it");
    if (buffer >= BUFFER_COUNT) return;
    if (controlBytes[buffer] == 0) Stop(Ending::UNSUPPORTED, start, "scalar access to tensor data through a `__gm__` pointer");
    Stop(Ending::CRASH, start, "scalar code writes a group list or a scale, or reads outside it");
}

}  // namespace cubesmith_record

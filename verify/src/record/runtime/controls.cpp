// Gives the scalar unit the group list and the per-tensor scales, read-only.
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

uint64_t NearestBuffer(uintptr_t address) { return ((address + (uint64_t{1} << (BUFFER_SHIFT - 1))) >> BUFFER_SHIFT) - 1; }

}  // namespace

void MapControls()
{
    for (char* text = getenv("CUBESMITH_CONTROLS"); text != nullptr && *text != '\0';) {
        const auto buffer = static_cast<int>(strtol(text, &text, 10));
        const uint64_t bytes = strtoull(text, &text, 10);
        const auto page = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
        const uint64_t mapped = (bytes + page - 1) / page * page;
        uint8_t* data = ArgumentFor(buffer);
        if (mmap(data, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != data) {
            Unsupported("a group list or per-tensor scale on a host with less than 46 bits of address space");
        }
        memset(data, PAST_THE_END, mapped);
        for (uint64_t i = 0; i < bytes; ++i) data[i] = static_cast<uint8_t>(strtol(text, &text, 10));
        mprotect(data, mapped, PROT_READ);
        controlBytes[buffer] = bytes;
    }
}

void* ControlValue(const Tensor& tensor, uint64_t index, uint64_t bytes, const char* call)
{
    const uint64_t buffer = NearestBuffer(tensor.origin);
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
    if (buffer >= BUFFER_COUNT) return;
    if (controlBytes[buffer] == 0) Stop(Ending::UNSUPPORTED, start, "scalar access to tensor data through a `__gm__` pointer");
    Stop(Ending::CRASH, start, "scalar code writes a group list or a scale, or reads outside it");
}

}  // namespace cubesmith_record

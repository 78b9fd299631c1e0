#include "snapshot.h"

#include <link.h>
#include <string.h>

#include "runtime.h"

extern char cubesmithDataBegin[], cubesmithDataEnd[], cubesmithZerosBegin[], cubesmithZerosEnd[];

namespace cubesmith_record {
namespace {

// The first object that the loader lists is the executable.
int FindThreadLocals(dl_phdr_info* object, size_t, void* result)
{
    char** bounds = static_cast<char**>(result);
    for (int i = 0; i < object->dlpi_phnum; ++i) {
        if (object->dlpi_phdr[i].p_type != PT_TLS) continue;
        bounds[0] = static_cast<char*>(object->dlpi_tls_data);
        bounds[1] = bounds[0] + object->dlpi_phdr[i].p_memsz;
    }
    return 1;
}

// A local that is never initialised would otherwise hold what the last core left there.
__attribute__((noinline)) void ScrubStack()
{
    char below[32 << 10];
    memset(below, 0, sizeof below);
    asm volatile("" : : "r"(below) : "memory");
}

}  // namespace

Snapshot::Snapshot(void* hostStackBegin, void* hostStackEnd)
{
    Take(cubesmithDataBegin, cubesmithDataEnd);
    Take(cubesmithZerosBegin, cubesmithZerosEnd);
    Take(hostStackBegin, hostStackEnd);
    char* threadLocals[2] = {};
    dl_iterate_phdr(FindThreadLocals, threadLocals);
    if (threadLocals[0] != nullptr) Take(threadLocals[0], threadLocals[1]);
}

Snapshot::~Snapshot()
{
    for (int i = 0; i < count_; ++i) delete[] regions_[i].copy;
}

void Snapshot::Take(void* begin, void* end)
{
    const auto first = reinterpret_cast<uintptr_t>(begin), last = reinterpret_cast<uintptr_t>(end);
    const auto own = reinterpret_cast<uintptr_t>(&instructionCount);
    if (first > last || (first <= own && own < last)) Unsupported("a linker that reorders variables");
    const size_t bytes = last - first;
    regions_[count_++] = {static_cast<char*>(begin), bytes, static_cast<char*>(memcpy(new char[bytes], begin, bytes))};
}

void Snapshot::Restore() const
{
    for (int i = 0; i < count_; ++i) memcpy(regions_[i].begin, regions_[i].copy, regions_[i].bytes);
    ScrubStack();
}

}  // namespace cubesmith_record

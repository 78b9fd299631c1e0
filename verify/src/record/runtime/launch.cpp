// Runs a kernel once for each core of its launch, one core after another.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime.h"
#include "snapshot.h"

namespace cubesmith_record {

Core core;
CoreState state;
bool probing = false;
int unitsUsed = ANY;
bool hasBothKinds = false;
LaunchNote notedLaunch;
bool isRehearsing = false;

namespace {

constexpr uint32_t MAX_BLOCKS = 65535;
// A kernel has shown its kind of core long before this, and a probe must end even if the kernel does not.
constexpr uint64_t MAX_PROBED = 1 << 20;
constexpr int BATCH_MODE = 1;

struct Kernel {
    void (*call)(const void*);
    const void* closure;
    const Snapshot& atLaunch;
};

// A build for one kind of core runs only that kind, and is told which units the other build uses.
struct Share {
    Share()
    {
        if (const char* text = getenv("CUBESMITH_SHARE")) sscanf(text, "%d %d", &only, &usedElsewhere);
    }

    bool Has(bool isCube) const { return only != (isCube ? VECTOR : CUBE); }

    int only = ANY;
    int usedElsewhere = ANY;
};

bool isInferred;
bool mixedKernel;
int cubesPerBlock;
int vectorsPerBlock;
bool ownsItsCores;
jmp_buf declared;
jmp_buf probedEnough;

void Run(const Kernel& kernel, bool isCube, int64_t index, int64_t perBlock, int64_t blocks)
{
    core = {isCube, !isCube, index, index / perBlock, index % perBlock, perBlock, blocks};
    state = {};
    ownsItsCores = false;
    kernel.atLaunch.Restore();
    kernel.call(kernel.closure);
    if (state.builtins.syncStep != nullptr) RefuseHalfOfSyncAll();
}

void ProbeAs(const Kernel& kernel, bool isCube, uint32_t blocks)
{
    instructionCount = 0;
    if (setjmp(probedEnough) == 0) Run(kernel, isCube, 0, 1, blocks);
}

// The qualifier is known only inside the kernel, so enter it once and leave as soon as it is met.
// Without one, the device compiler goes by the instructions that the kernel uses, and so does this.
void Probe(const Kernel& kernel, uint32_t blocks, const Share& share)
{
    probing = true;
    if (setjmp(declared) == 0) {
        if (share.Has(true)) ProbeAs(kernel, true, blocks);
        if (share.Has(false)) ProbeAs(kernel, false, blocks);
        isInferred = true;
        unitsUsed |= share.usedElsewhere;
        mixedKernel = unitsUsed == (CUBE | VECTOR);
        cubesPerBlock = unitsUsed != VECTOR;
        vectorsPerBlock = mixedKernel ? 2 : unitsUsed == VECTOR;
    }
    probing = false;
    hasBothKinds = cubesPerBlock > 0 && vectorsPerBlock > 0;
    instructionCount = 0;
}

}  // namespace

void DeclareCores(int cube, int vector, bool mixed)
{
    if (!probing) return;
    if (!(cube == 1 && vector >= 0 && vector <= 2) && !(cube == 0 && vector == 1)) {
        Crash("`__mix__(%d, %d)` is no ratio of cube to vector cores that the chip has", cube, vector);
    }
    cubesPerBlock = cube;
    vectorsPerBlock = vector;
    mixedKernel = mixed;
    longjmp(declared, 1);
}

void DeclareSchedule(int mode) { ownsItsCores = mode == BATCH_MODE; }

void NoteProbed()
{
    if (instructionCount >= MAX_PROBED) longjmp(probedEnough, 1);
}

// Outside `__mix__` such a barrier is an error already.
void NoteBarrierOverBlocks()
{
    if (ownsItsCores || !mixedKernel || core.blocks == 1) return;
    RaiseWarning("deadlock", "a barrier over %lld blocks in a kernel without `__schedmode__(1)`: beside another stream's "
                 "kernel, the blocks that run may wait for ever for those that cannot start", static_cast<long long>(core.blocks));
}

void DeclareKernelType(int type)
{
    switch (type) {
        case KERNEL_TYPE_AIC_ONLY: return DeclareCores(1, 0, false);
        case KERNEL_TYPE_AIV_ONLY: return DeclareCores(0, 1, false);
        case KERNEL_TYPE_MIX_AIC_1_0: return DeclareCores(1, 0, true);
        case KERNEL_TYPE_MIX_AIV_1_0: return DeclareCores(0, 1, true);
        case KERNEL_TYPE_MIX_AIC_1_1: return DeclareCores(1, 1, true);
        case KERNEL_TYPE_MIX_AIC_1_2: return DeclareCores(1, 2, true);
        default: Unsupported("a kernel type of another chip");
    }
}

void DeclareWorkspace(uint64_t bytes)
{
    Send(Tag::WORKSPACE, {static_cast<uint32_t>(bytes), static_cast<uint32_t>(bytes >> 32)});
}

void DeclarePlan(int32_t origin, const uint64_t* tiling, size_t words)
{
    Send(Tag::ORIGIN, {static_cast<uint32_t>(origin)});
    for (const uint64_t* word = tiling; word != tiling + words; ++word) {
        Send(Tag::TILING_WORD, {static_cast<uint32_t>(*word), static_cast<uint32_t>(*word >> 32)});
    }
}

void DeclareArgumentBytes(uint32_t bytes) { Send(Tag::ARGUMENTS, {bytes}); }

void NoteArgument(const void* bytes, size_t size)
{
    for (size_t i = 0; i < size; ++i) {
        notedLaunch.arguments = (notedLaunch.arguments ^ static_cast<const uint8_t*>(bytes)[i]) * 0x100000001B3 + 1;
    }
}

void RunOnEveryCore(void (*call)(const void*), const void* closure, uint32_t blocks)
{
    static bool launched = false;
    if (launched) Unsupported("a second launch for one problem");
    launched = true;
    if (blocks == 0 || blocks > MAX_BLOCKS) Refuse("the launch has %u blocks; it needs 1 to %u", blocks, MAX_BLOCKS);

    const uintptr_t hostFrame = outermostFrame;
    outermostFrame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    const Snapshot atLaunch(__builtin_dwarf_cfa(), reinterpret_cast<void*>(hostFrame));
    const Kernel kernel{call, closure, atLaunch};
    const Share share;
    Probe(kernel, blocks, share);
    const auto cubes = static_cast<uint32_t>(cubesPerBlock);
    const auto vectors = static_cast<uint32_t>(vectorsPerBlock);
    Send(Tag::LAUNCH, {cubes, vectors, mixedKernel, blocks, isInferred, static_cast<uint32_t>(unitsUsed)});
    for (const bool isCube : {true, false}) {
        const uint32_t perBlock = !share.Has(isCube) ? 0 : isCube ? cubes : vectors;
        for (uint32_t index = 0; index < blocks * perBlock; ++index) {
            Send(Tag::CORE, {isCube, index});
            Run(kernel, isCube, index, perBlock, blocks);
        }
    }
    core = {};
    outermostFrame = hostFrame;
}

}  // namespace cubesmith_record

// Runs a kernel once for each core of its launch, one core after another.
#include <setjmp.h>

#include "runtime.h"

namespace cubesmith_record {

Core core;
CoreState state;
bool probing = false;
int unitsUsed = ANY;
bool hasBothKinds = false;

namespace {

constexpr uint32_t MAX_BLOCKS = 65535;

bool mixedKernel;
int cubesPerBlock;
int vectorsPerBlock;
jmp_buf declared;

void Run(void (*call)(const void*), const void* kernel, bool isCube, int64_t index, int64_t perBlock, int64_t blocks)
{
    core = {isCube, !isCube, index, index % perBlock, perBlock, blocks};
    state = {};
    call(kernel);
}

// The qualifier is known only inside the kernel, so enter it once and leave as soon as it is met.
// Without one, the device compiler goes by the instructions that the kernel uses, and so does this.
void Probe(void (*call)(const void*), const void* kernel, uint32_t blocks)
{
    probing = true;
    if (setjmp(declared) == 0) {
        Run(call, kernel, true, 0, 1, blocks);
        Run(call, kernel, false, 0, 1, blocks);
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

void DeclareKernelType(KernelMetaType type)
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

void RunOnEveryCore(void (*call)(const void*), const void* kernel, uint32_t blocks)
{
    static bool launched = false;
    if (launched) Unsupported("a second launch for one problem");
    launched = true;
    if (blocks == 0 || blocks > MAX_BLOCKS) Refuse("the launch has %u blocks; it needs 1 to %u", blocks, MAX_BLOCKS);

    const uintptr_t hostFrame = outermostFrame;
    outermostFrame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    Probe(call, kernel, blocks);
    const auto cubes = static_cast<uint32_t>(cubesPerBlock);
    const auto vectors = static_cast<uint32_t>(vectorsPerBlock);
    Send(Tag::LAUNCH, {cubes, vectors, mixedKernel, blocks});
    for (const bool isCube : {true, false}) {
        const uint32_t perBlock = isCube ? cubes : vectors;
        for (uint32_t index = 0; index < blocks * perBlock; ++index) {
            Send(Tag::CORE, {isCube, index});
            Run(call, kernel, isCube, index, perBlock, blocks);
        }
    }
    core = {};
    outermostFrame = hostFrame;
}

}  // namespace cubesmith_record

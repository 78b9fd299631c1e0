// The inside of the recording program. It writes to its parent in the format that `stream.rs` reads.
#pragma once

#include <initializer_list>

#include "builtins/state.h"
#include "cubesmith/driver.h"
#include "kernel_operator.h"

namespace cubesmith_record {

enum class Tag : uint32_t { SITE, OP, LAUNCH, CORE, STEPS, RAISED, WORKSPACE, STOP, DONE, ORIGIN, ARGUMENTS, TILING_WORD };
enum class Ending : uint32_t { UNSUPPORTED, CRASH, LIMIT, REFUSED };

// Which cores can execute an instruction.
enum Unit { ANY = 0, CUBE = 1, VECTOR = 2 };

// Where a walk up the call stack begins.
struct StackStart {
    uintptr_t pc;
    uintptr_t frame;
};

// --- output.cpp

extern uint64_t instructionCount;
extern uint64_t instructionLimit;
// The outermost frame that belongs in a call stack.
extern uintptr_t outermostFrame;

void OpenOutput();
void CloseOutput();
void Send(Tag tag, std::initializer_list<uint32_t> numbers, const char* text = "");
[[noreturn]] void Finish();
[[noreturn]] void Stop(Ending ending, StackStart start, const char* message);
[[noreturn]] void Stop(Ending ending, const char* format, ...) __attribute__((format(printf, 2, 3)));

// Appends an instruction. `form` is its line in a listing, with a placeholder for each value:
// %u and %d are numbers, %b a boolean, %s a string literal and %t the result of `Operand`.
void Issue(Unit unit, const char* form, std::initializer_list<uint64_t> values);

// Packs a tensor for `Issue`. One in GM also sets the GM offset of the next instruction.
uint64_t Operand(const Tensor& tensor);

inline uint64_t Text(const char* literal) { return reinterpret_cast<uintptr_t>(literal); }

// --- controls.cpp

void MapControls();
// Stops the recording if `address`, which the scalar unit could not access, is in or near a tensor.
void ExplainScalarAccess(uintptr_t address, StackStart start);

// --- launch.cpp

// Set while a kernel is run only to learn which cores it wants.
extern bool probing;
extern int unitsUsed;
// Both kinds of core run such a kernel's text, and the vendor's headers drop the other kind's calls.
extern bool hasBothKinds;

// Counts an instruction of the probe, and ends a probe that has seen enough.
void NoteProbed();
// For an instruction that waits on, or signals to, the cores of every block.
void NoteBarrierOverBlocks();

// What a core keeps between calls. Each core starts with it zeroed.
struct CoreState {
    // The register that SetFixpipeNz2ndFlag writes, and every Fixpipe to ND or DN as well.
    struct {
        bool isSet;
        uint16_t count;
        uint16_t srcStride;
        uint32_t dstStride;
    } matrices;
    // The registers that give a copy out of L0C its one scale, and the address of its scales in FB.
    struct {
        bool isSet;
        uint64_t value;
    } scale, scalesAt;
    // The bits of CTRL that the kernel has changed.
    uint64_t changedControl;
    // The registers of the convolution loads.
    struct {
        bool isSet;
        bool isPadded;
        uint32_t rows;
    } map;
    struct {
        bool isSet;
        uint64_t times;
        uint64_t dstStride;
    } repeat;
    uint32_t structsInGm;
    uint32_t mutexesTaken;
    AscendC::TPipe* pipe;
    uint8_t eventIdsTaken[static_cast<int>(AscendC::HardEvent::MAX)];
    uint8_t eventIdsEverTaken[static_cast<int>(AscendC::HardEvent::MAX)];
    uint32_t bytesTaken[static_cast<int>(AscendC::Hardware::MAX)];
    QueueBuffer buffers[Queue::MAX_BUFFERS];
    int bufferCount;
    bool hasUnitFlagMatmul;
    bool copiesL1ToGm;
    BuiltinState builtins;
};
extern CoreState state;

// --- loops.cpp

// The count of instructions by which an earlier run was found to be in an endless loop.
extern uint64_t stuckAt;
// Takes the place of every instruction from there on, and stops the recording inside the loop.
void SeekLoop();

// --- matmul/rules.cpp

// The Matmul library forbids a core to have both.
void NoteUnitFlagOrL1ToGm(bool isL1ToGm);

// --- copy.cpp

constexpr uint32_t FIXPIPE_BUFFER_UNIT = 128;

// Copies `bytes`, rounded up to whole units, from L1 to the Fixpipe buffer.
void LoadFixpipeScales(const Tensor& dst, const Tensor& src, uint64_t bytes);

// --- sync.cpp

bool CoreHas(AscendC::HardEvent event);
void IssueFlag(Side side, pipe_t from, pipe_t to, int32_t id, bool isPooled);
void IssueMutex(bool locks, pipe_t pipe, uint8_t id, bool isNonBlocking);
[[noreturn]] inline void RefuseHalfOfSyncAll() { Unsupported("a part of the sequence of flags that `SyncAll` is made of"); }

// --- fixpipe.cpp

using FixpipeFields = AscendC::FixpipeParamsArch3510<AscendC::CO2Layout::COLUMN_MAJOR>;
// The copy alone. Its matrix count, their strides and its scales come from the core's registers.
void IssueFixpipe(const Tensor& dst, const Tensor& src, AscendC::CO2Layout layout, const FixpipeFields& fields,
                  uint64_t srcNzC0Stride);

// --- modes.cpp

constexpr int INF_NAN_BIT = 48;
constexpr uint64_t INF_NAN = uint64_t{1} << INF_NAN_BIT;

// --- shared by the instructions

inline AscendC::Hardware MemoryOf(const Tensor& tensor) { return AscendC::GetPhyType(tensor.position); }

inline bool IsFloat(Element element) { return element <= Element::F32; }

// The `sizeof` of the type, which for a 4-bit one is that of a pair.
inline uint32_t BytesOf(Element element)
{
    constexpr uint8_t BYTES[] = {2, 2, 4, 1, 1, 1, 1, 1, 1, 1, 1, 2, 4, 1, 2, 4, 8};
    return BYTES[static_cast<int>(element)];
}

inline const char* NameOf(Element element)
{
    constexpr const char* NAMES[] = {"f16", "bf16", "f32", "e4m3", "e5m2", "hif8", "e8m0", "e2m1", "e1m2",
                                     "i4",  "i8",   "i16", "i32",  "b8",   "b16",  "b32",  "b64"};
    return NAMES[static_cast<int>(element)];
}

// `value` as a field of type T holds it, with a finding if that is another number.
template <typename T>
T Narrow(int64_t value, const char* name)
{
    const T held = static_cast<T>(value);
    if (held != value) {
        RaiseError("bad-operand", "`%s` is %lld, which overflows its %zu-bit field and becomes %lld", name,
                   static_cast<long long>(value), 8 * sizeof(T), static_cast<long long>(held));
    }
    return held;
}

template <typename T>
uint64_t Read(WideField<T> field, const char* name) { return Narrow<T>(field.assigned, name); }
template <typename T>
uint64_t Read(T field, const char*) { return field; }

#define LOAD_DATA                                                                                          \
    "LoadData dst=%t src=%t m_start_position=%u k_start_position=%u m_step=%u k_step=%u src_stride=%d " \
    "dst_stride=%u if_transpose=%b"

#define FIELD(params, name) Read((params).name, #name)
// For a stride between repeats, whose value does not matter while there is only one.
#define FIELD_IF(used, params, name) ((used) ? FIELD(params, name) : static_cast<uint64_t>((params).name))

}  // namespace cubesmith_record

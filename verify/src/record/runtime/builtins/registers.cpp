// Registers. One that is a mode issues an instruction; the others wait for the instructions that read them.
#include "device/registers.h"

#include "decode.h"

namespace cubesmith_record {
namespace {

// What `InitSocState` writes to CTRL, but for bit 48, which it keeps.
constexpr uint64_t CONTROL_AT_START = 0x1000'0000'0000'0008;
// The scalar unit's cache and the vector mask's mode, which no modelled instruction reads.
constexpr uint64_t UNREAD_CONTROL = 0x0102'0000'00FF'0008;

void IssueControlBit(int bit, bool on)
{
    switch (bit) {
        case 46: return AscendC::SetHF32Mode(on);
        case 47: return AscendC::SetHF32TransMode(on);
        case 51: return AscendC::SetMMLayoutTransform(on);
        case INF_NAN_BIT: return Issue(ANY, "SetInfNan on=%b", {on});
        default: return Issue(ANY, "SetControlBit bit=%u on=%b", {static_cast<uint64_t>(bit), on});
    }
}

// Bits 8:6 hold the type of an atomic store, or 0 for none, and bits 10:9 its operation, 0 for addition.
constexpr int ATOMIC_TYPE_BIT = 6;
constexpr uint64_t ATOMIC_TYPE = 7 << ATOMIC_TYPE_BIT;
constexpr uint64_t ATOMIC_OPERATION = 3 << 9;
constexpr Element ATOMIC_TYPES[] = {Element::F32, Element::F16, Element::I16, Element::I32, Element::I8, Element::BF16};

uint64_t Control() { return (CONTROL_AT_START | INF_NAN) ^ state.changedControl; }

// A host's `printf` may resolve to a library's, which saves and restores these modes.
bool IsHost() { return !core.isCube && !core.isVector; }

void SetAtomicType(uint64_t code)
{
    if (code > sizeof ATOMIC_TYPES) Unsupported("atomic type %d in CTRL", static_cast<int>(code));
    state.changedControl = (state.changedControl & ~ATOMIC_TYPE) | code << ATOMIC_TYPE_BIT;
    code == 0 ? AscendC::DisableDmaAtomic() : AddAtomically(ATOMIC_TYPES[code - 1]);
}

bool Repeats(uint64_t counts) { return Bits(counts, 0, 21) != 1 || Bits(counts, 21, 21) != 1; }

}  // namespace

Element StoredAs(Element element)
{
    const uint64_t code = Bits(Control(), ATOMIC_TYPE_BIT, 3);
    return code == 0 ? element : ATOMIC_TYPES[code - 1];
}

inline namespace builtins {

int64_t get_ctrl()
{
    state.builtins.mayStartUp = state.builtins.atomicsClearedAt == instructionCount && instructionCount != 0;
    return static_cast<int64_t>(Control());
}

void set_ctrl(uint64_t value)
{
    if (IsHost()) return;
    if ((value & ATOMIC_OPERATION) != 0) Unsupported("an atomic maximum or minimum");
    const uint64_t changed = Control() ^ value;
    // Start-up has no built-in of its own: it clears the atomic mode, and then reads and resets CTRL.
    const bool startsUp = state.builtins.mayStartUp && state.builtins.atomicsClearedAt == instructionCount &&
                          (value & ~INF_NAN) == CONTROL_AT_START;
    state.changedControl ^= changed;
    if (startsUp) AscendC::InitSocState();
    if ((changed & ATOMIC_TYPE) != 0) SetAtomicType(Bits(value, ATOMIC_TYPE_BIT, 3));
    const uint64_t issued = changed & (startsUp ? INF_NAN : ~(UNREAD_CONTROL | ATOMIC_TYPE));
    for (int bit = 0; bit < 64; ++bit) {
        if (Bits(issued, bit, 1) != 0) IssueControlBit(bit, Bits(value, bit, 1) != 0);
    }
}

void set_atomic_none()
{
    if (IsHost()) return;
    SetAtomicType(0);
    state.builtins.atomicsClearedAt = instructionCount;
    state.builtins.mayStartUp = false;
}

// The other operations stop the recording, so this one always holds.
void set_atomic_add() {}

void set_atomic_f32() { SetAtomicType(1); }
void set_atomic_f16() { SetAtomicType(2); }
void set_atomic_s16() { SetAtomicType(3); }
void set_atomic_s32() { SetAtomicType(4); }
void set_atomic_s8() { SetAtomicType(5); }
void set_atomic_bf16() { SetAtomicType(6); }

void set_mte2_nz_para(uint64_t value) { state.builtins.nzLayout = {true, value}; }
void set_mov_pad_val(uint64_t bits) { state.builtins.padding = {true, bits}; }
// A core copies from GM to only one of L1 and UB.
void set_pad_val_outtol1(uint64_t bits) { set_mov_pad_val(bits); }
void set_pad_val_outtoub(uint64_t bits) { set_mov_pad_val(bits); }
void set_loop_size_outtol1(uint64_t counts) { state.builtins.repeatsLoads = Repeats(counts); }
void set_loop_size_outtoub(uint64_t counts) { state.builtins.repeatsLoads = Repeats(counts); }
void set_loop_size_ubtoout(uint64_t counts) { state.builtins.repeatsStores = Repeats(counts); }

void set_fmatrix(uint64_t value)
{
    state.map = {true, Bits(value, 32, 32) != 0, static_cast<uint32_t>(Bits(value, 0, 16) * Bits(value, 16, 16))};
}

void set_l3d_rpt(uint64_t value) { state.repeat = {true, Bits(value, 16, 8), Bits(value, 32, 16)}; }

void set_loop3_para(uint64_t value) { AscendC::SetFixpipeNz2ndFlag(Bits(value, 0, 16), Bits(value, 16, 16), Bits(value, 32, 32)); }
void set_channel_para(uint64_t value) { state.builtins.dnStride = {true, value}; }
void set_quant_pre(uint64_t value) { AscendC::SetFixpipePreQuantFlag(value); }

void set_fpc(uint64_t value)
{
    const Tensor scales = TensorAt({Space::FB, Bits(value, 8, 8) * FIXPIPE_BUFFER_UNIT, Element::U64});
    ConfigureFixpipe(&scales, Bits(value, 63, 1) != 0);
}

}  // namespace builtins
}  // namespace cubesmith_record

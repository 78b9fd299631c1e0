// The modes that a core keeps until they are set again.
#include "runtime.h"

namespace cubesmith_record {

namespace {

constexpr uint64_t CONTROL_AT_ENTRY = INF_NAN | uint64_t{1} << 60;
// Bits 45, 48, 50, 53, 59 and 60. Other calls set the rest.
constexpr uint64_t SWITCHES = 0x1825'2000'0000'0000;

}  // namespace

void AddAtomically(Element element) { Issue(ANY, "SetAtomicAdd element=%s", {Text(NameOf(element))}); }

int64_t ControlBits(int first, int last)
{
    if (first != last || (SWITCHES >> first & 1) == 0) Unsupported("access to bits %d to %d of CTRL", first, last);
    return (CONTROL_AT_ENTRY ^ state.changedControl) >> first & 1;
}

void SetControlBits(int first, int last, int64_t value)
{
    const bool on = (value & 1) != 0;
    state.changedControl ^= static_cast<uint64_t>(ControlBits(first, last) != on) << first;
    if (value != on) RaiseError("bad-operand", "`SetCtrlSpr` gets %lld for one bit, and so sets others", static_cast<long long>(value));
    if (first == INF_NAN_BIT) return Issue(ANY, "SetInfNan on=%b", {on});
    Issue(ANY, "SetControlBit bit=%u on=%b", {static_cast<uint64_t>(first), on});
}

}  // namespace cubesmith_record

namespace AscendC {

using cubesmith_record::ANY;
using cubesmith_record::Issue;

void InitSocState()
{
    cubesmith_record::state.changedControl &= cubesmith_record::INF_NAN;
    Issue(ANY, "InitSocState", {});
}

void DisableDmaAtomic() { Issue(ANY, "SetAtomicAdd", {}); }
void SetHF32Mode(bool hf32Mode) { Issue(ANY, "SetHf32 on=%b", {hf32Mode}); }
void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
void SetHF32TransMode(bool hf32TransMode) { Issue(ANY, "SetHf32TiesAway on=%b", {hf32TransMode}); }
void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }
void SetMMLayoutTransform(bool mmLayoutMode) { Issue(ANY, "SetMmadRowMajor on=%b", {mmLayoutMode}); }
void SetMMRowMajor() { SetMMLayoutTransform(true); }
void SetMMColumnMajor() { SetMMLayoutTransform(false); }

}  // namespace AscendC

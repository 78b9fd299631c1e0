// The modes that a core keeps until they are set again.
#include "runtime.h"

namespace cubesmith_record {

void AddAtomically(Element element)
{
    if (!IsFloat(element)) Unsupported("`SetAtomicAdd` on integers");
    Issue(ANY, "SetAtomicAdd element=%s", {Text(NameOf(element))});
}

void SetControlBits(int first, int last, int64_t value)
{
    constexpr int INF_NAN_BIT = 48;
    if (first != INF_NAN_BIT || last != INF_NAN_BIT) Unsupported("`SetCtrlSpr<%d, %d>`", first, last);
    Issue(ANY, "SetInfNan on=%b", {(value & 1) != 0});
}

}  // namespace cubesmith_record

namespace AscendC {

using cubesmith_record::ANY;
using cubesmith_record::Issue;

void InitSocState() { Issue(ANY, "InitSocState", {}); }
void DisableDmaAtomic() { Issue(ANY, "SetAtomicAdd", {}); }
void SetHF32Mode(bool hf32Mode) { Issue(ANY, "SetHf32 on=%b", {hf32Mode}); }
void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
void SetHF32TransMode(bool hf32TransMode) { Issue(ANY, "SetHf32TiesAway on=%b", {hf32TransMode}); }
void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }
void SetMMLayoutTransform(bool mmLayoutMode) { Issue(ANY, "SetMmadRowMajor on=%b", {mmLayoutMode}); }
void SetMMRowMajor() { SetMMLayoutTransform(true); }
void SetMMColumnMajor() { SetMMLayoutTransform(false); }

}  // namespace AscendC

// Which core is running, and the modes that a core keeps.
#pragma once

#include "tensor.h"

// A kernel is compiled once for both kinds of core, so these are tested at run time. The empty
// statement keeps them usable only straight after `if`, as the vendor's are.
#define ASCEND_IS_AIC ((void)0; ::cubesmith_record::core.isCube)
#define ASCEND_IS_AIV ((void)0; ::cubesmith_record::core.isVector)
#define ASCEND_IS_NOT_AIC ((void)0; !::cubesmith_record::core.isCube)
#define ASCEND_IS_NOT_AIV ((void)0; !::cubesmith_record::core.isVector)
// The recorder makes an `if constexpr` on this a plain `if`.
#define g_coreType (::cubesmith_record::CubesmithCoreType())

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_AIC_ONLY, KERNEL_TYPE_MIX_AIV_1_0, KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1, KERNEL_TYPE_MIX_AIC_1_2, KERNEL_TYPE_AICORE, KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE, KERNEL_TYPE_MIX_VECTOR_CORE, KERNEL_TYPE_MAX,
};

#define KERNEL_TASK_TYPE_DEFAULT(value) ::cubesmith_record::DeclareKernelType(KernelMetaType{value})

namespace AscendC {
constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;
}  // namespace AscendC

namespace cubesmith_record {

inline int32_t CubesmithCoreType() { return core.isCube ? AscendC::AIC : AscendC::AIV; }
void AddAtomically(Element element);
void SetControlBits(int first, int last, int64_t value);
int64_t ControlBits(int first, int last);

}  // namespace cubesmith_record

namespace AscendC {

inline int64_t GetBlockNum() { return cubesmith_record::core.blocks; }
inline int64_t GetBlockIdx() { return cubesmith_record::core.index; }
inline int64_t GetSubBlockIdx() { return cubesmith_record::core.subBlock; }
inline int64_t GetSubBlockNum() { return cubesmith_record::core.perBlock; }
inline int64_t GetTaskRatio() { return cubesmith_record::core.perBlock; }
inline int64_t GetTaskRation() { return GetTaskRatio(); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
constexpr uint32_t GetVecLen() { return ONE_REPEAT_BYTE_SIZE; }
inline void Trap() { cubesmith_record::Crash("the kernel calls `Trap`"); }

void InitSocState();

template <typename T>
void SetAtomicAdd() { cubesmith_record::AddAtomically(cubesmith_record::ELEMENT<T>); }
void DisableDmaAtomic();
inline void SetAtomicNone() { DisableDmaAtomic(); }

template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value)
{
    constexpr bool isSwitch = startBit == 45 || startBit == 48 || startBit == 50 || startBit == 53 || startBit == 59 ||
                              startBit == 60;
    static_assert((6 <= startBit && startBit <= endBit && endBit <= 10) || (isSwitch && startBit == endBit),
                  "a kernel may set bits 6 to 10 of CTRL, or one of 45, 48, 50, 53, 59 and 60");
    cubesmith_record::SetControlBits(startBit, endBit, value);
}

template <int8_t startBit, int8_t endBit>
void ResetCtrlSpr() { SetCtrlSpr<startBit, endBit>(startBit == 60); }

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr()
{
    static_assert(0 <= startBit && startBit <= endBit && endBit < 64, "CTRL has bits 0 to 63");
    return cubesmith_record::ControlBits(startBit, endBit);
}

}  // namespace AscendC

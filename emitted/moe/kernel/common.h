// Generated from templates/kernel/common.h. To regenerate, run `cubesmith generate`.
// What every kernel shares: the chip's sizes, the tensors and the flags between cube and vector cores.
#pragma once

#include "config.h"
#include "tiling_data.h"

#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 3510
#error "These kernels are for the Ascend 950. Build with --npu-arch=dav-3510."
#endif

namespace cubesmith {

constexpr uint32_t L0A_BYTES = 65536;
constexpr uint32_t L0B_BYTES = 65536;
constexpr uint32_t L0C_BYTES = 262144;
constexpr uint32_t BIAS_TABLE_BYTES = 4096;

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> GlobalAt(GM_ADDR address, uint64_t bypassL2)
{
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    // The hint is kept in the address, so every slice inherits it.
    if (bypassL2 != 0) {
        tensor.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
    }
    return tensor;
}

template <class T>
__aicore__ inline void SetBypass(AscendC::GlobalTensor<T>& tensor, bool bypassL2)
{
    tensor.SetL2CacheHint(bypassL2 ? AscendC::CacheMode::CACHE_MODE_DISABLE : AscendC::CacheMode::CACHE_MODE_NORMAL);
}

template <class Config>
struct Tensors {
    __aicore__ inline Tensors(GM_ADDR gmA, GM_ADDR gmB, GM_ADDR gmBias, GM_ADDR gmC, GM_ADDR gmWorkspace,
                              const decltype(TilingOf<Config>::bypass)& bypass, GM_ADDR gmScaleA = nullptr,
                              GM_ADDR gmScaleB = nullptr, GM_ADDR gmScaleC = nullptr, GM_ADDR gmGroupList = nullptr)
        : a(GlobalAt<typename Config::A::Stored>(gmA, bypass.a)),
          b(GlobalAt<typename Config::B::Stored>(gmB, bypass.b)),
          bias(GlobalAt<typename Config::Bias>(gmBias, 0)),
          c(GlobalAt<typename Config::Out>(gmC, bypass.c)),
          workspace(GlobalAt<typename Config::Sum>(gmWorkspace, 0)),
          scaleA(GlobalAt<typename Config::A::ScaleType>(gmScaleA, 0)),
          scaleB(GlobalAt<typename Config::B::ScaleType>(gmScaleB, 0)),
          scaleC(GlobalAt<uint8_t>(gmScaleC, 0)),
          groupList(GlobalAt<int64_t>(gmGroupList, 0))
    {}

    AscendC::GlobalTensor<typename Config::A::Stored> a;
    AscendC::GlobalTensor<typename Config::B::Stored> b;
    AscendC::GlobalTensor<typename Config::Bias> bias;
    AscendC::GlobalTensor<typename Config::Out> c;
    AscendC::GlobalTensor<typename Config::Sum> workspace;
    AscendC::GlobalTensor<typename Config::A::ScaleType> scaleA;
    AscendC::GlobalTensor<typename Config::B::ScaleType> scaleB;
    AscendC::GlobalTensor<uint8_t> scaleC;
    AscendC::GlobalTensor<int64_t> groupList;
};

// Stores to C go between these two. Each element is stored once, so adding it keeps the bits fixed.
template <class Config>
__aicore__ inline void BeginOutput()
{
    if constexpr (Config::template HAS<STEP_ADD_TO_OUTPUT>) {
        AscendC::SetAtomicAdd<float>();
    }
}

template <class Config>
__aicore__ inline void EndOutput()
{
    if constexpr (Config::template HAS<STEP_ADD_TO_OUTPUT>) {
        AscendC::DisableDmaAtomic();
    }
}

__aicore__ inline uint64_t CoreIndex()
{
    return static_cast<uint64_t>(AscendC::GetBlockIdx());
}

// The index after `index` in a ring of `size`.
__aicore__ inline uint32_t NextInRing(uint32_t index, uint32_t size)
{
    return index + 1 == size ? 0 : index + 1;
}

// Flags between a cube core and each of its vector cores. The cube core names the second's 16 higher.
constexpr uint8_t PAIR_MODE = 4;
constexpr uint64_t VECTOR_CORES = 2;
constexpr uint16_t SECOND_VECTOR_CORE = 16;

template <pipe_t pipe>
__aicore__ inline void SignalVectorCores(uint16_t flag)
{
    AscendC::CrossCoreSetFlag<PAIR_MODE, pipe>(flag);
    AscendC::CrossCoreSetFlag<PAIR_MODE, pipe>(flag + SECOND_VECTOR_CORE);
}

template <pipe_t pipe>
__aicore__ inline void AwaitVectorCores(uint16_t flag)
{
    AscendC::CrossCoreWaitFlag<PAIR_MODE, pipe>(flag);
    AscendC::CrossCoreWaitFlag<PAIR_MODE, pipe>(flag + SECOND_VECTOR_CORE);
}

// Their ids. The first two count up by the stage of L1.
constexpr uint16_t WIDENED_IN_L1 = 1;
constexpr uint16_t L1_FREE = 5;
constexpr uint16_t SUMS_IN_UB = 9;
constexpr uint16_t UB_FREE = 10;

// The cross-core flag on which a cube core tells its two vector cores that its slices are in GM.
constexpr uint8_t CUBE_AND_VECTOR_MODE = 2;
constexpr uint16_t SLICES_WRITTEN = 0;

__aicore__ inline void AnnounceSlices()
{
    AscendC::CrossCoreSetFlag<CUBE_AND_VECTOR_MODE, PIPE_FIX>(SLICES_WRITTEN);
}

}  // namespace cubesmith

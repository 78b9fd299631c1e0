// Generated from templates/kernel/single_scale.h. To regenerate, run `cubesmith generate`.
// Scales of whole tensors, which the scalar unit reads.
#pragma once

#include "common.h"

namespace cubesmith {

union FloatBits {
    uint32_t bits;
    float value;
};

// Fixpipe keeps this much of an fp32 scale.
constexpr uint32_t FIXPIPE_SCALE_BITS = 0xffffe000;

// Scale `index` of a tensor of fp32, bf16 or packed ones.
template <class T>
__aicore__ inline float ReadScale(const AscendC::GlobalTensor<T>& scales, uint64_t index)
{
    if constexpr (SAME<T, float>) {
        return scales.GetValue(index);
    } else if constexpr (SAME<T, bfloat16_t>) {
        return FloatBits{uint32_t{scales.template ReinterpretCast<uint16_t>().GetValue(index)} << 16}.value;
    } else {
        return FloatBits{static_cast<uint32_t>(scales.GetValue(index))}.value;
    }
}

// Which of B's scales serves a block: each group along M has its own.
template <class Config>
__aicore__ inline uint64_t ScaleIndex(const Block& block)
{
    return Config::GROUPING == Grouping::M ? block.batch : 0;
}

// The one scale that Fixpipe applies to a block: B's, times A's if it has one.
template <class Config>
__aicore__ inline FloatBits FixpipeScale(const Tensors<Config>& gm, const Block& block)
{
    FloatBits scale;
    scale.value = ReadScale(gm.scaleB, ScaleIndex<Config>(block));
    if constexpr (Config::A::SCALE == Scale::TENSOR) {
        scale.value *= ReadScale(gm.scaleA, 0);
    }
    scale.bits &= FIXPIPE_SCALE_BITS;
    return scale;
}

// The same as Fixpipe's word. A packed scale is one already, with an 8-bit output's offset and sign.
template <class Config>
__aicore__ inline uint64_t FixpipeWord(const Tensors<Config>& gm, const Block& block)
{
    if constexpr (SAME<typename Config::B::ScaleType, uint64_t>) {
        return gm.scaleB.GetValue(ScaleIndex<Config>(block));
    } else {
        return FixpipeScale(gm, block).bits;
    }
}

}  // namespace cubesmith

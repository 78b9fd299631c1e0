// Generated from templates/kernel/block_vector.h. To regenerate, run `cubesmith generate`.
// The block layer of a vector core: a block of fp32 values gets its bias, is rounded and is stored.
//
//   UB   two stages that alternate every block, each: work area, rounded output, fp32 bias, raw bias
#pragma once

#include "common.h"

namespace cubesmith {

constexpr uint32_t UB_WORK_ELEMENTS = 20480;
constexpr uint32_t UB_MAX_COLS = 1024;
constexpr uint32_t UB_OUTPUT = UB_WORK_ELEMENTS * sizeof(float);
constexpr uint32_t UB_BIAS = UB_OUTPUT + UB_WORK_ELEMENTS / 2 * sizeof(half);
constexpr uint32_t UB_RAW_BIAS = UB_BIAS + UB_MAX_COLS * sizeof(float);
constexpr uint32_t UB_STAGE_BYTES = UB_RAW_BIAS + UB_MAX_COLS * sizeof(half);
constexpr uint32_t UB_STAGES = 2;
static_assert(UB_STAGES * UB_STAGE_BYTES == 217088, "the planner counts on this size");

// Floats that one repeat of a vector instruction covers.
constexpr uint64_t VECTOR_WIDTH = 64;

// `count` rows of `cols`, `gmPitch` elements apart, to UB; there each is padded to 32 bytes.
template <class T>
__aicore__ inline void CopyGmToUb(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                                  uint64_t count, uint64_t cols, uint64_t gmPitch)
{
    AscendC::DataCopyExtParams params;
    params.blockCount = static_cast<uint16_t>(count);
    params.blockLen = static_cast<uint32_t>(cols * sizeof(T));
    params.srcStride = static_cast<int64_t>((gmPitch - cols) * sizeof(T));
    params.dstStride = 0;
    AscendC::DataCopyPad(dst, src, params, AscendC::DataCopyPadExtParams<T>());
}

// A block in UB. `pitch` is a whole number of 32-byte blocks in the output's type.
struct UbBlock {
    uint64_t rows;
    uint64_t cols;
    uint64_t pitch;
};

template <class T>
__aicore__ inline void CopyUbToGm(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                  const UbBlock& block, uint64_t gmPitch)
{
    AscendC::DataCopyExtParams params;
    params.blockCount = static_cast<uint16_t>(block.rows);
    params.blockLen = static_cast<uint32_t>(block.cols * sizeof(T));
    // Both are gaps, not pitches: 32-byte blocks in UB and bytes in GM.
    params.srcStride = static_cast<int64_t>(block.pitch / C0<T> - CeilDiv(block.cols, C0<T>));
    params.dstStride = static_cast<int64_t>((gmPitch - block.cols) * sizeof(T));
    AscendC::DataCopyPad(dst, src, params);
}

template <class Config>
class BlockVector {
public:
    using Out = typename Config::Out;
    using Bias = typename Config::Bias;

    __aicore__ inline BlockVector(const Tensors<Config>& gm, const Tiling& tiling) : gm_(gm), tiling_(tiling) {}

    __aicore__ inline void Open()
    {
        for (uint32_t stage = 0; stage < UB_STAGES; ++stage) {
            AscendC::SetFlag<AscendC::HardEvent::MTE3_MTE2>(stage);
        }
    }

    __aicore__ inline void Close()
    {
        for (uint32_t stage = 0; stage < UB_STAGES; ++stage) {
            AscendC::WaitFlag<AscendC::HardEvent::MTE3_MTE2>(stage);
        }
    }

    // Part of the current stage.
    template <class T>
    __aicore__ inline AscendC::LocalTensor<T> At(uint32_t offset, uint64_t elements) const
    {
        return AscendC::LocalTensor<T>(AscendC::TPosition::VECCALC, stage_ * UB_STAGE_BYTES + offset, elements);
    }

    // Starts a block at column `col`. The caller's copies to the work area follow.
    __aicore__ inline void BeginLoads(uint64_t col, uint64_t cols)
    {
        // Refill this stage only once its last block has left for GM.
        AscendC::WaitFlag<AscendC::HardEvent::MTE3_MTE2>(stage_);
        if constexpr (Config::BIAS) {
            CopyGmToUb(At<Bias>(WIDE_BIAS ? UB_BIAS : UB_RAW_BIAS, UB_MAX_COLS), gm_.bias[col], 1, cols, cols);
        }
    }

    // The caller's arithmetic follows.
    __aicore__ inline void EndLoads()
    {
        AscendC::SetFlag<AscendC::HardEvent::MTE2_V>(stage_);
        AscendC::WaitFlag<AscendC::HardEvent::MTE2_V>(stage_);
    }

    // Finishes the values at the start of the work area, and writes them from element `offsetC` on.
    __aicore__ inline void Store(const UbBlock& block, uint64_t offsetC)
    {
        const uint32_t elements = static_cast<uint32_t>(block.rows * block.pitch);
        const auto values = At<float>(0, elements);
        const auto output = At<Out>(WIDE ? 0 : UB_OUTPUT, elements);
        if constexpr (Config::BIAS) {
            AddBias(values, block);
        }
        if constexpr (!WIDE) {
            AscendC::Cast(output, values, AscendC::RoundMode::CAST_RINT, elements);
        }
        AscendC::SetFlag<AscendC::HardEvent::V_MTE3>(stage_);
        AscendC::WaitFlag<AscendC::HardEvent::V_MTE3>(stage_);
        BeginOutput<Config>();
        CopyUbToGm(gm_.c[offsetC], output, block, tiling_.layout.pitchC);
        EndOutput<Config>();
        AscendC::SetFlag<AscendC::HardEvent::MTE3_MTE2>(stage_);
        stage_ = NextInRing(stage_, UB_STAGES);
    }

private:
    static constexpr bool WIDE = sizeof(Out) == sizeof(float);
    static constexpr bool WIDE_BIAS = sizeof(Bias) == sizeof(float);

    __aicore__ inline void AddBias(const AscendC::LocalTensor<float>& values, const UbBlock& block)
    {
        const auto bias = At<float>(UB_BIAS, UB_MAX_COLS);
        if constexpr (!WIDE_BIAS) {
            AscendC::Cast(bias, At<Bias>(UB_RAW_BIAS, UB_MAX_COLS), AscendC::RoundMode::CAST_NONE,
                          static_cast<uint32_t>(block.cols));
        }
        // A repeat is a row; the bias stays in place.
        AscendC::BinaryRepeatParams strides;
        strides.dstRepStride = static_cast<uint8_t>(block.pitch / C0<float>);
        strides.src0RepStride = strides.dstRepStride;
        strides.src1RepStride = 0;
        for (uint64_t col = 0; col < block.cols; col += VECTOR_WIDTH) {
            const uint64_t mask = Min(VECTOR_WIDTH, block.cols - col);
            AscendC::Add(values[col], values[col], bias[col], mask, static_cast<uint8_t>(block.rows), strides);
        }
    }

    const Tensors<Config>& gm_;
    const Tiling& tiling_;
    uint32_t stage_ = 0;
};

}  // namespace cubesmith

// Generated from templates/kernel/block_cube.h. To regenerate, run `cubesmith generate`.
// The block layer from L1 onwards: loads to L0 and Mmad, with their flags and those of L0C.
//
//   L0A, L0B, bias table   two halves that alternate every Mmad (one whole if l0Stages is 1)
//   L0C                    one block, or two halves that alternate every block if dbL0c is 2
#pragma once

#include "product.h"

namespace cubesmith {

template <class Config>
class BlockCube {
public:
    using ViewA = L1View<typename Config::A>;
    using ViewB = L1View<typename Config::B>;
    using Sum = typename Config::Sum;
    static constexpr uint8_t STORE_FLAG = Config::UNIT_FLAG ? UNIT_FLAG_PASS : UNIT_FLAG_OFF;

    __aicore__ inline BlockCube(uint32_t l0Stages, uint32_t l0cBuffers) : l0Stages_(l0Stages), l0cBuffers_(l0cBuffers) {}

    // Sets the modes, and marks every buffer free.
    __aicore__ inline void Open()
    {
        if constexpr (Config::HF32) {
            AscendC::SetHF32Mode(AscendC::HF32Mode::ENABLE);
        }
        if constexpr (Config::UNIT_FLAG) {
            // Mmad then finishes L0C in the order in which a row-major Fixpipe reads it.
            AscendC::SetMMRowMajor();
        } else {
            for (uint32_t buffer = 0; buffer < l0cBuffers_; ++buffer) {
                AscendC::SetFlag<AscendC::HardEvent::FIX_M>(buffer);
            }
        }
        for (uint32_t stage = 0; stage < l0Stages_; ++stage) {
            AscendC::SetFlag<AscendC::HardEvent::M_MTE1>(stage);
        }
    }

    // Leaves no flag or mode set for the next kernel.
    __aicore__ inline void Close()
    {
        for (uint32_t stage = 0; stage < l0Stages_; ++stage) {
            AscendC::WaitFlag<AscendC::HardEvent::M_MTE1>(stage);
        }
        if constexpr (!Config::UNIT_FLAG) {
            for (uint32_t buffer = 0; buffer < l0cBuffers_; ++buffer) {
                AscendC::WaitFlag<AscendC::HardEvent::FIX_M>(buffer);
            }
        }
        // A mode must not change under an Mmad that is still queued.
        AscendC::PipeBarrier<PIPE_ALL>();
        if constexpr (Config::UNIT_FLAG) {
            AscendC::SetMMColumnMajor();
        }
        if constexpr (Config::HF32) {
            AscendC::SetHF32Mode(AscendC::HF32Mode::DISABLE);
        }
    }

    // The block's steps follow.
    __aicore__ inline void BeginBlock()
    {
        if constexpr (!Config::UNIT_FLAG) {
            // Overwrite this accumulator only once Fixpipe has emptied it.
            AscendC::WaitFlag<AscendC::HardEvent::FIX_M>(l0cBuffer_);
        }
    }

    // Adds one step to the block, which has `left` of its K to go, and moves `a` and `b` past it. The
    // caller has waited for them, and for any bias.
    __aicore__ inline void Multiply(Product<Config>& product, ViewA& a, ViewB& b, uint64_t left)
    {
        uint8_t unitFlag = Config::UNIT_FLAG ? UNIT_FLAG_KEEP : UNIT_FLAG_OFF;
        if (left <= product.depth) {
            unitFlag = STORE_FLAG;
            if (left < product.depth) {
                product.SetDepth(left);
            }
        }
        const auto l0a = Half<typename Config::A::Type>(AscendC::TPosition::A2, L0A_BYTES, l0Stage_);
        const auto l0b = Half<typename Config::B::Type>(AscendC::TPosition::B2, L0B_BYTES, l0Stage_);
        const auto table = Half<Sum>(AscendC::TPosition::C2, BIAS_TABLE_BYTES, l0Stage_);
        const BiasRow& bias = product.bias;
        const bool addBias = Config::BIAS && product.isFirst && bias.copies > 0;

        // Refill this stage only once the cube has read it.
        AscendC::WaitFlag<AscendC::HardEvent::M_MTE1>(l0Stage_);
        product.loadA.Issue(l0a, a.address, product.scalesA);
        product.loadB.Issue(l0b, b.address, product.scalesB);
        for (uint64_t copy = 0; addBias && copy < bias.copies; ++copy) {
            CopyBiasToTable<typename Config::Bias>(table[copy * Padded(bias.cols)], bias.address, bias.cols);
        }
        AscendC::SetFlag<AscendC::HardEvent::MTE1_M>(l0Stage_);
        AscendC::WaitFlag<AscendC::HardEvent::MTE1_M>(l0Stage_);

        if (product.needsBarrier && !product.isFirst) {
            AscendC::PipeBarrier<PIPE_M>();
        }
        // Starting from zero would win over the bias, and drop it.
        const auto params = MmadOf(product.m, product.n, product.summed, product.isFirst && !addBias, unitFlag);
        const auto l0c = Accumulator();
        for (uint64_t i = 0; i < product.stack.count; ++i) {
            const auto sum = l0c[i * Padded(product.m) * Padded(product.n)];
            const auto rows = l0a[i * product.strideKA * Padded(product.m)];
            const auto cols = l0b[i * product.strideKB * Padded(product.n)];
            if (addBias) {
                IssueMmad<MX>(sum, rows, cols, params, table);
            } else {
                IssueMmad<MX>(sum, rows, cols, params);
            }
        }
        AscendC::SetFlag<AscendC::HardEvent::M_MTE1>(l0Stage_);
        l0Stage_ ^= l0Stages_ - 1;
        product.isFirst = false;
        a.address += product.stepA;
        b.address += product.stepB;
    }

    // Returns the finished block. A Fixpipe with STORE_FLAG follows, and then EndStore.
    __aicore__ inline AscendC::LocalTensor<Sum> BeginStore()
    {
        if constexpr (!Config::UNIT_FLAG) {
            // Read the accumulator only once its last Mmad is done.
            AscendC::SetFlag<AscendC::HardEvent::M_FIX>(l0cBuffer_);
            AscendC::WaitFlag<AscendC::HardEvent::M_FIX>(l0cBuffer_);
        }
        return Accumulator();
    }

    // Moves on to the next accumulator.
    __aicore__ inline void EndStore()
    {
        if constexpr (!Config::UNIT_FLAG) {
            AscendC::SetFlag<AscendC::HardEvent::FIX_M>(l0cBuffer_);
        }
        l0cBuffer_ ^= l0cBuffers_ - 1;
    }

private:
    static constexpr bool MX = Config::A::MX;

    // A buffer from the start of half `index` on, so that one part alone has all of it.
    template <class T>
    __aicore__ static inline AscendC::LocalTensor<T> Half(AscendC::TPosition position, uint32_t bytes, uint32_t index)
    {
        const uint32_t elements = bytes / sizeof(T) * PACKING<T>;
        return AscendC::LocalTensor<T>(position, index * (bytes / 2), elements >> index);
    }

    __aicore__ inline AscendC::LocalTensor<Sum> Accumulator() const
    {
        return Half<Sum>(AscendC::TPosition::CO1, L0C_BYTES, l0cBuffer_);
    }

    // Each is 1 or 2.
    const uint32_t l0Stages_;
    const uint32_t l0cBuffers_;
    uint32_t l0Stage_ = 0;
    uint32_t l0cBuffer_ = 0;
};

}  // namespace cubesmith

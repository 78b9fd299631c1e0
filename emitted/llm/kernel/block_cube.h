// Generated from templates/kernel/block_cube.h. To regenerate, run `cubesmith generate`.
// The block layer from L1 onwards: loads to L0 and Mmad, with their flags and those of L0C.
//
//   L0A, L0B, bias table   two halves that alternate every Mmad (one whole if l0Stages is 1)
//   L0C                    one block, or two halves that alternate every block if dbL0c is 2
#pragma once

#include "tile_cube.h"

namespace cubesmith {

// One step along K.
struct Product {
    uint64_t m;
    uint64_t n;
    uint64_t k;
    bool first;
    bool last;
    ScalesInL1 scalesA = {};
    ScalesInL1 scalesB = {};
};

// Independent products that share L0. In L1 they follow one another along K, each padded to 16; an
// operand that all of them share is there once.
struct Stack {
    uint64_t count;
    bool sharedA;
    bool sharedB;
};

// A row of bias in L1, and how many times it repeats along the Mmad's n; 0 for no bias.
struct BiasRow {
    uint64_t address;
    uint64_t cols;
    uint64_t copies;
};

template <class Config>
class BlockCube {
public:
    using ViewA = L1View<typename Config::A>;
    using ViewB = L1View<typename Config::B>;
    using Sum = typename Config::Sum;
    static constexpr uint8_t STORE_FLAG = Config::UNIT_FLAG ? UNIT_FLAG_PASS : UNIT_FLAG_OFF;

    __aicore__ inline explicit BlockCube(const Tiling& tiling) : l0Stages_(tiling.l0Stages), l0cBuffers_(tiling.dbL0c) {}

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

    // Adds one step along K to the current block. The caller has waited for `a`, `b` and `bias`.
    __aicore__ inline void Multiply(const ViewA& a, const ViewB& b, const BiasRow& bias, const Product& product,
                                    const Stack& stack)
    {
        const auto l0a = Part<typename Config::A::Type>(AscendC::TPosition::A2, L0A_BYTES, l0Stage_, l0Stages_);
        const auto l0b = Part<typename Config::B::Type>(AscendC::TPosition::B2, L0B_BYTES, l0Stage_, l0Stages_);
        const auto table = Part<Sum>(AscendC::TPosition::C2, BIAS_TABLE_BYTES, l0Stage_, l0Stages_);
        const uint64_t strideKA = stack.sharedA ? 0 : Padded(product.k);
        const uint64_t strideKB = stack.sharedB ? 0 : Padded(product.k);
        const uint64_t k = MX ? Aligned(product.k, MX_PAIR) : product.k;
        const bool addBias = Config::BIAS && product.first && bias.copies > 0;

        // Refill this stage only once the cube has read it.
        AscendC::WaitFlag<AscendC::HardEvent::M_MTE1>(l0Stage_);
        CopyL1ToL0(l0a, a, product.scalesA, product.m, (stack.count - 1) * strideKA + k);
        CopyL1ToL0(l0b, b, product.scalesB, product.n, (stack.count - 1) * strideKB + k);
        for (uint64_t copy = 0; addBias && copy < bias.copies; ++copy) {
            CopyBiasToTable<typename Config::Bias>(table[copy * Padded(bias.cols)], bias.address, bias.cols);
        }
        AscendC::SetFlag<AscendC::HardEvent::MTE1_M>(l0Stage_);
        AscendC::WaitFlag<AscendC::HardEvent::MTE1_M>(l0Stage_);

        if (product.first) {
            if constexpr (!Config::UNIT_FLAG) {
                // Overwrite this accumulator only once Fixpipe has emptied it.
                AscendC::WaitFlag<AscendC::HardEvent::FIX_M>(l0cBuffer_);
            }
        } else if (NeedsMmadBarrier(product.m, product.n)) {
            AscendC::PipeBarrier<PIPE_M>();
        }
        const uint8_t unitFlag = !Config::UNIT_FLAG ? UNIT_FLAG_OFF : product.last ? UNIT_FLAG_PASS : UNIT_FLAG_KEEP;
        // Starting from zero would win over the bias, and drop it.
        const auto params = MmadOf(product.m, product.n, k, product.first && !addBias, unitFlag);
        const auto l0c = Accumulator();
        for (uint64_t i = 0; i < stack.count; ++i) {
            const auto sum = l0c[i * Padded(product.m) * Padded(product.n)];
            const auto left = l0a[i * strideKA * Padded(product.m)];
            const auto right = l0b[i * strideKB * Padded(product.n)];
            if (addBias) {
                IssueMmad<MX>(sum, left, right, params, table);
            } else {
                IssueMmad<MX>(sum, left, right, params);
            }
        }
        AscendC::SetFlag<AscendC::HardEvent::M_MTE1>(l0Stage_);
        l0Stage_ = NextInRing(l0Stage_, l0Stages_);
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
        l0cBuffer_ = NextInRing(l0cBuffer_, l0cBuffers_);
    }

private:
    static constexpr bool MX = Config::A::MX;

    // Half `index` of a buffer, or all of it if there is one part.
    template <class T>
    __aicore__ static inline AscendC::LocalTensor<T> Part(AscendC::TPosition position, uint32_t bytes, uint32_t index,
                                                          uint64_t parts)
    {
        const uint32_t elements = (parts == 2 ? bytes / 2 : bytes) / sizeof(T) * PACKING<T>;
        return AscendC::LocalTensor<T>(position, index * (bytes / 2), elements);
    }

    __aicore__ inline AscendC::LocalTensor<Sum> Accumulator() const
    {
        return Part<Sum>(AscendC::TPosition::CO1, L0C_BYTES, l0cBuffer_, l0cBuffers_);
    }

    const uint64_t l0Stages_;
    const uint64_t l0cBuffers_;
    uint32_t l0Stage_ = 0;
    uint32_t l0cBuffer_ = 0;
};

}  // namespace cubesmith

// Generated from templates/matmul/block_matmul.h. To regenerate, run `cubesmith generate`.
// The block layer on the library's MDL template: one Iterate and one GetTensorC for each block.
//
//   L1    one or two buffers of stepKa base blocks of A, likewise of B, then a row of bias
//   L0C   one block with UnitFlag; otherwise dbL0C blocks
#pragma once

#include "library.h"

namespace cubesmith {

template <bool unitFlag>
constexpr MatmulConfig MM_CFG = GetMDLConfig(
    /*intrinsicsLimit=*/false,
    /*batchLoop=*/false,
    /*doMTE2Preload=*/0,
    /*isVecND2NZ=*/false,
    /*isPerTensor=*/false,
    /*hasAntiQuantOffset=*/false,
    /*enUnitFlag=*/unitFlag,
    /*isMsgReuse=*/true,
    /*enableUBReuse=*/true,
    /*enableL1CacheUB=*/false,
    /*enableMixDualMaster=*/false,
    /*enableKdimReorderLoad=*/false,
    /*enableL1BankConflictOptimise=*/false);

// Values of GetTensorC's enAtomic.
constexpr uint8_t OVERWRITE = 0;
constexpr uint8_t ADD_IN_GM = 1;

template <class Config, class Callbacks = AscendC::MatmulCallBackFunc<nullptr, nullptr, nullptr>>
class BlockMatmul {
public:
    using Matmul = MatmulFor<Config, LayoutMode::NONE, MM_CFG<Config::UNIT_FLAG>, Callbacks>;

    __aicore__ inline BlockMatmul(const Tensors<Config>& gm, const MatmulTiling& tiling)
        : gm_(gm), layout_(tiling.blocks.layout), cube_(tiling.cube)
    {}

    __aicore__ inline void Open(AscendC::TPipe& pipe)
    {
        OpenMatmul<Config>(mm_, cube_, pipe);
        // Of these the library uses only the contiguous axes, as pitches.
        const int pitchA = static_cast<int>(layout_.pitchA);
        const int pitchB = static_cast<int>(layout_.pitchB);
        mm_.SetOrgShape(Config::A::K_INNER ? cube_.M : pitchA, Config::B::K_INNER ? cube_.N : pitchB,
                        Config::A::K_INNER ? pitchA : cube_.Ka, Config::B::K_INNER ? pitchB : cube_.Kb,
                        static_cast<int>(layout_.pitchC));
    }

    __aicore__ inline void Close() { CloseMatmul<Config>(mm_); }

    // Writes one block of C. UnitFlag forbids summing several Iterates in L0C, so further rounds of K
    // are added in GM. The host makes singleCoreK less than K only where C is fp32.
    __aicore__ inline void Compute(const Block& block)
    {
        const uint64_t matrix = BatchOffsets(layout_, block.batch).c;
        const auto c = gm_.c[matrix + block.row * layout_.pitchC + block.col];
        const uint64_t round = static_cast<uint64_t>(cube_.singleCoreK);
        for (uint64_t k = 0; k < layout_.k; k += round) {
            Multiply(block, k, Min(round, layout_.k - k), k == 0);
            mm_.GetTensorC(c, k == 0 ? OVERWRITE : ADD_IN_GM);
        }
    }

    // Leaves the block's sums over `k` elements from `kStart` in L0C. A GetTensorC must follow.
    __aicore__ inline void Multiply(const Block& block, uint64_t kStart, uint64_t k, bool withBias)
    {
        const Offsets batch = BatchOffsets(layout_, block.batch);
        const uint64_t a = Config::A::K_INNER ? block.row * layout_.pitchA + kStart : kStart * layout_.pitchA + block.row;
        const uint64_t b = Config::B::K_INNER ? block.col * layout_.pitchB + kStart : kStart * layout_.pitchB + block.col;
        mm_.SetSingleShape(static_cast<int>(block.rows), static_cast<int>(block.cols), static_cast<int>(k));
        mm_.SetTensorA(gm_.a[batch.a + a], !Config::A::K_INNER);
        mm_.SetTensorB(gm_.b[batch.b + b], Config::B::K_INNER);
        if (Config::BIAS && withBias) {
            mm_.SetBias(gm_.bias[block.col]);
        } else if (Config::BIAS) {
            mm_.DisableBias();
        }
        mm_.Iterate();
    }

    __aicore__ inline Matmul& Object() { return mm_; }

private:
    const Tensors<Config>& gm_;
    const Layout& layout_;
    const TCubeTiling& cube_;
    Matmul mm_;
};

}  // namespace cubesmith

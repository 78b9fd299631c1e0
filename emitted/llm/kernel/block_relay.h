// Generated from templates/kernel/block_relay.h. To regenerate, run `cubesmith generate`.
// The way of finished blocks through UB. Fixpipe is slow on rows of C that are not aligned, and a vector
// core is not. The two vector cores take the blocks in turns, so that one stores while the other fills.
//
//   UB   one block, as C stores it
#pragma once

#include "tile_fixpipe.h"
#include "tile_vector.h"

namespace cubesmith {

// The cube core's side.
template <class Config>
class RelaySender {
public:
    __aicore__ inline void Send(const AscendC::LocalTensor<typename Config::Sum>& sums, const Results& results,
                                uint64_t scale, uint8_t unitFlag)
    {
        const auto turn = static_cast<uint32_t>(sent_ % VECTOR_CORES);
        if (sent_ >= VECTOR_CORES) {
            AwaitFreeUb(turn);
        }
        FinishL0CToUb<Config>(turn, sums, results, scale, unitFlag);
        AscendC::CrossCoreSetFlag<PAIR_MODE, PIPE_FIX>(static_cast<uint16_t>(SUMS_IN_UB + turn * SECOND_VECTOR_CORE));
        ++sent_;
    }

    __aicore__ inline void Close()
    {
        for (uint32_t turn = 0; turn < Min(sent_, VECTOR_CORES); ++turn) {
            AwaitFreeUb(turn);
        }
    }

private:
    // Overwrite a UB only once its last block has left for GM.
    __aicore__ static inline void AwaitFreeUb(uint32_t turn)
    {
        AscendC::CrossCoreWaitFlag<PAIR_MODE, PIPE_FIX>(static_cast<uint16_t>(UB_FREE + turn * SECOND_VECTOR_CORE));
    }

    uint64_t sent_ = 0;
};

// A vector core's side. It is shown every block of its cube core.
template <class Config>
class RelayReceiver {
public:
    __aicore__ inline RelayReceiver(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
        : gm_(gm), layout_(tiling.layout), isMyTurn_(AscendC::GetSubBlockIdx() == 0)
    {}

    __aicore__ inline void Open() {}
    __aicore__ inline void Close() {}

    // The same block of `count` batches.
    __aicore__ inline void Take(const Block& block, uint64_t count = 1)
    {
        if (isMyTurn_) {
            AscendC::CrossCoreWaitFlag<PAIR_MODE, PIPE_MTE3>(SUMS_IN_UB);
            Store(block, count);
            AscendC::CrossCoreSetFlag<PAIR_MODE, PIPE_MTE3>(UB_FREE);
        }
        isMyTurn_ = !isMyTurn_;
    }

private:
    __aicore__ inline void Store(const Block& block, uint64_t count)
    {
        const uint64_t pitch = Padded(block.cols);
        const uint64_t first = BatchOffsets(layout_, block.batch).c + block.row * layout_.pitchC + block.col;
        const auto values = InUb<typename Config::Out>(0, count * block.rows * pitch);
        // One copy takes all the matrices if their rows follow on in C.
        const uint64_t together = layout_.axis0.strideC == block.rows * layout_.pitchC ? count : 1;
        BeginOutput<Config>();
        for (uint64_t i = 0; i < count; i += together) {
            CopyUbToGm(gm_.c[first + i * layout_.axis0.strideC], values[i * block.rows * pitch],
                       {together * block.rows, block.cols, pitch}, layout_.pitchC);
        }
        EndOutput<Config>();
    }

    const Tensors<Config>& gm_;
    const LayoutOf<Config>& layout_;
    bool isMyTurn_;
};

}  // namespace cubesmith

// Scales on their way through L1, in two stages of their own where the tiling says.
#pragma once

#include "job.h"
#include "l1_stages.h"
#include "tile_gm.h"

namespace cubesmith {

constexpr uint32_t SCALE_STAGES = 2;

// MX scales. They are a 32nd of the data, so a stage spans several of the operands' stages, and its
// rows in GM are long enough to copy well. The flags of the operands' stage say that it has landed.
template <class Config>
class MxScaleStages {
public:
    __aicore__ inline MxScaleStages(const Tensors<Config>& gm, const TilingOf<Config>& tiling) : gm_(gm), tiling_(tiling) {}

    __aicore__ inline void Open()
    {
        for (uint32_t stage = 0; stage < SCALE_STAGES; ++stage) {
            AscendC::SetFlag<AscendC::HardEvent::MTE1_MTE2>(FIRST_EVENT + stage);
        }
    }

    __aicore__ inline void Close()
    {
        for (uint32_t stage = 0; stage < SCALE_STAGES; ++stage) {
            AscendC::WaitFlag<AscendC::HardEvent::MTE1_MTE2>(FIRST_EVENT + stage);
        }
    }

    // Where along the job's K the stage ends.
    __aicore__ inline uint64_t End() const { return end_; }

    // Copies the scales of `job` from `k` on, which are read from `kInGm`.
    __aicore__ inline void Fill(const Job& job, const Offsets& batch, uint64_t k, uint64_t kInGm)
    {
        const auto& layout = tiling_.layout;
        start_ = k;
        end_ = Min(k + tiling_.scales.k, job.k);
        address_ = tiling_.scales.address + stage_ * tiling_.scales.stride;
        addressOfB_ = address_ + Padded(job.block.rows) * CeilDiv(end_ - start_, MX_PAIR) * sizeof(half);
        const uint64_t pair = (job.kStart + kInGm) / MX_PAIR;
        // Refill this stage only once MTE1 has drained it.
        AscendC::WaitFlag<AscendC::HardEvent::MTE1_MTE2>(FIRST_EVENT + stage_);
        CopyScalesToL1<typename Config::A>(OfA(k), gm_.scaleA[batch.scaleA / 2], layout.m, layout.k, job.block.row,
                                           job.block.rows, pair);
        const Columns<Config> columns(layout, job.block);
        for (uint64_t half = 0; half < Config::HALVES; ++half) {
            ScalesInL1 dst = OfB(k);
            dst.address += half * columns.apartOnChip / FRACTAL * dst.pairs * DATA_BLOCK_BYTES;
            CopyScalesToL1<typename Config::B>(dst, gm_.scaleB[batch.scaleB / 2], layout.n, layout.k,
                                               columns.first + half * columns.apartInGm, columns.count, pair);
        }
    }

    // The stage, from `k` on.
    __aicore__ inline ScalesInL1 OfA(uint64_t k) const { return At(address_, k); }
    __aicore__ inline ScalesInL1 OfB(uint64_t k) const { return At(addressOfB_, k); }

    // Follows the last load from the stage.
    __aicore__ inline void Release()
    {
        AscendC::SetFlag<AscendC::HardEvent::MTE1_MTE2>(FIRST_EVENT + stage_);
        stage_ = NextInRing(stage_, SCALE_STAGES);
    }

private:
    static constexpr uint32_t FIRST_EVENT = MAX_L1_STAGES;
    static_assert(FIRST_EVENT + SCALE_STAGES <= 6, "event ids 6 and 7 are reserved");

    __aicore__ inline ScalesInL1 At(uint64_t address, uint64_t k) const
    {
        return {address, CeilDiv(end_ - start_, MX_PAIR), (k - start_) / MX_PAIR};
    }

    const Tensors<Config>& gm_;
    const TilingOf<Config>& tiling_;
    uint64_t address_ = 0;
    uint64_t addressOfB_ = 0;
    uint64_t start_ = 0;
    uint64_t end_ = 0;
    uint32_t stage_ = 0;
};

// Fixpipe's scales for the columns of a block: one stage for the block being summed, and one for the
// block being written.
template <class Config>
class ColumnScaleStages {
public:
    __aicore__ inline explicit ColumnScaleStages(const TilingOf<Config>& tiling) : tiling_(tiling) {}

    __aicore__ inline void Open()
    {
        for (uint32_t stage = 0; stage < SCALE_STAGES; ++stage) {
            AscendC::SetFlag<AscendC::HardEvent::FIX_MTE2>(stage);
        }
    }

    __aicore__ inline void Close()
    {
        for (uint32_t stage = 0; stage < SCALE_STAGES; ++stage) {
            AscendC::WaitFlag<AscendC::HardEvent::FIX_MTE2>(stage);
        }
    }

    __aicore__ inline void Fill(const AscendC::GlobalTensor<uint64_t>& scales, uint64_t cols)
    {
        // Refill this stage only once Fixpipe has taken its scales.
        AscendC::WaitFlag<AscendC::HardEvent::FIX_MTE2>(stage_);
        if constexpr (Config::RELAYS) {
            // Fixpipe writes UB in whole fractals, and a stale word may be no valid scale.
            CopyPaddedRowToL1(Address(), scales, cols);
        } else {
            CopyRowToL1(Address(), scales, cols);
        }
        AscendC::SetFlag<AscendC::HardEvent::MTE2_FIX>(stage_);
    }

    // Returns the scales' address. The block's Fixpipe follows, and then Release.
    __aicore__ inline uint64_t Await()
    {
        AscendC::WaitFlag<AscendC::HardEvent::MTE2_FIX>(stage_);
        return Address();
    }

    __aicore__ inline void Release()
    {
        AscendC::SetFlag<AscendC::HardEvent::FIX_MTE2>(stage_);
        stage_ = NextInRing(stage_, SCALE_STAGES);
    }

private:
    __aicore__ inline uint64_t Address() const { return tiling_.scales.address + stage_ * tiling_.scales.stride; }

    const TilingOf<Config>& tiling_;
    uint32_t stage_ = 0;
};

}  // namespace cubesmith

// Generated from templates/kernel/block_output.h. To regenerate, run `cubesmith generate`.
// The way of finished sums out of L0C: through Fixpipe to C, or to the vector cores.
#pragma once

#include "block_relay.h"
#include "scale_stages.h"
#include "single_scale.h"
#include "tile_fixpipe.h"

namespace cubesmith {

template <class Config>
class BlockOutput {
public:
    using Sums = AscendC::LocalTensor<typename Config::Sum>;

    __aicore__ inline BlockOutput(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
        : gm_(gm), layout_(tiling.layout), columnScales_(tiling)
    {}

    __aicore__ inline void Open()
    {
        if constexpr (BY_COLUMN) {
            columnScales_.Open();
        }
    }

    __aicore__ inline void Close()
    {
        if constexpr (BY_COLUMN) {
            columnScales_.Close();
        }
        if constexpr (Config::HANDS_OVER) {
            AwaitFreeUb();
        } else if constexpr (Config::RELAYS) {
            relay_.Close();
        }
    }

    // Starts fetching what the block will need, as its sum begins.
    __aicore__ inline void Prepare([[maybe_unused]] const Block& block)
    {
        if constexpr (BY_COLUMN) {
            columnScales_.Fill(gm_.scaleB[Columns<Config>(layout_, block).inRow], block.cols);
        }
    }

    // `results` are those of `block`, and start at element `offsetC`.
    __aicore__ inline void Store(const Sums& sums, [[maybe_unused]] const Block& block, [[maybe_unused]] uint64_t offsetC,
                                 const Results& results, uint8_t unitFlag)
    {
        if constexpr (Config::HANDS_OVER) {
            AwaitFreeUb();
            CopyL0CToUb(sums, results.rows, results.cols, unitFlag);
            SignalVectorCores<PIPE_FIX>(SUMS_IN_UB);
            isUbInUse_ = true;
        } else if constexpr (Config::RELAYS) {
            relay_.Send(sums, results, AwaitScale(block), unitFlag);
        } else {
            BeginOutput<Config>();
            if constexpr (SCALES || Config::B::WIDENED) {
                ScaleL0CToGm<RELU, BY_COLUMN>(gm_.c[offsetC], sums, results, AwaitScale(block), unitFlag);
            } else {
                CopyL0CToGm<RELU>(gm_.c[offsetC], sums, results, unitFlag);
            }
            EndOutput<Config>();
        }
        if constexpr (BY_COLUMN) {
            columnScales_.Release();
        }
    }

private:
    static constexpr bool RELU = Config::template HAS<STEP_RELU>;
    static constexpr bool SCALES = Config::template HAS<STEP_SCALE_IN_FIXPIPE>;
    static constexpr bool BY_COLUMN = SCALES && Config::B::SCALE == Scale::CHANNEL;

    // The scale as ScaledFixpipe takes it, or 0 if there is none.
    __aicore__ inline uint64_t AwaitScale([[maybe_unused]] const Block& block)
    {
        if constexpr (BY_COLUMN) {
            return columnScales_.Await();
        } else if constexpr (SCALES) {
            return FixpipeWord(gm_, block);
        } else if constexpr (Config::B::WIDENED) {
            FloatBits factor;
            factor.value = WIDENING_FACTOR;
            return factor.bits;
        } else {
            return 0;
        }
    }

    // Overwrite UB only once the vector cores have finished the last block.
    __aicore__ inline void AwaitFreeUb()
    {
        if (isUbInUse_) {
            AwaitVectorCores<PIPE_FIX>(UB_FREE);
        }
    }

    const Tensors<Config>& gm_;
    const LayoutOf<Config>& layout_;
    ColumnScaleStages<Config> columnScales_;
    RelaySender<Config> relay_;
    bool isUbInUse_ = false;
};

}  // namespace cubesmith

// Generated from templates/kernel/block_widen.h. To regenerate, run `cubesmith generate`.
// e2m1 weights on their way to L1: each vector core widens half of a stage's rows to e4m3, a piece at
// a time. The ring of B has one slot for each stage.
//
//   UB   from START: four pieces as they are loaded, three of work, two as they are widened, two masks
#pragma once

#include "job.h"
#include "tile_gm.h"
#include "tile_vector.h"

namespace cubesmith {

template <class Config, uint32_t START>
class BlockWiden {
public:
    __aicore__ inline BlockWiden(const Tensors<Config>& gm, const TilingOf<Config>& tiling) : gm_(gm), tiling_(tiling) {}

    __aicore__ inline void Open()
    {
        for (uint32_t slot = 0; slot < LOADED_SLOTS; ++slot) {
            AscendC::SetFlag<AscendC::HardEvent::V_MTE2>(FIRST_EVENT + slot);
        }
        for (uint32_t slot = 0; slot < WIDE_SLOTS; ++slot) {
            AscendC::SetFlag<AscendC::HardEvent::MTE3_V>(FIRST_EVENT + slot);
        }
        AscendC::Duplicate(Words(SIGNS), uint16_t{0x8080}, WORDS_IN_REPEAT);
        AscendC::Duplicate(Words(MAGNITUDES), uint16_t{0x1c1c}, WORDS_IN_REPEAT);
    }

    __aicore__ inline void Close()
    {
        for (uint32_t slot = 0; slot < LOADED_SLOTS; ++slot) {
            AscendC::WaitFlag<AscendC::HardEvent::V_MTE2>(FIRST_EVENT + slot);
        }
        for (uint32_t slot = 0; slot < WIDE_SLOTS; ++slot) {
            AscendC::WaitFlag<AscendC::HardEvent::MTE3_V>(FIRST_EVENT + slot);
        }
        for (uint16_t stage = 0; stage < tiling_.l1Stages; ++stage) {
            AscendC::CrossCoreWaitFlag<PAIR_MODE, PIPE_MTE3>(L1_FREE + stage);
        }
    }

    // Fills this core's part of the job's stages from `kStart` up to `kEnd`.
    __aicore__ inline void Feed(const Job& job, uint64_t kStart, uint64_t kEnd)
    {
        const auto& layout = tiling_.layout;
        const Columns<Config> columns(layout, job.block);
        const bool isSecond = AscendC::GetSubBlockIdx() != 0;
        // A gated block has its halves already.
        const uint64_t split = Config::HALVES == 2 ? columns.apartOnChip : Min(Padded(CeilDiv(columns.count, 2)), columns.count);
        const uint64_t rows = Config::HALVES == 2 ? columns.count : isSecond ? columns.count - split : split;
        const uint64_t inGm = columns.first + (!isSecond ? 0 : Config::HALVES == 2 ? columns.apartInGm : split);
        const uint64_t matrix = BatchOffsets(layout, job.block.batch).b;
        const Rotation rotation = RotationOfJob<Config>(tiling_, CoreIndex() / 2, job);
        const uint64_t ring = StartOfB<Config>(tiling_, job);
        if constexpr (Config::GROUPING == Grouping::M) {
            SetBypass(weights_, tiling_.bypass.b != 0 && job.isOneStrip);
        }
        for (uint64_t k = kStart; k < Min(kEnd, job.k); k += tiling_.b.k) {
            const View stage = {ring + SlotOffset(tiling_.b, stage_), Padded(columns.Width())};
            const uint64_t depth = Min(tiling_.b.k, job.k - k);
            const uint64_t kInGm = job.kStart + RotatedK(rotation, k);
            // Pieces follow the runs in GM: all the rows of some column blocks, or some whole rows.
            const uint64_t height = NZ ? Min(Padded(rows), PIECE_BYTES / NZ_ROW_BYTES) : PIECE_BYTES / RowBytes(depth);
            const uint64_t width = NZ ? PIECE_BYTES / NZ_ROW_BYTES / Max(height, 1) * WIDTH : depth;
            // Refill this stage only once the cube core has drained it.
            AscendC::CrossCoreWaitFlag<PAIR_MODE, PIPE_MTE3>(L1_FREE + stage_);
            for (uint64_t row = 0; row < rows; row += height) {
                for (uint64_t col = 0; col < depth; col += width) {
                    const uint64_t offset = matrix + GmOffset<typename Config::B>(layout.pitchB, inGm + row, kInGm + col);
                    Move(stage.At((isSecond ? split : 0) + row, col), offset / 2, Min(height, rows - row), Min(width, depth - col));
                }
            }
            AscendC::CrossCoreSetFlag<PAIR_MODE, PIPE_MTE3>(WIDENED_IN_L1 + stage_);
            stage_ = static_cast<uint16_t>(NextInRing(stage_, tiling_.l1Stages));
        }
    }

private:
    using View = L1View<typename Config::B>;
    static constexpr bool NZ = Config::B::FORMAT == Format::NZ;
    // A column block, in elements and as it is stored.
    static constexpr uint64_t WIDTH = C0<uint8_t>;
    static constexpr uint64_t NZ_ROW_BYTES = WIDTH / 2;
    static constexpr int32_t WORDS_IN_REPEAT = 128;

    static constexpr uint32_t PIECE_BYTES = START == 0 ? 2 * WIDENED_PIECE_BYTES : WIDENED_PIECE_BYTES;
    static constexpr uint32_t LOADED_SLOTS = 4;
    static constexpr uint32_t WIDE_SLOTS = 2;
    // The epilogue has the ids below.
    static constexpr uint32_t FIRST_EVENT = 2;
    static constexpr uint32_t EVEN = START + LOADED_SLOTS * PIECE_BYTES;
    static constexpr uint32_t ODD = EVEN + PIECE_BYTES;
    static constexpr uint32_t SPARE = ODD + PIECE_BYTES;
    static constexpr uint32_t WIDE = SPARE + PIECE_BYTES;
    static constexpr uint32_t SIGNS = WIDE + WIDE_SLOTS * 2 * PIECE_BYTES;
    static constexpr uint32_t MAGNITUDES = SIGNS + WORDS_IN_REPEAT * sizeof(uint16_t);
    static_assert(MAGNITUDES + WORDS_IN_REPEAT * sizeof(uint16_t) <= UB_KERNEL_BYTES + UB_SCALE_BYTES, "the planner counts on this size");

    __aicore__ static inline uint64_t RowBytes(uint64_t k) { return Aligned(k / 2, DATA_BLOCK_BYTES); }

    __aicore__ static inline AscendC::LocalTensor<uint16_t> Words(uint32_t address)
    {
        return InUb<uint16_t>(address, address < SIGNS ? PIECE_BYTES / sizeof(uint16_t) : WORDS_IN_REPEAT);
    }

    // Makes an e4m3 of each high nibble: the sign stays, and the other three bits move down two.
    __aicore__ static inline void WidenHighNibbles(const AscendC::LocalTensor<uint16_t>& dst,
                                                   const AscendC::LocalTensor<uint16_t>& src, uint8_t repeats)
    {
        const int32_t count = repeats * WORDS_IN_REPEAT;
        const AscendC::BinaryRepeatParams oneMask(1, 1, 1, 8, 8, 0);
        const auto moved = Words(SPARE);
        AscendC::ShiftRight(moved, src, uint16_t{2}, count);
        AscendC::And(moved, moved, Words(MAGNITUDES), WORDS_IN_REPEAT, repeats, oneMask);
        AscendC::And(dst, src, Words(SIGNS), WORDS_IN_REPEAT, repeats, oneMask);
        AscendC::Or(dst, dst, moved, count);
    }

    // One piece of `rows` by `k`, from byte `offset` of B.
    __aicore__ inline void Move(const View& dst, uint64_t offset, uint64_t rows, uint64_t k)
    {
        const uint64_t pitch = tiling_.layout.pitchB;
        const uint64_t blocks = CeilDiv(k, WIDTH);
        const uint64_t runs = NZ ? blocks : rows;
        const uint64_t runBytes = NZ ? Padded(rows) * NZ_ROW_BYTES : k / 2;
        const uint64_t padding = Aligned(runBytes, DATA_BLOCK_BYTES) - runBytes;
        const auto bytes = static_cast<uint32_t>(runs * (runBytes + padding));
        const uint32_t loaded = START + loadedSlot_ * PIECE_BYTES;
        const auto wide = InUb<uint8_t>(WIDE + wideSlot_ * 2 * PIECE_BYTES, 2 * PIECE_BYTES);

        AscendC::DataCopyExtParams params;
        params.blockCount = static_cast<uint16_t>(runs);
        params.blockLen = static_cast<uint32_t>(runBytes);
        params.srcStride = static_cast<int64_t>((NZ ? pitch * NZ_ROW_BYTES : pitch / 2) - runBytes);
        params.dstStride = 0;
        // Refill this slot only once its last piece is widened. The cube sums the padding, so it is zeros.
        AscendC::WaitFlag<AscendC::HardEvent::V_MTE2>(FIRST_EVENT + loadedSlot_);
        AscendC::DataCopyPad(InUb<uint8_t>(loaded, PIECE_BYTES), weights_[offset], params,
                             AscendC::DataCopyPadExtParams<uint8_t>(true, 0, static_cast<uint8_t>(padding), 0));
        AscendC::SetFlag<AscendC::HardEvent::MTE2_V>(FIRST_EVENT + loadedSlot_);

        AscendC::WaitFlag<AscendC::HardEvent::MTE2_V>(FIRST_EVENT + loadedSlot_);
        const auto repeats = static_cast<uint8_t>(CeilDiv(bytes, WORDS_IN_REPEAT * sizeof(uint16_t)));
        AscendC::ShiftLeft(Words(EVEN), Words(loaded), uint16_t{4}, repeats * WORDS_IN_REPEAT);
        WidenHighNibbles(Words(ODD), Words(loaded), repeats);
        AscendC::SetFlag<AscendC::HardEvent::V_MTE2>(FIRST_EVENT + loadedSlot_);
        WidenHighNibbles(Words(EVEN), Words(EVEN), repeats);
        // Overwrite this slot only once its last piece has left for L1.
        AscendC::WaitFlag<AscendC::HardEvent::MTE3_V>(FIRST_EVENT + wideSlot_);
        AscendC::Interleave(wide, wide[bytes], InUb<uint8_t>(EVEN, PIECE_BYTES), InUb<uint8_t>(ODD, PIECE_BYTES), static_cast<int32_t>(bytes));
        AscendC::SetFlag<AscendC::HardEvent::V_MTE3>(FIRST_EVENT + wideSlot_);

        AscendC::WaitFlag<AscendC::HardEvent::V_MTE3>(FIRST_EVENT + wideSlot_);
        if constexpr (NZ) {
            CopyUbToL1(dst.address, wide, blocks, Padded(rows), Padded(rows), dst.rows);
        } else {
            for (uint64_t block = 0; block < blocks; ++block) {
                CopyUbToL1(dst.At(0, block * WIDTH).address, wide[block * WIDTH], rows, 1, 2 * RowBytes(k) / DATA_BLOCK_BYTES, 1);
            }
        }
        AscendC::SetFlag<AscendC::HardEvent::MTE3_V>(FIRST_EVENT + wideSlot_);
        loadedSlot_ = NextInRing(loadedSlot_, LOADED_SLOTS);
        wideSlot_ = NextInRing(wideSlot_, WIDE_SLOTS);
    }

    const Tensors<Config>& gm_;
    const TilingOf<Config>& tiling_;
    AscendC::GlobalTensor<uint8_t> weights_ = gm_.b;
    uint16_t stage_ = 0;
    uint32_t loadedSlot_ = 0;
    uint32_t wideSlot_ = 0;
};

}  // namespace cubesmith

// Generated from templates/kernel/block_vector.h. To regenerate, run `cubesmith generate`.
// The block layer of a vector core: a band of sums goes through the epilogue's steps, and is stored.
//
//   UB   any sums that the cube hands over, and then two stages that alternate every band, each: a work
//        area unless the sums are handed over, the rounded output, the bias, and any scales
#pragma once

#include "job.h"
#include "single_scale.h"
#include "tile_vector.h"

namespace cubesmith {

constexpr uint32_t UB_STAGES = 2;
constexpr uint32_t UB_WORK_BYTES = REDUCE_MAX_ELEMENTS * sizeof(float);

template <class Config, bool HANDED_OVER = false>
class BlockVector {
public:
    using Sum = typename Config::Sum;

    __aicore__ inline BlockVector(const Tensors<Config>& gm, const TilingOf<Config>& tiling) : gm_(gm), layout_(tiling.layout) {}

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
        return InUb<T>(FIRST_STAGE + stage_ * STAGE_BYTES + offset, elements);
    }

    // Starts a band, and fetches its bias and scales. The caller's copies to the work area follow.
    __aicore__ inline void BeginLoads([[maybe_unused]] const Block& band)
    {
        // Refill this stage only once its last band has left for GM.
        AscendC::WaitFlag<AscendC::HardEvent::MTE3_MTE2>(stage_);
        if constexpr (EARLY_BIAS || LATE_BIAS) {
            LoadRow(BIAS, gm_.bias, band);
        }
        if constexpr (BY_CHANNEL) {
            LoadRow(CHANNEL_SCALES, gm_.scaleB, band);
        }
        if constexpr (BY_TOKEN) {
            CopyGmToUb(At<float>(TOKEN_SCALES, MAX_ROWS), gm_.scaleA[band.row], 1, band.rows, band.rows);
        }
    }

    // The caller's arithmetic follows.
    __aicore__ inline void EndLoads()
    {
        AscendC::SetFlag<AscendC::HardEvent::MTE2_V>(stage_);
        AscendC::WaitFlag<AscendC::HardEvent::MTE2_V>(stage_);
    }

    // Finishes the band's sums in place, and writes them out. Its rows may run on into further batches.
    __aicore__ inline void Store(const AscendC::LocalTensor<Sum>& sums, uint64_t pitch, const Block& band)
    {
        const Columns<Config> columns(layout_, band);
        const auto elements = static_cast<uint32_t>(band.rows * pitch);
        if constexpr (EARLY_BIAS) {
            Combine<Arithmetic::ADD>(Rows<Sum>{sums, pitch}, Row<Sum, typename Config::Bias>(BIAS, columns), band.rows,
                                     columns.Width());
        }
        if constexpr (RELU && !SCALES_IN_FP32 && !LATE_BIAS) {
            AscendC::Relu(sums, sums, static_cast<int32_t>(elements));
        }
        const auto values = sums.template ReinterpretCast<Value>();
        if constexpr (!SAME<Value, Sum>) {
            AscendC::Cast(values, sums, AscendC::RoundMode::CAST_RINT, elements);
        }
        if constexpr (SAME<Value, float>) {
            ScaleAndActivate({values, pitch}, band, columns);
        }
        const auto output = ROUNDS ? At<Stored>(OUTPUT, elements) : values.template ReinterpretCast<Stored>();
        if constexpr (ROUNDS) {
            AscendC::Cast(output, values, AscendC::RoundMode::CAST_RINT, elements);
        }
        AscendC::SetFlag<AscendC::HardEvent::V_MTE3>(stage_);
        AscendC::WaitFlag<AscendC::HardEvent::V_MTE3>(stage_);
        Write(output, {band.rows, columns.count, pitch}, band, columns.first);
        AscendC::SetFlag<AscendC::HardEvent::MTE3_MTE2>(stage_);
        stage_ = NextInRing(stage_, UB_STAGES);
    }

private:
    template <uint64_t anyOf>
    static constexpr bool HAS = Config::template HAS<anyOf>;
    // The cube has started handed-over sums from the bias.
    static constexpr bool EARLY_BIAS = Config::BIAS && !HANDED_OVER;
    static constexpr bool LATE_BIAS = HAS<STEP_ADD_BIAS>;
    static constexpr bool SCALES_IN_FP32 = HAS<STEP_SCALE_BY_B>;
    static constexpr bool BY_CHANNEL = SCALES_IN_FP32 && Config::B::SCALE == Scale::CHANNEL;
    static constexpr bool BY_TOKEN = Config::A::SCALE == Scale::TOKEN;
    static constexpr bool RELU = HAS<STEP_RELU>;

    // Values that are to be quantised wait in the workspace, in fp32, until their rows are whole.
    using Stored = AscendC::Std::conditional_t<HAS<STEP_QUANTISE>, float, typename Config::Out>;
    using Value = AscendC::Std::conditional_t<SAME<Stored, int32_t>, int32_t, float>;

public:
    // Whether the output leaves from a place of its own. If not, the sums are in use until it has left.
    static constexpr bool ROUNDS = sizeof(Stored) < sizeof(Value);

private:
    // A row of bias or scales is kept widened, and after that as it is stored.
    static constexpr uint32_t WIDENED_ROW_BYTES = VECTOR_MAX_COLS * sizeof(float);
    static constexpr uint32_t ROW_BYTES = WIDENED_ROW_BYTES + VECTOR_MAX_COLS * sizeof(half);
    static constexpr uint32_t MAX_ROWS = 256;

    static constexpr uint32_t FIRST_STAGE = HANDED_OVER ? HANDED_OVER_BYTES : 0;
    static constexpr uint32_t OUTPUT = HANDED_OVER ? 0 : UB_WORK_BYTES;
    static constexpr uint32_t BIAS = OUTPUT + BAND_MAX_ELEMENTS * sizeof(half);
    static constexpr uint32_t CHANNEL_SCALES = BIAS + ROW_BYTES;
    static constexpr uint32_t TOKEN_SCALES = CHANNEL_SCALES + ROW_BYTES;
    static constexpr uint32_t SPREAD_SCALES = TOKEN_SCALES + MAX_ROWS * sizeof(float);
    static constexpr uint32_t STAGE_BYTES = SCALES_IN_FP32 ? SPREAD_SCALES + MAX_ROWS * DATA_BLOCK_BYTES : CHANNEL_SCALES;
    static_assert(UB_STAGES * (STAGE_BYTES - CHANNEL_SCALES) <= UB_SCALE_BYTES, "the planner counts on this size");
    static_assert(FIRST_STAGE + UB_STAGES * CHANNEL_SCALES <= UB_KERNEL_BYTES, "the planner counts on this size");

public:
    // The first byte of UB that is not used here.
    static constexpr uint32_t END = FIRST_STAGE + UB_STAGES * STAGE_BYTES;

private:
    template <class T>
    __aicore__ inline AscendC::LocalTensor<T> AsStored(uint32_t row) const
    {
        return At<T>(sizeof(T) == sizeof(float) ? row : row + WIDENED_ROW_BYTES, VECTOR_MAX_COLS);
    }

    template <class T>
    __aicore__ inline void LoadRow(uint32_t row, const AscendC::GlobalTensor<T>& src, const Block& band)
    {
        const Columns<Config> columns(layout_, band);
        for (uint64_t half = 0; half < Config::HALVES; ++half) {
            CopyGmToUb(AsStored<T>(row)[half * columns.apartOnChip], src[columns.inRow + half * columns.apartInGm], 1,
                       columns.count, columns.count);
        }
    }

    // A loaded row of T in the 4-byte type Wide, as an operand for every row of the band.
    template <class Wide, class T>
    __aicore__ inline Rows<Wide> Row(uint32_t row, [[maybe_unused]] const Columns<Config>& columns)
    {
        const auto widened = At<Wide>(row, VECTOR_MAX_COLS);
        if constexpr (!SAME<Wide, T>) {
            AscendC::Cast(widened, AsStored<T>(row), AscendC::RoundMode::CAST_NONE, static_cast<uint32_t>(columns.Width()));
        }
        return {widened, 0};
    }

    __aicore__ inline void ScaleAndActivate([[maybe_unused]] const Rows<float>& values, const Block& band,
                                            const Columns<Config>& columns)
    {
        [[maybe_unused]] const auto elements = static_cast<int32_t>(band.rows * values.pitch);
        [[maybe_unused]] const uint64_t cols = columns.Width();
        if constexpr (Config::B::WIDENED) {
            AscendC::Muls(values.start, values.start, WIDENING_FACTOR, elements);
        }
        if constexpr (HAS<STEP_SCALE_IN_FIXPIPE>) {
            // Slices of K went past Fixpipe's scale, so they get the same one here.
            AscendC::Muls(values.start, values.start, FixpipeScale(gm_, band).value, elements);
        }
        if constexpr (BY_CHANNEL) {
            Combine<Arithmetic::MULTIPLY>(values, Row<float, typename Config::B::ScaleType>(CHANNEL_SCALES, columns),
                                          band.rows, cols);
        } else if constexpr (SCALES_IN_FP32) {
            AscendC::Muls(values.start, values.start, ReadScale(gm_.scaleB, ScaleIndex<Config>(band)), elements);
        }
        if constexpr (BY_TOKEN) {
            const auto spread = At<float>(SPREAD_SCALES, MAX_ROWS * C0<float>);
            Combine<Arithmetic::MULTIPLY>(values, Spread(spread, At<float>(TOKEN_SCALES, MAX_ROWS), band.rows), band.rows, cols);
        } else if constexpr (HAS<STEP_SCALE_BY_A>) {
            AscendC::Muls(values.start, values.start, ReadScale(gm_.scaleA, 0), elements);
        }
        if constexpr (LATE_BIAS) {
            Combine<Arithmetic::ADD>(values, Row<float, typename Config::Bias>(BIAS, columns), band.rows, cols);
        }
        if constexpr (RELU && (SCALES_IN_FP32 || LATE_BIAS)) {
            AscendC::Relu(values.start, values.start, elements);
        }
        if constexpr (HAS<STEP_SWIGLU>) {
            // The output's place is not yet in use.
            const Rows<float> spare = {At<float>(OUTPUT, BAND_MAX_ELEMENTS / 2), Padded(columns.count)};
            Swiglu(values, {values.start[columns.apartOnChip], values.pitch}, spare, band.rows, columns.count);
        }
    }

    __aicore__ inline void Write(const AscendC::LocalTensor<Stored>& output, const UbBlock& block, const Block& band,
                                 uint64_t col)
    {
        if constexpr (HAS<STEP_QUANTISE>) {
            const uint64_t pitch = layout_.n / Config::HALVES;
            const uint64_t row = (Config::GROUPING == Grouping::M ? 0 : band.batch * layout_.m) + band.row;
            CopyUbToGm(gm_.workspace.template ReinterpretCast<float>()[row * pitch + col], output, block, pitch);
        } else {
            BeginOutput<Config>();
            CopyUbToGm(gm_.c[BatchOffsets(layout_, band.batch).c + band.row * layout_.pitchC + col], output, block,
                       layout_.pitchC);
            EndOutput<Config>();
        }
    }

    const Tensors<Config>& gm_;
    const LayoutOf<Config>& layout_;
    uint32_t stage_ = 0;
};

}  // namespace cubesmith

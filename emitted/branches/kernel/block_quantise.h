// Generated from templates/kernel/block_quantise.h. To regenerate, run `cubesmith generate`.
// Quantises the rows that the epilogue left in the workspace: to int8 with a scale for each row, or to
// fp8 with an MX scale for each 32 columns.
//
//   UB   a band of values, a spare band, the output, and three lists of a value for each row or group
#pragma once

#include "tile_vector.h"

namespace cubesmith {

template <class Config>
class BlockQuantise {
public:
    __aicore__ inline BlockQuantise(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
        : gm_(gm), tiling_(tiling), cols_(tiling.layout.n / Config::HALVES), pitch_(Min(Aligned(cols_, VECTOR_WIDTH), BAND))
    {}

    // Deals the first `rows` of each of `batches` matrices to all vector cores, which have met.
    __aicore__ inline void Run(uint64_t batches, uint64_t rows)
    {
        const uint64_t cores = 2 * tiling_.cores;
        const uint64_t height = Max(1, Min(BAND / pitch_, CeilDiv(batches * rows, cores)));
        const uint64_t bands = CeilDiv(rows, height);
        for (uint64_t item = CoreIndex(); item < batches * bands; item += cores) {
            const uint64_t top = item % bands * height;
            const Block band = {item / bands, top, 0, Min(height, rows - top), cols_};
            if constexpr (Config::A::MX) {
                ToMx(band);
            } else {
                ToInt8(band);
            }
        }
    }

private:
    using Out = typename Config::Out;
    static constexpr uint64_t MX_GROUP = MX_PAIR / 2;
    // An instruction repeats at most 255 times, and a group takes one.
    static constexpr uint64_t BAND = VECTOR_MAX_ROWS * MX_GROUP;
    static constexpr uint32_t BAND_BYTES = BAND * sizeof(float);
    static constexpr uint32_t LIST_BYTES = VECTOR_MAX_ROWS * DATA_BLOCK_BYTES;
    static constexpr uint32_t SPARE = BAND_BYTES;
    static constexpr uint32_t OUTPUT = SPARE + BAND_BYTES;
    static constexpr uint32_t LISTS = OUTPUT + BAND;

    template <class T>
    __aicore__ static inline AscendC::LocalTensor<T> List(uint32_t index)
    {
        return InUb<T>(LISTS + index * LIST_BYTES, LIST_BYTES / sizeof(T));
    }

    template <AscendC::HardEvent event>
    __aicore__ static inline void Order()
    {
        AscendC::SetFlag<event>(0);
        AscendC::WaitFlag<event>(0);
    }

    __aicore__ inline uint64_t FirstRow(const Block& band) const { return band.batch * tiling_.layout.m + band.row; }

    // The band's columns from `col` on, with zeros after the last.
    __aicore__ inline AscendC::LocalTensor<float> Load(const Block& band, uint64_t col)
    {
        const auto values = InUb<float>(0, BAND);
        const uint64_t cols = Min(pitch_, cols_ - col);
        if (cols < pitch_) {
            AscendC::Duplicate(values, 0.0f, static_cast<int32_t>(band.rows * pitch_));
        }
        Order<AscendC::HardEvent::V_MTE2>();
        AscendC::DataCopyExtParams params;
        params.blockCount = static_cast<uint16_t>(band.rows);
        params.blockLen = static_cast<uint32_t>(cols * sizeof(float));
        params.srcStride = static_cast<int64_t>((cols_ - cols) * sizeof(float));
        params.dstStride = static_cast<int64_t>(pitch_ / C0<float> - CeilDiv(cols, C0<float>));
        const auto zeros = static_cast<uint8_t>(Aligned(cols, C0<float>) - cols);
        AscendC::DataCopyPad(values, gm_.workspace.template ReinterpretCast<float>()[FirstRow(band) * cols_ + col], params,
                             AscendC::DataCopyPadExtParams<float>(true, 0, zeros, 0.0f));
        Order<AscendC::HardEvent::MTE2_V>();
        return values;
    }

    // Writes the output from `col` on, and `count` scales from `first`.
    template <class T>
    __aicore__ inline void Store(const Block& band, uint64_t col, const AscendC::LocalTensor<T>& scales, uint64_t first,
                                 uint64_t count)
    {
        const auto& layout = tiling_.layout;
        Order<AscendC::HardEvent::V_MTE3>();
        CopyUbToGm(gm_.c.template ReinterpretCast<uint8_t>()[BatchOffsets(layout, band.batch).c + band.row * layout.pitchC + col],
                   InUb<uint8_t>(OUTPUT, BAND), {band.rows, Min(pitch_, cols_ - col), pitch_}, layout.pitchC);
        if (count > 0) {
            CopyUbToGm(gm_.scaleC.template ReinterpretCast<T>()[first], scales, {1, count, Aligned(count, C0<T>)}, count);
        }
        Order<AscendC::HardEvent::MTE3_V>();
    }

    // The largest of each `width` magnitudes, for `count` runs of them.
    __aicore__ static inline void Largest(const AscendC::LocalTensor<float>& dst, const AscendC::LocalTensor<float>& magnitudes,
                                          uint64_t count, uint64_t width)
    {
        AscendC::ReduceRepeat<AscendC::ReduceType::MAX>(dst, magnitudes, static_cast<int32_t>(width), static_cast<int32_t>(count),
                                                        1, 1, static_cast<int32_t>(width / C0<float>),
                                                        AscendC::ReduceOrder::ORDER_ONLY_VALUE);
    }

    // Applies `op` to each row in turn where a row is too long to be one repeat's stride.
    template <Arithmetic op>
    __aicore__ inline void CombineRows(const Rows<float>& values, const Rows<float>& other, uint64_t rows, uint64_t cols)
    {
        const uint64_t together = pitch_ / C0<float> <= UINT8_MAX ? rows : 1;
        for (uint64_t row = 0; row < rows; row += together) {
            Combine<op>(Rows<float>{values.start[row * values.pitch], together > 1 ? values.pitch : 0},
                        Rows<float>{other.start[row * other.pitch], together > 1 ? other.pitch : 0, other.isSpread}, together, cols);
        }
    }

    __aicore__ inline void ToInt8(const Block& band)
    {
        constexpr float LARGEST_INT8 = 127.0f;
        constexpr float LEAST_NORMAL = 0x1p-126f;
        const auto elements = static_cast<int32_t>(band.rows * pitch_);
        const auto rows = static_cast<int32_t>(band.rows);
        const auto spare = InUb<float>(SPARE, BAND);
        AscendC::Duplicate(spare, 0.0f, rows * static_cast<int32_t>(VECTOR_WIDTH));
        for (uint64_t col = 0; col < cols_; col += pitch_) {
            const auto values = Load(band, col);
            AscendC::Abs(values, values, elements);
            for (uint64_t part = 0; part < pitch_; part += VECTOR_WIDTH) {
                CombineRows<Arithmetic::MAX>({spare, VECTOR_WIDTH}, {values[part], pitch_}, band.rows, VECTOR_WIDTH);
            }
        }
        const auto scales = List<float>(0);
        const auto divisors = List<float>(1);
        Largest(scales, spare, band.rows, VECTOR_WIDTH);
        AscendC::Duplicate(divisors, LARGEST_INT8, rows);
        AscendC::Div(scales, scales, divisors, rows);
        // A row of zeros has the scale 0, and stays zeros.
        AscendC::Maxs(divisors, scales, LEAST_NORMAL, rows);
        const Rows<float> spread = Spread(List<float>(2), divisors, band.rows);
        for (uint64_t col = 0; col < cols_; col += pitch_) {
            const auto values = Load(band, col);
            CombineRows<Arithmetic::DIVIDE>({values, pitch_}, spread, band.rows, pitch_);
            // No cast goes from fp32 to int8. Whole numbers pass through fp16 unchanged.
            const auto halves = InUb<half>(SPARE, BAND);
            AscendC::Cast(values, values, AscendC::RoundMode::CAST_RINT, elements);
            AscendC::Cast(halves, values, AscendC::RoundMode::CAST_RINT, elements);
            AscendC::Cast(InUb<Out>(OUTPUT, BAND), halves, AscendC::RoundMode::CAST_RINT, elements);
            Store(band, col, scales, FirstRow(band), col == 0 ? band.rows : 0);
        }
    }

    __aicore__ inline void ToMx(const Block& band)
    {
        constexpr bool E4M3 = SAME<Out, fp8_e4m3fn_t>;
        constexpr int32_t LARGEST_EXPONENT = E4M3 ? 8 : 15;
        constexpr float LARGEST = E4M3 ? 448.0f : 57344.0f;
        constexpr int32_t FRACTION_BITS = 23;
        constexpr int32_t EXPONENT_BIAS = 127;
        const auto elements = static_cast<int32_t>(band.rows * pitch_);
        const int32_t groups = elements / static_cast<int32_t>(MX_GROUP);
        const uint64_t groupsInRow = Aligned(cols_, MX_PAIR) / MX_GROUP;
        for (uint64_t col = 0; col < cols_; col += pitch_) {
            const auto values = Load(band, col);
            // The vendor's operator quantises values that it has rounded to bf16.
            const auto rounded = InUb<bfloat16_t>(SPARE, BAND);
            AscendC::Cast(rounded, values, AscendC::RoundMode::CAST_RINT, elements);
            AscendC::Cast(values, rounded, AscendC::RoundMode::CAST_NONE, elements);
            AscendC::Abs(InUb<float>(SPARE, BAND), values, elements);
            Largest(List<float>(0), InUb<float>(SPARE, BAND), groups, MX_GROUP);

            // The scale's byte is the largest exponent less the output's own. An Inf or NaN keeps 255.
            const auto bytes = List<int32_t>(0);
            const auto other = List<int32_t>(1);
            AscendC::ShiftRight(bytes, bytes, FRACTION_BITS, groups);
            AscendC::Adds(other, bytes, 1, groups);
            AscendC::ShiftRight(other, other, 8, groups);
            AscendC::Muls(other, other, UINT8_MAX, groups);
            AscendC::Adds(bytes, bytes, -LARGEST_EXPONENT, groups);
            AscendC::Max(bytes, bytes, other, groups);

            // Its reciprocal, built from its exponent.
            AscendC::Muls(other, bytes, -1, groups);
            AscendC::Adds(other, other, 2 * EXPONENT_BIAS, groups);
            AscendC::ShiftLeft(other, other, FRACTION_BITS, groups);
            Combine<Arithmetic::MULTIPLY>(Rows<float>{values, MX_GROUP}, Spread(List<float>(2), List<float>(1), groups), groups, MX_GROUP);
            // Whether the cast saturates depends on a mode that the process may have changed.
            AscendC::Mins(values, values, LARGEST, elements);
            AscendC::Maxs(values, values, -LARGEST, elements);
            AscendC::Cast(InUb<Out>(OUTPUT, BAND), values, AscendC::RoundMode::CAST_RINT, elements);
            AscendC::Cast(List<uint8_t>(1), List<uint32_t>(0), AscendC::RoundMode::CAST_NONE, groups);
            // A band is whole rows or part of one, so its scales follow one another.
            const uint64_t count = band.rows * Min(pitch_ / MX_GROUP, groupsInRow - col / MX_GROUP);
            Store(band, col, List<uint8_t>(1), FirstRow(band) * groupsInRow + col / MX_GROUP, count);
        }
    }

    const Tensors<Config>& gm_;
    const TilingOf<Config>& tiling_;
    const uint64_t cols_;
    const uint64_t pitch_;
};

}  // namespace cubesmith

// Generated from templates/kernel/special.h. To regenerate, run `cubesmith generate`.
// special: K of 0 (zeros, or the bias) or of 1 (an outer product), on the vector cores.
//
//   work area   values, B in fp32, raw B, A in fp32, raw A, and A with each value spread over 32 bytes
#pragma once

#include "block_vector.h"

namespace cubesmith {

constexpr uint32_t OUTER_MAX_ELEMENTS = VECTOR_MAX_ELEMENTS;
constexpr uint32_t OUTER_MAX_ROWS = 256;
constexpr uint32_t UB_B = OUTER_MAX_ELEMENTS * sizeof(float);
constexpr uint32_t UB_RAW_B = UB_B + OUTER_MAX_ELEMENTS * sizeof(float);
constexpr uint32_t UB_A = UB_RAW_B + OUTER_MAX_ELEMENTS * sizeof(half);
constexpr uint32_t UB_RAW_A = UB_A + OUTER_MAX_ROWS * sizeof(float);
constexpr uint32_t UB_SPREAD_A = UB_RAW_A + OUTER_MAX_ROWS * sizeof(half);
static_assert(UB_SPREAD_A + OUTER_MAX_ROWS * DATA_BLOCK_BYTES <= UB_WORK_BYTES, "the work area overflows");

// Loads `batches` columns of A and rows of B, and leaves their outer products in the work area.
template <class Config>
__aicore__ inline void OuterProducts(BlockVector<Config>& vector, const AscendC::GlobalTensor<typename Config::A::Type>& gmA,
                                     const AscendC::GlobalTensor<typename Config::A::Type>& gmB, uint64_t batches,
                                     const UbBlock& one)
{
    using In = typename Config::A::Type;
    constexpr bool WIDE = sizeof(In) == sizeof(float);
    const uint64_t rows = batches * one.rows;
    const auto values = vector.template At<float>(0, OUTER_MAX_ELEMENTS);
    const auto a = vector.template At<float>(UB_A, OUTER_MAX_ROWS);
    const auto b = vector.template At<float>(UB_B, OUTER_MAX_ELEMENTS);
    const auto rawA = vector.template At<In>(WIDE ? UB_A : UB_RAW_A, OUTER_MAX_ROWS);
    const auto rawB = vector.template At<In>(WIDE ? UB_B : UB_RAW_B, OUTER_MAX_ELEMENTS);
    const auto spreadA = vector.template At<float>(UB_SPREAD_A, OUTER_MAX_ROWS * C0<float>);

    CopyGmToUb(rawA, gmA, 1, rows, rows);
    CopyGmToUb(rawB, gmB, batches, one.cols, one.cols);
    vector.EndLoads();
    if constexpr (!WIDE) {
        AscendC::Cast(a, rawA, AscendC::RoundMode::CAST_NONE, static_cast<uint32_t>(rows));
        AscendC::Cast(b, rawB, AscendC::RoundMode::CAST_NONE, static_cast<uint32_t>(batches * one.pitch));
    }
    AscendC::Brcb(spreadA, a, static_cast<uint8_t>(CeilDiv(rows, C0<float>)), AscendC::BrcbRepeatParams(1, 8));

    // A repeat is an output row. Matrices of one row go together, each with the next row of B.
    const uint64_t together = one.rows == 1 ? batches : 1;
    AscendC::BinaryRepeatParams strides;
    strides.dstRepStride = static_cast<uint8_t>(one.pitch / C0<float>);
    strides.src0RepStride = one.rows == 1 ? strides.dstRepStride : 0;
    strides.src1BlkStride = 0;
    strides.src1RepStride = 1;
    for (uint64_t batch = 0; batch < batches; batch += together) {
        const uint64_t row = batch * one.rows;
        for (uint64_t col = 0; col < one.cols; col += VECTOR_WIDTH) {
            const uint64_t mask = Min(VECTOR_WIDTH, one.cols - col);
            AscendC::Mul(values[row * one.pitch + col], b[batch * one.pitch + col], spreadA[row * C0<float>], mask,
                         static_cast<uint8_t>(together * one.rows), strides);
        }
    }
}

template <class Config>
__aicore__ inline void RunSpecial(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    const auto& layout = tiling.layout;
    const uint64_t blocks = BlocksPerBatch(tiling);
    const Share share = ShareOf(tiling, CoreIndex(), GroupCount(tiling) * blocks);
    BlockVector<Config> vector(gm, tiling);
    vector.Open();
    for (uint64_t item = share.first; item < share.end; item += share.step) {
        const uint64_t firstBatch = GroupStart(tiling, item / blocks);
        const uint64_t batches = GroupSize(tiling, firstBatch, layout.batches);
        const Offsets batch = BatchOffsets(layout, firstBatch);
        const Block block = BlockAt(tiling, item % blocks);
        const uint64_t pitch = RoundUp(block.cols, C0<typename Config::A::Type>);
        const uint64_t rows = batches * block.rows;
        const Block band = {firstBatch, block.row, block.col, rows, block.cols};
        vector.BeginLoads(band);
        if (layout.k == 0) {
            vector.EndLoads();
            AscendC::Duplicate(vector.template At<float>(0, rows * pitch), 0.0f, static_cast<int32_t>(rows * pitch));
        } else {
            OuterProducts(vector, gm.a[batch.a + block.row], gm.b[batch.b + block.col], batches,
                          {block.rows, block.cols, pitch});
        }
        vector.Store(vector.template At<float>(0, rows * pitch), pitch, band);
    }
    vector.Close();
}

}  // namespace cubesmith

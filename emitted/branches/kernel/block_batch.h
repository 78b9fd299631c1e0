// Generated from templates/kernel/block_batch.h. To regenerate, run `cubesmith generate`.
// The block layer for batches that are whole in L1.
//
//   L1   for each stage: a group of matrices of A, one of B, and all of the bias
#pragma once

#include "block_cube.h"
#include "block_output.h"
#include "l1_stages.h"

namespace cubesmith {

template <class Config>
class BlockBatch {
    static_assert(sizeof(typename Config::A::Type) > 1 && !Config::HANDS_OVER, "these forms stream");

public:
    __aicore__ inline BlockBatch(const Tensors<Config>& gm, const Tiling& tiling)
        : gm_(gm), tiling_(tiling), layout_(tiling.layout), l1_(tiling), cube_(tiling), output_(gm, tiling)
    {}

    __aicore__ inline void Open()
    {
        l1_.Open();
        cube_.Open();
    }

    // Issues the copies of `count` batches, and the arithmetic of an earlier group if it must make room.
    __aicore__ inline void Submit(uint64_t firstBatch, uint64_t count)
    {
        if (l1_.Full()) {
            ComputeOldest();
        }
        const Offsets batch = BatchOffsets(layout_, firstBatch);
        const uint32_t index = l1_.BeginFill();
        Group& group = groups_[index];
        group.a = Load<typename Config::A>(SlotAddress(tiling_.a, index), gm_.a[batch.a],
                                          {layout_.m, layout_.k, layout_.pitchA, count, layout_.axis0.strideA});
        group.b = Load<typename Config::B>(SlotAddress(tiling_.b, index), gm_.b[batch.b],
                                          {layout_.n, layout_.k, layout_.pitchB, count, layout_.axis0.strideB});
        group.biasAddress = tiling_.biasAddress + index * tiling_.biasStride;
        if constexpr (Config::BIAS) {
            CopyRowToL1(group.biasAddress, gm_.bias, layout_.n);
        }
        l1_.EndFill();
        group.offsetC = batch.c;
        group.count = count;
    }

    __aicore__ inline void Close()
    {
        while (!l1_.Empty()) {
            ComputeOldest();
        }
        l1_.Close();
        cube_.Close();
    }

private:
    using Cube = BlockCube<Config>;

    struct Group {
        typename Cube::ViewA a;
        typename Cube::ViewB b;
        uint64_t biasAddress;
        uint64_t offsetC;
        uint64_t count;
    };

    // One copy lays the matrices end to end along K, so that one load can take several to L0.
    template <class In, class T>
    __aicore__ inline L1View<In> Load(uint64_t address, const AscendC::GlobalTensor<T>& src, GmMatrices from)
    {
        if (from.stride == 0) {
            from.count = 1;
        }
        const L1View<In> view = {address, In::K_INNER ? Padded(from.x) : from.count * Padded(from.k)};
        CopyGmToL1(view, src, from, Padded(from.k) * (In::K_INNER ? view.rows : C0<T>));
        return view;
    }

    __aicore__ inline void ComputeOldest()
    {
        const Group& group = groups_[l1_.BeginDrain()];
        for (uint64_t batch = 0; batch < group.count; batch += tiling_.batchL0) {
            const Stack stack = {Min(tiling_.batchL0, group.count - batch), layout_.axis0.strideA == 0,
                                 layout_.axis0.strideB == 0};
            for (uint64_t col = 0; col < layout_.n; col += tiling_.baseN) {
                for (uint64_t row = 0; row < layout_.m; row += tiling_.baseM) {
                    ComputeBlock(group, stack, {batch, row, col, Min(tiling_.baseM, layout_.m - row),
                                                Min(tiling_.baseN, layout_.n - col)});
                }
            }
        }
        l1_.EndDrain();
    }

    // `block.batch` counts within the group.
    __aicore__ inline void ComputeBlock(const Group& group, const Stack& stack, const Block& block)
    {
        const uint64_t kOfBatch = block.batch * Padded(layout_.k);
        const auto a = group.a.At(block.row, stack.sharedA ? 0 : kOfBatch);
        const auto b = group.b.At(block.col, stack.sharedB ? 0 : kOfBatch);
        const BiasRow bias = {group.biasAddress + block.col * sizeof(typename Config::Bias), block.cols, 1};
        for (uint64_t k = 0; k < layout_.k; k += tiling_.baseK) {
            const uint64_t depth = Min(tiling_.baseK, layout_.k - k);
            cube_.Multiply(a.At(0, k), b.At(0, k), bias, {block.rows, block.cols, depth, k == 0, k + depth == layout_.k},
                           stack);
        }
        const uint64_t offset = group.offsetC + block.batch * layout_.axis0.strideC + block.row * layout_.pitchC + block.col;
        const uint64_t l0cStride = Padded(block.rows) * Padded(block.cols) / FRACTAL;
        output_.Store(cube_.BeginStore(), block, offset,
                      {block.rows, block.cols, stack.count, block.rows, l0cStride, layout_.pitchC, layout_.axis0.strideC},
                      Cube::STORE_FLAG);
        cube_.EndStore();
    }

    const Tensors<Config>& gm_;
    const Tiling& tiling_;
    const Layout& layout_;
    L1Stages l1_;
    Cube cube_;
    BlockOutput<Config> output_;
    Group groups_[MAX_L1_STAGES];
};

}  // namespace cubesmith

// Generated from templates/kernel/block_batch.h. To regenerate, run `cubesmith generate`.
// The block layer for batches that are whole in L1.
//
//   L1   for each stage: a group of matrices of A, one of B, and all of the bias
#pragma once

#include "batch_groups.h"
#include "block_cube.h"
#include "block_output.h"
#include "l1_stages.h"

namespace cubesmith {

template <class Config>
class BlockBatch {
    static_assert(sizeof(typename Config::A::Type) > 1 && !Config::HANDS_OVER, "these forms stream");

public:
    __aicore__ inline BlockBatch(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
        : gm_(gm), tiling_(tiling), l1_(tiling.l1Stages), cube_(tiling.l0Stages, tiling.dbL0c), output_(gm, tiling)
    {}

    __aicore__ inline void Open()
    {
        l1_.Open();
        cube_.Open();
    }

    // A group's arithmetic can fill the pipes' queues, so the next group's copies are issued before it.
    __aicore__ inline void Run(BatchGroups<Config>& groups)
    {
        Group waiting = {};
        for (bool isBusy = true; isBusy;) {
            Group next = {};
            const bool isWaiting = waiting.count > 0;
            if ((!isWaiting || tiling_.l1Stages > 1) && groups.Next()) {
                next = Fetch(isWaiting ? l1_.Following() : l1_.Current(), groups.First(), groups.Count());
            }
            if (isWaiting) {
                Compute(waiting);
            }
            isBusy = isWaiting || next.count > 0;
            waiting = next;
        }
    }

    __aicore__ inline void Close()
    {
        l1_.Close();
        output_.Close();
        cube_.Close();
    }

private:
    using Cube = BlockCube<Config>;

    // Batches whose copies have been issued.
    struct Group {
        uint64_t count;
        typename Cube::ViewA a;
        typename Cube::ViewB b;
        uint64_t offsetC;
    };

    __aicore__ inline uint64_t BiasAddress(uint32_t stage) const { return tiling_.biasAddress + stage * tiling_.biasStride; }

    __aicore__ inline Group Fetch(uint32_t stage, uint64_t firstBatch, uint64_t count)
    {
        const auto& layout = tiling_.layout;
        const Offsets batch = BatchOffsets(layout, firstBatch);
        L1Stages::BeginFill(stage);
        const auto a = Load<typename Config::A>(tiling_.a.address + SlotOffset(tiling_.a, stage), gm_.a[batch.a],
                                                {layout.m, layout.k, layout.pitchA, count, layout.axis0.strideA});
        const auto b = Load<typename Config::B>(tiling_.b.address + SlotOffset(tiling_.b, stage), gm_.b[batch.b],
                                                {layout.n, layout.k, layout.pitchB, count, layout.axis0.strideB});
        if constexpr (Config::BIAS) {
            CopyRowToL1(BiasAddress(stage), gm_.bias, layout.n);
        }
        L1Stages::EndFill(stage);
        return {count, a, b, batch.c};
    }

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

    __aicore__ inline void Compute(const Group& group)
    {
        l1_.BeginDrain();
        GroupBlocks<Config> blocks(tiling_, group.count);
        do {
            ComputeBlock(group, blocks.Current(), blocks.Stacked());
        } while (blocks.Next());
        l1_.EndDrain();
    }

    // `block` in each of `count` matrices. Its batch counts within the group.
    __aicore__ inline void ComputeBlock(const Group& group, const Block& block, uint64_t count)
    {
        const auto& layout = tiling_.layout;
        const Stack stack = {count, layout.axis0.strideA == 0, layout.axis0.strideB == 0};
        const uint64_t kOfBatch = block.batch * Padded(layout.k);
        auto a = group.a.At(block.row, stack.sharedA ? 0 : kOfBatch);
        auto b = group.b.At(block.col, stack.sharedB ? 0 : kOfBatch);
        const BiasRow bias = {BiasAddress(l1_.Current()) + block.col * sizeof(typename Config::Bias), block.cols, 1};
        Product<Config> product(a, b, block.rows, block.cols, Min(tiling_.baseK, layout.k), bias, stack);
        cube_.BeginBlock();
        for (uint64_t k = 0; k < layout.k; k += tiling_.baseK) {
            cube_.Multiply(product, a, b, layout.k - k);
        }
        const uint64_t offset = group.offsetC + block.batch * layout.axis0.strideC + block.row * layout.pitchC + block.col;
        const uint64_t l0cStride = Padded(block.rows) * Padded(block.cols) / FRACTAL;
        output_.Store(cube_.BeginStore(), block, offset,
                      {block.rows, block.cols, count, block.rows, l0cStride, layout.pitchC, layout.axis0.strideC},
                      Cube::STORE_FLAG);
        cube_.EndStore();
    }

    const Tensors<Config>& gm_;
    const TilingOf<Config>& tiling_;
    L1Stages l1_;
    Cube cube_;
    BlockOutput<Config> output_;
};

}  // namespace cubesmith

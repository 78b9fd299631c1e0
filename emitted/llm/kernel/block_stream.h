// Generated from templates/kernel/block_stream.h. To regenerate, run `cubesmith generate`.
// The block layer for operands that stream through L1 along K.
//
//   L1   a ring of slots for A, one for B, and a row of bias for each stage, where the tiling says
#pragma once

#include "block_cube.h"
#include "l1_stages.h"
#include "operand_ring.h"

namespace cubesmith {

// One accumulator's worth of work.
struct Job {
    Block block;
    uint64_t batches;  // merged into one Mmad, from block.batch on
    uint64_t kStart;
    uint64_t k;
    // A slice of K goes to this element of the workspace, in fp32 and without the bias.
    bool slice;
    uint64_t workspaceOffset;
    bool lastSlice;  // of this core
};

__aicore__ inline Job WholeK(const Tiling& tiling, const Block& block, uint64_t batches)
{
    return {block, batches, 0, tiling.layout.k, false, 0, false};
}

template <class Config, bool SLICES = false>
class BlockStream {
public:
    __aicore__ inline BlockStream(const Tensors<Config>& gm, const Tiling& tiling)
        : gm_(gm),
          tiling_(tiling),
          ringA_(gm.a, tiling.a, tiling.layout.m, tiling.layout.pitchA, tiling.layout.axis0.strideA),
          ringB_(gm.b, tiling.b, tiling.layout.n, tiling.layout.pitchB, tiling.layout.axis0.strideB),
          l1_(tiling),
          cube_(tiling)
    {}

    __aicore__ inline void Open()
    {
        l1_.Open();
        cube_.Open();
    }

    // Issues the job's copies, and the arithmetic of as many earlier stages as must make room.
    __aicore__ inline void Submit(const Job& job)
    {
        const Block& block = job.block;
        const Offsets batch = BatchOffsets(tiling_.layout, block.batch);
        ringA_.Begin(batch.a, job.batches, block.row, block.rows, job.kStart, job.k);
        ringB_.Begin(batch.b, job.batches, block.col, block.cols, job.kStart, job.k);
        const Rotation rotation = RotationOf(tiling_, CoreIndex(), job.k);
        for (uint64_t k = 0; k < job.k;) {
            if (l1_.Full()) {
                ComputeOldest();
            }
            const uint32_t index = l1_.BeginFill();
            Stage& stage = stages_[index];
            const uint64_t kInGm = RotatedK(rotation, k);
            stage.a = ringA_.Fetch(k, kInGm);
            stage.b = ringB_.Fetch(k, kInGm);
            stage.bias = {tiling_.biasAddress + index * tiling_.biasStride, block.cols, job.slice ? 0 : job.batches};
            if constexpr (Config::BIAS) {
                if (k == 0 && !job.slice) {
                    CopyBiasToL1(stage.bias.address, gm_.bias[block.col], block.cols);
                }
            }
            l1_.EndFill();
            stage.job = job;
            stage.offsetC = batch.c + block.row * tiling_.layout.pitchC + block.col;
            stage.kStart = k;
            k = Min(ringA_.ChunkEnd(), ringB_.ChunkEnd());
            stage.kEnd = k;
        }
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
    // The rows of A can be packed only where they are also rows in L1.
    using RingA = OperandRing<typename Config::A, Config::A::K_INNER>;
    using RingB = OperandRing<typename Config::B, false>;

    // What one stage of L1 holds: the job's K from kStart to kEnd.
    struct Stage {
        Job job;
        typename Cube::ViewA a;
        typename Cube::ViewB b;
        BiasRow bias;
        uint64_t offsetC;
        uint64_t kStart;
        uint64_t kEnd;
    };

    __aicore__ inline void ComputeOldest()
    {
        const Stage& stage = stages_[l1_.BeginDrain()];
        const Job& job = stage.job;
        const uint64_t m = RingA::MergedExtent(job.block.rows, job.batches);
        const uint64_t n = RingB::MergedExtent(job.block.cols, job.batches);
        for (uint64_t k = stage.kStart; k < stage.kEnd; k += tiling_.baseK) {
            const uint64_t depth = Min(tiling_.baseK, stage.kEnd - k);
            const uint64_t inStage = k - stage.kStart;
            cube_.Multiply(stage.a.At(0, inStage), stage.b.At(0, inStage), stage.bias,
                           {m, n, depth, k == 0, k + depth == job.k}, {1, false, false});
        }
        l1_.EndDrain();
        if (stage.kEnd == job.k) {
            Store(stage, m);
        }
    }

    __aicore__ inline void Store(const Stage& stage, uint64_t m)
    {
        const Job& job = stage.job;
        const Block& block = job.block;
        if constexpr (SLICES) {
            if (job.slice) {
                cube_.Store(gm_.workspace[job.workspaceOffset], {block.rows, block.cols, 1, m, 0, Padded(block.cols), 0});
                if (job.lastSlice) {
                    AnnounceSlices();
                }
                return;
            }
        }
        // Of merged batches only the diagonal is wanted: each result is one batch further on both axes.
        const uint64_t diagonalStride = Padded(m) * Padded(block.cols) / FRACTAL + RingA::BatchPitch(block.rows);
        cube_.StoreOutput(gm_.c[stage.offsetC], {block.rows, block.cols, job.batches, m, diagonalStride,
                                                 tiling_.layout.pitchC, tiling_.layout.axis0.strideC});
    }

    const Tensors<Config>& gm_;
    const Tiling& tiling_;
    RingA ringA_;
    RingB ringB_;
    L1Stages l1_;
    Cube cube_;
    Stage stages_[MAX_L1_STAGES];
};

}  // namespace cubesmith

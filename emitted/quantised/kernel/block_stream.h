// Generated from templates/kernel/block_stream.h. To regenerate, run `cubesmith generate`.
// The block layer for operands that stream through L1 along K.
//
//   L1   a ring of slots for A, one for B, a row of bias for each stage, and two stages of any scales,
//        where the tiling says
#pragma once

#include "block_cube.h"
#include "block_output.h"
#include "job.h"
#include "l1_stages.h"
#include "operand_ring.h"

namespace cubesmith {

template <class Config, bool SLICES = false>
class BlockStream {
public:
    __aicore__ inline BlockStream(const Tensors<Config>& gm, const Tiling& tiling)
        : gm_(gm),
          tiling_(tiling),
          ringA_(gm.a, tiling.a, tiling.layout.m, tiling.layout.pitchA, tiling.layout.axis0.strideA),
          ringB_(gm.b, tiling.b, tiling.layout.n, tiling.layout.pitchB, StrideOfB(tiling.layout)),
          l1_(tiling),
          scales_(gm, tiling),
          cube_(tiling),
          output_(gm, tiling)
    {}

    __aicore__ inline void Open()
    {
        l1_.Open();
        if constexpr (MX) {
            scales_.Open();
        }
        for (uint16_t stage = 0; Config::B::WIDENED && stage < tiling_.l1Stages; ++stage) {
            SignalVectorCores<PIPE_MTE1>(L1_FREE + stage);
        }
        cube_.Open();
        output_.Open();
    }

    // Issues the job's copies, and the arithmetic of as many earlier stages as must make room.
    __aicore__ inline void Submit(const Job& job)
    {
        const Block& block = job.block;
        const Columns<Config> columns(tiling_.layout, block);
        const Offsets batch = BatchOffsets(tiling_.layout, block.batch);
        if (Stretches<Config>(tiling_)) {
            ringA_.ShareSlots(tiling_.a);
            ringB_.ShareSlots(RingOfB<Config>(tiling_, job));
        }
        ringA_.Begin(batch.a, job.batches, block.row, block.rows, job.kStart, job.k);
        ringB_.Begin(batch.b, job.batches * Config::HALVES, columns.first, columns.count, job.kStart, job.k);
        if constexpr (Config::GROUPING == Grouping::M) {
            ringB_.BypassL2(tiling_.bypass.b != 0 && job.isOneStrip);
        }
        const Rotation rotation = RotationOfJob<Config>(tiling_, CoreIndex(), job);
        for (uint64_t k = 0; k < job.k;) {
            const bool needsScales = MX && (k == 0 || k == scales_.End());
            while (l1_.Full() || (needsScales && scales_.Full())) {
                ComputeOldest();
            }
            const uint32_t index = l1_.BeginFill();
            Stage& stage = stages_[index];
            const uint64_t kInGm = RotatedK(rotation, k);
            stage.a = ringA_.Fetch(k, kInGm);
            stage.b = ringB_.Fetch(k, kInGm);
            stage.kStart = k;
            stage.kEnd = Min(ringA_.ChunkEnd(), ringB_.ChunkEnd());
            if constexpr (MX) {
                if (needsScales) {
                    scales_.Fill(job, batch, k, kInGm);
                }
                stage.scalesA = scales_.OfA(k);
                stage.scalesB = scales_.OfB(k);
                stage.kEnd = Min(stage.kEnd, scales_.End());
                stage.endsScales = stage.kEnd == scales_.End();
            }
            stage.bias = {tiling_.biasAddress + index * tiling_.biasStride, columns.Width(), job.slice ? 0 : job.batches};
            if (Config::BIAS && k == 0 && !job.slice) {
                LoadBias(stage.bias.address, columns);
            }
            l1_.EndFill();
            stage.job = job;
            stage.offsetC = batch.c + block.row * tiling_.layout.pitchC + columns.first;
            k = stage.kEnd;
        }
    }

    __aicore__ inline void Close()
    {
        while (!l1_.Empty()) {
            ComputeOldest();
        }
        l1_.Close();
        if constexpr (MX) {
            scales_.Close();
        }
        output_.Close();
        cube_.Close();
    }

private:
    static constexpr bool MX = Config::A::MX;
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
        ScalesInL1 scalesA;
        ScalesInL1 scalesB;
        bool endsScales;
    };

    // Between the matrices of B that share an Mmad: merged batches, or the halves of a gated block.
    __aicore__ static inline uint64_t StrideOfB(const Layout& layout)
    {
        return Config::HALVES == 1 ? layout.axis0.strideB : GmOffset<typename Config::B>(layout.pitchB, layout.n / 2, 0);
    }

    __aicore__ inline void LoadBias(uint64_t address, const Columns<Config>& columns)
    {
        for (uint64_t half = 0; half < Config::HALVES; ++half) {
            CopyRowToL1(address + half * columns.apartOnChip * sizeof(typename Config::Bias),
                        gm_.bias[columns.inRow + half * columns.apartInGm], columns.count);
        }
    }

    __aicore__ inline void ComputeOldest()
    {
        const auto index = static_cast<uint16_t>(l1_.BeginDrain());
        if constexpr (Config::B::WIDENED) {
            AwaitVectorCores<PIPE_MTE1>(WIDENED_IN_L1 + index);
        }
        const Stage& stage = stages_[index];
        const Job& job = stage.job;
        const uint64_t m = RingA::MergedExtent(job.block.rows, job.batches);
        const uint64_t n = RingB::MergedExtent(stage.bias.cols, job.batches);
        if (stage.kStart == 0) {
            output_.Prepare(job.block);
        }
        const uint64_t baseK = Stretches<Config>(tiling_) && Max(m, n) > tiling_.baseN ? tiling_.baseK / 2 : tiling_.baseK;
        for (uint64_t k = stage.kStart; k < stage.kEnd; k += baseK) {
            const uint64_t depth = Min(baseK, stage.kEnd - k);
            const uint64_t inStage = k - stage.kStart;
            Product product = {m, n, depth, k == 0, k + depth == job.k};
            if constexpr (MX) {
                product.scalesA = stage.scalesA.At(inStage);
                product.scalesB = stage.scalesB.At(inStage);
            }
            cube_.Multiply(stage.a.At(0, inStage), stage.b.At(0, inStage), stage.bias, product, {1, false, false});
        }
        l1_.EndDrain();
        if constexpr (Config::B::WIDENED) {
            SignalVectorCores<PIPE_MTE1>(L1_FREE + index);
        }
        if constexpr (MX) {
            if (stage.endsScales) {
                scales_.Release();
            }
        }
        if (stage.kEnd == job.k) {
            Store(stage, m);
        }
    }

    __aicore__ inline void Store(const Stage& stage, uint64_t m)
    {
        const Job& job = stage.job;
        const uint64_t rows = job.block.rows;
        const uint64_t cols = stage.bias.cols;
        if constexpr (SLICES) {
            if (job.slice) {
                CopyL0CToGm<false>(gm_.workspace[job.workspaceOffset], cube_.BeginStore(),
                                   {rows, cols, 1, m, 0, Padded(cols), 0}, Cube::STORE_FLAG);
                cube_.EndStore();
                if (job.lastSlice) {
                    AnnounceSlices();
                }
                return;
            }
        }
        // Of merged batches only the diagonal is wanted: each result is one batch further on both axes.
        const uint64_t diagonalStride = Padded(m) * Padded(cols) / FRACTAL + RingA::BatchPitch(rows);
        output_.Store(cube_.BeginStore(), job.block, stage.offsetC,
                      {rows, cols, job.batches, m, diagonalStride, tiling_.layout.pitchC, tiling_.layout.axis0.strideC},
                      Cube::STORE_FLAG);
        cube_.EndStore();
    }

    const Tensors<Config>& gm_;
    const Tiling& tiling_;
    RingA ringA_;
    RingB ringB_;
    L1Stages l1_;
    MxScaleStages<Config> scales_;
    Cube cube_;
    BlockOutput<Config> output_;
    Stage stages_[MAX_L1_STAGES];
};

}  // namespace cubesmith

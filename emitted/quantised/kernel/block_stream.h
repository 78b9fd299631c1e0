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
    __aicore__ inline BlockStream(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
        : gm_(gm),
          tiling_(tiling),
          l1_(tiling.l1Stages),
          scales_(gm, tiling),
          cube_(tiling.l0Stages, tiling.dbL0c),
          output_(gm, tiling),
          firstK_(tiling.firstK)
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

    // The first copies leave before anything is worked out that they do not need.
    __aicore__ inline void Run(const Job& job)
    {
        const auto& layout = tiling_.layout;
        const Block& block = job.block;
        const Offsets batch = BatchOffsets(layout, block.batch);
        const Rotation rotation = RotationOfJob<Config>(tiling_, CoreIndex(), job);
        const bool stretches = Stretches<Config>(tiling_);
        // A core's first stage may be short, so that the cube starts sooner.
        const uint64_t firstEnd = firstK_ != 0 ? Min(firstK_, job.k) : job.k;
        firstK_ = 0;

        L1Stages::BeginFill(l1_.Current());
        PanelA a(gm_.a,
                 {batch.a, job.batches, layout.axis0.strideA, layout.pitchA, layout.m, block.row, block.rows, job.kStart, job.k},
                 tiling_.a, tiling_.a.address, ringA_, !stretches);
        a.Fetch(0, rotation.start, firstEnd);
        const Columns<Config> columns(layout, block);
        PanelB b(gm_.b,
                 {batch.b, job.batches * Config::HALVES, StrideOfB(), layout.pitchB, layout.n, columns.first, columns.count,
                  job.kStart, job.k},
                 tiling_.b, StartOfB<Config>(tiling_, job), ringB_, !stretches && !Config::B::WIDENED);
        if constexpr (Config::GROUPING == Grouping::M) {
            b.BypassL2(tiling_.bypass.b != 0 && job.isOneStrip);
        }
        b.Fetch(0, rotation.start, firstEnd);
        if constexpr (MX) {
            scales_.Fill(job, batch, 0, rotation.start);
        }
        const BiasRow bias = FetchBias(job, columns);
        L1Stages::EndFill(l1_.Current());

        const uint64_t m = PanelA::MergedExtent(block.rows, job.batches);
        const uint64_t n = PanelB::MergedExtent(columns.Width(), job.batches);
        const uint64_t baseK = stretches && Max(m, n) > tiling_.baseN ? tiling_.baseK / 2 : uint64_t{tiling_.baseK};
        Product<Config> product(a.View(), b.View(), m, n, Min(baseK, job.k), bias, {1, false, false});
        output_.Prepare(block);
        cube_.BeginBlock();
        for (uint64_t k = 0;;) {
            const uint64_t end = MX ? Min(Min(a.End(), b.End()), scales_.End()) : Min(a.End(), b.End());
            BeginDrain();
            for (; k < end; k += baseK) {
                if constexpr (MX) {
                    product.scalesA = scales_.OfA(k);
                    product.scalesB = scales_.OfB(k);
                }
                cube_.Multiply(product, a.View(), b.View(), job.k - k);
            }
            EndDrain(end);
            if (end == job.k) {
                break;
            }
            const uint64_t kInGm = RotatedK(rotation, k);
            L1Stages::BeginFill(l1_.Current());
            a.Fetch(k, kInGm, job.k);
            b.Fetch(k, kInGm, job.k);
            if constexpr (MX) {
                if (k == scales_.End()) {
                    scales_.Fill(job, batch, k, kInGm);
                }
            }
            L1Stages::EndFill(l1_.Current());
        }
        Store(job, batch.c + block.row * layout.pitchC + columns.first, m, columns.Width());
    }

    __aicore__ inline void Close()
    {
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
    using Ring = decltype(TilingOf<Config>::a);
    // The rows of merged matrices of A can touch only where they are also rows in L1.
    using PanelA = Panel<typename Config::A, Config::A::K_INNER, Ring>;
    using PanelB = Panel<typename Config::B, false, Ring>;

    // Between the matrices of B that share an Mmad: merged batches, or the halves of a gated block.
    __aicore__ inline uint64_t StrideOfB() const
    {
        const auto& layout = tiling_.layout;
        return Config::HALVES == 1 ? uint64_t{layout.axis0.strideB} : GmOffset<typename Config::B>(layout.pitchB, layout.n / 2, 0);
    }

    __aicore__ inline BiasRow FetchBias(const Job& job, const Columns<Config>& columns)
    {
        if (!Config::BIAS || job.slice) {
            return {0, 0, 0};
        }
        const uint64_t address = tiling_.biasAddress + l1_.Current() * tiling_.biasStride;
        for (uint64_t half = 0; half < Config::HALVES; ++half) {
            CopyRowToL1(address + half * columns.apartOnChip * sizeof(typename Config::Bias),
                        gm_.bias[columns.inRow + half * columns.apartInGm], columns.count);
        }
        return {address, columns.Width(), job.batches};
    }

    __aicore__ inline void BeginDrain()
    {
        l1_.BeginDrain();
        if constexpr (Config::B::WIDENED) {
            AwaitVectorCores<PIPE_MTE1>(static_cast<uint16_t>(WIDENED_IN_L1 + l1_.Current()));
        }
    }

    // The stage ends at `end` along K.
    __aicore__ inline void EndDrain([[maybe_unused]] uint64_t end)
    {
        if constexpr (Config::B::WIDENED) {
            SignalVectorCores<PIPE_MTE1>(static_cast<uint16_t>(L1_FREE + l1_.Current()));
        }
        l1_.EndDrain();
        if constexpr (MX) {
            if (end == scales_.End()) {
                scales_.Release();
            }
        }
    }

    __aicore__ inline void Store(const Job& job, uint64_t offsetC, uint64_t m, uint64_t cols)
    {
        const uint64_t rows = job.block.rows;
        if constexpr (SLICES) {
            if (job.slice) {
                CopyL0CToGm<false>(gm_.workspace[job.workspaceSlot * SliceElements(tiling_)], cube_.BeginStore(),
                                   {rows, cols, 1, m, 0, Padded(cols), 0}, Cube::STORE_FLAG);
                cube_.EndStore();
                if (job.lastSlice) {
                    AnnounceSlices();
                }
                return;
            }
        }
        // Of merged batches only the diagonal is wanted: each result is one batch further on both axes.
        const uint64_t diagonalStride = Padded(m) * Padded(cols) / FRACTAL + PanelA::BatchPitch(rows);
        output_.Store(cube_.BeginStore(), job.block, offsetC,
                      {rows, cols, job.batches, m, diagonalStride, tiling_.layout.pitchC, tiling_.layout.axis0.strideC},
                      Cube::STORE_FLAG);
        cube_.EndStore();
    }

    const Tensors<Config>& gm_;
    const TilingOf<Config>& tiling_;
    RingState ringA_;
    RingState ringB_;
    L1Stages l1_;
    MxScaleStages<Config> scales_;
    Cube cube_;
    BlockOutput<Config> output_;
    uint64_t firstK_;
};

}  // namespace cubesmith

// Correct 64 x 64 matmuls on 8-bit and 4-bit inputs, in named steps as in tile.h. Each takes all of K at once.
#pragma once

#include "tile.h"

constexpr uint32_t SIDE = 64;
constexpr uint32_t L1_SCALES = 256 * 1024;
constexpr uint32_t L1_SCALES_B = L1_SCALES + 4096;

using RowsOut = FixpipeParamsArch3510<CO2Layout::ROW_MAJOR>;

// One input of an MX product, from GM to L0. It is stored with K contiguous, or else with K strided.
template <class In>
struct MxInput {
    static constexpr uint32_t C0 = SupportType<In, fp4x2_e2m1_t, fp4x2_e1m2_t>() ? 64 : 32;

    INLINE static uint32_t Bytes(uint32_t elements) { return elements * 32 / C0; }
    INLINE uint32_t Depth() const { return Up(k, 64); }
    INLINE uint32_t Pairs() const { return Depth() / 64; }

    INLINE Nd2NzParams FetchParams() const
    {
        return isStrided ? Nd2NzParams(1, k, Bytes(SIDE), 0, Bytes(SIDE), Depth(), 1, 0)
                         : Nd2NzParams(1, SIDE, Bytes(k), 0, Bytes(k), SIDE, 1, 0);
    }

    INLINE void Fetch() { DataCopy(l1, gm, FetchParams()); }

    // Fetches K-strided NZ, whose column blocks are `c0` elements wide.
    INLINE void FetchNz(uint32_t c0 = C0)
    {
        const uint32_t rows = Up(k), blockBytes = Bytes(c0) * rows;
        DataCopyPad(l1.template ReinterpretCast<uint8_t>(), gm.template ReinterpretCast<uint8_t>(),
                    DataCopyExtParams(SIDE / c0, blockBytes, 0, Depth() - rows, 0), DataCopyPadExtParams<uint8_t>());
    }

    INLINE void FetchScales()
    {
        const LocalTensor<half> pairs = l1Scales.template ReinterpretCast<half>();
        if (isStrided) {
            DataCopy(pairs, gmScales, Nd2NzParams(1, Pairs(), SIDE, 0, SIDE, Pairs(), 1, 0));
        } else {
            DataCopy(pairs, gmScales, Dn2NzParams(1, Pairs(), SIDE, 0, Pairs(), Pairs(), 1, 0));
        }
    }

    // Clears K from `first` to the end of the last pair of scales. Where K is contiguous, `first` starts a column block.
    INLINE void Clear(uint32_t first)
    {
        const LocalTensor<uint16_t> words = l1.template ReinterpretCast<uint16_t>();
        if (isStrided) {
            Fill(words[first * 16], InitConstValueParams<uint16_t>(SIDE / C0, Depth() - first, first, 0));
        } else {
            Fill(words[first / C0 * SIDE * 16], InitConstValueParams<uint16_t>(1, (Depth() - first) / C0 * SIDE, 0, 0));
        }
    }

    INLINE void FetchAll()
    {
        Fetch();
        Clear(isStrided ? k : Up(k, C0));
        FetchScales();
    }

    INLINE LoadData2DParamsV2 LoadParams() const
    {
        return isStrided ? LoadData2DParamsV2(0, 0, Depth() / 16, SIDE / C0, Depth() / 16, SIDE / 16, true, 0)
                         : LoadData2DParamsV2(0, 0, SIDE / 16, Depth() / C0, SIDE / 16, SIDE / 16, false, 0);
    }

    INLINE LoadData2DMxParams ScaleParams() const { return LoadData2DMxParams(0, 0, SIDE / 16, Pairs(), Pairs(), Pairs()); }
    INLINE void Load() { LoadData(l0, l1, l1Scales, LoadParams(), ScaleParams()); }

    GlobalTensor<In> gm;
    GlobalTensor<half> gmScales;
    LocalTensor<In> l1;
    LocalTensor<fp8_e8m0_t> l1Scales;
    LocalTensor<In> l0;
    uint32_t k;
    bool isStrided;
};

template <class In>
struct MxTile : Kernel {
    INLINE MxTile(GM_ADDR gmA, GM_ADDR gmB, GM_ADDR scaleA, GM_ADDR scaleB, GM_ADDR c, uint32_t k, bool bIsStrided = false)
        : a{Global<In>(gmA), Global<half>(scaleA), Local<In>(TPosition::A1), Local<fp8_e8m0_t>(TPosition::A1, L1_SCALES),
            Local<In>(TPosition::A2), k, false},
          b{Global<In>(gmB), Global<half>(scaleB), Local<In>(TPosition::B1, L1_B),
            Local<fp8_e8m0_t>(TPosition::B1, L1_SCALES_B), Local<In>(TPosition::B2), k, bIsStrided},
          gmC(Global<float>(c))
    {
    }

    INLINE MmadParams MultiplyParams() const { return MmadParams(SIDE, SIDE, a.Depth(), 0, false, true); }

    INLINE void Load()
    {
        Order<HardEvent::MTE2_MTE1>();
        a.Load();
        b.Load();
    }

    INLINE void Multiply()
    {
        Order<HardEvent::MTE1_M>();
        MmadMx(l0C, a.l0, b.l0, MultiplyParams());
    }

    INLINE void Store()
    {
        Order<HardEvent::M_FIX>();
        Fixpipe(gmC, l0C, RowsOut(SIDE, SIDE, SIDE, SIDE));
    }

    INLINE void Finish()
    {
        Load();
        Multiply();
        Store();
    }

    MxInput<In> a;
    MxInput<In> b;
    GlobalTensor<float> gmC;
    LocalTensor<float> l0C = Local<float>(TPosition::CO1);
};

// The int32 sums of A[m][k] · B[n][k]ᵀ, left in L0C for Fixpipe.
struct IntegerTile : Kernel {
    INLINE IntegerTile(GM_ADDR a, GM_ADDR b, uint32_t k = 128)
    {
        const LocalTensor<int8_t> l1A = Local<int8_t>(TPosition::A1), l1B = Local<int8_t>(TPosition::B1, L1_B);
        const LocalTensor<int8_t> l0A = Local<int8_t>(TPosition::A2), l0B = Local<int8_t>(TPosition::B2);
        const Nd2NzParams fetch(1, SIDE, k, 0, k, SIDE, 1, 0);
        const LoadData2DParamsV2 load(0, 0, SIDE / 16, k / 32, SIDE / 16, SIDE / 16, false, 0);
        DataCopy(l1A, Global<int8_t>(a), fetch);
        DataCopy(l1B, Global<int8_t>(b), fetch);
        Order<HardEvent::MTE2_MTE1>();
        LoadData(l0A, l1A, load);
        LoadData(l0B, l1B, load);
        Order<HardEvent::MTE1_M>();
        Mmad(l0C, l0A, l0B, MmadParams(SIDE, SIDE, k, 0, false, true));
        Order<HardEvent::M_FIX>();
    }

    INLINE static RowsOut StoreParams(QuantMode_t conversion)
    {
        RowsOut params(SIDE, SIDE, SIDE, SIDE);
        params.quantPre = conversion;
        return params;
    }

    LocalTensor<int32_t> l0C = Local<int32_t>(TPosition::CO1);
    LocalTensor<uint64_t> l1Scales = Local<uint64_t>(TPosition::C1, L1_SCALES);
};

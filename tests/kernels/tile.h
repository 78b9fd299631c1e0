// A correct single-buffered matmul in named steps, so that each kernel here shows only its fault.
//
// The first comment of a kernel may set `launch:`, `workspace:` and `shape:`; tests/e2e/faults.rs has
// the defaults. `// error: CODE` and `// warning: CODE` mark the line to blame, or stand alone for a
// finding that has none, and `// note` marks another side. With REPAIRED defined there is no finding.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

#define INLINE __aicore__ inline

constexpr uint32_t L1_B = 128 * 1024;

INLINE uint32_t Up(uint32_t value, uint32_t unit = 16)
{
    return (value + unit - 1) / unit * unit;
}

// Later work on the event's second pipe waits for earlier work on its first.
template <HardEvent EVENT>
INLINE void Order()
{
    SetFlag<EVENT>(0);
    WaitFlag<EVENT>(0);
}

template <class T>
INLINE GlobalTensor<T> Global(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

template <class T>
INLINE LocalTensor<T> Local(TPosition position, uint32_t address = 0)
{
    return LocalTensor<T>(position, address, 1024 / sizeof(T));
}

// Opens and closes a kernel as the static-tensor style asks.
struct Kernel {
    INLINE Kernel() { InitSocState(); }
    INLINE ~Kernel() { PipeBarrier<PIPE_ALL>(); }
};

// C[m][n] = A[m][k] · B[n][k]ᵀ, `depth` elements of K at a time.
template <class In = half, class Out = float>
struct Tile : Kernel {
    INLINE Tile(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint32_t m = 64, uint32_t n = 64, uint32_t k = 128, uint32_t depth = 64)
        : gmA(Global<In>(a)), gmB(Global<In>(b)), gmC(Global<Out>(c)), m(m), n(n), k(k), depth(depth)
    {
        SetMMRowMajor();
    }

    INLINE Nd2NzParams FetchParams(uint32_t rows) const { return Nd2NzParams(1, rows, depth, 0, k, Up(rows), 1, 0); }

    INLINE LoadData2DParamsV2 LoadParams(uint32_t rows) const
    {
        const uint16_t fractals = Up(rows) / 16;
        return LoadData2DParamsV2(0, 0, fractals, Up(depth * sizeof(In), 32) / 32, fractals, fractals, false, 0);
    }

    INLINE MmadParams MultiplyParams(uint32_t step, uint8_t unitFlag = 0) const
    {
        MmadParams params(m, n, depth, unitFlag, false, step == 0);
        params.disableGemv = true;
        return params;
    }

    INLINE FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> StoreParams(uint8_t unitFlag = 0) const
    {
        FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> params(n, m, Up(m), n);
        params.quantPre = sizeof(Out) == 2 ? QuantMode_t::F322F16 : QuantMode_t::NoQuant;
        params.unitFlag = unitFlag;
        return params;
    }

    INLINE void FetchA(uint32_t step) { DataCopy(l1A, gmA[step * depth], FetchParams(m)); }
    INLINE void FetchB(uint32_t step) { DataCopy(l1B, gmB[step * depth], FetchParams(n)); }
    INLINE void LoadA() { LoadData(l0A, l1A, LoadParams(m)); }
    INLINE void LoadB() { LoadData(l0B, l1B, LoadParams(n)); }
    INLINE void Multiply(uint32_t step, uint8_t unitFlag = 0) { Mmad(l0C, l0A, l0B, MultiplyParams(step, unitFlag)); }
    INLINE void Store(uint8_t unitFlag = 0) { Fixpipe(gmC, l0C, StoreParams(unitFlag)); }

    // Brings a step's operands to L1, once all earlier steps are done with L1 and L0.
    INLINE void Fetch(uint32_t step)
    {
        Order<HardEvent::M_MTE1>();
        Order<HardEvent::MTE1_MTE2>();
        FetchA(step);
        FetchB(step);
        Order<HardEvent::MTE2_MTE1>();
    }

    // Brings them on to L0.
    INLINE void Prepare(uint32_t step)
    {
        Fetch(step);
        LoadA();
        LoadB();
        Order<HardEvent::MTE1_M>();
    }

    // Sums the steps from `first` on, and lets Fixpipe see the result.
    INLINE void Accumulate(uint32_t first = 0)
    {
        for (uint32_t step = first; step < k / depth; ++step) {
            Prepare(step);
            Multiply(step);
        }
        Order<HardEvent::M_FIX>();
    }

    INLINE void Finish(uint32_t first = 0)
    {
        Accumulate(first);
        Store();
    }

    GlobalTensor<In> gmA;
    GlobalTensor<In> gmB;
    GlobalTensor<Out> gmC;
    LocalTensor<In> l1A = Local<In>(TPosition::A1);
    LocalTensor<In> l1B = Local<In>(TPosition::B1, L1_B);
    LocalTensor<In> l0A = Local<In>(TPosition::A2);
    LocalTensor<In> l0B = Local<In>(TPosition::B2);
    LocalTensor<float> l0C = Local<float>(TPosition::CO1);
    uint32_t m;
    uint32_t n;
    uint32_t k;
    uint32_t depth;
};

// A vector core that moves floats through its UB.
struct Relay : Kernel {
    INLINE void Load(GM_ADDR from, uint32_t offset, uint32_t count) { DataCopy(ub, Global<float>(from)[offset], count); }
    INLINE void Store(GM_ADDR to, uint32_t offset, uint32_t count) { DataCopy(Global<float>(to)[offset], ub, count); }

    // Moves this core's half of a 64 x 64 matrix.
    INLINE void MoveHalf(GM_ADDR from, GM_ADDR to)
    {
        const uint32_t offset = GetSubBlockIdx() * HALF;
        Load(from, offset, HALF);
        Order<HardEvent::MTE2_MTE3>();
        Store(to, offset, HALF);
    }

    static constexpr uint32_t HALF = 32 * 64;
    LocalTensor<float> ub = Local<float>(TPosition::VECIN);
};

// The steps of kernels.h as AscendC calls, in the order of on_builtins.h.
#pragma once

#include "kernel_operator.h"
#include "steps.h"

using namespace AscendC;

template <class T>
INLINE GlobalTensor<T> Gm(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

template <class T> INLINE LocalTensor<T> Local(TPosition position, uint32_t byte) { return LocalTensor<T>(position, byte, 64); }
template <class T> INLINE LocalTensor<T> Ub(uint32_t byte) { return Local<T>(TPosition::VECCALC, byte); }
template <class T> INLINE LocalTensor<T> L1(uint32_t byte) { return Local<T>(TPosition::A1, byte); }
template <class T> INLINE LocalTensor<T> L0A(uint32_t byte = 0) { return Local<T>(TPosition::A2, byte); }
template <class T> INLINE LocalTensor<T> L0B(uint32_t byte = 0) { return Local<T>(TPosition::B2, byte); }
template <class T> INLINE LocalTensor<T> L0C() { return Local<T>(TPosition::CO1, 0); }
INLINE LocalTensor<float> BiasTable(uint32_t byte) { return Local<float>(TPosition::C2, byte); }
INLINE LocalTensor<uint64_t> ScaleTable(uint32_t byte) { return Local<uint64_t>(TPosition::C2PIPE2GM, byte); }

// --- The core

INLINE bool IsCube() { return g_coreType == AIC; }
INLINE uint32_t Block() { return GetBlockIdx() / GetSubBlockNum(); }
INLINE uint32_t Blocks() { return GetBlockNum(); }
INLINE uint32_t SubBlock() { return GetSubBlockIdx(); }

INLINE void StopAdding() { DisableDmaAtomic(); }
INLINE void ResetModes() { InitSocState(); }
INLINE void UseHf32(bool on) { SetHF32Mode(on); }
INLINE void RoundHf32Away() { SetHF32TransMode(true); }
INLINE void MultiplyByRows() { SetMMRowMajor(); }
INLINE void Saturate() { SetCtrlSpr<48, 48>(0); }
template <class T> INLINE void AddAs(T) { SetAtomicAdd<T>(); }

// --- Order

template <pipe_t from, pipe_t to> INLINE void Set(int id) { TQueSync<from, to>().SetFlag(id); }
template <pipe_t from, pipe_t to> INLINE void Wait(int id) { TQueSync<from, to>().WaitFlag(id); }
template <pipe_t pipe> INLINE void Drain() { PipeBarrier<pipe>(); }
template <pipe_t pipe> INLINE void Take(int mutex) { Mutex::Lock<pipe>(mutex); }
template <pipe_t pipe> INLINE void Give(int mutex) { Mutex::Unlock<pipe>(mutex); }
template <int mode, pipe_t pipe> INLINE void Signal(int id) { CrossCoreSetFlag<mode, pipe>(id); }
template <pipe_t pipe> INLINE void Await(int id) { CrossCoreWaitFlag<0, pipe>(id); }
template <pipe_t pipe> INLINE void SignalInBlock(int id) { CrossCoreSetFlag<4, pipe>(id); }
template <pipe_t pipe> INLINE void AwaitInBlock(int id) { CrossCoreWaitFlag<4, pipe>(id); }
INLINE void MeetVectorCores() { Drain<PIPE_ALL>(), SyncAll<true>(); }
INLINE void MeetAllCores() { Drain<PIPE_ALL>(), SyncAll<false>(); }

// --- Copies

template <class T>
INLINE void FetchNd(uint32_t dst, GM_ADDR src, Matrix it)
{
    GlobalTensor<T> tensor = Gm<T>(src);
    if (it.bypassesL2) tensor.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    DataCopy(L1<T>(dst), tensor, Nd2NzParams(1, it.rows, it.columns, 0, it.pitch, it.c0Stride, 1, 0));
}

template <class T>
INLINE void FetchDn(uint32_t dst, GM_ADDR src, Matrix it)
{
    DataCopy(L1<T>(dst), Gm<T>(src), Dn2NzParams(1, it.rows, it.columns, 0, it.pitch, it.c0Stride, 1, 0));
}

INLINE void FetchPadded(LocalTensor<uint16_t> dst, GM_ADDR src, Runs it, uint8_t padding, uint16_t bits)
{
    const int64_t blocks = (it.bytes + 2 * padding + 31) / 32;
    DataCopyPad(dst, Gm<uint16_t>(src), DataCopyExtParams(it.count, it.bytes, int64_t{it.srcPitch} - it.bytes, it.dstPitch / 32 - blocks, 0),
                DataCopyPadExtParams<uint16_t>(true, 0, padding, bits));
}

INLINE void FetchRuns(uint32_t dst, GM_ADDR src, Runs it, uint8_t padding, uint16_t bits) { FetchPadded(L1<uint16_t>(dst), src, it, padding, bits); }
INLINE void FetchRunsToUb(uint32_t dst, GM_ADDR src, Runs it, uint8_t padding, uint16_t bits) { FetchPadded(Ub<uint16_t>(dst), src, it, padding, bits); }

INLINE void StoreRuns(GM_ADDR dst, uint32_t src, Runs it)
{
    DataCopyPad(Gm<float>(dst), Ub<float>(src), DataCopyExtParams(it.count, it.bytes, (it.srcPitch - it.bytes) / 32, it.dstPitch - it.bytes, 0));
}

INLINE DataCopyParams Params(Blocks32 it) { return DataCopyParams(it.count, it.blocks, it.srcGap, it.dstGap); }
INLINE void MoveInUb(uint32_t dst, uint32_t src, Blocks32 it) { DataCopy(Ub<float>(dst), Ub<float>(src), Params(it)); }
INLINE void MoveToL1(uint32_t dst, uint32_t src, Blocks32 it) { DataCopy(L1<half>(dst), Ub<half>(src), Params(it)); }

template <class T>
INLINE void LoadBias(uint32_t dst, uint32_t src, uint16_t blocks) { DataCopy(BiasTable(dst), L1<T>(src), DataCopyParams(1, blocks, 0, 0)); }

INLINE void LoadColumnScales(uint32_t dst, uint32_t src, uint16_t count) { DataCopy(ScaleTable(dst), L1<uint64_t>(src), count); }

template <class T>
INLINE void Fill(uint32_t dst, uint16_t blocks, T value) { Fill(L1<T>(dst), InitConstValueParams<T>(1, blocks, 0, value)); }

// --- The cube

INLINE LoadData2DParamsV2 Params(Fractals it)
{
    return LoadData2DParamsV2(it.mStart, it.kStart, it.mStep, it.kStep, it.srcStride, it.dstStride, it.transposes, 0);
}

template <class T> INLINE void LoadA(uint32_t src, Fractals it, Form = {}) { LoadData(L0A<T>(), L1<T>(src), Params(it)); }
template <class T> INLINE void LoadB(uint32_t src, Fractals it, Form = {}) { LoadData(L0B<T>(), L1<T>(src), Params(it)); }

template <class T>
INLINE void LoadScaled(LocalTensor<T> dst, uint32_t src, Fractals it, uint32_t scales, uint8_t pairs)
{
    LoadData(dst, L1<T>(src), L1<fp8_e8m0_t>(scales), Params(it), LoadData2DMxParams(0, 0, SIDE / 16, pairs, pairs, pairs));
}

template <class T>
INLINE void LoadScaledA(uint32_t src, Fractals it, Form, uint32_t scales, uint8_t pairs) { LoadScaled(L0A<T>(), src, it, scales, pairs); }
template <class T>
INLINE void LoadScaledB(uint32_t src, Fractals it, Form, uint32_t scales, uint8_t pairs) { LoadScaled(L0B<T>(), src, it, scales, pairs); }

INLINE void TransposeIntoB(uint32_t dst, uint32_t src, uint16_t start, uint8_t repeats, uint16_t stride)
{
    LoadDataWithTranspose(L0B<half>(dst), L1<half>(src), LoadData2dTransposeParamsV2(start, repeats, stride, 0, 0, 0));
}

INLINE void DescribeMap(uint16_t rows, uint16_t dstStride)
{
    const uint8_t noPadding[PAD_SIZE] = {};
    SetFmatrix(1, rows, noPadding, FmatrixMode::FMATRIX_LEFT);
    SetLoadDataRepeatWithStride(LoadDataRepeatParamWithStride(0, 1, 0, dstStride));
}

constexpr IsResetLoad3dConfig KEEPS_MAP = {false, false};

INLINE void LoadMap(LocalTensor<half> dst, uint32_t src, uint16_t rows, uint16_t columns)
{
    LoadData3DParamsV2<half> params;
    params.channelSize = params.kExtension = columns;
    params.mExtension = rows;
    LoadDataWithStride<half, KEEPS_MAP>(dst, L1<half>(src), params);
}

INLINE void LoadMapA(uint32_t src, uint16_t rows, uint16_t columns) { LoadMap(L0A<half>(), src, rows, columns); }
INLINE void LoadMapB(uint32_t src, uint16_t rows, uint16_t columns) { LoadMap(L0B<half>(), src, rows, columns); }

INLINE MmadParams Params(Product it, bool fromBias = false)
{
    MmadParams params(it.m, it.n, it.k, it.unitFlag, fromBias, it.starts && !fromBias);
    params.disableGemv = true;
    return params;
}

template <class T, class Sum = float>
INLINE void Multiply(Product it, Form = {}) { Mmad(L0C<Sum>(), L0A<T>(), L0B<T>(), Params(it)); }
template <class T>
INLINE void MultiplyScaled(Product it, Form) { MmadMx(L0C<float>(), L0A<T>(), L0B<T>(), Params(it)); }
INLINE void MultiplyOntoBias(Product it, uint32_t bias) { Mmad(L0C<float>(), L0A<half>(), L0B<half>(), BiasTable(bias), Params(it, true)); }

// --- Out of L0C

INLINE void UseScale(uint64_t bits) { SetFixpipePreQuantFlag(bits); }
INLINE void UseColumnScales(uint32_t address) { SetFixPipeConfig(ScaleTable(address)); }

template <class T, class Sum = float>
INLINE void StoreNd(GM_ADDR dst, Output it)
{
    DataCopyCO12DstParams params(it.n, it.m, it.dstStride, it.m, it.conversion, it.hasRelu, false, true);
    params.unitFlag = it.unitFlag;
    SetFixpipeNz2ndFlag(1, 0, 0);
    DataCopy(Gm<T>(dst), L0C<Sum>(), params);
}

template <CO2Layout layout>
INLINE FixpipeParamsArch3510<layout> Params(Output it)
{
    FixpipeParamsArch3510<layout> params(it.n, it.m, it.m, it.dstStride);
    params.quantPre = it.conversion;
    return params;
}

INLINE void StoreDn(GM_ADDR dst, Output it, uint16_t c0Stride)
{
    auto params = Params<CO2Layout::COLUMN_MAJOR>(it);
    params.params.srcNzC0Stride = c0Stride;
    Fixpipe<float, float, CFG_COLUMN_MAJOR>(Gm<float>(dst), L0C<float>(), params);
}

INLINE void StoreNzToL1(uint32_t dst, Output it) { Fixpipe<half, float, CFG_NZ>(L1<half>(dst), L0C<float>(), Params<CO2Layout::NZ>(it)); }

constexpr FixpipeConfig TO_UB = {CO2Layout::ROW_MAJOR, true};

INLINE void ShareRows(uint32_t dst, Output it)
{
    auto params = Params<CO2Layout::ROW_MAJOR>(it);
    params.dualDstCtl = 1;
    Fixpipe<float, float, TO_UB>(Ub<float>(dst), L0C<float>(), params);
}

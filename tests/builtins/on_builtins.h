// The steps of kernels.h as the device compiler's built-ins. on_ascendc.h has the twin of each.
#pragma once

#include "steps.h"

#define GM_ADDR __gm__ uint8_t*

template <class T> INLINE __gm__ T* Gm(GM_ADDR address) { return reinterpret_cast<__gm__ T*>(address); }
template <class T> INLINE __ubuf__ T* Ub(uint64_t byte) { return reinterpret_cast<__ubuf__ T*>(get_imm(byte)); }
template <class T> INLINE __cbuf__ T* L1(uint64_t byte) { return reinterpret_cast<__cbuf__ T*>(byte); }
template <class T> INLINE __ca__ T* L0A(uint64_t byte = 0) { return reinterpret_cast<__ca__ T*>(byte); }
template <class T> INLINE __cb__ T* L0B(uint64_t byte = 0) { return reinterpret_cast<__cb__ T*>(byte); }
template <class T> INLINE __cc__ T* L0C(uint64_t byte = 0) { return reinterpret_cast<__cc__ T*>(byte); }

// --- The core

// Only a cube core's block has one core of its kind, as these kernels are launched.
INLINE bool IsCube() { return get_subblockdim() == 1; }
INLINE uint32_t Block() { return get_block_idx(); }
INLINE uint32_t Blocks() { return get_block_num(); }
INLINE uint32_t SubBlock() { return get_subblockid(); }

INLINE void StopAdding() { set_atomic_none(); }
INLINE void ResetModes() { set_ctrl((get_ctrl() & uint64_t{1} << 48) | uint64_t{1} << 60 | 8); }
INLINE void SetControl(int bit, bool on) { set_ctrl(on ? sbitset1(get_ctrl(), bit) : sbitset0(get_ctrl(), bit)); }
INLINE void UseHf32(bool on) { SetControl(46, on); }
INLINE void RoundHf32Away() { SetControl(47, true); }
INLINE void MultiplyByRows() { SetControl(51, true); }
INLINE void Saturate() { SetControl(48, false); }

INLINE void AddAs(float) { set_atomic_f32(), set_atomic_add(); }
INLINE void AddAs(half) { set_atomic_f16(), set_atomic_add(); }
INLINE void AddAs(bfloat16_t) { set_atomic_bf16(), set_atomic_add(); }
INLINE void AddAs(int8_t) { set_atomic_s8(), set_atomic_add(); }
INLINE void AddAs(int16_t) { set_atomic_s16(), set_atomic_add(); }
INLINE void AddAs(int32_t) { set_atomic_s32(), set_atomic_add(); }

// --- Order

template <pipe_t from, pipe_t to> INLINE void Set(int id) { set_flag(from, to, static_cast<event_t>(id)); }
template <pipe_t from, pipe_t to> INLINE void Wait(int id) { wait_flag(from, to, static_cast<event_t>(id)); }
template <pipe_t pipe> INLINE void Drain() { pipe_barrier(pipe); }
template <pipe_t pipe> INLINE void Take(int mutex) { get_buf(pipe, mutex, false); }
template <pipe_t pipe> INLINE void Give(int mutex) { rls_buf(pipe, mutex, false); }
template <int mode, pipe_t pipe> INLINE void Signal(int id) { ffts_cross_core_sync(pipe, 1 | mode << 4 | id << 8); }
template <pipe_t pipe> INLINE void Await(int id) { wait_flag_dev(pipe, id); }
template <pipe_t pipe> INLINE void SignalInBlock(int id) { set_intra_block(pipe, id); }
template <pipe_t pipe> INLINE void AwaitInBlock(int id) { wait_intra_block(pipe, id); }

INLINE void MeetVectorCores()
{
    Drain<PIPE_ALL>();
    Signal<0, PIPE_MTE3>(14);
    Await<PIPE_S>(14);
}

INLINE void MeetAllCores()
{
    Drain<PIPE_ALL>();
    if (!IsCube()) return SignalInBlock<PIPE_MTE3>(12), AwaitInBlock<PIPE_S>(13);
    AwaitInBlock<PIPE_S>(12), AwaitInBlock<PIPE_S>(28);
    Signal<0, PIPE_FIX>(11), Await<PIPE_S>(11);
    SignalInBlock<PIPE_S>(13), SignalInBlock<PIPE_S>(29);
}

// --- Copies

INLINE uint64_t OneMatrix(uint64_t c0Stride) { return 1 | 1 << 16 | c0Stride << 32; }

template <class T>
INLINE void FetchNd(uint32_t dst, GM_ADDR src, Matrix it)
{
    set_mte2_nz_para(OneMatrix(it.c0Stride));
    copy_gm_to_cbuf_multi_nd2nz(L1<T>(dst), Gm<T>(src), 0, it.pitch * sizeof(T), it.bypassesL2 ? 4 : 0, it.rows, it.columns, 0, false);
}

template <class T>
INLINE void FetchDn(uint32_t dst, GM_ADDR src, Matrix it)
{
    set_mte2_nz_para(OneMatrix(it.c0Stride));
    copy_gm_to_cbuf_multi_dn2nz(L1<T>(dst), Gm<T>(src), 0, it.pitch * sizeof(T), 0, it.rows, it.columns, 0, false);
}

constexpr uint64_t ONCE = 1 | 1 << 21;

INLINE void FetchRuns(uint32_t dst, GM_ADDR src, Runs it, uint8_t padding, uint16_t bits)
{
    set_loop_size_outtol1(ONCE);
    set_pad_val_outtol1(bits);
    copy_gm_to_cbuf_align_v2(L1<uint16_t>(dst), Gm<uint16_t>(src), 0, it.count, it.bytes, 0, padding, true, 0, it.srcPitch, it.dstPitch);
}

INLINE void FetchRunsToUb(uint32_t dst, GM_ADDR src, Runs it, uint8_t padding, uint16_t bits)
{
    set_loop_size_outtoub(ONCE);
    // The register has two names.
    SubBlock() == 0 ? set_pad_val_outtoub(bits) : set_mov_pad_val(bits);
    copy_gm_to_ubuf_align_v2(Ub<uint16_t>(dst), Gm<uint16_t>(src), 0, it.count, it.bytes, 0, padding, true, 0, it.srcPitch, it.dstPitch);
}

INLINE void StoreRuns(GM_ADDR dst, uint32_t src, Runs it)
{
    set_loop_size_ubtoout(ONCE);
    copy_ubuf_to_gm_align_v2(Gm<float>(dst), Ub<float>(src), 0, it.count, it.bytes, 0, it.dstPitch, it.srcPitch);
}

INLINE void MoveInUb(uint32_t dst, uint32_t src, Blocks32 it)
{
    copy_ubuf_to_ubuf(Ub<float>(dst), Ub<float>(src), 0, it.count, it.blocks, it.srcGap, it.dstGap);
}

INLINE void MoveToL1(uint32_t dst, uint32_t src, Blocks32 it)
{
    copy_ubuf_to_cbuf(L1<half>(dst), Ub<half>(src), 0, it.count, it.blocks, it.srcGap, it.dstGap);
}

template <class T>
INLINE void LoadBias(uint32_t dst, uint32_t src, uint16_t blocks) { copy_cbuf_to_bt(dst, L1<T>(src), sizeof(T) == 2, 1, blocks, 0, 0); }

INLINE void LoadColumnScales(uint64_t dst, uint32_t src, uint16_t count)
{
    copy_cbuf_to_fbuf(reinterpret_cast<__fbuf__ uint64_t*>(dst), L1<uint64_t>(src), 1, count / 8, 0, 0);
}

INLINE void Fill(uint32_t dst, uint64_t blocks, half value) { create_cbuf_matrix(L1<half>(dst), 1 | blocks << 16, value); }
INLINE void Fill(uint32_t dst, uint64_t blocks, uint32_t value) { create_cbuf_matrix(L1<uint32_t>(dst), 1 | blocks << 16, value); }
INLINE void Fill(uint32_t dst, uint64_t blocks, bfloat16_t value) { create_cbuf_matrix_bf16(L1<bfloat16_t>(dst), 1 | blocks << 16, value); }

// --- The cube

#define FIELDS(it) it.mStart, it.kStart, it.mStep, it.kStep, it.srcStride, it.dstStride, it.transposes
#define WORDS(it) it.mStart | it.kStart << 16 | it.mStep << 32 | it.kStep << 40, it.srcStride | it.dstStride << 16, it.transposes
#define LOAD(name, wide, nibbles, Destination)                                                                   \
    template <class T>                                                                                           \
    INLINE void name(uint32_t src, Fractals it, Form form = Form::FIELDS)                                        \
    {                                                                                                            \
        if (IS_FP4<T>) return form == Form::PACKED ? nibbles(Destination<T>(), L1<T>(src), WORDS(it))            \
                                                   : nibbles(Destination<T>(), L1<T>(src), FIELDS(it));          \
        form == Form::PACKED ? wide(Destination<T>(), L1<T>(src), WORDS(it)) : wide(Destination<T>(), L1<T>(src), FIELDS(it)); \
    }
LOAD(LoadA, load_cbuf_to_ca, load_cbuf_to_ca_s4, L0A)
LOAD(LoadB, load_cbuf_to_cb, load_cbuf_to_cb_s4, L0B)

template <class T>
INLINE void LoadScaledA(uint32_t src, Fractals it, Form form, uint32_t scales, uint8_t pairs)
{
    LoadA<T>(src, it, form);
    load_cbuf_to_ca_mx(0, L1<fp8_e8m0_t>(scales), 0, 0, SIDE / 16, pairs, pairs, pairs);
}

template <class T>
INLINE void LoadScaledB(uint32_t src, Fractals it, Form form, uint32_t scales, uint8_t pairs)
{
    LoadB<T>(src, it, form);
    load_cbuf_to_cb_mx(0, L1<fp8_e8m0_t>(scales), 0, 0, SIDE / 16, pairs, pairs, pairs);
}

INLINE void TransposeIntoB(uint32_t dst, uint32_t src, uint16_t start, uint8_t repeats, uint16_t stride)
{
    load_cbuf_to_cb_transpose(L0B<half>(dst), L1<half>(src), start, repeats, stride, 0, false, 0, 0);
}

INLINE void DescribeMap(uint64_t rows, uint64_t dstStride)
{
    set_fmatrix(rows | 1 << 16);
    set_l3d_rpt(1 << 16 | dstStride << 32);
}

#define POINTWISE 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, false
INLINE void LoadMapA(uint32_t src, uint16_t rows, uint16_t columns) { img2colv2_cbuf_to_ca(L0A<half>(), L1<half>(src), columns, rows, POINTWISE, columns); }
INLINE void LoadMapB(uint32_t src, uint16_t rows, uint16_t columns) { img2colv2_cbuf_to_cb(L0B<half>(), L1<half>(src), columns, rows, POINTWISE, columns); }

INLINE uint64_t Packed(Product it) { return it.m | it.k << 12 | it.n << 24 | it.unitFlag << 55 | uint64_t{1} << 61 | uint64_t{it.starts} << 63; }

template <class T, class Sum = float>
INLINE void Multiply(Product it, Form form = Form::FIELDS)
{
    if (form == Form::PACKED) return mad(L0C<Sum>(), L0A<T>(), L0B<T>(), Packed(it));
    mad(L0C<Sum>(), L0A<T>(), L0B<T>(), it.m, it.k, it.n, it.unitFlag, true, false, it.starts);
}

template <class T>
INLINE void MultiplyScaled(Product it, Form form)
{
    if (form == Form::PACKED) return mad_mx(L0C<float>(), L0A<T>(), L0B<T>(), Packed(it));
    mad_mx(L0C<float>(), L0A<T>(), L0B<T>(), it.m, it.k, it.n, it.unitFlag, true, false, it.starts);
}

INLINE void MultiplyOntoBias(Product it, uint64_t bias)
{
    mad(L0C<float>(bias << 32), L0A<half>(), L0B<half>(), it.m, it.k, it.n, it.unitFlag, true, true, false);
}

// --- Out of L0C

INLINE void UseScale(uint64_t bits) { set_quant_pre(bits); }
INLINE void UseColumnScales(uint64_t address) { set_fpc(address / 128 << 8); }

#define MODES(it, toNd, toDn) 0, it.unitFlag, it.conversion, it.hasRelu, false, toNd, 0, 0, false, false, 0, false, false, false, false, false, toDn

template <class T, class Sum = float>
INLINE void StoreNd(GM_ADDR dst, Output it)
{
    set_loop3_para(1);
    copy_matrix_cc_to_gm(Gm<T>(dst), L0C<Sum>(), 0, it.n, it.m, it.dstStride, it.m, 0, MODES(it, true, false));
}

INLINE void StoreDn(GM_ADDR dst, Output it, uint64_t c0Stride)
{
    set_loop3_para(1);
    set_channel_para(c0Stride << 48);
    Drain<PIPE_FIX>();
    copy_matrix_cc_to_gm(Gm<float>(dst), L0C<float>(), 0, it.n, it.m, it.dstStride, it.m, 0, MODES(it, false, true));
}

INLINE void StoreNzToL1(uint32_t dst, Output it)
{
    Drain<PIPE_FIX>();
    copy_matrix_cc_to_cbuf(L1<half>(dst), L0C<float>(), 0, it.n, it.m, it.dstStride, it.m, 0, MODES(it, false, false));
}

INLINE void ShareRows(uint32_t dst, Output it)
{
    set_loop3_para(1);
    Drain<PIPE_FIX>();
    copy_matrix_cc_to_ub(Ub<float>(dst), L0C<float>(), 0, it.n, it.m, it.dstStride, it.m, 1, false, MODES(it, true, false));
}

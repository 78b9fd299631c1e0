// Kernels that between them take every step, and so call every built-in that is modelled.
//
// Each follows a `// launch:` line, and perhaps `// shape:`, and is right as it stands. `OR(right, wrong)`
// plants a fault when `faultyLine` is its line, and the comment there names the finding that must lead.
#pragma once

inline int faultyLine;
#define OR(right, wrong) (faultyLine == __LINE__ ? (wrong) : (right))

constexpr uint32_t L1_B = 64 << 10, L1_MORE = 128 << 10, L1_MORE_B = L1_MORE + 4096, L1_END = 512 << 10;
constexpr Matrix SQUARE = {SIDE, SIDE, SIDE, SIDE};
constexpr Fractals HALVES = {0, 0, 4, 4, 4, 4};
constexpr Product CUBED = {SIDE, SIDE, SIDE};
constexpr Output ROWS = {SIDE, SIDE, SIDE};

INLINE void Nothing() {}

template <pipe_t from, pipe_t to>
INLINE void Order() { Set<from, to>(0), Wait<from, to>(0); }

struct Entry {
    INLINE Entry() { StopAdding(), ResetModes(); }
    INLINE ~Entry() { Drain<PIPE_ALL>(); }
};

// Brings A[64][64] and B[64][64] to L0.
template <class T>
INLINE void Prepare(GM_ADDR a, GM_ADDR b)
{
    const Fractals whole = {0, 0, 4, 2 * sizeof(T), 4, 4};
    FetchNd<T>(0, a, SQUARE);
    FetchNd<T>(L1_B, b, SQUARE);
    Order<PIPE_MTE2, PIPE_MTE1>();
    LoadA<T>(0, whole);
    LoadB<T>(L1_B, whole);
    Order<PIPE_MTE1, PIPE_M>();
}

template <class T, class Sum = float>
INLINE void Compute(GM_ADDR a, GM_ADDR b)
{
    Prepare<T>(a, b);
    Multiply<T, Sum>(CUBED);
    Order<PIPE_M, PIPE_FIX>();
}

INLINE void MultiplyAndStore(GM_ADDR c)
{
    Order<PIPE_MTE1, PIPE_M>();
    Multiply<half>(CUBED);
    Order<PIPE_M, PIPE_FIX>();
    StoreNd<float>(c, ROWS);
}

// launch: TwoSteps<<<2>>>(a, b, c)
// shape: m=256,k=128,epilogue=relu
__global__ __cube__ void TwoSteps(GM_ADDR a, GM_ADDR b, GM_ADDR c)
{
    StopAdding();
    OR(ResetModes(), Nothing());  // mode
    OR(MultiplyByRows(), Nothing());  // unit-flag
    OR(Nothing(), Saturate());  // mode
    for (uint32_t tile = Block(); tile < 4; tile += OR(Blocks(), 4)) {  // mismatch
        FetchNd<half>(0, a + tile * SIDE * 256, {SIDE, 128, OR(128u, 127u), SIDE, true});  // mismatch
        FetchNd<half>(L1_B, b, {SIDE, 128, 128, OR(SIDE, 8192)});  // out-of-bounds
        OR((Set<PIPE_MTE2, PIPE_MTE1>(1)), Nothing());  // deadlock
        Wait<PIPE_MTE2, PIPE_MTE1>(1);
        for (uint64_t step = 0; step < 2; ++step) {
            LoadA<half>(0, {0, OR(4 * step, 0), 4, 4, 4, 4});  // mismatch
            LoadB<half>(OR(L1_B, L1_MORE), {0, 4 * step, 4, 4, 4, 4});  // uninitialised
            OR((Order<PIPE_MTE1, PIPE_M>()), Nothing());  // race
            Multiply<half>({SIDE, SIDE, SIDE, OR(step == 0, true), 2 + step});  // mismatch
            Order<PIPE_M, PIPE_MTE1>();
        }
        StoreNd<float>(c + tile * SIDE * SIDE * 4, {SIDE, SIDE, SIDE, NoQuant, 3, OR(true, false)});  // mismatch
        Order<PIPE_MTE1, PIPE_MTE2>();
    }
    OR(Drain<PIPE_ALL>(), Nothing());  // mode
}

// B takes the place of A, so that the transposed product is stored by columns.
// launch: Transposed<<<1>>>(a, b, c)
// shape: trans_a=true,trans_b=false
__global__ __cube__ void Transposed(GM_ADDR a, GM_ADDR b, GM_ADDR c)
{
    Entry entry;
    Take<PIPE_MTE2>(3);
    FetchDn<half>(0, b, {SIDE, SIDE, OR(SIDE, SIDE + 1), SIDE});  // out-of-bounds
    FetchNd<half>(L1_B, a, SQUARE);
    OR(Give<PIPE_MTE2>(3), Nothing());  // deadlock
    const int mutex = OR(3, 4);  // race
    Take<PIPE_MTE1>(mutex);
    LoadA<half>(0, {0, 0, 4, 4, 4, 4, OR(false, true)}, Form::PACKED);  // mismatch
    for (uint32_t row = 0; row < 4; ++row) {
        TransposeIntoB(row * 2048, L1_B, OR(row, 0), 4, 4);  // mismatch
    }
    Give<PIPE_MTE1>(mutex);
    Order<PIPE_MTE1, PIPE_M>();
    Multiply<half>({SIDE, OR(SIDE, 48), SIDE}, Form::PACKED);  // mismatch
    Order<PIPE_M, PIPE_FIX>();
    StoreDn(c, ROWS, OR(1, 0));  // mismatch
    StoreNzToL1(OR(L1_MORE, L1_END - 1024), {SIDE, SIDE, SIDE * 16, F322F16});  // out-of-bounds
}

// launch: WithBias<<<1>>>(a, b, bias, c)
// shape: bias=true,bias_dtype=fp16
__global__ __cube__ void WithBias(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c)
{
    Entry entry;
    FetchRuns(L1_MORE, bias, {2, 64, OR(64u, 32u), 64}, 0, 0);  // mismatch
    Order<PIPE_MTE2, PIPE_MTE1>();
    LoadBias<half>(256, OR(L1_MORE, L1_MORE_B), 4);  // uninitialised
    Prepare<half>(a, b);
    MultiplyOntoBias(CUBED, OR(256, 1024));  // uninitialised
    Order<PIPE_M, PIPE_FIX>();
    StoreNd<float>(c, ROWS);
}

// K is 8, and the copies pad each row to a block, in L1 and by way of the vector cores.
// launch: Padded<<<1>>>(a, b, c)
// shape: k=8
__global__ __mix__(1, 2) void Padded(GM_ADDR a, GM_ADDR b, GM_ADDR c)
{
    constexpr uint16_t ONE = 0x3C00;
    Entry entry;
    if (!IsCube()) {
        FetchRunsToUb(0, a + SubBlock() * 512, {32, 16, OR(16u, 32u), 32}, 8, ONE);  // out-of-bounds
        Order<PIPE_MTE2, PIPE_MTE3>();
        MoveToL1(OR(SubBlock() * 1024, 1024 - SubBlock() * 1024), 0, {1, 32});  // mismatch
        return Signal<2, PIPE_MTE3>(OR(5, 6));  // deadlock
    }
    FetchRuns(L1_B, b, {SIDE, 16, 16, 32}, 8, OR(0, ONE));  // mismatch
    Order<PIPE_MTE2, PIPE_MTE1>();
    OR(Await<PIPE_MTE1>(5), Await<PIPE_FIX>(5));  // race
    LoadA<half>(0, {0, 0, 4, 1, 4, 4});
    LoadB<half>(L1_B, {0, 0, 4, 1, 4, 4}, Form::PACKED);
    Order<PIPE_MTE1, PIPE_M>();
    Multiply<half>({SIDE, 16, SIDE});
    Order<PIPE_M, PIPE_FIX>();
    StoreNd<float>(c, ROWS);
}

// launch: ThroughUb<<<1>>>(a, b, c)
__global__ __mix__(1, 2) void ThroughUb(GM_ADDR a, GM_ADDR b, GM_ADDR c)
{
    Entry entry;
    if (IsCube()) {
        Compute<half>(a, b);
        ShareRows(OR(0, 32768), ROWS);  // uninitialised
        SignalInBlock<PIPE_FIX>(2);
        return SignalInBlock<PIPE_FIX>(OR(18, 19));  // deadlock
    }
    OR(AwaitInBlock<PIPE_V>(2), AwaitInBlock<PIPE_MTE2>(2));  // race
    MoveInUb(16384, 0, {32, 8, 0, OR(1u, 2u)});  // uninitialised
    Order<PIPE_V, PIPE_MTE3>();
    StoreRuns(c + SubBlock() * 8192, 16384, {32, 256, 288, OR(256u, 512u)});  // out-of-bounds
}

// The result passes through the workspace twice, from one block to the other and back.
// launch: AcrossBlocks<<<2>>>(a, b, c, workspace)
__schedmode__(1) __global__ __mix__(1, 2) void AcrossBlocks(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace)
{
    Entry entry;
    const auto relay = [](GM_ADDR to, GM_ADDR from) {
        FetchRunsToUb(0, from + SubBlock() * 8192, {32, 256, 256, 256}, 0, 0);
        Order<PIPE_MTE2, PIPE_MTE3>();
        StoreRuns(to + SubBlock() * 8192, 0, {32, 256, 256, 256});
    };
    if (IsCube() && Block() == 0) Compute<half>(a, b), StoreNd<float>(workspace, ROWS);
    OR(MeetAllCores(), Nothing());  // race
    if (IsCube()) return;
    if (Block() == 1) relay(workspace + 16384, workspace);
    OR(MeetVectorCores(), Nothing());  // race
    if (Block() == 0) relay(c, workspace + 16384);
}

// launch: Convolved<<<1>>>(a, b, c)
// shape: trans_b=false
__global__ __cube__ void Convolved(GM_ADDR a, GM_ADDR b, GM_ADDR c)
{
    Entry entry;
    FetchNd<half>(0, a, SQUARE);
    FetchNd<half>(L1_B, b, SQUARE);
    Order<PIPE_MTE2, PIPE_MTE1>();
    const uint32_t rows = OR(SIDE, 2 * SIDE);  // uninitialised
    DescribeMap(rows, OR(4, 8));  // uninitialised
    LoadMapA(0, OR(SIDE, 48), SIDE);  // uninitialised
    LoadMapB(OR(L1_B, 0), SIDE, SIDE);  // mismatch
    MultiplyAndStore(c);
}

// launch: Accumulated<<<1>>>(a, b, c)
// shape: dtype=hf32,accumulate=true
__global__ __cube__ void Accumulated(GM_ADDR a, GM_ADDR b, GM_ADDR c)
{
    Entry entry;
    UseHf32(true);
    RoundHf32Away();
    Compute<float>(a, b);
    OR(AddAs(float{}), Nothing());  // mismatch
    OR(Nothing(), AddAs(half{}));  // bad-operand
    OR(Nothing(), AddAs(bfloat16_t{}));  // bad-operand
    OR(Nothing(), AddAs(int8_t{}));  // bad-operand
    OR(Nothing(), AddAs(int16_t{}));  // bad-operand
    OR(Nothing(), AddAs(int32_t{}));  // bad-operand
    StoreNd<float>(c, ROWS);
    OR(StopAdding(), Nothing());  // mode
    OR(UseHf32(false), Nothing());  // mode
}

// launch: OneScale<<<1>>>(a, b, scale_b, c)
// shape: dtype=int8,out_dtype=fp16,scale_b=tensor,scale_dtype=packed
__global__ __cube__ void OneScale(GM_ADDR a, GM_ADDR b, GM_ADDR scale, GM_ADDR c)
{
    Entry entry;
    Compute<int8_t, int32_t>(a, b);
    UseScale(*reinterpret_cast<__gm__ uint64_t*>(scale) + OR(0, 1 << 23));  // mismatch
    StoreNd<half, int32_t>(c, {SIDE, SIDE, SIDE, DEQF16});
}

// launch: ColumnScales<<<1>>>(a, b, scale_b, c)
// shape: dtype=int8,out_dtype=fp16,scale_b=channel,scale_dtype=packed
__global__ __cube__ void ColumnScales(GM_ADDR a, GM_ADDR b, GM_ADDR scales, GM_ADDR c)
{
    Entry entry;
    FetchRuns(L1_MORE, scales, {2, 256, 256, 256}, 0, 0);
    Compute<int8_t, int32_t>(a, b);
    LoadColumnScales(1024, L1_MORE, OR(SIDE, 48));  // uninitialised
    UseColumnScales(OR(1024, 0));  // uninitialised
    OR(Drain<PIPE_FIX>(), Nothing());  // race
    StoreNd<half, int32_t>(c, {SIDE, SIDE, SIDE, VDEQF16});
}

INLINE void FetchScales(GM_ADDR scaleA, GM_ADDR scaleB)
{
    FetchDn<half>(L1_MORE, scaleA, {1, SIDE, 1, 1});
    FetchDn<half>(L1_MORE_B, scaleB, {1, SIDE, 1, 1});
    Order<PIPE_MTE2, PIPE_MTE1>();
}

// K is 32, and the rest of its pair of scales is cleared.
// launch: ScaledBytes<<<1>>>(a, b, scale_a, scale_b, c)
// shape: k=32,dtype=fp8_e4m3,scale_a=mx,scale_b=mx
__global__ __cube__ void ScaledBytes(GM_ADDR a, GM_ADDR b, GM_ADDR scaleA, GM_ADDR scaleB, GM_ADDR c)
{
    using Fp8 = fp8_e4m3fn_t;
    Entry entry;
    FetchNd<Fp8>(0, a, {SIDE, 32, 32, SIDE});
    FetchNd<Fp8>(L1_B, b, {SIDE, 32, 32, SIDE});
    Fill(2048, OR(32, 31), half(0));  // uninitialised
    Fill(3072, OR(32, 31), bfloat16_t(0));  // uninitialised
    Fill(L1_B + 2048, OR(SIDE, 63), uint32_t{0});  // uninitialised
    FetchScales(scaleA, scaleB);
    LoadScaledA<Fp8>(0, {0, 0, 4, 2, 4, 4}, Form::FIELDS, OR(L1_MORE, L1_MORE_B), 1);  // mismatch
    LoadScaledB<Fp8>(L1_B, {0, 0, 4, 2, 4, 4}, Form::FIELDS, OR(L1_MORE_B, L1_MORE), 1);  // mismatch
    Order<PIPE_MTE1, PIPE_M>();
    MultiplyScaled<Fp8>({SIDE, OR(SIDE, 32), SIDE}, Form::FIELDS);  // bad-operand
    Order<PIPE_M, PIPE_FIX>();
    StoreNd<float>(c, ROWS);
}

// launch: ScaledNibbles<<<1>>>(a, b, scale_a, scale_b, c)
// shape: dtype=fp4_e2m1,scale_a=mx,scale_b=mx
__global__ __cube__ void ScaledNibbles(GM_ADDR a, GM_ADDR b, GM_ADDR scaleA, GM_ADDR scaleB, GM_ADDR c)
{
    using Fp4 = fp4x2_e2m1_t;
    Entry entry;
    FetchNd<Fp4>(0, a, {SIDE, 32, 32, SIDE});
    FetchNd<Fp4>(L1_B, b, {SIDE, 32, 32, SIDE});
    FetchScales(scaleA, scaleB);
    LoadScaledA<Fp4>(OR(0, L1_B), {0, 0, 4, 1, 4, 4}, Form::FIELDS, L1_MORE, 1);  // mismatch
    LoadScaledB<Fp4>(OR(L1_B, 0), {0, 0, 4, 1, 4, 4}, Form::PACKED, L1_MORE_B, 1);  // mismatch
    Order<PIPE_MTE1, PIPE_M>();
    MultiplyScaled<Fp4>({SIDE, SIDE, SIDE, OR(true, false)}, Form::PACKED);  // uninitialised
    Order<PIPE_M, PIPE_FIX>();
    StoreNd<float>(c, ROWS);
}

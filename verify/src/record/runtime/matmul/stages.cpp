// The instructions and flags of each stage: GM to L1, L1 to L0, Mmad and Fixpipe.
#include "model.h"

using namespace AscendC;

namespace cubesmith_record {
namespace {

// Of the three M_MTE1 flags that a TPipe sets, the first two guard L0's halves and this the bias table.
constexpr int32_t BIAS_TABLE_FLAG = 2;
constexpr uint8_t KEEP_UNITS = 2;
constexpr uint8_t PASS_UNITS = 3;
constexpr uint8_t ATOMIC_ADD = 1;

void Handshake(HardEvent event, int32_t id)
{
    Flag(Side::SET, event, id);
    Flag(Side::WAIT, event, id);
}

void LoadToL0(const Tensor& dst, const L1Matrix& src, int64_t x, int64_t k)
{
    const int64_t c0 = ONE_BLK_SIZE / BytesOf(dst.element);
    LoadData2DParamsV2 params;
    params.mStep = Parts(src.kIsInner ? x : k, FRACTAL_SIDE);
    params.kStep = src.kIsInner ? Parts(k, c0) : WholeFractals(x) / c0;
    params.srcStride = src.rows / FRACTAL_SIDE;
    params.dstStride = Parts(x, FRACTAL_SIDE);
    params.ifTranspose = !src.kIsInner;
    Load(dst, src.tensor, params);
}

}  // namespace

void OrderPipes(HardEvent event) { Handshake(event, GetTPipePtr()->FetchEventID(event)); }

void MatmulInput::Release()
{
    if (held != nullptr) buffers.GiveBack(held);
    held = nullptr;
}

void MatmulInput::Refill(int64_t offset, int64_t x, int64_t k, int64_t rowPitch, int64_t count, int64_t stride)
{
    Release();
    held = buffers.Take();
    tile = {OnChip(TPosition::A1, held->address, gm.element), kIsInner, WholeFractals(kIsInner ? x : k)};
    Nd2NzParams params;
    params.ndNum = count;
    params.nValue = kIsInner ? x : k;
    params.dValue = kIsInner ? k : x;
    params.srcNdMatrixStride = count > 1 ? stride : 0;
    params.srcDValue = rowPitch;
    params.dstNzC0Stride = tile.rows;
    params.dstNzNStride = 1;
    params.dstNzMatrixStride = count > 1 ? WholeFractals(x) * WholeFractals(k) : 0;
    Copy(tile.tensor, Advanced(gm, offset), params, false);
    buffers.HandOver(held);
}

L1Matrix MatmulInput::Fetch(int64_t x, int64_t k, int64_t extentK)
{
    const int64_t startX = x / tileX * tileX;
    const int64_t startK = k / tileK * tileK;
    if (held == nullptr || heldX != startX || heldK != startK) {
        const int64_t offset = kIsInner ? startX * pitch + startK : startK * pitch + startX;
        Refill(offset, Least(tileX, extent - startX), Least(tileK, extentK - startK), pitch, 1, 0);
        heldX = startX;
        heldK = startK;
    }
    return tile.At(x - startX, k - startK);
}

void MatmulModel::CopyBias(int64_t offset, int64_t cols, int64_t count)
{
    biasRow_ = biasBuffer_.Take();
    Nd2NzParams params(1, 1, 0, cols, cols, 1, 1, 0);
    params.ndNum = count;
    params.dValue = cols;
    params.dstNzMatrixStride = WholeFractals(cols);
    Copy(OnChip(TPosition::C1, biasRow_->address, bias_.element), Advanced(bias_, offset), params, false);
    biasBuffer_.HandOver(biasRow_);
}

void MatmulModel::LoadBias(int64_t offset)
{
    DataCopyParams params;
    params.blockLen = WholeFractals(block_.cols) * BytesOf(bias_.element) / ONE_BLK_SIZE;
    Flag(Side::WAIT, HardEvent::M_MTE1, BIAS_TABLE_FLAG);
    Copy(OnChip(TPosition::C2, 0, Element::F32), Advanced(OnChip(TPosition::C1, biasRow_->address, bias_.element), offset), params);
    Handshake(HardEvent::MTE1_M, BIAS_TABLE_FLAG);
}

// Multiplies one baseK from `k` on. `starts` is false where the sums go on from an earlier Iterate.
void MatmulModel::MultiplyStep(const L1Matrix& a, const L1Matrix& b, int64_t k, bool starts)
{
    const int64_t depth = Least(tiling_.baseK, singleK_ - k);
    const bool isFirst = starts && k == 0;
    const Tensor l0a = OnChip(TPosition::A2, l0Half_ * TOTAL_L0A_SIZE / 2, kind_.a.element);
    const Tensor l0b = OnChip(TPosition::B2, l0Half_ * TOTAL_L0B_SIZE / 2, kind_.b.element);
    Flag(Side::WAIT, HardEvent::M_MTE1, l0Half_);
    LoadToL0(l0a, a, block_.rows, depth);
    LoadToL0(l0b, b, block_.cols, depth);
    Handshake(HardEvent::MTE1_M, l0Half_);

    MmadParams params;
    params.m = block_.rows;
    params.n = block_.cols;
    params.k = depth;
    params.unitFlag = !HasUnitFlag() ? 0 : k + depth == singleK_ ? PASS_UNITS : KEEP_UNITS;
    params.cmatrixSource = isFirst && addsBias_;
    params.cmatrixInitVal = isFirst && !addsBias_;
    params.disableGemv = true;
    Multiply(OnChip(TPosition::CO1, sums_->address, Element::F32), l0a, l0b, nullptr, params);
    constexpr int64_t FRACTALS_THAT_HARDWARE_ORDERS = 10;
    if ((block_.rows / FRACTAL_SIDE) * (block_.cols / FRACTAL_SIDE) < FRACTALS_THAT_HARDWARE_ORDERS) Barrier(PIPE_M);

    Flag(Side::SET, HardEvent::M_MTE1, l0Half_);
    if (params.cmatrixSource) Flag(Side::SET, HardEvent::M_MTE1, BIAS_TABLE_FLAG);
    if (tiling_.dbL0A == 2 && tiling_.dbL0B == 2) l0Half_ = 1 - l0Half_;
}

void MatmulModel::Store(const Tensor& gm, uint8_t atomic, bool sequential)
{
    if (atomic > ATOMIC_ADD) UnmodelledMatmulCall("an `enAtomic` of maximum or minimum");
    if (!HasUnitFlag()) accumulators_.HandOver(sums_);
    if (atomic == ATOMIC_ADD) AddAtomically(kind_.c.element);
    const int64_t pitch = sequential ? block_.cols : orgKc_ != 0 ? orgKc_ : orgN_;
    const Tensor dst = Advanced(gm, sequential ? 0 : block_.row * pitch + block_.col);
    if (kind_.copyOut != nullptr) {
        const DataCopyOutParams params(Parts(block_.cols, FRACTAL_SIDE), block_.rows * FRACTAL_SIDE * sizeof(float) / ONE_BLK_SIZE,
                                       0, pitch, block_.cols, HasUnitFlag(), block_.row / tiling_.baseM, block_.col / tiling_.baseN);
        const LocalTensor<int8_t> sums(TPosition::CO1, sums_->address, sums_->bytes);
        kind_.copyOut(reinterpret_cast<const void*>(dst.address), sums, &params, userInfo, userData);
    } else {
        FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> params;
        params.nSize = block_.cols;
        params.mSize = block_.rows;
        params.srcStride = WholeFractals(block_.rows);
        params.dstStride = pitch;
        params.quantPre = gm.element == Element::F16 ? F322F16 : gm.element == Element::BF16 ? F322BF16 : NoQuant;
        params.reluEn = kind_.config.enableRelu;
        params.unitFlag = HasUnitFlag() ? PASS_UNITS : 0;
        CopyOut(dst, OnChip(TPosition::CO1, sums_->address, Element::F32), params, false);
    }
    if (atomic != 0) DisableDmaAtomic();
    if (!HasUnitFlag()) accumulators_.GiveBack(sums_);
    sums_ = nullptr;
    isStoring_ = true;
}

// Holds later Mmads until every Fixpipe so far has finished.
void MatmulModel::AwaitAccumulator()
{
    if (HasUnitFlag() && isStoring_) OrderPipes(HardEvent::FIX_M);
    accumulators_.AwaitAll();
    isStoring_ = false;
}

}  // namespace cubesmith_record

// The calls of a Matmul object, and its walk over the base blocks of one matrix.
#include "model.h"

using namespace AscendC;

namespace cubesmith_record {

bool MatmulModel::IsReady(const char* call)
{
    if (phase_ == Phase::NEW) {
        RaiseError(MATMUL_API, "`%s` comes before `Init`", call);
    }
    return phase_ == Phase::READY;
}

bool MatmulModel::HasInputs(const char* call)
{
    if (!IsReady(call)) return false;
    if (!a_.gm.isSet || !b_.gm.isSet) {
        RaiseError(MATMUL_API, "`%s` comes before `SetTensor%c`", call, a_.gm.isSet ? 'B' : 'A');
    }
    return a_.gm.isSet && b_.gm.isSet;
}

void MatmulModel::Init(const TCubeTiling* tiling)
{
    // Not a finding: this text becomes the verdict's scope.
    RaiseWarning("matmul-model", "The Matmul object was expanded by a model. The verdict covers the kernel's offsets, "
                                 "tails, tiling and use of the API, and not the vendor's library.");
    if (tiling == nullptr) Crash("`Init` gets a null tiling");
    if (GetTPipePtr() == nullptr) Crash("a `Matmul` object needs a `TPipe` before its `Init`");
    if (state.bytesTaken[static_cast<int>(Hardware::L0C)] > 0) {
        Unsupported("a `Matmul` object that shares L0C with another, or with a queue,");
    }
    tiling_ = *tiling;
    CheckKind();
    phase_ = CheckTiling() ? Phase::READY : Phase::REFUSED;
    if (phase_ == Phase::REFUSED) return;

    SetOrgShape(tiling_.M, tiling_.N, tiling_.Ka, tiling_.Kb, tiling_.N);
    a_.extent = tiling_.singleCoreM;
    b_.extent = tiling_.singleCoreN;
    singleK_ = tiling_.singleCoreK;
    // With UnitFlag the library has one accumulator and no events, whatever dbL0C says.
    accumulators_.Reserve(HasUnitFlag() ? 1 : tiling_.dbL0C, tiling_.baseM * tiling_.baseN * sizeof(float));
    if (IsBatched()) {
        ReserveBatchL1();
    } else {
        ReserveL1();
        if (HasUnitFlag()) SetMMRowMajor();
    }
}

// The Norm template is given MDL's tiles. It copies the same data, a base block at a time.
void MatmulModel::ReserveL1()
{
    const auto reserve = [&](MatmulInput& input, Element element, int64_t base, int64_t step, int64_t stepK, int64_t depth) {
        input.tileK = stepK * tiling_.baseK;
        input.tileX = base * (input.tileK >= singleK_ ? step : 1);
        input.buffers.Reserve(depth / (step * stepK), step * base * input.tileK * BytesOf(element));
    };
    reserve(a_, kind_.a.element, tiling_.baseM, tiling_.stepM, tiling_.stepKa, tiling_.depthA1);
    reserve(b_, kind_.b.element, tiling_.baseN, tiling_.stepN, tiling_.stepKb, tiling_.depthB1);
    if (tiling_.isBias == 1) biasBuffer_.Reserve(1, tiling_.baseN * BytesOf(kind_.bias.element));
}

void MatmulModel::SetOrgShape(int m, int n, int ka, int kb, int kc)
{
    if (!IsReady("SetOrgShape")) return;
    if (m <= 0 || n <= 0 || ka <= 0 || kb <= 0 || kc < 0) {
        RaiseError(MATMUL_API, "`SetOrgShape(%d, %d, %d, %d, %d)` needs positive sizes", m, n, ka, kb, kc);
        return;
    }
    orgM_ = m;
    orgN_ = n;
    orgKa_ = ka;
    orgKb_ = kb;
    orgKc_ = kc;
}

// -1 keeps a size.
void MatmulModel::SetSingleShape(int m, int n, int k)
{
    if (!IsReady("SetSingleShape")) return;
    if (IsBatched()) UnmodelledMatmulCall("`SetSingleShape` with batches");
    if (m == 0 || n == 0 || k == 0 || m < -1 || n < -1 || k < -1) {
        RaiseError(MATMUL_API, "`SetSingleShape(%d, %d, %d)` needs positive sizes", m, n, k);
        return;
    }
    if (k != -1 && k != singleK_) CheckSteps(k);
    a_.extent = m == -1 ? a_.extent : m;
    b_.extent = n == -1 ? b_.extent : n;
    singleK_ = k == -1 ? singleK_ : k;
}

void MatmulModel::SetInput(bool isA, const Tensor& gm, bool isTransposed)
{
    const char* call = isA ? "SetTensorA" : "SetTensorB";
    if (!IsReady(call)) return;
    if (isTransposed && !(isA ? kind_.a : kind_.b).mayTranspose) {
        RaiseError(MATMUL_API, "`%s` asks for a transpose, but its `MatmulType` has `ISTRANS` false", call);
    }
    MatmulInput& input = isA ? a_ : b_;
    input.Release();
    input.gm = gm;
    input.kIsInner = isA != isTransposed;
    hasStarted_ = false;
}

void MatmulModel::SetBias(const Tensor* gm)
{
    if (!IsReady(gm != nullptr ? "SetBias" : "DisableBias")) return;
    addsBias_ = gm != nullptr && tiling_.isBias == 1 && kind_.config.enableSetBias;
    if (gm == nullptr) return;
    if (!addsBias_) {
        RaiseError(MATMUL_API, "`SetBias` needs `%s`", tiling_.isBias == 1 ? "MatmulConfig::enableSetBias" : "TCubeTiling::isBias");
    }
    bias_ = *gm;
    hasStarted_ = false;
}

// The blocks of the tiles that L1 holds come first; then `iterateOrder` says which tile moves on.
bool MatmulModel::MoveToNextBlock()
{
    struct Axis {
        int64_t& start;
        int64_t base, tile, extent;

        bool StepInTile() const
        {
            const bool hasMore = (start + base) % tile != 0 && start + base < extent;
            start = hasMore ? start + base : start / tile * tile;
            return hasMore;
        }

        bool StepTile() const
        {
            start = start + tile < extent ? start + tile : 0;
            return start != 0;
        }
    };
    const Axis m{block_.row, tiling_.baseM, a_.tileX, a_.extent};
    const Axis n{block_.col, tiling_.baseN, b_.tileX, b_.extent};
    const IterateOrder order = kind_.config.iterateOrder;
    const bool mFirst = order == IterateOrder::UNDEF ? tiling_.iterateOrder == 0 : order == IterateOrder::ORDER_M;
    const Axis& first = mFirst ? m : n;
    const Axis& second = mFirst ? n : m;
    if (!hasStarted_) {
        block_ = {};
        hasStarted_ = true;
        hasEnded_ = false;
    } else if (hasEnded_ || !(second.StepInTile() || first.StepInTile() || first.StepTile() || second.StepTile())) {
        hasEnded_ = true;
        return false;
    }
    block_.rows = Least(tiling_.baseM, a_.extent - block_.row);
    block_.cols = Least(tiling_.baseN, b_.extent - block_.col);
    return true;
}

bool MatmulModel::Iterate(bool partialSum)
{
    if (IsBatched()) UnmodelledMatmulCall("`Iterate` with batches");
    if (!HasInputs("Iterate")) return false;
    addsBias_ = addsBias_ && !partialSum;
    const MatmulBlock unstored = block_;
    if (!MoveToNextBlock()) {
        block_ = unstored;
        return false;
    }
    PrepareSums(partialSum);
    a_.pitch = a_.kIsInner ? orgKa_ : orgM_;
    b_.pitch = b_.kIsInner ? orgKb_ : orgN_;
    for (int64_t k = 0; k < singleK_; k += tiling_.baseK) {
        const L1Matrix a = a_.Fetch(block_.row, k, singleK_);
        const L1Matrix b = b_.Fetch(block_.col, k, singleK_);
        if (k == 0 && addsBias_) {
            CopyBias(block_.col, block_.cols, 1);
            LoadBias(0);
            biasBuffer_.GiveBack(biasRow_);
        }
        MultiplyStep(a, b, k, !partialSum);
    }
    return true;
}

// After a finding this goes on as the caller meant, so that one fault is reported once.
void MatmulModel::PrepareSums(bool partialSum)
{
    if (partialSum && (a_.extent > tiling_.baseM || b_.extent > tiling_.baseN)) {
        RaiseError(MATMUL_API, "`enPartialSum` needs one base block, but %d by %d blocks cut a shape of %ld by %ld",
                   tiling_.baseM, tiling_.baseN, a_.extent, b_.extent);
    }
    if (sums_ == nullptr) {
        if (partialSum && !HasUnitFlag()) RaiseError(MATMUL_API, "`enPartialSum` has no earlier `Iterate` to add to");
        sums_ = accumulators_.Take();
    } else if (HasUnitFlag()) {
        RaiseError(MATMUL_API, "with `enUnitFlag`, each `Iterate` needs its own `GetTensorC`; add further K with `enAtomic`");
        Barrier(PIPE_ALL);
        ConfigureFixpipe(nullptr, true);
    } else if (!partialSum) {
        RaiseError(MATMUL_API, "`Iterate` drops the last block, which no `GetTensorC` has stored");
        Barrier(PIPE_M);
    }
}

void MatmulModel::GetTensorC(const Tensor& gm, uint8_t atomic, bool sequential)
{
    if (!IsReady("GetTensorC")) return;
    if (sums_ == nullptr) {
        RaiseError(MATMUL_API, "`GetTensorC` has no `Iterate` of its own before it");
        return;
    }
    Store(gm, atomic, sequential);
}

void MatmulModel::End()
{
    if (!IsReady("End")) return;
    for (MatmulInput* input : {&a_, &b_}) {
        input->Release();
        input->buffers.AwaitAll();
    }
    biasBuffer_.AwaitAll();
    AwaitAccumulator();
    if (HasUnitFlag() && !IsBatched()) SetMMColumnMajor();
}

void UnmodelledMatmulCall(const char* call) { Unsupported("in the Matmul API, %s", call); }

MatmulHandle::MatmulHandle(const MatmulKind& kind) : model_(new MatmulModel(kind)) {}
MatmulHandle::~MatmulHandle() { delete model_; }
void MatmulHandle::Init(const TCubeTiling* tiling) { model_->Init(tiling); }
void MatmulHandle::SetOrgShape(int m, int n, int ka, int kb, int kc) { model_->SetOrgShape(m, n, ka, kb, kc); }
void MatmulHandle::SetSingleShape(int m, int n, int k) { model_->SetSingleShape(m, n, k); }
void MatmulHandle::SetTensorA(const Tensor& gm, bool isTransposed) { model_->SetInput(true, gm, isTransposed); }
void MatmulHandle::SetTensorB(const Tensor& gm, bool isTransposed) { model_->SetInput(false, gm, isTransposed); }
void MatmulHandle::SetBias(const Tensor& gm) { model_->SetBias(&gm); }
void MatmulHandle::DisableBias() { model_->SetBias(nullptr); }
void MatmulHandle::SetSelfDefineData(uint64_t value) { model_->userData = value; }
void MatmulHandle::SetUserDefInfo(uint64_t value) { model_->userInfo = value; }
bool MatmulHandle::Iterate(bool partialSum) { return model_->Iterate(partialSum); }
void MatmulHandle::GetTensorC(const Tensor& gm, uint8_t atomic, bool sequential) { model_->GetTensorC(gm, atomic, sequential); }
void MatmulHandle::SetBatchNum(int32_t a, int32_t b) { model_->SetBatchNum(a, b); }
void MatmulHandle::End() { model_->End(); }

void MatmulHandle::IterateBatch(const Tensor& gm, bool partialSum, uint8_t atomic, bool sequential, uint32_t strideA,
                                uint32_t strideB)
{
    if (partialSum || sequential) UnmodelledMatmulCall("`IterateBatch` with `enPartialSum` or `enSequentialWrite`");
    model_->IterateBatch(gm, atomic, strideA, strideB);
}

}  // namespace cubesmith_record

// IterateBatch on dense batches that fit L1 together.
#include "model.h"

using namespace AscendC;

namespace cubesmith_record {

// An even BatchNum is cut into two buffers, so that one fills while the other is multiplied.
int64_t MatmulModel::BatchesInBuffer() const { return tiling_.BatchNum % 2 == 0 ? tiling_.BatchNum / 2 : tiling_.BatchNum; }

// Each operand has room for BatchNum matrices, even if it is then broadcast.
void MatmulModel::ReserveBatchL1()
{
    batchA_ = batchB_ = tiling_.BatchNum;
    const int64_t buffers = tiling_.BatchNum / BatchesInBuffer();
    const int64_t depth = BatchesInBuffer() * WholeFractals(singleK_);
    a_.buffers.Reserve(buffers, WholeFractals(a_.extent) * depth * BytesOf(kind_.a.element));
    b_.buffers.Reserve(buffers, WholeFractals(b_.extent) * depth * BytesOf(kind_.b.element));
    if (tiling_.isBias == 1) biasBuffer_.Reserve(1, tiling_.BatchNum * WholeFractals(b_.extent) * BytesOf(kind_.bias.element));
}

void MatmulModel::SetBatchNum(int32_t a, int32_t b)
{
    if (!IsReady("SetBatchNum")) return;
    if (a <= 0 || b <= 0 || (a % b != 0 && b % a != 0)) {
        RaiseError(MATMUL_API, "`SetBatchNum(%d, %d)` needs positive counts, of which one divides the other", a, b);
    } else if (a > tiling_.BatchNum || b > tiling_.BatchNum) {
        RaiseError(MATMUL_API, "`SetBatchNum(%d, %d)` exceeds `TCubeTiling::BatchNum`, which is %d", a, b, tiling_.BatchNum);
    } else if (a != b && a != 1 && b != 1) {
        UnmodelledMatmulCall("a broadcast of more than one matrix");
    } else {
        batchA_ = a;
        batchB_ = b;
    }
}

void MatmulModel::MultiplyMatrix(const L1Matrix& a, const L1Matrix& b, int64_t biasOffset, const Tensor& gm, uint8_t atomic)
{
    for (int64_t row = 0; row < a_.extent; row += tiling_.baseM) {
        for (int64_t col = 0; col < b_.extent; col += tiling_.baseN) {
            block_ = {row, col, Least(tiling_.baseM, a_.extent - row), Least(tiling_.baseN, b_.extent - col)};
            sums_ = accumulators_.Take();
            if (addsBias_) LoadBias(biasOffset + col);
            for (int64_t k = 0; k < singleK_; k += tiling_.baseK) MultiplyStep(a.At(row, k), b.At(col, k), k, true);
            Store(gm, atomic, false);
            // The library loads nothing of the next block until this one is multiplied.
            OrderPipes(HardEvent::M_MTE1);
        }
    }
}

void MatmulModel::IterateBatch(const Tensor& gm, uint8_t atomic, uint32_t strideA, uint32_t strideB)
{
    if (!HasInputs("IterateBatch")) return;
    // The library reads these even for dense batches.
    if (tiling_.ALayoutInfoG > 1 || tiling_.BLayoutInfoG > 1 || tiling_.CLayoutInfoG > 1) {
        return UnmodelledMatmulCall("`IterateBatch` with a `LayoutInfoG` above 1");
    }
    const int64_t batches = batchA_ > batchB_ ? batchA_ : batchB_;
    const bool biasPerBatch = kind_.config.isBiasBatch;
    if (addsBias_) CopyBias(0, b_.extent, biasPerBatch ? batches : 1);
    for (int64_t first = 0; first < batches; first += BatchesInBuffer()) {
        const int64_t count = Least(BatchesInBuffer(), batches - first);
        const auto load = [&](MatmulInput& input, int64_t matrices, int64_t stride) {
            if (matrices == 1 && first > 0) return;
            stride = stride != 0 ? stride : input.extent * singleK_;
            input.Refill(first * stride, input.extent, singleK_, input.kIsInner ? singleK_ : input.extent, Least(matrices, count), stride);
        };
        const auto matrix = [&](const MatmulInput& input, int64_t matrices, int64_t index) {
            L1Matrix one = input.tile;
            one.tensor = Advanced(one.tensor, matrices == 1 ? 0 : index * WholeFractals(input.extent) * WholeFractals(singleK_));
            return one;
        };
        load(a_, batchA_, strideA);
        load(b_, batchB_, strideB);
        for (int64_t index = 0; index < count; ++index) {
            const int64_t batch = first + index;
            MultiplyMatrix(matrix(a_, batchA_, index), matrix(b_, batchB_, index),
                           biasPerBatch ? batch * WholeFractals(b_.extent) : 0, Advanced(gm, batch * a_.extent * b_.extent), atomic);
        }
        AwaitAccumulator();
    }
    a_.Release();
    b_.Release();
    if (addsBias_) {
        biasBuffer_.GiveBack(biasRow_);
        biasBuffer_.AwaitAll();
    }
}

}  // namespace cubesmith_record

// A model of the vendor's Matmul library, written from its manual and from the buffers and flags that
// its 3510 sources use. It judges a caller's offsets, tails, tiling and order of calls. It cannot find
// a fault in the library itself, and leaves out the library's scalar work.
#pragma once

#include "buffers.h"
#include "cubesmith/matmul.h"

namespace cubesmith_record {

constexpr const char* MATMUL_API = "matmul-api";

constexpr int64_t FRACTAL_SIDE = 16;
constexpr int64_t Parts(int64_t extent, int64_t part) { return (extent + part - 1) / part; }
constexpr int64_t WholeFractals(int64_t extent) { return Parts(extent, FRACTAL_SIDE) * FRACTAL_SIDE; }
constexpr int64_t Least(int64_t one, int64_t other) { return one < other ? one : other; }

inline Tensor Advanced(Tensor tensor, int64_t elements)
{
    tensor.address += elements * BytesOf(tensor.element);
    return tensor;
}

inline Tensor OnChip(AscendC::TPosition position, uint64_t address, Element element)
{
    return {address, 0, position, element, true, false};
}

// A set and its wait, on an id that no queue holds.
void OrderPipes(AscendC::HardEvent event);

// A matrix in L1, in NZ layout. X is its axis other than K: M for A, and N for B.
struct L1Matrix {
    Tensor tensor;
    bool kIsInner;
    int64_t rows;

    // The part that starts at (x, k).
    L1Matrix At(int64_t x, int64_t k) const
    {
        const int64_t c0 = AscendC::ONE_BLK_SIZE / BytesOf(tensor.element);
        return {Advanced(tensor, (kIsInner ? k : x) * rows + (kIsInner ? x : k) * c0), kIsInner, rows};
    }
};

// A or B, on its way into L1.
struct MatmulInput {
    // Copies `count` matrices of `x` by `k`, `stride` apart, from `offset` to a new buffer.
    void Refill(int64_t offset, int64_t x, int64_t k, int64_t rowPitch, int64_t count, int64_t stride);
    // The block's data at (x, k). It is copied, with the rest of its tile, unless L1 holds it.
    L1Matrix Fetch(int64_t x, int64_t k, int64_t extentK);
    void Release();

    L1Buffers buffers;
    Tensor gm{};
    bool kIsInner = false;
    int64_t extent = 0;
    int64_t pitch = 0;
    // What one copy takes.
    int64_t tileX = 0;
    int64_t tileK = 0;

    QueueBuffer* held = nullptr;
    L1Matrix tile{};
    int64_t heldX = 0;
    int64_t heldK = 0;
};

// A base block of C, in elements.
struct MatmulBlock {
    int64_t row, col, rows, cols;
};

class MatmulModel {
public:
    explicit MatmulModel(const MatmulKind& kind) : kind_(kind) {}

    // --- object.cpp
    void Init(const TCubeTiling* tiling);
    void SetOrgShape(int m, int n, int ka, int kb, int kc);
    void SetSingleShape(int m, int n, int k);
    void SetInput(bool isA, const Tensor& gm, bool isTransposed);
    void SetBias(const Tensor* gm);
    bool Iterate(bool partialSum);
    void GetTensorC(const Tensor& gm, uint8_t atomic, bool sequential);
    void End();

    // --- batch.cpp
    void SetBatchNum(int32_t a, int32_t b);
    void IterateBatch(const Tensor& gm, uint8_t atomic, uint32_t strideA, uint32_t strideB);

    // What a callback receives.
    uint64_t userInfo = 0;
    uint64_t userData = 0;

private:
    enum class Phase { NEW, READY, REFUSED };

    bool IsBatched() const { return kind_.a.layout != LayoutMode::NONE; }
    bool HasUnitFlag() const { return kind_.config.enUnitFlag; }

    // --- object.cpp
    bool IsReady(const char* call);
    bool HasInputs(const char* call);
    void ReserveL1();
    bool MoveToNextBlock();
    void PrepareSums(bool partialSum);

    // --- batch.cpp
    void ReserveBatchL1();
    int64_t BatchesInBuffer() const;
    void MultiplyMatrix(const L1Matrix& a, const L1Matrix& b, int64_t biasOffset, const Tensor& gm, uint8_t atomic);

    // --- rules.cpp
    void CheckKind() const;
    bool CheckTiling() const;
    bool CheckSteps(int64_t k) const;

    // --- stages.cpp
    void CopyBias(int64_t offset, int64_t cols, int64_t count);
    void LoadBias(int64_t offset);
    void MultiplyStep(const L1Matrix& a, const L1Matrix& b, int64_t k, bool starts);
    void Store(const Tensor& gm, uint8_t atomic, bool sequential);
    void AwaitAccumulator();

    const MatmulKind kind_;
    Phase phase_ = Phase::NEW;
    TCubeTiling tiling_;
    int64_t orgM_ = 0, orgN_ = 0, orgKa_ = 0, orgKb_ = 0, orgKc_ = 0;
    int64_t singleK_ = 0;
    int64_t batchA_ = 0, batchB_ = 0;

    MatmulInput a_;
    MatmulInput b_;
    L1Buffers biasBuffer_;
    BufferRing accumulators_{AscendC::TPosition::CO1, AscendC::HardEvent::M_FIX, AscendC::HardEvent::FIX_M};
    Tensor bias_{};
    bool addsBias_ = false;
    QueueBuffer* biasRow_ = nullptr;

    bool hasStarted_ = false;
    bool hasEnded_ = false;
    MatmulBlock block_{};
    // The sums in L0C that have not been stored, if there are any.
    QueueBuffer* sums_ = nullptr;
    bool isStoring_ = false;
    int l0Half_ = 0;
};

}  // namespace cubesmith_record

// MatmulImpl. It only forwards to a model that is compiled once, so a kernel pays little for it.
#pragma once

#include "../kernel_tiling/kernel_tiling.h"
#include "cube.h"
#include "matmul_config.h"
#include "queue.h"

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false, LayoutMode LAYOUT = LayoutMode::NONE,
          bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
    constexpr static TPosition pos = POSITION;
    constexpr static CubeFormat format = FORMAT;
    using T = TYPE;
    constexpr static bool isTrans = ISTRANS;
    constexpr static LayoutMode layout = LAYOUT;
    constexpr static bool ibShare = IBSHARE;
    constexpr static TPosition srcPos = SRCPOS;
};

struct DataCopyOutParams {
    DataCopyOutParams() = default;
    DataCopyOutParams(const uint16_t count, const uint16_t len, const uint16_t src, const uint32_t dst, const uint16_t nSize,
                      const bool unitFlag, const int row, const int col)
        : cBurstNum(count), burstLen(len), srcStride(src), dstStride(dst), oriNSize(nSize), enUnitFlag(unitFlag), curM(row),
          curN(col) {}

    uint8_t quantMode = 0;
    uint16_t cBurstNum = 0;
    uint16_t burstLen = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    int curM = 0;
    int curN = 0;
    uint64_t cbufWorkspaceAddr = 0;
};

}  // namespace AscendC

namespace cubesmith_record {

using CopyOutCallback = void (*)(const __gm__ void*, const AscendC::LocalTensor<int8_t>&, const void*, uint64_t, uint64_t);
using CopyInCallback = void (*)(const AscendC::LocalTensor<int8_t>&, const __gm__ void*, int, int, int, int, uint64_t, uint64_t);

// A MatmulType, as a value.
struct MatrixKind {
    AscendC::TPosition position;
    CubeFormat format;
    Element element;
    bool mayTranspose;
    LayoutMode layout;
    bool isShared;
};

template <class Type>
constexpr MatrixKind KIND_OF = {Type::pos, Type::format, ELEMENT<typename Type::T>, Type::isTrans, Type::layout, Type::ibShare};

// A Matmul object's template arguments.
struct MatmulKind {
    MatrixKind a, b, c, bias;
    MatmulConfig config;
    CopyOutCallback copyOut;
    CopyInCallback copyA, copyB;
};

class MatmulModel;

// A Matmul object without its template arguments.
class MatmulHandle {
public:
    explicit MatmulHandle(const MatmulKind& kind);
    MatmulHandle(const MatmulHandle&) = delete;
    ~MatmulHandle();

    void Init(const TCubeTiling* tiling);
    void SetOrgShape(int m, int n, int ka, int kb, int kc);
    void SetSingleShape(int m, int n, int k);
    void SetTensorA(const Tensor& gm, bool isTransposed);
    void SetTensorB(const Tensor& gm, bool isTransposed);
    void SetBias(const Tensor& gm);
    void DisableBias();
    void SetSelfDefineData(uint64_t value);
    void SetUserDefInfo(uint64_t value);
    bool Iterate(bool partialSum);
    void GetTensorC(const Tensor& gm, uint8_t atomic, bool sequential);
    void SetBatchNum(int32_t a, int32_t b);
    void IterateBatch(const Tensor& gm, bool partialSum, uint8_t atomic, bool sequential, uint32_t strideA, uint32_t strideB);
    void End();

private:
    MatmulModel* model_;
};

[[noreturn]] void UnmodelledMatmulCall(const char* call);

// The calls that objects with and without batches share.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE, const auto& MM_CFG, class MM_CB>
class MatmulCalls {
    template <class Type>
    using Global = AscendC::GlobalTensor<typename Type::T>;
    template <class Type>
    using Local = AscendC::LocalTensor<typename Type::T>;

public:
    using AType = A_TYPE;
    using BType = B_TYPE;
    using CType = C_TYPE;
    using BiasType = BIAS_TYPE;

    MatmulCalls()
        : recorded_({KIND_OF<A_TYPE>, KIND_OF<B_TYPE>, KIND_OF<C_TYPE>, KIND_OF<BIAS_TYPE>, MM_CFG, MM_CB::DataCopyOutPtr,
                     MM_CB::CopyA1Ptr, MM_CB::CopyB1Ptr}) {}

    // The library takes the core's current pipe, whichever it is given.
    void Init(const TCubeTiling* cubeTiling, AscendC::TPipe* = nullptr) { recorded_.Init(cubeTiling); }
    void End() { recorded_.End(); }

    void SetOrgShape(int orgM, int orgN, int orgK) { SetOrgShape(orgM, orgN, orgK, orgK); }
    void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0)
    {
        recorded_.SetOrgShape(orgM, orgN, orgKa, orgKb, orgKc);
    }
    void SetSingleShape(int singleM, int singleN, int singleK) { recorded_.SetSingleShape(singleM, singleN, singleK); }
    void SetTail(int tailM = -1, int tailN = -1, int tailK = -1) { SetSingleShape(tailM, tailN, tailK); }

    void SetTensorA(const Global<A_TYPE>& gm, bool isTransposeA = false) { recorded_.SetTensorA(gm.recorded_, isTransposeA); }
    void SetTensorB(const Global<B_TYPE>& gm, bool isTransposeB = false) { recorded_.SetTensorB(gm.recorded_, isTransposeB); }
    void SetBias(const Global<BIAS_TYPE>& biasGlobal) { recorded_.SetBias(biasGlobal.recorded_); }
    void DisableBias() { recorded_.DisableBias(); }
    void ClearBias() { DisableBias(); }

    template <class T>
    void SetSelfDefineData(T dataPtr) { recorded_.SetSelfDefineData(dataPtr); }
    void SetUserDefInfo(const uint64_t tilingPtr) { recorded_.SetUserDefInfo(tilingPtr); }
    void SetSubBlockIdx(uint8_t subBlockIdx) { subBlock_ = subBlockIdx; }
    uint8_t GetSubBlockIdx() { return subBlock_; }

    void SetHF32(bool enableHF32 = false, int32_t transMode = 0)
    {
        AscendC::SetHF32Mode(enableHF32);
        AscendC::SetHF32TransMode(transMode == 1);
    }

    template <bool sync = true>
    bool Iterate(bool enPartialSum = false) { return recorded_.Iterate(enPartialSum); }
    template <bool sync = true>
    void GetTensorC(const Global<C_TYPE>& gm, uint8_t enAtomic = 0, bool enSequentialWrite = false)
    {
        recorded_.GetTensorC(gm.recorded_, enAtomic, enSequentialWrite);
    }

    void SetTensorA(const Local<A_TYPE>&, bool = false) { UnmodelledMatmulCall("`SetTensorA` on a `LocalTensor`"); }
    void SetTensorB(const Local<B_TYPE>&, bool = false) { UnmodelledMatmulCall("`SetTensorB` on a `LocalTensor`"); }
    void SetBias(const Local<BIAS_TYPE>&) { UnmodelledMatmulCall("`SetBias` on a `LocalTensor`"); }
    void SetTensorA(typename A_TYPE::T) { UnmodelledMatmulCall("`SetTensorA` on a scalar"); }
    void SetQuantScalar(const uint64_t) { UnmodelledMatmulCall("`SetQuantScalar`"); }
    void SetQuantVector(const AscendC::GlobalTensor<uint64_t>&) { UnmodelledMatmulCall("`SetQuantVector`"); }
    void SetQuantVector(const AscendC::LocalTensor<uint64_t>&) { UnmodelledMatmulCall("`SetQuantVector`"); }
    void SetSparseIndex(const AscendC::GlobalTensor<uint8_t>&) { UnmodelledMatmulCall("`SetSparseIndex`"); }
    void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>&) { UnmodelledMatmulCall("`SetLocalWorkspace`"); }
    template <bool sync = true, typename T>
    bool Iterate(bool, const AscendC::LocalTensor<T>&) { UnmodelledMatmulCall("`Iterate` into the caller's L0C"); }
    template <bool sync = true>
    void GetTensorC(const Local<C_TYPE>&, uint8_t = 0, bool = false) { UnmodelledMatmulCall("`GetTensorC` to a `LocalTensor`"); }

protected:
    MatmulHandle recorded_;

private:
    uint8_t subBlock_ = 0;
};

}  // namespace cubesmith_record

namespace AscendC {

template <cubesmith_record::CopyOutCallback DataCopyOut = nullptr, cubesmith_record::CopyInCallback CopyA1 = nullptr,
          cubesmith_record::CopyInCallback CopyB1 = nullptr>
struct MatmulCallBackFunc {
    constexpr static cubesmith_record::CopyOutCallback DataCopyOutPtr = DataCopyOut;
    constexpr static cubesmith_record::CopyInCallback CopyA1Ptr = CopyA1;
    constexpr static cubesmith_record::CopyInCallback CopyB1Ptr = CopyB1;
};

}  // namespace AscendC

namespace cubesmith_record {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE, const auto& MM_CFG, class MM_CB>
class SingleMatmul : public MatmulCalls<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB> {
public:
    // On the 3510 the library ignores the last three arguments.
    template <bool sync = true>
    void IterateAll(const AscendC::GlobalTensor<typename C_TYPE::T>& gm, uint8_t enAtomic = 0, bool = false, bool = false,
                    bool = false)
    {
        while (this->Iterate()) this->GetTensorC(gm, enAtomic);
    }

    template <bool sync = true>
    void IterateAll(const AscendC::LocalTensor<typename C_TYPE::T>&, uint8_t = 0)
    {
        UnmodelledMatmulCall("`IterateAll` to a `LocalTensor`");
    }
};

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE, const auto& MM_CFG, class MM_CB>
class BatchMatmul : public MatmulCalls<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB> {
public:
    void SetBatchNum(int32_t batchA, int32_t batchB) { this->recorded_.SetBatchNum(batchA, batchB); }
    void SetNBatchOutNum(int32_t) { UnmodelledMatmulCall("`SetNBatchOutNum`"); }

    void IterateBatch(const AscendC::GlobalTensor<typename C_TYPE::T>& gm, bool enPartialSum, uint8_t enAtomic,
                      bool enSequentialWrite, const uint32_t matrixStrideA = 0, const uint32_t matrixStrideB = 0,
                      const uint32_t = 0)
    {
        this->recorded_.IterateBatch(gm.recorded_, enPartialSum, enAtomic, enSequentialWrite, matrixStrideA, matrixStrideB);
    }

    void IterateBatch(const AscendC::LocalTensor<typename C_TYPE::T>&, bool, uint8_t, bool, const uint32_t = 0,
                      const uint32_t = 0, const uint32_t = 0)
    {
        UnmodelledMatmulCall("`IterateBatch` to a `LocalTensor`");
    }
};

}  // namespace cubesmith_record

namespace AscendC {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<nullptr, nullptr, nullptr>>
class MatmulImpl : public Std::conditional_t<A_TYPE::layout == LayoutMode::NONE,
                                             cubesmith_record::SingleMatmul<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB>,
                                             cubesmith_record::BatchMatmul<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB>> {
public:
    MatmulImpl() {}
};

}  // namespace AscendC

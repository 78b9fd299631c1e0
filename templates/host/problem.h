// A caller's problem: its defaults, and whether two problems are the same.
#pragma once

#include <cstdint>

#include "../include/cubesmith.h"
#include "types.h"

namespace cubesmith::host {

using Problem = cubesmith_problem_ex;

constexpr int BATCH_AXES = 4;

inline int64_t Broadcast(int64_t a, int64_t b)
{
    return a == 1 ? b : a;
}

inline bool IsQuantised(const Problem& p)
{
    return Facts(p.dtype).bits <= 8;
}

// Whether B is narrower than A, and must be widened before the cube can take it.
inline bool WidensB(const Problem& p)
{
    return Facts(p.dtype_b).bits < Facts(p.dtype).bits;
}

// Whether the epilogue makes one column of C from two of the product.
inline bool IsGated(const Problem& p)
{
    return p.epilogue == CUBESMITH_EPILOGUE_SWIGLU || p.epilogue == CUBESMITH_EPILOGUE_SWIGLU_QUANT;
}

// Whether B's scale has a type of its own choosing.
inline bool HasPlainScale(const Problem& p)
{
    return p.scale_b != CUBESMITH_SCALE_NONE && p.scale_b != CUBESMITH_SCALE_MX;
}

inline Type UsualOutput(const Problem& p)
{
    if (!IsQuantised(p) || p.epilogue == CUBESMITH_EPILOGUE_SWIGLU_QUANT) {
        return Facts(p.dtype).stored;
    }
    const bool isUnscaled = p.scale_a == CUBESMITH_SCALE_NONE && p.scale_b == CUBESMITH_SCALE_NONE;
    return p.dtype == CUBESMITH_TYPE_INT8 && isUnscaled ? CUBESMITH_TYPE_INT32 : CUBESMITH_TYPE_BF16;
}

inline Type UsualBias(const Problem& p)
{
    if (IsQuantised(p) && !WidensB(p)) {
        return Facts(p.dtype).accumulator;
    }
    return p.epilogue == CUBESMITH_EPILOGUE_SWIGLU_QUANT ? Type{CUBESMITH_TYPE_BF16} : p.out_dtype;
}

// fp32 where the vendor's operator takes that, and else Fixpipe's own word.
inline Type UsualScale(const Problem& p)
{
    if (!HasPlainScale(p)) {
        return p.scale_b == CUBESMITH_SCALE_MX ? CUBESMITH_TYPE_E8M0 : CUBESMITH_TYPE_DEFAULT;
    }
    const bool takesFp32 =
        p.scale_a != CUBESMITH_SCALE_NONE || (p.dtype == CUBESMITH_TYPE_INT8 && p.out_dtype == CUBESMITH_TYPE_BF16);
    return takesFp32 ? CUBESMITH_TYPE_FP32 : CUBESMITH_TYPE_PACKED;
}

// Gives each type its default. Without a bias or a scale, that type stays CUBESMITH_TYPE_DEFAULT.
inline Problem WithTypes(Problem p)
{
    const auto given = [](Type type, Type usual) { return type != CUBESMITH_TYPE_DEFAULT ? type : usual; };
    p.dtype = given(p.dtype, CUBESMITH_TYPE_FP16);
    p.dtype_b = given(p.dtype_b, p.dtype);
    if (Facts(p.dtype_b).stored == Facts(p.dtype).stored) {
        p.dtype_b = p.dtype;
    }
    p.out_dtype = given(p.out_dtype, UsualOutput(p));
    p.bias_dtype = p.bias == 1 ? given(p.bias_dtype, UsualBias(p)) : Type{CUBESMITH_TYPE_DEFAULT};
    p.scale_dtype = given(p.scale_dtype, UsualScale(p));
    return p;
}

// Compares fields in turn, and keeps the first difference.
class Ordering {
public:
    Ordering& Then(int64_t left, int64_t right)
    {
        if (sign_ == 0 && left != right) {
            sign_ = left < right ? -1 : 1;
        }
        return *this;
    }

    Ordering& Then(const int64_t (&left)[BATCH_AXES], const int64_t (&right)[BATCH_AXES])
    {
        for (int axis = 0; axis < BATCH_AXES; ++axis) {
            Then(left[axis], right[axis]);
        }
        return *this;
    }

    bool IsEqual() const { return sign_ == 0; }
    bool IsLess() const { return sign_ < 0; }

private:
    int sign_ = 0;
};

// Orders canonical problems by their form, which is what is fixed when a kernel is compiled.
inline Ordering CompareForms(const Problem& l, const Problem& r)
{
    Ordering order;
    order.Then(l.dtype, r.dtype).Then(l.dtype_b, r.dtype_b).Then(l.out_dtype, r.out_dtype);
    order.Then(l.trans_a, r.trans_a).Then(l.trans_b, r.trans_b).Then(l.format_b, r.format_b);
    order.Then(l.bias_dtype, r.bias_dtype).Then(l.accumulate, r.accumulate).Then(l.epilogue, r.epilogue);
    order.Then(l.scale_a, r.scale_a).Then(l.scale_b, r.scale_b).Then(l.scale_dtype, r.scale_dtype);
    order.Then(l.groups > 0, r.groups > 0).Then(l.group_axis, r.group_axis).Then(l.group_list, r.group_list);
    return order.Then(l.batch_invariant, r.batch_invariant);
}

// Orders canonical problems by their batches, pitches and strides, unless `order` has already.
inline Ordering CompareLayouts(const Problem& l, const Problem& r, Ordering order = {})
{
    order.Then(l.batch_a, r.batch_a).Then(l.batch_b, r.batch_b);
    order.Then(l.lda, r.lda).Then(l.ldb, r.ldb).Then(l.ldc, r.ldc);
    return order.Then(l.stride_a, r.stride_a).Then(l.stride_b, r.stride_b).Then(l.stride_c, r.stride_c);
}

// Orders canonical problems by their form, and then by what is chosen at run time.
inline Ordering Compare(const Problem& l, const Problem& r)
{
    return CompareLayouts(l, r, CompareForms(l, r).Then(l.m, r.m).Then(l.n, r.n).Then(l.k, r.k).Then(l.groups, r.groups));
}

}  // namespace cubesmith::host

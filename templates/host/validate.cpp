#include "validate.h"

#include <initializer_list>

#include "overlap.h"
#include "tensors.h"

namespace cubesmith::host {
namespace {

constexpr int64_t MAX_EXTENT = INT32_MAX;
// The copy engines hold strides in 40 bits.
constexpr uint64_t MAX_TENSOR_BYTES = (uint64_t{1} << 40) - 1;
constexpr int64_t MAX_GROUPS = 1024;

struct Rule {
    bool holds;
    const char* text;
};

Refusal FirstBroken(std::initializer_list<Rule> rules, cubesmith_status status = CUBESMITH_INVALID_PROBLEM)
{
    for (const Rule& rule : rules) {
        if (!rule.holds) {
            return {status, rule.text};
        }
    }
    return {};
}

bool AllWithin(int64_t most, std::initializer_list<int64_t> values)
{
    for (const int64_t value : values) {
        if (value < 0 || value > most) {
            return false;
        }
    }
    return true;
}

bool SizesAreWithin(const Problem& p, int64_t most)
{
    bool within = AllWithin(most, {p.m, p.n, p.k, p.lda, p.ldb, p.ldc});
    for (int axis = 0; axis < BATCH_AXES; ++axis) {
        within = within && AllWithin(most, {p.batch_a[axis], p.batch_b[axis]});
    }
    return within;
}

bool StridesAreGivenOrZero(int64_t hasStrides, const int64_t (&strides)[BATCH_AXES])
{
    return AllWithin(hasStrides == 1 ? INT64_MAX : 0, {strides[0], strides[1], strides[2], strides[3]});
}

bool AreTypesOrDefaults(std::initializer_list<Type> types)
{
    for (const Type type : types) {
        if (type != CUBESMITH_TYPE_DEFAULT && !IsType(type)) {
            return false;
        }
    }
    return true;
}

bool BatchesBroadcast(const Problem& p)
{
    for (int axis = 0; axis < BATCH_AXES; ++axis) {
        if (p.batch_b[axis] != 1 && Broadcast(p.batch_a[axis], p.batch_b[axis]) != p.batch_b[axis]) {
            return false;
        }
    }
    return true;
}

// What must hold before the defaults can be worked out.
Refusal CheckFields(const Problem& p)
{
    const bool knownFlags = AllWithin(1, {p.trans_a, p.trans_b, p.bias, p.accumulate, p.batch_invariant,
        p.has_stride_a, p.has_stride_b, p.has_stride_c});
    const bool knownWords = AllWithin(CUBESMITH_FORMAT_NZ, {p.format_b}) &&
        AllWithin(CUBESMITH_SCALE_MX, {p.scale_a, p.scale_b}) && AllWithin(CUBESMITH_GROUP_AXIS_K, {p.group_axis}) &&
        AllWithin(CUBESMITH_GROUP_LIST_CUMULATIVE, {p.group_list}) &&
        AllWithin(CUBESMITH_EPILOGUE_SWIGLU_QUANT, {p.epilogue});
    const bool givenStrides = StridesAreGivenOrZero(p.has_stride_a, p.stride_a) &&
        StridesAreGivenOrZero(p.has_stride_b, p.stride_b) && StridesAreGivenOrZero(p.has_stride_c, p.stride_c);
    return FirstBroken({
        {SizesAreWithin(p, INT64_MAX) && p.max_cores >= 0, "a size, a pitch or max_cores is negative"},
        {AreTypesOrDefaults({p.dtype, p.out_dtype, p.dtype_b, p.bias_dtype, p.scale_dtype}),
         "a type is not a cubesmith_type"},
        {knownFlags, "a flag is neither 0 nor 1"},
        {knownWords, "format_b, a scale, group_axis, group_list or epilogue is none of its constants"},
        {givenStrides, "a stride is negative, or is set without its has_stride field"},
        {AllWithin(MAX_GROUPS, {p.groups}), "groups must be from 1 to 1024, or 0 for none"},
        {BatchesBroadcast(p), "batch_a and batch_b do not broadcast: each axis must match or be 1"},
    });
}

bool IsQuantisedCombination(const Problem& p)
{
    const bool requantises = p.epilogue == CUBESMITH_EPILOGUE_SWIGLU_QUANT;
    const Set requantised = p.dtype == CUBESMITH_TYPE_INT8 ? sets::INT8 : sets::FP8_E4M3 | sets::FP8_E5M2;
    for (const sets::Combination& row : sets::QUANTISED) {
        if (Holds(row.a, p.dtype) && Holds(row.b, p.dtype_b) && Holds(row.scaleA, p.scale_a) &&
            Holds(row.scaleB, p.scale_b) && Holds(requantises ? requantised : row.output, p.out_dtype) &&
            (!HasPlainScale(p) || Holds(row.scaleType, p.scale_dtype)) &&
            (p.bias == 0 || Holds(row.bias, p.bias_dtype))) {
            return true;
        }
    }
    return false;
}

Refusal CheckTypes(const Problem& p)
{
    if (const Refusal refusal = FirstBroken({
            {Facts(p.dtype).accumulator != CUBESMITH_TYPE_DEFAULT, "dtype is not a type that the cube multiplies"},
            {HasPlainScale(p) || p.scale_dtype == UsualScale(p), "scale_dtype needs a tensor or channel scale of B"},
        })) {
        return refusal;
    }
    if (IsQuantised(p)) {
        return FirstBroken({{IsQuantisedCombination(p),
            "no quantised form has these types and scales; `cubesmith plan --shape` names the nearest"}});
    }
    return FirstBroken({
        {p.dtype_b == p.dtype, "with a 16-bit or 32-bit A, B needs the same type"},
        {p.scale_a == CUBESMITH_SCALE_NONE && p.scale_b == CUBESMITH_SCALE_NONE, "only 8-bit and 4-bit inputs have scales"},
        {p.out_dtype == CUBESMITH_TYPE_FP32 || p.out_dtype == Facts(p.dtype).stored, "C must be fp32 or of A's type"},
        {p.bias == 0 || p.bias_dtype == CUBESMITH_TYPE_FP32 || p.bias_dtype == p.dtype,
         "the bias must be fp32 or of A's type"},
    });
}

Refusal CheckGroups(const Problem& p)
{
    if (p.groups == 0) {
        return FirstBroken({{p.group_axis == CUBESMITH_GROUP_AXIS_M && p.group_list == CUBESMITH_GROUP_LIST_COUNTS,
            "group_axis or group_list is set, but groups is not"}});
    }
    const bool alongK = p.group_axis == CUBESMITH_GROUP_AXIS_K;
    const bool isPlain = Facts(p.dtype).bits == 16 && p.trans_b == 0 && p.format_b == CUBESMITH_FORMAT_ND &&
        p.bias == 0 && p.epilogue == CUBESMITH_EPILOGUE_NONE;
    return FirstBroken({
        {layout::AxesOf(p.batch_a).Count() == 1 && layout::AxesOf(p.batch_b).Count() == 1, "groups take no batch"},
        {alongK == (p.trans_a == 1), "groups along M need A as [m, k], and groups along K need it as [k, m]"},
        {!alongK || isPlain, "groups along K take fp16 or bf16, an ND B as [k, n], no bias and no epilogue"},
    });
}

Refusal CheckEpilogue(const Problem& p)
{
    const bool isFloat = p.scale_dtype != CUBESMITH_TYPE_PACKED && p.out_dtype != CUBESMITH_TYPE_INT32;
    const bool byToken = p.dtype == CUBESMITH_TYPE_INT8 && p.scale_a == CUBESMITH_SCALE_TOKEN;
    const bool isMxfp8 = Facts(p.dtype).bits == 8 && p.scale_a == CUBESMITH_SCALE_MX;
    return FirstBroken({
        {p.accumulate == 0 || p.out_dtype == CUBESMITH_TYPE_FP32, "accumulate needs an fp32 C"},
        {p.accumulate == 0 || p.epilogue == CUBESMITH_EPILOGUE_NONE, "accumulate cannot follow an epilogue"},
        {!IsGated(p) || p.n % 2 == 0, "swiglu needs an even n"},
        {!IsGated(p) || isFloat, "swiglu works in fp32, so quantised inputs need fp32, bf16 or MX scales"},
        {p.epilogue != CUBESMITH_EPILOGUE_SWIGLU_QUANT || byToken || isMxfp8,
         "swiglu_quant takes int8 with token scales, or MXFP8"},
    });
}

// An empty axis counts as 1, so that an empty tensor's strides fit too.
bool Fits(const Tensor& tensor)
{
    const auto atLeastOne = [](uint64_t extent) { return extent > 0 ? extent : 1; };
    uint64_t elements = atLeastOne(tensor.rows) * atLeastOne(tensor.columns);
    uint64_t largestStride = 0;
    for (int axis = 0; axis < BATCH_AXES; ++axis) {
        elements = Product(elements, atLeastOne(tensor.batch.at[axis]));
        largestStride = Max(largestStride, tensor.strides.at[axis]);
    }
    return Max(BytesOf(tensor.type, Max(elements, largestStride)), tensor.SpanBytes()) <= MAX_TENSOR_BYTES;
}

Refusal CheckExtents(const Problem& p)
{
    return FirstBroken({{SizesAreWithin(p, MAX_EXTENT), "a size or a pitch is 2^31 or more"}}, CUBESMITH_TOO_LARGE);
}

bool RowsFit(const Tensor& tensor)
{
    return tensor.c0 > 0 || tensor.pitch >= tensor.columns;
}

bool RowsAreWholeBytes(const Tensor& tensor)
{
    uint64_t anyOdd = tensor.columns | tensor.pitch;
    for (const uint64_t stride : tensor.strides.at) {
        anyOdd |= stride;
    }
    return Facts(tensor.type).bits >= 8 || anyOdd % 2 == 0;
}

Refusal CheckMatrices(const Problem& p, const Matrices& matrices)
{
    const auto& [a, b, c] = matrices;
    if (!Fits(a) || !Fits(b) || !Fits(c)) {
        return {CUBESMITH_TOO_LARGE, "a tensor is 1 TiB or more"};
    }
    return FirstBroken({
        {b.c0 == 0 || (p.ldb == 0 && p.has_stride_b == 0), "an NZ B takes no pitch and no strides"},
        {RowsFit(a) && RowsFit(b) && RowsFit(c), "a pitch is shorter than a stored row"},
        {!WidensB(p) || (p.trans_a == 0 && p.trans_b == 1), "fp8 times fp4 needs A as [m, k] and B as [n, k]"},
        {RowsAreWholeBytes(a) && RowsAreWholeBytes(b), "a 4-bit tensor needs even rows, pitches and strides"},
        {!MayOverlapItself(c), "stride_c and ldc put two elements of C in one place"},
    });
}

}  // namespace

Refusal Validate(Problem& problem, Matrices& matrices)
{
    if (const Refusal refusal = CheckFields(problem)) {
        return refusal;
    }
    problem = WithTypes(problem);
    for (const auto check : {CheckTypes, CheckGroups, CheckEpilogue, CheckExtents}) {
        if (const Refusal refusal = check(problem)) {
            return refusal;
        }
    }
    matrices = MatricesOf(problem);
    if (const Refusal refusal = CheckMatrices(problem, matrices)) {
        return refusal;
    }
    SpellOut(problem, matrices);
    return {};
}

}  // namespace cubesmith::host

// Between a framework's tensor shapes and a problem.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tensors.h"

namespace cubesmith::host {

using Sizes = std::vector<int64_t>;

// A size that a graph learns only when it runs.
constexpr int64_t UNKNOWN_SIZE = -1;

// In elements, and as stored: a transposed B is [n, k].
struct Shapes {
    Sizes a;
    Sizes b;
    std::optional<Sizes> bias;
    std::optional<Sizes> scaleA;
    std::optional<Sizes> scaleB;
    std::optional<Sizes> groupList;
};

// The shapes of the outputs, or the rule that the inputs' break.
struct Outputs {
    const char* brokenRule;
    Sizes c;
    Sizes scaleC;
};

inline bool MayMatch(int64_t left, int64_t right)
{
    return left == right || left == UNKNOWN_SIZE || right == UNKNOWN_SIZE;
}

inline bool MayMatch(const Sizes& left, const Sizes& right)
{
    const auto sizesMatch = [](int64_t l, int64_t r) { return MayMatch(l, r); };
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), sizesMatch);
}

namespace shapes {

inline int64_t FromEnd(const Sizes& sizes, size_t i)
{
    return i < sizes.size() ? sizes.rbegin()[i] : 1;
}

inline Sizes Joined(Sizes outer, const Sizes& inner)
{
    outer.insert(outer.end(), inner.begin(), inner.end());
    return outer;
}

inline Sizes BatchOf(const Sizes& matrices)
{
    return Sizes(matrices.begin(), matrices.end() - 2);
}

inline Sizes MxScalesOf(const Sizes& operand, bool kIsContiguous)
{
    Sizes scales = operand;
    int64_t& k = scales.rbegin()[kIsContiguous ? 0 : 1];
    k = k == UNKNOWN_SIZE ? k : (k + MX_PAIR - 1) / MX_PAIR;
    return Joined(scales, {2});
}

// Returns the batch axes of C.
inline std::optional<Sizes> ReadBatches(const Sizes& a, const Sizes& b, Problem& p)
{
    Sizes c;
    for (int axis = 0; axis < BATCH_AXES; ++axis) {
        const int64_t ofA = p.batch_a[axis] = FromEnd(a, BATCH_AXES - 1 - axis);
        const int64_t ofB = p.batch_b[axis] = FromEnd(b, BATCH_AXES - 1 - axis);
        if (ofA != 1 && ofB != 1 && !MayMatch(ofA, ofB)) {
            return std::nullopt;
        }
        c.push_back(ofA == UNKNOWN_SIZE ? Broadcast(ofB, ofA) : Broadcast(ofA, ofB));
    }
    return Sizes(c.end() - std::max(a.size(), b.size()), c.end());
}

// Returns the batch axes of C. A's transpose tells the axis of the groups, as each axis takes one.
inline std::optional<Sizes> ReadGroups(const Shapes& given, Problem& p)
{
    const bool alongK = p.trans_a == 1;
    p.group_axis = alongK ? CUBESMITH_GROUP_AXIS_K : CUBESMITH_GROUP_AXIS_M;
    p.groups = FromEnd(*given.groupList, 0);
    const Sizes groups = {p.groups};
    if (given.groupList->size() != 1 || p.groups == 0 || given.a.size() != 2 ||
        !MayMatch(BatchOf(given.b), alongK ? Sizes{} : groups)) {
        return std::nullopt;
    }
    ReadBatches({}, {}, p);
    return alongK ? groups : Sizes{};
}

// Sets `scale` to `byLine` if there is one for each of `lines`, and else to one for the tensor.
inline bool ReadScale(const Sizes& given, const Sizes& groups, int64_t lines, cubesmith_scale byLine, int64_t& scale)
{
    const bool isByLine = MayMatch(given, Joined(groups, {lines}));
    scale = isByLine ? byLine : CUBESMITH_SCALE_TENSOR;
    return isByLine || MayMatch(given, Joined(groups, {1})) || MayMatch(given, groups);
}

inline const char* ReadScales(const Shapes& given, const Sizes& groups, Problem& p)
{
    if (p.scale_dtype == CUBESMITH_TYPE_E8M0) {
        p.scale_a = p.scale_b = CUBESMITH_SCALE_MX;
        const bool match = given.scaleA && MayMatch(*given.scaleA, MxScalesOf(given.a, p.trans_a == 0)) &&
            given.scaleB && MayMatch(*given.scaleB, MxScalesOf(given.b, p.trans_b == 1));
        return match ? nullptr : "MX scales need the shape of their operand, with ceil(k / 64) for k and a last axis of 2";
    }
    if (given.scaleA && !ReadScale(*given.scaleA, {}, p.m, CUBESMITH_SCALE_TOKEN, p.scale_a)) {
        return "the scale of a needs the shape [m] or [1]";
    }
    if (given.scaleB && !ReadScale(*given.scaleB, groups, p.n, CUBESMITH_SCALE_CHANNEL, p.scale_b)) {
        return "the scale of b needs the shape [n] or [1], after the axis of any groups";
    }
    return nullptr;
}

}  // namespace shapes

// Fills in the sizes, the bias, the scales and the groups of a problem whose transposes, epilogue
// and scale_dtype are set.
inline Outputs ReadShapes(const Shapes& given, Problem& p)
{
    using namespace shapes;
    const auto broken = [](const char* rule) { return Outputs{rule, {}, {}}; };
    if (std::min(given.a.size(), given.b.size()) < 2 || std::max(given.a.size(), given.b.size()) > BATCH_AXES + 2) {
        return broken("a and b need 2 to 6 axes");
    }
    p.m = FromEnd(given.a, p.trans_a ? 0 : 1);
    p.k = FromEnd(given.a, p.trans_a ? 1 : 0);
    p.n = FromEnd(given.b, p.trans_b ? 1 : 0);
    p.bias = given.bias.has_value();
    if (!MayMatch(p.k, FromEnd(given.b, p.trans_b ? 0 : 1))) {
        return broken("a and b need the same K");
    }
    const auto batch = given.groupList ? ReadGroups(given, p) : ReadBatches(BatchOf(given.a), BatchOf(given.b), p);
    if (!batch) {
        return broken(given.groupList ? "a list of g groups needs a as [m, k] and b as g matrices, or [k, m] and [k, n]"
                                      : "a and b need batches that broadcast");
    }
    const Sizes groups = given.groupList ? BatchOf(given.b) : Sizes{};
    if (given.bias && !MayMatch(*given.bias, Joined(groups, {p.n}))) {
        return broken("the bias needs the shape [n], after the axis of any groups");
    }
    if (const char* rule = ReadScales(given, groups, p)) {
        return broken(rule);
    }
    const Sizes c = Joined(*batch, {p.m, IsGated(p) && p.n != UNKNOWN_SIZE ? p.n / 2 : p.n});
    return {nullptr, c, p.scale_a == CUBESMITH_SCALE_MX ? MxScalesOf(c, true) : Joined(*batch, {p.m})};
}

// A scale for each of one row or column is also a scale for the tensor, and a bundle may serve either.
inline std::vector<Problem> Readings(const Problem& p)
{
    std::vector<Problem> readings = {p};
    const auto alsoByTensor = [&](bool isAmbiguous, int64_t Problem::*scale) {
        for (size_t i = isAmbiguous ? readings.size() : 0; i > 0; --i) {
            readings.push_back(readings[i - 1]);
            readings.back().*scale = CUBESMITH_SCALE_TENSOR;
        }
    };
    alsoByTensor(p.scale_a == CUBESMITH_SCALE_TOKEN && p.m == 1, &Problem::scale_a);
    alsoByTensor(p.scale_b == CUBESMITH_SCALE_CHANNEL && p.n == 1, &Problem::scale_b);
    return readings;
}

// Gives A, B or C its pitch and batch strides. Returns false unless its rows are runs of elements
// that do not overlap.
inline bool ReadStrides(Role role, const Sizes& sizes, const Sizes& strides, Problem& p)
{
    using shapes::FromEnd;
    const int64_t columns = FromEnd(sizes, 0);
    const int64_t pitch = FromEnd(sizes, 1) > 1 ? FromEnd(strides, 1) : columns;
    const auto set = [&](int64_t& leading, int64_t& hasStrides, int64_t (&batch)[BATCH_AXES]) {
        leading = pitch;
        hasStrides = 1;
        for (int axis = 0; axis < BATCH_AXES; ++axis) {
            batch[axis] = FromEnd(strides, BATCH_AXES + 1 - axis);
        }
    };
    if (std::count(sizes.begin(), sizes.end(), 0) > 0) {
        return true;
    }
    role == Role::A ? set(p.lda, p.has_stride_a, p.stride_a)
        : role == Role::B ? set(p.ldb, p.has_stride_b, p.stride_b) : set(p.ldc, p.has_stride_c, p.stride_c);
    return (columns == 1 || FromEnd(strides, 0) == 1) && pitch >= columns;
}

// A cubesmith_epilogue, by its name in catalogs.
inline std::optional<int64_t> EpilogueNamed(std::string_view name)
{
    constexpr std::string_view NAMES[] = {"none", "relu", "swiglu", "swiglu_quant"};
    const auto found = std::find(std::begin(NAMES), std::end(NAMES), name);
    return found != std::end(NAMES) ? std::optional<int64_t>(found - NAMES) : std::nullopt;
}

// The frameworks number the kinds of group list the other way round.
inline std::optional<int64_t> GroupListOfType(int64_t groupListType)
{
    if (groupListType != 0 && groupListType != 1) {
        return std::nullopt;
    }
    return groupListType == 0 ? CUBESMITH_GROUP_LIST_CUMULATIVE : CUBESMITH_GROUP_LIST_COUNTS;
}

}  // namespace cubesmith::host

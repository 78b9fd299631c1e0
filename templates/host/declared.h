// The plans of the sizes that the catalog declares: its ranges of M, and its cases under another
// spelling of the same product.
#pragma once

#include <algorithm>
#include <vector>

#include "catalog.h"
#include "rules_bridge.h"
#include "tensors.h"

namespace cubesmith::host {

// A problem with its sizes in the terms of the rules.
struct Sized {
    // Canonical.
    Problem problem;
    Shape shape;
    Layout stored;

    Sized(const Problem& canonical, const Matrices& matrices, const Form& form)
        : problem(canonical), shape(ToShape(canonical, form)), stored(ToLayout(canonical, matrices, shape))
    {
    }

    bool FoldsIntoM() const { return CanFold(shape, stored) && stored.axis0.count == stored.batches; }

    // The same product in the same memory as one tall matrix, where FoldsIntoM holds.
    Problem Unbatched() const
    {
        Problem tall = problem;
        tall.m *= static_cast<int64_t>(stored.batches);
        for (int axis = 0; axis < BATCH_AXES; ++axis) {
            tall.batch_a[axis] = tall.batch_b[axis] = 1;
            tall.stride_a[axis] = tall.stride_b[axis] = tall.stride_c[axis] = 0;
        }
        return tall;
    }
};

inline int64_t LowestM(const Case& listed)
{
    return listed.intervalCount > 0 ? static_cast<int64_t>(listed.intervals[0].mFrom) : listed.problem.m;
}

// Canonical. Pitches and strides that the catalog left out follow M.
inline Problem AtSize(const Case& listed, int64_t m)
{
    Problem problem = listed.problem;
    problem.m = m;
    return Canonical(problem);
}

inline cubesmith_origin OriginOf(const Case& listed)
{
    return listed.intervalCount > 0 ? CUBESMITH_ORIGIN_RANGE : CUBESMITH_ORIGIN_CATALOG;
}

// Cases under a key, with those of equal keys in the catalog's order.
class CaseIndex {
public:
    // `keyOf` sets a case's key, or returns false to leave the case out.
    CaseIndex(Ordering (*compare)(const Problem&, const Problem&), bool (*keyOf)(const Case&, Problem&))
        : compare_(compare)
    {
        for (uint32_t i = 0; i < CASE_COUNT; ++i) {
            if (Problem key{}; keyOf(CASES[i], key)) {
                entries_.push_back({key, &CASES[i]});
            }
        }
        std::sort(entries_.begin(), entries_.end(), [&](const Entry& left, const Entry& right) {
            return compare_(left.key, right.key).Then(left.listed - CASES, right.listed - CASES).IsLess();
        });
    }

    // The first case under this key that `isWanted`, with its own key; or null.
    template <typename Predicate>
    const Case* Find(const Problem& key, Predicate isWanted) const
    {
        auto entry = std::partition_point(
            entries_.begin(), entries_.end(), [&](const Entry& it) { return compare_(it.key, key).IsLess(); });
        for (; entry != entries_.end() && compare_(entry->key, key).IsEqual(); ++entry) {
            if (isWanted(*entry->listed, entry->key)) {
                return entry->listed;
            }
        }
        return nullptr;
    }

private:
    struct Entry {
        Problem key;
        const Case* listed;
    };

    Ordering (*compare_)(const Problem&, const Problem&);
    std::vector<Entry> entries_;
};

inline Ordering CompareWeights(const Problem& l, const Problem& r)
{
    return CompareForms(l, r).Then(l.n, r.n).Then(l.k, r.k).Then(l.groups, r.groups);
}

// Whether a canonical problem is a size of `range`, whose top is `top`.
inline bool IsSizeOf(const Case& range, const Problem& top, const Problem& problem)
{
    if (problem.m < LowestM(range) || problem.m > top.m) {
        return false;
    }
    // Only a transposed A's pitch and the strides between matrices can follow M.
    const bool followsM = top.trans_a == 1 || layout::OutputBatch(top).Count() != 1;
    return (followsM ? Compare(AtSize(range, problem.m), problem) : CompareLayouts(top, problem)).IsEqual();
}

// The first range that holds this canonical problem, or null.
inline const Case* FindRange(const Problem& problem)
{
    static const CaseIndex ranges(CompareWeights, [](const Case& listed, Problem& key) {
        key = Canonical(listed.problem);
        return listed.intervalCount > 0;
    });
    return ranges.Find(problem, [&](const Case& range, const Problem& top) { return IsSizeOf(range, top, problem); });
}

// The first case whose plan folds its batches into this canonical problem, or null.
inline const Case* FindFoldedCase(const Problem& problem)
{
    static const CaseIndex folded(Compare, [](const Case& listed, Problem& key) {
        const Problem canonical = Canonical(listed.problem);
        const Form* form = FindForm(canonical);
        if (form == nullptr || listed.plan.blocks == 0 || listed.plan.tiling.layout.batches != 1) {
            return false;
        }
        const Sized sized(canonical, MatricesOf(canonical), *form);
        key = sized.Unbatched();
        return sized.FoldsIntoM();
    });
    return folded.Find(problem, [](const Case&, const Problem&) { return true; });
}

// The plan of the interval that holds the problem's M, fitted to it.
inline Plan FittedPlan(const Case& range, const Sized& sized)
{
    const Interval& interval = *std::partition_point(range.intervals, range.intervals + range.intervalCount,
        [&](const Interval& it) { return it.mTo < sized.shape.m; });
    Choice top{Routed(sized.shape, interval.throughUb), 0, interval.family, interval.unitFlag, interval.tiling};
    top.shape.m = interval.mTo;
    top.shape.transA = interval.transA;
    top.shape.transB = interval.transB;
    return ToPlan(Fitted(top, interval.keepsHeight, sized.shape, sized.stored, RESOURCES));
}

// Sets `plan` from the first range of batches that fold into this canonical problem, and returns it; or null.
inline const Case* FindFoldedRange(const Problem& tall, const Form& form, Plan& plan)
{
    static const CaseIndex batched(CompareWeights, [](const Case& listed, Problem& key) {
        key = Canonical(listed.problem);
        return listed.intervalCount > 0 && layout::OutputBatch(key).Count() > 1;
    });
    return batched.Find(tall, [&](const Case& range, const Problem& top) {
        const int64_t m = tall.m / static_cast<int64_t>(layout::OutputBatch(top).Count());
        if (m < LowestM(range) || m > top.m) {
            return false;
        }
        const Problem canonical = AtSize(range, m);
        const Sized sized(canonical, MatricesOf(canonical), form);
        if (!sized.FoldsIntoM() || !Compare(sized.Unbatched(), tall).IsEqual()) {
            return false;
        }
        plan = FittedPlan(range, sized);
        return true;
    });
}

// Sets `plan` and returns the case that it is from, for a problem that FindCase does not know; or null.
inline const Case* FindDeclared(const Sized& sized, const Form& form, Plan& plan)
{
    if (const Case* range = FindRange(sized.problem)) {
        plan = FittedPlan(*range, sized);
        return range;
    }
    const bool folds = sized.FoldsIntoM();
    const Problem tall = folds ? sized.Unbatched() : sized.problem;
    const Case* listed = folds ? FindCase(tall) : nullptr;
    listed = listed != nullptr ? listed : FindFoldedCase(tall);
    if (listed != nullptr) {
        plan = listed->plan;
        return listed;
    }
    if (const Case* range = folds ? FindRange(tall) : nullptr) {
        plan = FittedPlan(*range, Sized(tall, MatricesOf(tall), form));
        return range;
    }
    return FindFoldedRange(tall, form, plan);
}

// Over a case's sizes. Where another case has one of them too, a look-up may find that one's plan.
inline uint64_t LargestWorkspace(const Case& listed)
{
    uint64_t largest = listed.plan.workspaceBytes;
    for (const Case* other = CASES; other != CASES + CASE_COUNT; ++other) {
        const int64_t m = std::min(listed.problem.m, other->problem.m);
        if (m < std::max(LowestM(listed), LowestM(*other)) || !Compare(AtSize(listed, m), AtSize(*other, m)).IsEqual()) {
            continue;
        }
        largest = Max(largest, other->plan.workspaceBytes);
        for (uint32_t i = 0; i < other->intervalCount; ++i) {
            largest = Max(largest, other->intervals[i].workspaceBytes);
        }
    }
    return largest;
}

}  // namespace cubesmith::host

// Finds a case or a form by its problem.
#include <algorithm>
#include <numeric>
#include <vector>

#include "catalog.h"
#include "tensors.h"

namespace cubesmith::host {
namespace {

// By the fields that have only one spelling.
Ordering CompareSizes(const Problem& l, const Problem& r)
{
    return Ordering().Then(l.m, r.m).Then(l.n, r.n).Then(l.k, r.k).Then(l.batch_a, r.batch_a).Then(l.batch_b, r.batch_b);
}

// The table keeps the catalog's order, so that a new case changes no other line of it.
std::vector<const Case*> SortedCases()
{
    std::vector<const Case*> sorted(CASE_COUNT);
    std::iota(sorted.begin(), sorted.end(), CASES);
    std::sort(sorted.begin(), sorted.end(), [](const Case* left, const Case* right) {
        return CompareSizes(left->problem, right->problem).Then(left - CASES, right - CASES).IsLess();
    });
    return sorted;
}

}  // namespace

const Case* FindCase(const Problem& problem)
{
    static const std::vector<const Case*> sorted = SortedCases();
    auto at = std::partition_point(
        sorted.begin(), sorted.end(), [&](const Case* listed) { return CompareSizes(listed->problem, problem).IsLess(); });
    for (; at != sorted.end() && CompareSizes((*at)->problem, problem).IsEqual(); ++at) {
        if (Compare(Canonical((*at)->problem), problem).IsEqual()) {
            return *at;
        }
    }
    return nullptr;
}

const Form* FindForm(const Problem& problem)
{
    for (uint32_t i = 0; i < FORM_COUNT; ++i) {
        if (CompareForms(WithTypes(FORMS[i].problem), problem).IsEqual()) {
            return &FORMS[i];
        }
    }
    return nullptr;
}

}  // namespace cubesmith::host

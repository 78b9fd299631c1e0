// Finds a case or a form by its problem.
#include <algorithm>
#include <vector>

#include "catalog.h"
#include "tensors.h"

namespace cubesmith::host {
namespace {

struct Entry {
    Problem canonical;
    const Case* listed;
};

// The table keeps the catalog's order, so that a new case changes no other line of it.
std::vector<Entry> SortedCases()
{
    std::vector<Entry> sorted(CASE_COUNT);
    for (uint32_t i = 0; i < CASE_COUNT; ++i) {
        sorted[i] = {Canonical(CASES[i].problem), &CASES[i]};
    }
    std::sort(sorted.begin(), sorted.end(), [](const Entry& left, const Entry& right) {
        return Compare(left.canonical, right.canonical).Then(left.listed - CASES, right.listed - CASES).IsLess();
    });
    return sorted;
}

}  // namespace

const Case* FindCase(const Problem& problem)
{
    static const std::vector<Entry> sorted = SortedCases();
    const auto found = std::partition_point(
        sorted.begin(), sorted.end(), [&](const Entry& entry) { return Compare(entry.canonical, problem).IsLess(); });
    return found != sorted.end() && Compare(found->canonical, problem).IsEqual() ? found->listed : nullptr;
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

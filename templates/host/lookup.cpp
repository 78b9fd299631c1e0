// Finds a case by its problem.
#include <algorithm>
#include <cstring>
#include <vector>

#include "catalog.h"

namespace cubesmith::host {
namespace {

// The fields without the padding after them, which holds anything.
constexpr size_t PROBLEM_BYTES = offsetof(cubesmith_problem, bias) + sizeof(cubesmith_problem::bias);

int Compare(const cubesmith_problem& left, const cubesmith_problem& right)
{
    return std::memcmp(&left, &right, PROBLEM_BYTES);
}

// The table keeps the catalog's order, so that a new case changes no other line of it.
std::vector<const Case*> SortedCases()
{
    std::vector<const Case*> sorted(CASE_COUNT);
    for (uint32_t i = 0; i < CASE_COUNT; ++i) {
        sorted[i] = &CASES[i];
    }
    std::sort(sorted.begin(), sorted.end(), [](const Case* left, const Case* right) {
        const int order = Compare(left->problem, right->problem);
        return order != 0 ? order < 0 : left < right;
    });
    return sorted;
}

}  // namespace

const Case* FindCase(const cubesmith_problem& problem)
{
    static const std::vector<const Case*> sorted = SortedCases();
    const auto found = std::partition_point(sorted.begin(), sorted.end(),
        [&](const Case* listed) { return Compare(listed->problem, problem) < 0; });
    return found != sorted.end() && Compare((*found)->problem, problem) == 0 ? *found : nullptr;
}

}  // namespace cubesmith::host

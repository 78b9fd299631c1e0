// Between a framework's tensor shapes and a problem.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "problem.h"

namespace cubesmith::host {

using Sizes = std::vector<int64_t>;

// A size that a graph learns only when it runs.
constexpr int64_t UNKNOWN_SIZE = -1;

constexpr const char* SHAPE_RULE =
    "a and b need 2 to 6 axes, the same K and batches that broadcast, and the bias needs the shape [n]";

inline bool MayMatch(int64_t left, int64_t right)
{
    return left == right || left == UNKNOWN_SIZE || right == UNKNOWN_SIZE;
}

// Fills in the sizes and `bias` of a problem whose transposes are set, and returns the shape of C.
// Returns nothing if the shapes break SHAPE_RULE.
inline std::optional<Sizes> ReadShapes(
    const Sizes& a, const Sizes& b, const std::optional<Sizes>& bias, Problem& problem)
{
    const size_t rank = std::max(a.size(), b.size());
    if (std::min(a.size(), b.size()) < 2 || rank > BATCH_AXES + 2) {
        return std::nullopt;
    }
    const auto fromEnd = [](const Sizes& sizes, size_t i) { return i < sizes.size() ? sizes.rbegin()[i] : 1; };
    problem.m = fromEnd(a, problem.trans_a ? 0 : 1);
    problem.k = fromEnd(a, problem.trans_a ? 1 : 0);
    problem.n = fromEnd(b, problem.trans_b ? 1 : 0);
    problem.bias = bias.has_value();
    if (!MayMatch(problem.k, fromEnd(b, problem.trans_b ? 0 : 1)) ||
        (bias && (bias->size() != 1 || !MayMatch(bias->front(), problem.n)))) {
        return std::nullopt;
    }

    Sizes c;
    for (int i = 0; i < BATCH_AXES; ++i) {
        const int64_t ofA = fromEnd(a, BATCH_AXES + 1 - i);
        const int64_t ofB = fromEnd(b, BATCH_AXES + 1 - i);
        if (ofA != 1 && ofB != 1 && !MayMatch(ofA, ofB)) {
            return std::nullopt;
        }
        problem.batch_a[i] = ofA;
        problem.batch_b[i] = ofB;
        c.push_back(ofA == UNKNOWN_SIZE ? Broadcast(ofB, ofA) : Broadcast(ofA, ofB));
    }
    c.insert(c.end(), {problem.m, problem.n});
    return Sizes(c.end() - rank, c.end());
}

}  // namespace cubesmith::host

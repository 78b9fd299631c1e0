// Reads problems, 16 numbers each, and prints for each whether it is valid and then, unless it is not or is
// empty, the plans of the run-time rules and of the general kernel as 64-bit words.
#include <cinttypes>
#include <cstdio>
#include <cstring>

// For ToShape and ToPlan, which no header declares.
#include "host/tiling.cpp"

using namespace cubesmith::host;

static bool Read(cubesmith_problem& p)
{
    int64_t v[16];
    for (int64_t& value : v) {
        if (std::scanf("%" SCNd64, &value) != 1) {
            return false;
        }
    }
    const auto narrow = [&](int i) { return static_cast<int32_t>(v[i]); };
    p = {v[0], v[1], v[2], {v[3], v[4], v[5], v[6]}, {v[7], v[8], v[9], v[10]},
         narrow(11), narrow(12), narrow(13), narrow(14), narrow(15)};
    return true;
}

static void Print(const Plan& plan)
{
    uint64_t words[sizeof(plan.tiling) / sizeof(uint64_t)];
    std::memcpy(words, &plan.tiling, sizeof(words));
    std::printf(" %" PRIu64 " %" PRIu32 " %" PRIu64, plan.tilingKey, plan.blocks, plan.workspaceBytes);
    for (uint64_t word : words) {
        std::printf(" %" PRIu64, word);
    }
}

int main()
{
    for (cubesmith_problem problem; Read(problem); std::printf("\n")) {
        const bool valid = CheckProblem(problem) == CUBESMITH_OK;
        std::printf("%d", valid);
        if (valid && ExtentsOfC(problem).Bytes() > 0) {
            Print(ToPlan(AnalysisChoice(ToShape(problem), RESOURCES, FIGURES)));
            Print(ToPlan(GeneralChoice(ToShape(problem), RESOURCES, FIGURES)));
        }
    }
}

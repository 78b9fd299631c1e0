// Reads problems, each as its 64-bit words, and prints for each the origin and the plan that a launch would get, and the
// largest workspace of the first case.
#include "host/declared.h"
#include "host/tiling.h"
#include "print_plan.h"
#include "read_problem.h"

using namespace cubesmith::host;

int main()
{
    for (Problem given; Read(given); std::printf("\n")) {
        const Outcome outcome = MakePlan(given);
        std::printf("%d", outcome.origin);
        Print(outcome.plan);
        std::printf(" %" PRIu64, LargestWorkspace(CASES[0]));
    }
}

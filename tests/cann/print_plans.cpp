// Reads problems, each as its 64-bit words, and prints for each whether it is valid and then, unless it is not or is
// empty, the plans of the analysis, of the general kernel and, if K is not 0, of the search as 64-bit words.
#include "host/rules_bridge.h"
#include "host/tensors.h"
#include "host/validate.h"
#include "print_plan.h"
#include "read_problem.h"

using namespace cubesmith;
using namespace cubesmith::host;

int main()
{
    for (Problem problem; Read(problem); std::printf("\n")) {
        Matrices matrices;
        const bool valid = !Validate(problem, matrices);
        std::printf("%d", valid);
        if (valid && matrices.c.Elements() > 0) {
            const Shape shape = ToShape(problem, *FindForm(problem));
            const Layout stored = ToLayout(problem, matrices, shape);
            Print(ToPlan(AnalysisChoice(shape, stored, RESOURCES, FIGURES)));
            Print(ToPlan(GeneralChoice(shape, stored, RESOURCES, FIGURES)));
            if (shape.k > 0) {
                Print(ToPlan(SearchedChoice(shape, stored, RESOURCES, RATES, RESOURCES.cores)));
            }
        }
    }
}

#include "tiling.h"

#include "catalog.h"
#include "problem.h"
#include "rules.h"

namespace cubesmith::host {

cubesmith_status MakePlan(const cubesmith_problem& problem, Plan& plan, cubesmith_origin& origin)
{
    if (const Case* listed = FindCase(problem)) {
        plan = listed->plan;
        origin = CUBESMITH_ORIGIN_CATALOG;
        return CUBESMITH_OK;
    }
    if (const cubesmith_status status = CheckProblem(problem); status != CUBESMITH_OK) {
        return status;
    }
    // Asked before the sizes are, so that a problem that works at one size works at all.
    if (!ServesEverySize(problem)) {
        return CUBESMITH_NO_KERNEL;
    }
    if (ExtentsOfC(problem).Bytes() == 0) {
        plan = Plan{};
        origin = CUBESMITH_ORIGIN_EMPTY;
        return CUBESMITH_OK;
    }
    return CUBESMITH_NO_KERNEL;
}

} // namespace cubesmith::host

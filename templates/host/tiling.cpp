#include "tiling.h"

#include "catalog.h"
#include "declared.h"
#include "limits.h"
#include "rules_bridge.h"
#include "tensors.h"

namespace cubesmith::host {
namespace {

constexpr uint64_t VECTOR_CORES_PER_CUBE = 2;

// The chip's, with no more cores than the caller allows.
Resources ResourcesFor(const Problem& problem)
{
    Resources resources = RESOURCES;
    if (problem.max_cores > 0) {
        resources.cores = Min(resources.cores, problem.max_cores);
        resources.vectorCores = VECTOR_CORES_PER_CUBE * resources.cores;
    }
    return resources;
}

bool Fits(const Plan& plan, const Resources& resources)
{
    return plan.blocks <= (CoresOf(plan.tilingKey) == Cores::VECTOR ? resources.vectorCores : resources.cores);
}

}  // namespace

Outcome MakePlan(const Problem& problem)
{
    Problem canonical = problem;
    Matrices matrices;
    if (const Refusal refusal = Validate(canonical, matrices)) {
        return {refusal};
    }
    const Resources resources = ResourcesFor(canonical);
    if (const Case* listed = FindCase(canonical); listed != nullptr && Fits(listed->plan, resources)) {
        return {{}, canonical, listed->plan, OriginOf(*listed)};
    }
    // Asked before the sizes are, so that a problem that works at one size works at all.
    const Form* form = FindForm(canonical);
    if (form == nullptr) {
        return {{CUBESMITH_NO_KERNEL, "the catalog has no case with these types, transposes, bias, scales and epilogue"}};
    }
    if (matrices.c.Elements() == 0) {
        return {{}, canonical};
    }
    const Sized sized(canonical, matrices, *form);
    const Shape& shape = sized.shape;
    const Layout& stored = sized.stored;
    if (!HasLaunch(shape)) {
        return {{CUBESMITH_NO_KERNEL, "this form needs a k above 0, and the halves of a gated B on bytes or NZ fractals"}};
    }
    Plan declared{};
    if (const Case* source = FindDeclared(sized, *form, declared); source != nullptr && Fits(declared, resources)) {
        return {{}, canonical, declared, OriginOf(*source)};
    }
    if (shape.k > 0 && !FitsChip(shape, resources)) {
        return {{CUBESMITH_NO_KERNEL, "the chip's buffers are too small for this form"}};
    }
    if (Choice wanted{}; ChooseWithinLimits(shape, stored, resources, wanted)) {
        const Plan plan = ToPlan(WithSettings(wanted));
        if (CoresOf(plan.tilingKey) != Cores::NO_KERNEL) {
            return {{}, canonical, plan, CUBESMITH_ORIGIN_RULES};
        }
    }
    const Choice general = GeneralChoice(shape, stored, resources, FIGURES);
    return {{}, canonical, ToPlan(WithSettings(general)), CUBESMITH_ORIGIN_GENERAL};
}

}  // namespace cubesmith::host

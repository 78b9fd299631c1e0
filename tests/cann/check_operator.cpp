// Runs a bundle's operators as CANN would, and holds them to the direct launch. The bundle's first
// case is a dense fp16 product, and it has a kernel that splits K.
#include <cstring>
#include <random>

#include "host/catalog.h"
#include "operator_use.h"

#ifdef MATMUL_API
#include "host/cube_tiling.h"
#endif

namespace {

using namespace operator_use;

constexpr size_t SYSTEM_WORKSPACE = 16 << 20;

Problem Listed(uint32_t index)
{
    Problem problem = CUBESMITH_PROBLEM_EX_INIT;
    EXPECT(cubesmith_case_problem_ex(index, &problem) == CUBESMITH_OK);
    return problem;
}

Use ExpectTheDirectPlan(const Problem& problem)
{
    cubesmith_plan plan;
    std::vector<uint64_t> tiling(cubesmith_tiling_size() / sizeof(uint64_t));
    EXPECT(cubesmith_get_plan_ex(&problem, &plan, tiling.data(), cubesmith_tiling_size()) == CUBESMITH_OK);

    Use use = UseOf(Canonical(problem));
    EXPECT(use.Infer() && use.IsDeclared());
    for (size_t i = 0; i < use.node.outputs.size(); ++i) {
        const gert::FakeTensor& expected = use.tensors.at(use.Definition().fakeOutputs[i].fakeName);
        EXPECT(use.node.outputs[i].desc.fakeType == expected.desc.fakeType);
        EXPECT(use.node.outputs[i].shape.fakeShape.fakeSizes == expected.shape.fakeShape.fakeSizes);
    }
    use.node.platform.fakeCubeCores = problem.max_cores > 0 ? problem.max_cores : 32;
    EXPECT(use.Tile());
#ifdef MATMUL_API
    cubesmith::Tiling blocks;
    std::memcpy(&blocks, tiling.data(), sizeof blocks);
    const cubesmith::MatmulTiling direct = cubesmith::host::WithCubeTiling(plan.tiling_key, blocks);
    tiling.resize(sizeof direct / sizeof(uint64_t));
    std::memcpy(tiling.data(), &direct, sizeof direct);
#endif
    EXPECT(use.node.tilingData == tiling);
    EXPECT(use.node.tilingKey == plan.tiling_key);
    EXPECT(use.node.blocks == std::max(plan.blocks, 1U));
    EXPECT(use.node.workspace == SYSTEM_WORKSPACE + plan.workspace_bytes);
    EXPECT(use.node.scheduleMode == 1 || plan.workspace_bytes == 0);
    EXPECT(use.node.scheduleMode == (CoresOf(plan.tiling_key) == Cores::MIXED));
    return use;
}

void CheckAgainstTheDirectLaunch()
{
    std::mt19937 random(1);
    const auto size = [&](int bits) { return static_cast<int64_t>(random() % (2U << random() % bits)); };
    for (uint32_t index = 0; index < cubesmith_case_count(); ++index) {
        Problem p = Listed(index);
        ExpectTheDirectPlan(p);
        const bool isPermuted = p.lda > 0 || p.ldb > 0 || p.ldc > 0;
        for (int trial = 0; trial < 200 && !isPermuted; ++trial) {
            p.m = size(11), p.n = size(11), p.k = size(15);
            // These need a K, and with one row or column a scale's shape would not tell its kind.
            if (IsQuantised(Canonical(p)) || IsGated(p) || p.groups > 0) {
                p.m += 2, p.n = 2 * p.n + 2, p.k = 2 * p.k + 2;
            }
            for (int axis = 0; axis < 4 && p.groups == 0; ++axis) {
                const int64_t count = random() % 2 ? 1 : 1 + size(axis + 1);
                p.batch_a[axis] = random() % 4 ? count : 1;
                p.batch_b[axis] = random() % 4 ? count : 1;
            }
            p.max_cores = random() % 2 ? 0 : 1 + random() % 32;
            const Use use = ExpectTheDirectPlan(p);
            EXPECT(use.node.scheduleMode == 0 || use.node.blocks <= use.node.platform.fakeCubeCores);
        }
    }
}

// The shape that is inferred from these inputs; no axes if they are refused.
Sizes Inferred(const std::vector<Sizes>& inputs)
{
    Use use = UseOf(Canonical(Listed(0)));
    const char* const names[] = {"a", "b", "bias"};
    for (size_t i = 0; i < inputs.size(); ++i) {
        use.tensors[names[i]] = {{{inputs[i]}}, {ge::DT_FLOAT16}};
    }
    return use.Infer() ? use.node.outputs[0].shape.fakeShape.fakeSizes : Sizes{};
}

void CheckShapeInference()
{
    EXPECT(Inferred({{2, 3}, {3, 4}, {4}}) == Sizes{2, 4});
    EXPECT(Inferred({{7, 1, 2, 3}, {5, 3, 4}}) == Sizes{7, 5, 2, 4});
    EXPECT(Inferred({{1, 2, 3}, {0, 3, 4}}) == Sizes{0, 2, 4});
    EXPECT(Inferred({{-1, -1, 5, -1, -1}, {1, 6, -1, 3, 4}}) == Sizes{-1, 6, 5, -1, 4});
    EXPECT(Inferred({{-2}, {3, 4}}) == Sizes{-2});
    EXPECT(Inferred({{2, 3}, {3, 4}, {-2}}) == Sizes{2, 4});
    EXPECT(Inferred({{2, 3}, {4, 4}}).empty());
    EXPECT(Inferred({{3}, {3, 4}}).empty());
    EXPECT(Inferred({{1, 1, 1, 1, 1, 2, 3}, {3, 4}}).empty());
    EXPECT(Inferred({{2, 2, 3}, {3, 3, 4}}).empty());
    EXPECT(Inferred({{2, 3}, {3, 4}, {5}}).empty());
}

void CheckRefusals()
{
    Problem other = Listed(0);
    other.trans_a = other.trans_b = 1;
    Use use = UseOf(Canonical(other));
    EXPECT(use.Infer() && !use.Tile());

    use = UseOf(Canonical(Listed(0)));
    EXPECT(use.Infer());
    --use.node.outputs[0].shape.fakeShape.fakeSizes.back();
    EXPECT(!use.Tile());

    use.name = "CubesmithMatmulEx";
    if (ops::fakeRegistered.count(use.name) > 0) {
        EXPECT(use.Infer() && use.Tile());
        for (const auto& [name, value] : std::multimap<std::string, std::any>{{"epilogue", "gelu"},
                 {"perm_a", Perm{{1, 0}}}, {"perm_b", Perm{{0, 7}}}, {"perm_c", Perm{{0}}}, {"group_list_type", int64_t{2}}}) {
            Use bad = use;
            bad.attributes[name] = value;
            EXPECT(!bad.Infer());
        }
    }
}

// Its aclnn function is released.
void CheckTheFirstSignature()
{
    std::string names;
    const ops::OpDef& first = ops::fakeRegistered.at("CubesmithBatchMatmul");
    const auto add = [&](const auto& list) {
        std::for_each(list.begin(), list.end(), [&](const auto& item) { names += item.fakeName + " "; });
    };
    add(first.fakeInputs), add(first.fakeAttributes), add(first.fakeOutputs);
    EXPECT(names == "a b bias trans_a trans_b fp32_output hf32 c ");
}

}  // namespace

int main()
{
    CheckAgainstTheDirectLaunch();
    CheckShapeInference();
    CheckRefusals();
    CheckTheFirstSignature();
}

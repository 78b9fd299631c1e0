// Runs the operator of catalog.csv's bundle as CANN would, and holds it to the direct launch.
#include <algorithm>
#include <random>

#include "cubesmith.h"
#include "expect.h"
#include "register/op_def_registry.h"

#ifdef MATMUL_API
#include <cstring>

#include "host/cube_tiling.h"
#endif

namespace {

using Sizes = std::vector<int64_t>;
using ops::fakeRegistered;

constexpr size_t SYSTEM_WORKSPACE = 16 << 20;
constexpr ge::DataType GRAPH_TYPES[] = {ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_FLOAT};
constexpr uint64_t STREAM_K_DIGIT = 2;

gert::StorageShape Stored(const int64_t* batch, int64_t rows, int64_t cols, bool transposed)
{
    Sizes sizes(std::find_if(batch, batch + 4, [](int64_t axis) { return axis != 1; }), batch + 4);
    sizes.insert(sizes.end(), {transposed ? cols : rows, transposed ? rows : cols});
    return {{sizes}};
}

gert::FakeNode NodeOf(const cubesmith_problem& p)
{
    gert::FakeNode node{};
    node.inputs = {Stored(p.batch_a, p.m, p.k, p.trans_a), Stored(p.batch_b, p.k, p.n, p.trans_b)};
    if (p.bias) {
        node.inputs.push_back({{{p.n}}});
    }
    node.inputType = {GRAPH_TYPES[p.dtype]};
    // By name, so that an attribute that is read at another place than its own shows.
    for (const ops::OpAttrDef& attribute : fakeRegistered.fakeAttributes) {
        const std::string& name = attribute.fakeName;
        node.attributes.fakeValues.push_back((name == "trans_a" && p.trans_a) || (name == "trans_b" && p.trans_b) ||
            (name == "fp32_output" && p.dtype < CUBESMITH_FP32 && p.out_dtype == CUBESMITH_FP32) ||
            (name == "hf32" && p.dtype == CUBESMITH_HF32));
    }
    return node;
}

bool Infer(gert::FakeNode& node)
{
    gert::InferShapeContext shapes{{node}};
    gert::InferDataTypeContext types{{node}};
    return fakeRegistered.fakeInferShape(&shapes) == ge::GRAPH_SUCCESS &&
        fakeRegistered.fakeInferType(&types) == ge::GRAPH_SUCCESS;
}

bool Tile(gert::FakeNode& node)
{
    gert::TilingContext context{{node}};
    return fakeRegistered.fakeCore.fakeTile(&context) == ge::GRAPH_SUCCESS;
}

bool IsDeclared(const gert::FakeNode& node)
{
    const std::vector<ge::DataType>& outputs = fakeRegistered.fakeOutput.fakeTypes;
    for (size_t i = 0; i < outputs.size(); ++i) {
        if (fakeRegistered.fakeInputs[0].fakeTypes[i] == node.inputType.fakeType &&
            outputs[i] == node.outputType.fakeType) {
            return true;
        }
    }
    return false;
}

void ExpectTheDirectPlan(const cubesmith_problem& problem)
{
    cubesmith_plan plan;
    std::vector<uint64_t> tiling(cubesmith_tiling_size() / sizeof(uint64_t));
    EXPECT(cubesmith_get_plan(&problem, &plan, tiling.data(), cubesmith_tiling_size()) == CUBESMITH_OK);

    gert::FakeNode node = NodeOf(problem);
    EXPECT(Infer(node) && IsDeclared(node) && Tile(node));
    EXPECT(node.outputType.fakeType == GRAPH_TYPES[problem.out_dtype]);
#ifdef MATMUL_API
    cubesmith::Tiling blocks;
    std::memcpy(&blocks, tiling.data(), sizeof blocks);
    const cubesmith::MatmulTiling direct = cubesmith::host::WithCubeTiling(plan.tiling_key, blocks);
    tiling.resize(sizeof direct / sizeof(uint64_t));
    std::memcpy(tiling.data(), &direct, sizeof direct);
#endif
    EXPECT(node.tilingData == tiling);
    EXPECT(node.tilingKey == plan.tiling_key);
    EXPECT(node.blocks == std::max(plan.blocks, 1U));
    EXPECT(node.workspace == SYSTEM_WORKSPACE + plan.workspace_bytes);
    EXPECT(node.scheduleMode == (plan.tiling_key / 1000000 == STREAM_K_DIGIT));
}

void CheckAgainstTheDirectLaunch()
{
    std::mt19937 random(1);
    const auto size = [&](int bits) { return static_cast<int64_t>(random() % (2U << random() % bits)); };
    for (uint32_t index = 0; index < cubesmith_case_count(); ++index) {
        cubesmith_problem p;
        EXPECT(cubesmith_case_problem(index, &p) == CUBESMITH_OK);
        ExpectTheDirectPlan(p);
        for (int trial = 0; trial < 200; ++trial) {
            p.m = size(11), p.n = size(11), p.k = size(15);
            for (int axis = 0; axis < 4; ++axis) {
                const int64_t count = random() % 2 ? 1 : 1 + size(axis + 1);
                p.batch_a[axis] = random() % 4 ? count : 1;
                p.batch_b[axis] = random() % 4 ? count : 1;
            }
            ExpectTheDirectPlan(p);
        }
    }
}

constexpr cubesmith_problem PLAIN = {40, 50, 70, {1, 1, 1, 1}, {1, 1, 1, 1}, 0, 0, 0, 0, 0};

// The shape that is inferred from these inputs; no axes if they are refused.
Sizes Inferred(const std::vector<Sizes>& inputs)
{
    gert::FakeNode node = NodeOf(PLAIN);
    node.inputs.clear();
    for (const Sizes& sizes : inputs) {
        node.inputs.push_back({{sizes}});
    }
    return Infer(node) ? node.output.fakeShape.fakeSizes : Sizes{};
}

void CheckShapeInference()
{
    EXPECT(Inferred({{2, 3}, {3, 4}, {4}}) == Sizes{2, 4});
    EXPECT(Inferred({{7, 1, 2, 3}, {5, 3, 4}}) == Sizes{7, 5, 2, 4});
    EXPECT(Inferred({{1, 2, 3}, {0, 3, 4}}) == Sizes{0, 2, 4});
    EXPECT(Inferred({{-1, -1, 5, -1, -1}, {1, 6, -1, 3, 4}}) == Sizes{-1, 6, 5, -1, 4});
    EXPECT(Inferred({{-2}, {3, 4}}) == Sizes{-2});
    EXPECT(Inferred({{2, 3}, {4, 4}}).empty());
    EXPECT(Inferred({{3}, {3, 4}}).empty());
    EXPECT(Inferred({{1, 1, 1, 1, 1, 2, 3}, {3, 4}}).empty());
    EXPECT(Inferred({{2, 2, 3}, {3, 3, 4}}).empty());
    EXPECT(Inferred({{2, 3}, {3, 4}, {5}}).empty());
}

void CheckRefusals()
{
    cubesmith_problem other = PLAIN;
    other.trans_a = 1;
    gert::FakeNode node = NodeOf(other);
    EXPECT(Infer(node) && !Tile(node));

    node = NodeOf(PLAIN);
    EXPECT(Infer(node));
    node.output.fakeShape.fakeSizes = {40, 49};
    EXPECT(!Tile(node));

    cubesmith_problem deep = PLAIN;
    deep.k = 1 << 16;
    node = NodeOf(deep);
    EXPECT(Infer(node) && Tile(node) && node.scheduleMode == 1);
    node.platform.fakeCubeCores = node.blocks - 1;
    EXPECT(!Tile(node));
}

}  // namespace

int main()
{
    CheckAgainstTheDirectLaunch();
    CheckShapeInference();
    CheckRefusals();
}

// Turns a problem into a use of one of the bundle's operators, as a graph or an aclnn call would hold it.
#pragma once

#include <algorithm>
#include <numeric>

#include "expect.h"
#include "host/tensors.h"
#include "operator/op_host/dtypes.h"

namespace operator_use {

using namespace cubesmith::host;
using Sizes = std::vector<int64_t>;
using Perm = gert::TypedContinuousVector<int64_t>;

// Everything is given by name, so that what an operator reads at another place than its own shows.
struct Use {
    std::string name;
    std::map<std::string, gert::FakeTensor> tensors;
    std::map<std::string, std::any> attributes;
    gert::FakeNode node{};

    const ops::OpDef& Definition() const { return ops::fakeRegistered.at(name); }

    bool Infer()
    {
        node = {};
        for (const ops::OpParamDef& input : Definition().fakeInputs) {
            const auto found = tensors.find(input.fakeName);
            node.inputs.push_back(found != tensors.end() ? std::optional(found->second) : std::nullopt);
        }
        node.outputs.resize(Definition().fakeOutputs.size());
        for (const ops::OpAttrDef& attribute : Definition().fakeAttributes) {
            const auto found = attributes.find(attribute.fakeName);
            node.attributes.fakeValues.push_back(found != attributes.end() ? found->second : attribute.fakeDefault);
        }
        gert::InferShapeContext shapes{{node}};
        gert::InferDataTypeContext types{{node}};
        return Definition().fakeInferShape(&shapes) == ge::GRAPH_SUCCESS &&
            Definition().fakeInferType(&types) == ge::GRAPH_SUCCESS;
    }

    bool Tile()
    {
        gert::TilingContext context{{node}};
        return Definition().fakeCore.fakeTile(&context) == ge::GRAPH_SUCCESS;
    }

    // Whether one combination of the definition has the types and formats of all the tensors.
    bool IsDeclared() const
    {
        for (size_t i = 0; i < Definition().fakeOutputs[0].fakeTypes.size(); ++i) {
            const auto fits = [&](const ops::OpParamDef& declared) {
                const auto found = tensors.find(declared.fakeName);
                return found == tensors.end() || (declared.fakeTypes.at(i) == found->second.desc.fakeType &&
                    declared.fakeFormats.at(i) == found->second.desc.fakeFormat);
            };
            if (std::all_of(Definition().fakeInputs.begin(), Definition().fakeInputs.end(), fits) &&
                std::all_of(Definition().fakeOutputs.begin(), Definition().fakeOutputs.end(), fits)) {
                return true;
            }
        }
        return false;
    }
};

// With `rank` axes, in the order of the problem.
inline Sizes Logical(const Tensor& t, size_t rank)
{
    Sizes sizes(t.batch.at + BATCH_AXES + 2 - rank, t.batch.at + BATCH_AXES);
    sizes.insert(sizes.end(), {static_cast<int64_t>(t.rows), static_cast<int64_t>(t.columns)});
    return sizes;
}

// The logical axes of a tensor that is not dense, in the order of their strides.
inline Sizes StoredOrder(const Tensor& t, size_t rank)
{
    Sizes strides(t.strides.at + BATCH_AXES + 2 - rank, t.strides.at + BATCH_AXES);
    strides.push_back(t.pitch);
    Sizes order(rank);
    std::iota(order.begin(), order.end(), 0);
    if (t.c0 == 0 && t.pitch != t.columns) {
        std::stable_sort(order.begin(), order.end() - 1, [&](int64_t l, int64_t r) { return strides[l] > strides[r]; });
    }
    return order;
}

inline size_t RankOf(const Tensor& t, bool hasGroups)
{
    const auto isUsed = [](uint64_t axis) { return axis != 1; };
    const size_t axes = t.batch.at + BATCH_AXES - std::find_if(t.batch.at, t.batch.at + BATCH_AXES, isUsed);
    return 2 + std::max<size_t>(axes, hasGroups);
}

// `p` is canonical. Its outputs are among the tensors too, as they must be inferred.
inline Use UseOf(const Problem& p)
{
    const bool byM = p.groups > 0 && p.group_axis == CUBESMITH_GROUP_AXIS_M;
    const size_t rankA = RankOf(TensorOf(p, Role::A), false);
    const size_t rankB = RankOf(TensorOf(p, Role::B), byM);
    const size_t rankC = p.groups > 0 ? 3 - byM : std::max(rankA, rankB);
    Use use;
    const auto add = [&](const char* name, Role role, const Sizes& sizes) {
        if (const Tensor t = TensorOf(p, role); t.Exists()) {
            const ge::Format nz = WidensB(p) ? ge::FORMAT_FRACTAL_NZ_C0_32 : ge::FORMAT_FRACTAL_NZ;
            use.tensors[name] = {{{sizes}}, {cubesmith::op::GraphType(Facts(t.type).stored), t.c0 > 0 ? nz : ge::FORMAT_ND}};
        }
    };
    bool isPermuted = false;
    const auto addMatrix = [&](const char* name, Role role, size_t rank) {
        const Sizes logical = Logical(TensorOf(p, role), rank), order = StoredOrder(TensorOf(p, role), rank);
        Sizes stored(rank), inverse(rank);
        for (size_t i = 0; i < rank; ++i) {
            stored[i] = logical[order[i]];
            inverse[order[i]] = i;
        }
        add(name, role, stored);
        if (!std::is_sorted(order.begin(), order.end())) {
            isPermuted = true;
            use.attributes[std::string("perm_") + name] = Perm{role == Role::C ? order : inverse};
        }
    };
    const auto addVector = [&](const char* name, Role role, size_t rank) {
        Sizes sizes = Logical(TensorOf(p, role), rank);
        if (TensorOf(p, role).type == CUBESMITH_TYPE_E8M0) {
            sizes.back() /= 2;
            sizes.push_back(2);
        } else {
            sizes.erase(sizes.end() - 2);
        }
        add(name, role, sizes);
    };
    const bool isMx = p.scale_a == CUBESMITH_SCALE_MX;
    addMatrix("a", Role::A, rankA), addMatrix("b", Role::B, rankB), addMatrix("c", Role::C, rankC);
    addVector("bias", Role::BIAS, 2 + byM), addVector("group_list", Role::GROUP_LIST, 2);
    addVector("scale_a", Role::SCALE_A, isMx ? rankA : 2), addVector("scale_b", Role::SCALE_B, isMx ? rankB : 2 + byM);
    addVector("scale_c", Role::SCALE_C, rankC);

    const char* const epilogues[] = {"none", "relu", "swiglu", "none"};
    use.attributes.insert({{"trans_a", p.trans_a == 1}, {"trans_b", p.trans_b == 1},
        {"fp32_output", p.out_dtype == CUBESMITH_TYPE_FP32}, {"hf32", p.dtype == CUBESMITH_TYPE_HF32},
        {"epilogue", epilogues[p.epilogue]}, {"group_list_type", int64_t{p.group_list == CUBESMITH_GROUP_LIST_COUNTS}}});
    if (p.out_dtype != UsualOutput(p)) {
        use.attributes["out_dtype"] = int64_t{use.tensors["c"].desc.fakeType};
    }
    const bool isPlain = !isPermuted && !IsQuantised(p) && p.groups == 0 && p.epilogue == CUBESMITH_EPILOGUE_NONE;
    use.name = p.accumulate ? "CubesmithMatmulAdd" : use.tensors.count("scale_c") ? "CubesmithMatmulSwigluQuant"
        : isPlain ? "CubesmithBatchMatmul" : "CubesmithMatmulEx";
    return use;
}

}  // namespace operator_use

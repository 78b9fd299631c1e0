// Reads one use of an operator as a problem.
#pragma once

#include <numeric>
#include <optional>

#include "../../host/shapes.h"
#include "signature.h"

namespace cubesmith::op {

using host::Role;
using host::Sizes;

// The only size in a shape whose rank is not known yet.
constexpr int64_t UNKNOWN_RANK = -2;

inline std::optional<Sizes> SizesOf(const gert::Shape* shape)
{
    if (shape == nullptr) {
        return std::nullopt;
    }
    Sizes sizes(shape->GetDimNum());
    for (size_t i = 0; i < sizes.size(); ++i) {
        sizes[i] = shape->GetDim(i);
    }
    return sizes;
}

inline std::optional<Sizes> SizesOf(const gert::StorageShape* shape)
{
    return SizesOf(shape != nullptr ? &shape->GetOriginShape() : nullptr);
}

// Axis i of the result is axis `perm[i]` of `sizes`. An empty `perm` changes nothing.
inline Sizes Permuted(const Sizes& sizes, const Sizes& perm)
{
    Sizes permuted = sizes;
    std::transform(perm.begin(), perm.end(), permuted.begin(), [&](int64_t axis) { return sizes[axis]; });
    return permuted;
}

inline Sizes Inverse(const Sizes& perm)
{
    Sizes inverse(perm.size());
    for (size_t i = 0; i < perm.size(); ++i) {
        inverse[perm[i]] = i;
    }
    return inverse;
}

// Rows must stay contiguous, so the last axis stays last.
inline bool IsPermutation(const Sizes& perm, size_t rank)
{
    Sizes axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return perm.empty() ||
        (std::is_permutation(perm.begin(), perm.end(), axes.begin(), axes.end()) && perm.back() == axes.back());
}

inline Sizes DenseStrides(const Sizes& sizes)
{
    Sizes strides(sizes.size(), 1);
    for (size_t i = sizes.size(); i > 1; --i) {
        strides[i - 2] = host::Product(strides[i - 1], sizes[i - 1]);
    }
    return strides;
}

template <class Context>
class Node {
public:
    Node(const Signature& signature, const Context& context) : signature_(signature), context_(context) {}

    template <class T>
    const T* Find(Attribute attribute) const
    {
        const auto place = PlaceOf(signature_.attributes, attribute);
        const gert::RuntimeAttrs* attributes = context_.GetAttrs();
        return place && attributes != nullptr ? attributes->GetAttrPointer<T>(*place) : nullptr;
    }

    template <class T>
    T Value(Attribute attribute, T usual = {}) const
    {
        const T* value = Find<T>(attribute);
        return value != nullptr ? *value : usual;
    }

    Sizes List(Attribute attribute) const
    {
        const auto* list = Find<gert::TypedContinuousVector<int64_t>>(attribute);
        return list != nullptr ? Sizes(list->GetData(), list->GetData() + list->GetSize()) : Sizes{};
    }

    // Required inputs come first, so each one's place is also its index.
    std::optional<Sizes> Shape(Role role) const
    {
        const auto place = PlaceOf(signature_.inputs, role);
        if (!place) {
            return std::nullopt;
        }
        return SizesOf(IsRequired(role) ? context_.GetInputShape(*place) : context_.GetOptionalInputShape(*place));
    }

    const gert::CompileTimeTensorDesc* Desc(Role role) const
    {
        const auto place = PlaceOf(signature_.inputs, role);
        if (!place) {
            return nullptr;
        }
        return IsRequired(role) ? context_.GetInputDesc(*place) : context_.GetOptionalInputDesc(*place);
    }

    ge::DataType DataType(Role role) const
    {
        return Desc(role) != nullptr ? Desc(role)->GetDataType() : ge::DT_UNDEFINED;
    }

    // Sets what the attributes and the operator's kind tell. Returns the rule that they break, if any.
    const char* ReadAttributes(host::Problem& p) const
    {
        const char* name = Find<char>(Attribute::EPILOGUE);
        const auto epilogue = host::EpilogueNamed(name != nullptr ? name : "none");
        const auto groupList = host::GroupListOfType(Value<int64_t>(Attribute::GROUP_LIST_TYPE));
        if (!epilogue || epilogue == CUBESMITH_EPILOGUE_SWIGLU_QUANT) {
            return "epilogue must be none, relu or swiglu";
        }
        if (!groupList) {
            return "group_list_type must be 0 for running totals or 1 for counts";
        }
        p.trans_a = Value<bool>(Attribute::TRANS_A);
        p.trans_b = Value<bool>(Attribute::TRANS_B);
        p.batch_invariant = Value<bool>(Attribute::BATCH_INVARIANT);
        p.accumulate = PlaceOf(signature_.inputs, Role::C).has_value();
        p.epilogue = PlaceOf(signature_.outputs, Role::SCALE_C) ? int64_t{CUBESMITH_EPILOGUE_SWIGLU_QUANT} : *epilogue;
        p.group_list = Shape(Role::GROUP_LIST) ? *groupList : 0;
        return nullptr;
    }

    // Sets all of `p` but its types and layouts. `scale_dtype` is set already.
    host::Outputs ReadShapes(host::Problem& p) const
    {
        const auto broken = [](const char* rule) { return host::Outputs{rule, {}, {}}; };
        if (const char* rule = ReadAttributes(p)) {
            return broken(rule);
        }
        const Sizes unranked = {UNKNOWN_RANK};
        const Sizes a = Shape(Role::A).value_or(Sizes{});
        const Sizes b = Shape(Role::B).value_or(Sizes{});
        // Of the other inputs, only the group list's shape tells anything of C's.
        const auto ranked = [&](Role role) { return Shape(role) != unranked ? Shape(role) : std::nullopt; };
        const bool hasScales = Shape(Role::SCALE_A) != unranked && Shape(Role::SCALE_B) != unranked;
        if (a == unranked || b == unranked || Shape(Role::GROUP_LIST) == unranked || !hasScales) {
            return {nullptr, unranked, unranked};
        }
        const Sizes permA = List(Attribute::PERM_A);
        const Sizes permB = List(Attribute::PERM_B);
        const char* const PERM_RULE = "a perm must list each axis of its tensor once, with the last axis last";
        if (!IsPermutation(permA, a.size()) || !IsPermutation(permB, b.size())) {
            return broken(PERM_RULE);
        }
        host::Outputs outputs = host::ReadShapes({Permuted(a, permA), Permuted(b, permB), ranked(Role::BIAS),
            Shape(Role::SCALE_A), Shape(Role::SCALE_B), Shape(Role::GROUP_LIST)}, p);
        if (outputs.brokenRule == nullptr) {
            if (!IsPermutation(List(Attribute::PERM_C), outputs.c.size())) {
                return broken(PERM_RULE);
            }
            outputs.c = Permuted(outputs.c, List(Attribute::PERM_C));
        }
        return outputs;
    }

    // The tensors are contiguous, so their permutations give all their strides. `c` is as stored.
    void ReadLayouts(const Sizes& c, host::Problem& p) const
    {
        const auto read = [&](Role role, const Sizes& stored, const Sizes& perm) {
            if (!perm.empty()) {
                host::ReadStrides(role, Permuted(stored, perm), Permuted(DenseStrides(stored), perm), p);
            }
        };
        read(Role::A, *Shape(Role::A), List(Attribute::PERM_A));
        read(Role::B, *Shape(Role::B), List(Attribute::PERM_B));
        read(Role::C, c, Inverse(List(Attribute::PERM_C)));
    }

private:
    static bool IsRequired(Role role) { return role == Role::A || role == Role::B || role == Role::C; }

    const Signature& signature_;
    const Context& context_;
};

}  // namespace cubesmith::op

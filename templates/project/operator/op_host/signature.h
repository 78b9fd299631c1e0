// What an operator takes, and where.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "../../host/tensors.h"
#include "register/op_def_registry.h"

namespace cubesmith::op {

enum class Attribute {
    TRANS_A,
    TRANS_B,
    FP32_OUTPUT,
    HF32,
    OUT_DTYPE,
    EPILOGUE,
    GROUP_LIST_TYPE,
    PERM_A,
    PERM_B,
    PERM_C,
    BATCH_INVARIANT,
};

// In the order in which the operator declares them. One that has C as an input adds to it, and one
// that has scales of C as an output is swiglu_quant.
struct Signature {
    const char* name;
    std::vector<host::Role> inputs;
    std::vector<host::Role> outputs;
    std::vector<Attribute> attributes;
};

template <class T>
std::optional<size_t> PlaceOf(const std::vector<T>& list, T item)
{
    const auto found = std::find(list.begin(), list.end(), item);
    return found != list.end() ? std::optional<size_t>(found - list.begin()) : std::nullopt;
}

}  // namespace cubesmith::op

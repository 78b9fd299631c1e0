// The ways in which a kernel can read A or B: where it lies if possible, and else from a copy.
#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "../../host/shapes.h"

#ifdef CUBESMITH_CPU_REFERENCE
#include "cpu.h"
#else
#include "npu.h"
#endif

namespace cubesmith::binding {

using device::IsNz;

struct Operand {
    at::Tensor values;
    // Undefined if there are none.
    at::Tensor scales;
    host::Type type = CUBESMITH_TYPE_DEFAULT;
    bool isTransposed = false;
    bool hasMxScales = false;
    bool needsCopy = false;

    // PyTorch counts 4-bit values in pairs.
    int64_t PerItem() const { return host::Facts(type).bits == 4 ? 2 : 1; }

    host::Sizes Sizes() const
    {
        host::Sizes sizes = values.sizes().vec();
        if (!sizes.empty()) {
            sizes.back() *= PerItem();
        }
        return sizes;
    }

    host::Sizes Strides() const
    {
        host::Sizes strides = values.strides().vec();
        for (size_t axis = 0; axis + 1 < strides.size(); ++axis) {
            strides[axis] *= PerItem();
        }
        return strides;
    }

    // The same memory, read with the last two axes exchanged.
    Operand Flipped() const
    {
        Operand flipped = *this;
        flipped.values = values.transpose(-1, -2);
        flipped.isTransposed = !isTransposed;
        if (hasMxScales && scales.dim() >= 3) {
            flipped.scales = scales.transpose(-2, -3);
        }
        return flipped;
    }
};

// Best first. A copy is last, and is only described here.
inline std::vector<Operand> WaysToRead(const Operand& given)
{
    if (given.values.dim() < 2) {
        return {given};
    }
    std::vector<Operand> ways;
    for (const Operand& view : {given, given.Flipped()}) {
        if (view.values.size(-1) <= 1 || view.values.stride(-1) == 1) {
            ways.push_back(view);
        }
    }
    // A copy would undo NZ, and would pair 4-bit values along another axis.
    if (!IsNz(given.values) && (given.PerItem() == 1 || given.values.stride(-1) == 1)) {
        ways.push_back(given);
        ways.back().needsCopy = true;
    }
    return ways;
}

// The axes in which the kernel reads each matrix of an NZ B.
inline host::Sizes FractalsOf(const Operand& b, const host::Problem& problem)
{
    const host::Tensor expected = host::TensorOf(problem, host::Role::B);
    const int64_t c0 = expected.c0;
    const int64_t blocks = (static_cast<int64_t>(expected.columns) + c0 - 1) / c0;
    return {blocks, static_cast<int64_t>(expected.PaddedRows() / host::NZ_ROWS), host::NZ_ROWS, c0 / b.PerItem()};
}

// Whether an NZ tensor is the whole of its storage, in those axes.
inline bool FillsItsBlocks(const Operand& b, const host::Problem& problem)
{
    return b.values.is_contiguous() && b.values.storage_offset() == 0 && device::HasFractals(b.values, FractalsOf(b, problem));
}

}  // namespace cubesmith::binding

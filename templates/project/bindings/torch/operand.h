// The ways in which a kernel can read A or B: where it lies if possible, and else from a copy.
#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "../../host/shapes.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"

namespace cubesmith::binding {

// The runtime's numbers of formats. torch_npu's copy of its header lacks the last.
constexpr int64_t FORMAT_NCHW = 0;
constexpr int64_t FORMAT_ND = 2;
constexpr int64_t FORMAT_NCDHW = 30;
constexpr int64_t FORMAT_NZ = 29;
constexpr int64_t FORMAT_NZ_16_WIDE = 50;

inline bool IsNz(const at::Tensor& tensor)
{
    const int64_t format = at_npu::native::get_npu_format(tensor);
    return format == FORMAT_NZ || format == FORMAT_NZ_16_WIDE;
}

// A tensor in a private format has the strides of a row-major one, but not its layout.
inline const at::Tensor& RowMajor(const at::Tensor& tensor)
{
    const int64_t format = at_npu::native::get_npu_format(tensor);
    TORCH_CHECK(format == FORMAT_ND || format == FORMAT_NCHW || format == FORMAT_NCDHW,
        "cubesmith: a tensor is in NPU format ", format, "; convert it to ND with torch_npu.npu_format_cast");
    return tensor;
}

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

// Whether an NZ tensor is the whole of its storage, in the blocks that the kernel reads.
inline bool FillsItsBlocks(const Operand& b, const host::Tensor& expected)
{
    const int64_t c0 = expected.c0;
    const int64_t blocks = (static_cast<int64_t>(expected.columns) + c0 - 1) / c0;
    const host::Sizes fractals = {
        blocks, static_cast<int64_t>(expected.PaddedRows() / host::NZ_ROWS), host::NZ_ROWS, c0 / b.PerItem()};
    const host::Sizes stored = at_npu::native::get_npu_storage_sizes(b.values);
    return b.values.is_contiguous() && b.values.storage_offset() == 0 && stored.size() >= fractals.size() &&
        std::equal(fractals.rbegin(), fractals.rend(), stored.rbegin());
}

}  // namespace cubesmith::binding

// The tensors of a problem, and where each element lies.
#pragma once

#include <cstdint>

#include "problem.h"
#include "rules.h"

namespace cubesmith::host {

// Numbered as cubesmith_tensor is.
enum class Role { A, B, BIAS, C, SCALE_A, SCALE_B, SCALE_C, GROUP_LIST };

inline constexpr Role ROLES[] = {
    Role::A, Role::B, Role::BIAS, Role::C, Role::SCALE_A, Role::SCALE_B, Role::SCALE_C, Role::GROUP_LIST};

// Rows of an NZ matrix are padded to a multiple of this.
constexpr uint64_t NZ_ROWS = 16;
constexpr uint64_t NZ_BLOCK_BITS = 256;

// Sizes saturate, so that one that is too large stays so.
inline uint64_t Product(uint64_t a, uint64_t b)
{
    uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

inline uint64_t Sum(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

inline uint64_t BytesOf(Type type, uint64_t elements)
{
    return Sum(Product(elements, Facts(type).bits), 7) / 8;
}

// Counts or strides of the batch axes, outermost first.
struct Axes {
    uint64_t at[BATCH_AXES];

    uint64_t Count() const { return Product(Product(at[0], at[1]), Product(at[2], at[3])); }
};

// A batch of matrices. A vector is a matrix of one row, and an absent tensor has no rows.
struct Tensor {
    Type type;
    // Its own axes, before any broadcast. Groups are an axis too.
    Axes batch;
    // As stored, so after any transpose.
    uint64_t rows;
    uint64_t columns;
    // Elements between rows; 0 for NZ.
    uint64_t pitch;
    // Columns in an NZ block; 0 for ND.
    uint64_t c0;
    // 0 along an axis of 1.
    Axes strides;

    bool Exists() const { return type != CUBESMITH_TYPE_DEFAULT; }

    uint64_t Elements() const { return Product(batch.Count(), Product(rows, columns)); }

    uint64_t PaddedRows() const { return (rows + NZ_ROWS - 1) / NZ_ROWS * NZ_ROWS; }

    // The stride at which matrices follow one another.
    uint64_t PackedStride() const { return c0 == 0 ? rows * pitch : PaddedRows() * ((columns + c0 - 1) / c0 * c0); }

    Axes PackedStrides() const
    {
        Axes packed{};
        uint64_t inside = PackedStride();
        for (int axis = BATCH_AXES - 1; axis >= 0; --axis) {
            packed.at[axis] = batch.at[axis] == 1 ? 0 : inside;
            inside = Product(inside, batch.at[axis]);
        }
        return packed;
    }

    // From its first byte to its last, gaps and padding included.
    uint64_t SpanBytes() const
    {
        if (Elements() == 0) {
            return 0;
        }
        uint64_t span = c0 == 0 ? (rows - 1) * pitch + columns : PackedStride();
        for (int axis = 0; axis < BATCH_AXES; ++axis) {
            span = Sum(span, Product(batch.at[axis] - 1, strides.at[axis]));
        }
        return BytesOf(type, span);
    }

    // Elements from the tensor's start to one of its values.
    uint64_t Offset(uint64_t matrix, uint64_t row, uint64_t column) const
    {
        uint64_t offset = c0 == 0 ? row * pitch + column : (column / c0 * PaddedRows() + row) * c0 + column % c0;
        for (int axis = BATCH_AXES - 1; matrix > 0; --axis) {
            offset += matrix % batch.at[axis] * strides.at[axis];
            matrix /= batch.at[axis];
        }
        return offset;
    }
};

namespace layout {

constexpr Axes ONE_MATRIX = {{1, 1, 1, 1}};

inline Axes AxesOf(const int64_t (&given)[BATCH_AXES])
{
    Axes axes{};
    for (int axis = 0; axis < BATCH_AXES; ++axis) {
        axes.at[axis] = given[axis];
    }
    return axes;
}

// The groups as an axis if they lie along `axis`, and else `batch`.
inline Axes Grouped(const Problem& p, cubesmith_group_axis axis, const Axes& batch)
{
    return p.groups > 0 && p.group_axis == axis ? Axes{{1, 1, 1, static_cast<uint64_t>(p.groups)}} : batch;
}

inline Axes OutputBatch(const Problem& p)
{
    Axes batch{};
    for (int axis = 0; axis < BATCH_AXES; ++axis) {
        batch.at[axis] = Broadcast(p.batch_a[axis], p.batch_b[axis]);
    }
    return batch;
}

inline Tensor Dense(Type type, const Axes& batch, uint64_t rows, uint64_t columns)
{
    Tensor tensor{type, batch, rows, columns, columns, 0, {}};
    tensor.strides = tensor.PackedStrides();
    return tensor;
}

// Stored [lines, k], or else [k, lines].
inline Tensor Operand(Type type, const Axes& batch, uint64_t lines, uint64_t k, bool kIsContiguous)
{
    return kIsContiguous ? Dense(type, batch, lines, k) : Dense(type, batch, k, lines);
}

inline Tensor MxScales(const Axes& batch, uint64_t lines, uint64_t k, bool kIsContiguous)
{
    const Tensor pairs = Operand(CUBESMITH_TYPE_E8M0, batch, lines, (k + MX_PAIR - 1) / MX_PAIR, kIsContiguous);
    return Dense(pairs.type, batch, pairs.rows, 2 * pairs.columns);
}

inline Tensor Spaced(Tensor tensor, int64_t pitch, int64_t hasStrides, const int64_t (&strides)[BATCH_AXES])
{
    tensor.pitch = pitch > 0 ? pitch : tensor.pitch;
    tensor.strides = tensor.PackedStrides();
    for (int axis = 0; hasStrides == 1 && axis < BATCH_AXES; ++axis) {
        tensor.strides.at[axis] = tensor.batch.at[axis] == 1 ? 0 : strides[axis];
    }
    return tensor;
}

inline Tensor Weights(const Problem& p)
{
    Tensor b = Operand(p.dtype_b, Grouped(p, CUBESMITH_GROUP_AXIS_M, AxesOf(p.batch_b)), p.n, p.k, p.trans_b == 1);
    if (p.format_b == CUBESMITH_FORMAT_ND) {
        return Spaced(b, p.ldb, p.has_stride_b, p.stride_b);
    }
    // Weights that are widened have the blocks of the type that they become.
    b.c0 = NZ_BLOCK_BITS / Facts(p.dtype).bits;
    b.pitch = 0;
    b.strides = b.PackedStrides();
    return b;
}

}  // namespace layout

// `p` has its types, and no size above MAX_EXTENT.
inline Tensor TensorOf(const Problem& p, Role role)
{
    using namespace layout;
    const Axes perGroup = Grouped(p, CUBESMITH_GROUP_AXIS_M, ONE_MATRIX);
    switch (role) {
        case Role::A:
            return Spaced(
                Operand(p.dtype, AxesOf(p.batch_a), p.m, p.k, p.trans_a == 0), p.lda, p.has_stride_a, p.stride_a);
        case Role::B:
            return Weights(p);
        case Role::BIAS:
            return p.bias == 1 ? Dense(p.bias_dtype, perGroup, 1, p.n) : Tensor{};
        case Role::C: {
            const Axes batch = Grouped(p, CUBESMITH_GROUP_AXIS_K, OutputBatch(p));
            return Spaced(Dense(p.out_dtype, batch, p.m, IsGated(p) ? p.n / 2 : p.n), p.ldc, p.has_stride_c, p.stride_c);
        }
        case Role::SCALE_A:
            if (p.scale_a == CUBESMITH_SCALE_NONE) {
                return {};
            }
            return p.scale_a == CUBESMITH_SCALE_MX
                ? MxScales(AxesOf(p.batch_a), p.m, p.k, p.trans_a == 0)
                : Dense(CUBESMITH_TYPE_FP32, ONE_MATRIX, 1, p.scale_a == CUBESMITH_SCALE_TENSOR ? 1 : p.m);
        case Role::SCALE_B:
            if (p.scale_b == CUBESMITH_SCALE_NONE) {
                return {};
            }
            return p.scale_b == CUBESMITH_SCALE_MX
                ? MxScales(Weights(p).batch, p.n, p.k, p.trans_b == 1)
                : Dense(p.scale_dtype, perGroup, 1, p.scale_b == CUBESMITH_SCALE_TENSOR ? 1 : p.n);
        case Role::SCALE_C:
            if (p.epilogue != CUBESMITH_EPILOGUE_SWIGLU_QUANT) {
                return {};
            }
            return p.scale_a == CUBESMITH_SCALE_MX ? MxScales(OutputBatch(p), p.m, p.n / 2, true)
                                                   : Dense(CUBESMITH_TYPE_FP32, OutputBatch(p), 1, p.m);
        case Role::GROUP_LIST:
            return p.groups > 0 ? Dense(CUBESMITH_TYPE_INT64, ONE_MATRIX, 1, p.groups) : Tensor{};
    }
    return {};
}

// The tensors that have pitches and strides. Every look-up needs them several times.
struct Matrices {
    Tensor a;
    Tensor b;
    Tensor c;
};

inline Matrices MatricesOf(const Problem& p)
{
    return {TensorOf(p, Role::A), TensorOf(p, Role::B), TensorOf(p, Role::C)};
}

// Writes out every default of a valid problem that has its types.
inline void SpellOut(Problem& p, const Matrices& matrices)
{
    const auto spell = [](const Tensor& tensor, int64_t& pitch, int64_t& hasStrides, int64_t (&strides)[BATCH_AXES]) {
        if (tensor.c0 == 0) {
            pitch = tensor.pitch;
            hasStrides = 1;
            for (int axis = 0; axis < BATCH_AXES; ++axis) {
                strides[axis] = tensor.strides.at[axis];
            }
        }
    };
    spell(matrices.a, p.lda, p.has_stride_a, p.stride_a);
    spell(matrices.b, p.ldb, p.has_stride_b, p.stride_b);
    spell(matrices.c, p.ldc, p.has_stride_c, p.stride_c);
    if (p.bias == 1) {
        p.bias_dtype = Facts(p.bias_dtype).stored;
    }
}

// A valid problem with every default written out, so that it equals any other spelling of itself.
inline Problem Canonical(const Problem& given)
{
    Problem p = WithTypes(given);
    SpellOut(p, MatricesOf(p));
    return p;
}

}  // namespace cubesmith::host

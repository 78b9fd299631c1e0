// Inputs whose product is known exactly, and the check of every element of C against it.
//
// Values are small integers, so fp32 sums are exact in any order and C can be compared bit for bit.
// Each row of A and each column of B is one of a few vectors, picked by a hash of its place. So the
// reference is a small table of dot products, however large the problem is.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "../host/versions.h"

namespace cubesmith::runner {

// The bits of an integer in `dtype`, rounded to nearest even. It must be within the type's range.
inline uint32_t Encode(int32_t value, int32_t dtype)
{
    const float exact = static_cast<float>(value);
    uint32_t bits = 0;
    std::memcpy(&bits, &exact, sizeof(bits));
    const auto rounded = [](uint32_t wide, int dropped) {
        return (wide + (1U << (dropped - 1)) - 1 + ((wide >> dropped) & 1)) >> dropped;
    };
    if (dtype == CUBESMITH_BF16) {
        return rounded(bits, 16);
    }
    if (dtype == CUBESMITH_FP16 && value != 0) {
        constexpr uint32_t EXPONENT_BIAS_GAP = (127 - 15) << 23;
        return (bits >> 31 << 15) | rounded((bits & 0x7FFFFFFF) - EXPONENT_BIAS_GAP, 13);
    }
    return bits;
}

class Reference {
public:
    explicit Reference(const cubesmith_problem& problem)
        : p_(problem), a_(Vectors(SALT_A)), b_(Vectors(SALT_B)), dots_(VECTORS * VECTORS)
    {
    }

    std::vector<uint8_t> A() const
    {
        return Operand(a_, SALT_A, Count(p_.batch_a), p_.m, p_.trans_a == 0);
    }

    std::vector<uint8_t> B() const
    {
        return Operand(b_, SALT_B, Count(p_.batch_b), p_.n, p_.trans_b == 1);
    }

    std::vector<uint8_t> Bias() const
    {
        const size_t width = host::ElementBytes(host::FIRST_TYPE + p_.out_dtype);
        std::vector<uint8_t> bytes(p_.bias * p_.n * width);
        for (size_t col = 0; col * width < bytes.size(); ++col) {
            const uint32_t bits = Encode(BiasAt(col), p_.out_dtype);
            std::memcpy(&bytes[col * width], &bits, width);
        }
        return bytes;
    }

    // Describes the first wrong element of `c`, if there is one.
    std::optional<std::string> FirstError(const uint8_t* c)
    {
        const host::Axes batches = host::layout::OutputBatch(host::Extended(p_));
        int64_t axes[host::BATCH_AXES];
        std::copy_n(batches.at, host::BATCH_AXES, axes);
        const size_t width = host::ElementBytes(host::FIRST_TYPE + p_.out_dtype);
        const uint32_t negativeZero = 1U << (8 * width - 1);
        for (int64_t batch = 0; batch < Count(axes); ++batch) {
            const int64_t firstRow = SourceBatch(p_.batch_a, axes, batch) * p_.m;
            const int64_t firstCol = SourceBatch(p_.batch_b, axes, batch) * p_.n;
            for (int64_t row = 0; row < p_.m; ++row) {
                for (int64_t col = 0; col < p_.n; ++col, c += width) {
                    const int32_t sum = Dot(Pick(SALT_A, firstRow + row), Pick(SALT_B, firstCol + col)) + BiasAt(col);
                    uint32_t bits = 0;
                    std::memcpy(&bits, c, width);
                    if (bits != Encode(sum, p_.out_dtype) && !(sum == 0 && bits == negativeZero)) {
                        return "C[" + std::to_string(batch) + ", " + std::to_string(row) + ", " +
                            std::to_string(col) + "] is not " + std::to_string(sum);
                    }
                }
            }
        }
        return std::nullopt;
    }

private:
    static constexpr size_t VECTORS = 61;
    enum Salt : uint64_t { SALT_A = 1, SALT_B = 2, SALT_BIAS = 3 };

    static uint64_t Hash(Salt salt, uint64_t index)
    {
        constexpr uint64_t ODD = 0x9E3779B97F4A7C15;
        const uint64_t mixed = (index * 4 + salt) * ODD;
        return ((mixed ^ (mixed >> 32)) * ODD) >> 32;
    }

    static size_t Pick(Salt salt, int64_t line)
    {
        return Hash(salt, ~static_cast<uint64_t>(line)) % VECTORS;
    }

    static int64_t Count(const int64_t* batch)
    {
        return batch[0] * batch[1] * batch[2] * batch[3];
    }

    // Which of an operand's matrices serves matrix `index` of the output.
    static int64_t SourceBatch(const int64_t* own, const int64_t* output, int64_t index)
    {
        int64_t source = 0;
        int64_t stride = 1;
        for (int axis = host::BATCH_AXES - 1; axis >= 0; --axis) {
            source += index % output[axis] % own[axis] * stride;
            index /= output[axis];
            stride *= own[axis];
        }
        return source;
    }

    std::vector<int8_t> Vectors(Salt salt) const
    {
        std::vector<int8_t> values(VECTORS * p_.k);
        for (size_t i = 0; i < values.size(); ++i) {
            values[i] = static_cast<int8_t>(static_cast<int>(Hash(salt, i) % 3) - 1);
        }
        return values;
    }

    int32_t BiasAt(int64_t col) const
    {
        return p_.bias * (static_cast<int32_t>(Hash(SALT_BIAS, col) % 17) - 8);
    }

    // `lines` rows of A or columns of B a batch, stored [lines, k] or else [k, lines].
    std::vector<uint8_t> Operand(
        const std::vector<int8_t>& vectors, Salt salt, int64_t batches, int64_t lines, bool kIsInner) const
    {
        const size_t width = host::ElementBytes(host::FIRST_TYPE + p_.dtype);
        const uint32_t encoded[] = {Encode(-1, p_.dtype), 0, Encode(1, p_.dtype)};
        std::vector<uint8_t> bytes(batches * lines * p_.k * width);
        for (int64_t line = 0; line < batches * lines; ++line) {
            const size_t source = Pick(salt, line) * p_.k;
            const int64_t first = kIsInner ? line * p_.k : line / lines * lines * p_.k + line % lines;
            for (int64_t i = 0; i < p_.k; ++i) {
                const int64_t element = first + (kIsInner ? i : i * lines);
                std::memcpy(&bytes[element * width], &encoded[vectors[source + i] + 1], width);
            }
        }
        return bytes;
    }

    int32_t Dot(size_t row, size_t col)
    {
        std::optional<int32_t>& dot = dots_[row * VECTORS + col];
        if (!dot) {
            const auto a = a_.begin() + row * p_.k;
            dot = std::inner_product(a, a + p_.k, b_.begin() + col * p_.k, 0);
        }
        return *dot;
    }

    cubesmith_problem p_;
    std::vector<int8_t> a_;
    std::vector<int8_t> b_;
    std::vector<std::optional<int32_t>> dots_;
};

}  // namespace cubesmith::runner

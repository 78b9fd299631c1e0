// What each row of C must be, before it is quantised or rounded.
#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "../host/steps.h"
#include "inputs.h"

namespace cubesmith::runner {

// Only SwiGLU is not exact, and gives more than one value.
struct Interval {
    double least;
    double most;
};

// Rows of one matrix of C, and the matrices and the stretch of K that make them.
struct Part {
    uint64_t matrixA, matrixB, matrixC;
    // Whose bias and scales apply.
    uint64_t group;
    uint64_t firstRow, endRow;
    uint64_t firstK, endK;
};

class Reference {
public:
    Reference(const host::Problem& problem, const Inputs& inputs)
        : p_(problem), steps_(host::StepsOf(problem)), inputs_(inputs)
    {
    }

    uint64_t PartCount() const
    {
        return p_.groups > 0 ? p_.groups : inputs_.images[host::Role::C].tensor.batch.Count();
    }

    Part PartAt(uint64_t index) const
    {
        const uint64_t m = p_.m;
        const uint64_t k = p_.k;
        if (p_.groups == 0) {
            return {Source(p_.batch_a, index), Source(p_.batch_b, index), index, 0, 0, m, 0, k};
        }
        const uint64_t first = index > 0 ? inputs_.groupEnds[index - 1] : 0;
        const uint64_t end = inputs_.groupEnds[index];
        return p_.group_axis == CUBESMITH_GROUP_AXIS_M ? Part{0, index, 0, index, first, end, 0, k}
                                                       : Part{0, 0, index, 0, 0, m, first, end};
    }

    // After `launches` launches, which matters where each adds to C.
    std::vector<double> ExactRow(const Part& part, uint64_t row, uint64_t launches)
    {
        const Image& c = inputs_.images[host::Role::C];
        std::vector<double> values(c.tensor.columns);
        for (uint64_t column = 0; column < values.size(); ++column) {
            double value = Scaled(part, row, column);
            if (steps_.swiglu) {
                value = value / (1 + std::exp(-value)) * Scaled(part, row, values.size() + column);
            }
            if (steps_.addToOutput) {
                value = value * launches + c.Value({part.matrixC, row, column});
            }
            values[column] = value;
        }
        return values;
    }

    // The same, with what a kernel may be off by on drawn inputs.
    std::vector<Interval> Row(const Part& part, uint64_t row, uint64_t launches)
    {
        std::vector<Interval> allowed;
        for (const double value : ExactRow(part, row, launches)) {
            const double slack = steps_.swiglu ? SWIGLU_ERROR * std::fabs(value) + UNDERFLOW_ERROR : 0;
            allowed.push_back({value - slack, value + slack});
        }
        return allowed;
    }

private:
    static constexpr double SWIGLU_ERROR = 0x1p-16;
    // exp overflows in fp32 where silu is smaller than this.
    static constexpr double UNDERFLOW_ERROR = 0x1p-90;
    static constexpr size_t MOST_KEPT_DOTS = 1 << 20;

    // Which of an operand's matrices serves matrix `index` of the output.
    uint64_t Source(const int64_t (&own)[host::BATCH_AXES], uint64_t index) const
    {
        const host::Axes& output = inputs_.images[host::Role::C].tensor.batch;
        uint64_t source = 0;
        uint64_t stride = 1;
        for (int axis = host::BATCH_AXES - 1; axis >= 0; --axis) {
            source += index % output.at[axis] % own[axis] * stride;
            index /= output.at[axis];
            stride *= own[axis];
        }
        return source;
    }

    double Dot(const Part& part, uint64_t row, uint64_t column)
    {
        const size_t a = inputs_.a.VectorOf(part.matrixA, row);
        const size_t b = inputs_.b.VectorOf(part.matrixB, column);
        const size_t pairs = inputs_.a.Vectors().size() * inputs_.b.Vectors().size();
        if (dots_.empty() || keptFirstK_ != part.firstK || keptEndK_ != part.endK) {
            dots_.assign(std::min(pairs, MOST_KEPT_DOTS), NAN);
            keptFirstK_ = part.firstK;
            keptEndK_ = part.endK;
        }
        double notKept = NAN;
        double& dot = pairs <= MOST_KEPT_DOTS ? dots_[a * inputs_.b.Vectors().size() + b] : notKept;
        if (std::isnan(dot)) {
            const float* left = inputs_.a.Vectors()[a].data();
            const float* right = inputs_.b.Vectors()[b].data();
            dot = std::inner_product(left + part.firstK, left + part.endK, right + part.firstK, 0.0);
        }
        return dot;
    }

    // An element of the product, after the steps that take one column at a time.
    double Scaled(const Part& part, uint64_t row, uint64_t column)
    {
        using host::Role;
        // A scale for the whole tensor has one column.
        const auto place = [&](Role role, uint64_t matrix, uint64_t index) {
            return Place{matrix, 0, index % inputs_.images[role].tensor.columns};
        };
        const auto at = [&](Role role, uint64_t matrix, uint64_t index) {
            return inputs_.images[role].Value(place(role, matrix, index));
        };
        double value = Dot(part, row, column);
        if (steps_.startFromBias) {
            value += at(Role::BIAS, part.group, column);
        }
        if (steps_.reluOfSum) {
            value = std::max(value, 0.0);
        }
        if (steps_.scaleInFixpipe || steps_.scaleByB) {
            const double ofA = p_.scale_a != CUBESMITH_SCALE_NONE ? at(Role::SCALE_A, 0, row) : 1;
            const double scale = at(Role::SCALE_B, part.group, column) * ofA;
            value *= steps_.scaleInFixpipe ? CutScale(static_cast<float>(scale)) : scale;
        }
        if (steps_.scaleInFixpipe && p_.out_dtype == CUBESMITH_TYPE_INT8) {
            const uint64_t word = inputs_.images[Role::SCALE_B].Bits(place(Role::SCALE_B, part.group, column));
            value = Requantise(static_cast<float>(value), word);
        }
        if (steps_.addBias) {
            value += at(Role::BIAS, part.group, column);
        }
        return steps_.relu ? std::max(value, 0.0) : value;
    }

    host::Problem p_;
    host::Steps steps_;
    const Inputs& inputs_;
    // For each pair of vectors over one stretch of K; NaN until it is needed.
    std::vector<double> dots_;
    uint64_t keptFirstK_ = 0;
    uint64_t keptEndK_ = 0;
};

}  // namespace cubesmith::runner

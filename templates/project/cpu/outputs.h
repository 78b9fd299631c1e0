// Quantises, rounds and stores the rows of C, and touches no byte between them.
#pragma once

#include <cstring>
#include <vector>

#include "../runner/image.h"

namespace cubesmith::cpu {

class Outputs {
public:
    // `problem` is canonical.
    Outputs(const host::Problem& problem, const cubesmith_tensors& tensors)
        : c_{host::TensorOf(problem, host::Role::C), tensors.c},
          scales_{host::TensorOf(problem, host::Role::SCALE_C), tensors.scale_c}
    {
    }

    void StoreRow(uint64_t matrix, uint64_t row, std::vector<double> values) const
    {
        if (scales_.tensor.type == CUBESMITH_TYPE_E8M0) {
            ScaleByGroups(matrix, row, values);
        } else if (scales_.tensor.Exists()) {
            ScaleByRow(matrix, row, values);
        }
        for (uint64_t column = 0; column < values.size(); ++column) {
            c_.Store({matrix, row, column}, runner::Round(values[column], c_.tensor.type));
        }
    }

private:
    struct Output {
        host::Tensor tensor;
        void* address;

        void Store(const runner::Place& place, double value) const
        {
            const uint64_t bits = runner::Encode(value, tensor.type);
            const uint64_t bytes = host::ElementBytes(tensor.type);
            const uint64_t offset = tensor.Offset(place.matrix, place.row, place.column) * bytes;
            std::memcpy(static_cast<uint8_t*>(address) + offset, &bits, bytes);
        }
    };

    static double LargestSize(const double* first, const double* end)
    {
        double largest = 0;
        std::for_each(first, end, [&](double value) { largest = std::isnan(value) ? value : std::max(largest, std::fabs(value)); });
        return largest;
    }

    // Each stores the scales, and divides `values` by them.
    void ScaleByRow(uint64_t matrix, uint64_t row, std::vector<double>& values) const
    {
        const double largest = LargestSize(values.data(), values.data() + values.size());
        const double scale = runner::FP32.Round(largest / runner::INT8_LARGEST);
        scales_.Store({matrix, 0, row}, scale);
        for (double& value : values) {
            value = scale > 0 ? value / scale : 0;
        }
    }

    void ScaleByGroups(uint64_t matrix, uint64_t row, std::vector<double>& values) const
    {
        for (double& value : values) {
            value = runner::BF16.Round(value);
        }
        for (uint64_t group = 0; group < scales_.tensor.columns; ++group) {
            double* first = values.data() + std::min<uint64_t>(group * runner::MX_GROUP, values.size());
            double* end = values.data() + std::min<uint64_t>((group + 1) * runner::MX_GROUP, values.size());
            const double scale = runner::MxScaleFor(LargestSize(first, end), c_.tensor.type);
            scales_.Store({matrix, row, group}, scale);
            std::for_each(first, end, [&](double& value) { value /= scale; });
        }
    }

    Output c_;
    Output scales_;
};

}  // namespace cubesmith::cpu

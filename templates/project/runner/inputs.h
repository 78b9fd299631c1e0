// What every tensor of a case holds at its first launch.
#pragma once

#include <cstdint>
#include <vector>

#include "operand.h"

namespace cubesmith::runner {

class Inputs {
public:
    // `problem` is canonical. `counts` has a size for each group, or is null for an even split.
    Inputs(const host::Problem& problem, const uint64_t* counts)
        : images(Blank(problem)), a(host::Role::A, images[host::Role::A], images[host::Role::SCALE_A], !problem.trans_a),
          b(host::Role::B, images[host::Role::B], images[host::Role::SCALE_B], problem.trans_b)
    {
        using host::Role;
        FillIntegers(Role::BIAS);
        if (problem.accumulate == 1) {
            FillIntegers(Role::C);
        }
        if (host::HasPlainScale(problem)) {
            FillScales(Role::SCALE_A, false);
            FillScales(Role::SCALE_B, problem.out_dtype == CUBESMITH_TYPE_INT8);
        }
        FillGroupList(problem, counts);
    }

    Inputs(const Inputs&) = delete;
    Inputs& operator=(const Inputs&) = delete;

    // What a packed scale adds to an 8-bit output.
    static int64_t OffsetAt(const Place& place) { return Draw(host::Role::SCALE_C, place.matrix + place.column, 9) - 4; }

    ByRole<Image> images;
    Operand a;
    Operand b;
    // Where each group ends.
    std::vector<uint64_t> groupEnds;

private:
    static ByRole<Image> Blank(const host::Problem& problem)
    {
        ByRole<Image> blank;
        for (const host::Role role : host::ROLES) {
            const host::Tensor tensor = host::TensorOf(problem, role);
            const bool isOutput = std::count(std::begin(OUTPUTS), std::end(OUTPUTS), role) > 0;
            blank[role] = Image(tensor, isOutput && tensor.Exists() ? GUARD_BYTES : 0);
        }
        return blank;
    }

    template <class BitsAt>
    void Fill(host::Role role, const BitsAt& bitsAt)
    {
        const host::Tensor& tensor = images[role].tensor;
        for (uint64_t i = 0; i < tensor.Elements(); ++i) {
            const Place place = {i / tensor.columns / tensor.rows, i / tensor.columns % tensor.rows, i % tensor.columns};
            images[role].SetBits(place, bitsAt(i, place));
        }
    }

    void FillIntegers(host::Role role)
    {
        Fill(role, [&](uint64_t i, const Place&) { return Encode(Draw(role, i, 17) - 8.0, images[role].tensor.type); });
    }

    // Powers of two, which leave a sum exact in whatever order they are applied.
    void FillScales(host::Role role, bool forInt8)
    {
        const host::Type type = images[role].tensor.type;
        Fill(role, [&](uint64_t i, const Place& place) {
            constexpr double SCALES[] = {0.125, 0.25, 0.5, 2};
            const uint64_t offset = (OffsetAt(place) & PACKED_OFFSET_MASK) << PACKED_OFFSET_SHIFT;
            const uint64_t upper = forInt8 && type == CUBESMITH_TYPE_PACKED ? PACKED_SIGNED_OUTPUT | offset : 0;
            return upper | Encode(SCALES[Draw(role, i, std::size(SCALES))], type);
        });
    }

    void FillGroupList(const host::Problem& problem, const uint64_t* counts)
    {
        const uint64_t capacity = problem.group_axis == CUBESMITH_GROUP_AXIS_M ? problem.m : problem.k;
        const uint64_t groups = problem.groups;
        Fill(host::Role::GROUP_LIST, [&](uint64_t group, const Place&) {
            const uint64_t count = counts != nullptr ? counts[group] : capacity / groups + (group < capacity % groups);
            groupEnds.push_back((group > 0 ? groupEnds.back() : 0) + count);
            return problem.group_list == CUBESMITH_GROUP_LIST_COUNTS ? count : groupEnds.back();
        });
    }
};

}  // namespace cubesmith::runner

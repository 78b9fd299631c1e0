// What every tensor of a case holds at its first launch.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "operand.h"

namespace cubesmith::runner {

class Inputs {
public:
    // `problem` is canonical. `counts` has a size for each group, or is null for an even split.
    Inputs(const host::Problem& problem, const uint64_t* counts) : Inputs(problem, Blank(problem), Values::DRAWN)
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
        ReadGroupList(problem);
    }

    // A caller's tensors, as they are.
    Inputs(const host::Problem& problem, ByRole<Image> given) : Inputs(problem, std::move(given), Values::GIVEN)
    {
        ReadGroupList(problem);
    }

    Inputs(const Inputs&) = delete;
    Inputs& operator=(const Inputs&) = delete;

    ByRole<Image> images;
    Operand a;
    Operand b;
    // Where each group ends.
    std::vector<uint64_t> groupEnds;

private:
    Inputs(const host::Problem& problem, ByRole<Image> tensors, Values source)
        : images(std::move(tensors)),
          a(host::Role::A, images[host::Role::A], images[host::Role::SCALE_A], !problem.trans_a, source),
          b(host::Role::B, images[host::Role::B], images[host::Role::SCALE_B], problem.trans_b, source)
    {
    }

    // What a packed scale adds to an 8-bit output.
    static int64_t OffsetAt(const Place& place) { return Draw(host::Role::SCALE_C, place.matrix + place.column, 9) - 4; }

    static uint64_t Capacity(const host::Problem& problem)
    {
        return problem.group_axis == CUBESMITH_GROUP_AXIS_M ? problem.m : problem.k;
    }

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
        const uint64_t capacity = Capacity(problem);
        const uint64_t groups = problem.groups;
        uint64_t end = 0;
        Fill(host::Role::GROUP_LIST, [&](uint64_t group, const Place&) {
            const uint64_t count = counts != nullptr ? counts[group] : capacity / groups + (group < capacity % groups);
            end += count;
            return problem.group_list == CUBESMITH_GROUP_LIST_COUNTS ? count : end;
        });
    }

    // As the kernels read it: no group is negative, or passes the capacity.
    void ReadGroupList(const host::Problem& problem)
    {
        double end = 0;
        for (uint64_t group = 0; group < static_cast<uint64_t>(problem.groups); ++group) {
            const double entry = images[host::Role::GROUP_LIST].Value({0, 0, group});
            const double wanted = problem.group_list == CUBESMITH_GROUP_LIST_COUNTS ? end + entry : entry;
            end = std::clamp(wanted, end, static_cast<double>(Capacity(problem)));
            groupEnds.push_back(static_cast<uint64_t>(end));
        }
    }
};

}  // namespace cubesmith::runner

// Holds every byte of the outputs to the reference.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <utility>

#include "reference.h"

namespace cubesmith::runner {

class Check {
public:
    // `after` holds the outputs as the device left them.
    Check(const host::Problem& problem, const Inputs& inputs, ByRole<Image> after)
        : p_(problem), inputs_(inputs), after_(std::move(after))
    {
    }

    // Describes the first thing that is wrong, if there is one.
    std::optional<std::string> FirstError(Reference& reference, uint64_t launches) &&
    {
        for (uint64_t index = 0; index < reference.PartCount() && !error_; ++index) {
            const Part part = reference.PartAt(index);
            for (uint64_t row = part.firstRow; row < part.endRow && !error_; ++row) {
                CheckRow({part.matrixC, row, 0}, reference.Row(part, row, launches));
            }
        }
        for (const host::Role role : OUTPUTS) {
            CheckTheRest(role);
        }
        return error_;
    }

private:
    // A kernel may divide by a scale, or multiply by its reciprocal.
    static constexpr double DIVISION_ERROR = 0x1p-21;

    static const char* NameOf(host::Role role) { return role == host::Role::C ? "C" : "scale_c"; }

    // Returns the element, and puts back what it held before, so that CheckTheRest sees only stray stores.
    double Expect(host::Role role, const Place& place, const Interval& allowed)
    {
        const double value = after_[role].Value(place);
        after_[role].SetBits(place, inputs_.images[role].Bits(place));
        if (!error_ && !(allowed.least <= value && value <= allowed.most)) {
            char text[160];
            std::snprintf(text, sizeof(text), "%s[%zu, %zu, %zu] is %.9g, not %.9g", NameOf(role), size_t{place.matrix},
                size_t{place.row}, size_t{place.column}, value, (allowed.least + allowed.most) / 2);
            error_ = text;
        }
        return value;
    }

    void ExpectRounded(const Place& place, const Interval& exact)
    {
        Expect(host::Role::C, place, {Round(exact.least, p_.out_dtype), Round(exact.most, p_.out_dtype)});
    }

    static Interval LargestSize(const Interval* first, const Interval* end)
    {
        Interval largest = {0, 0};
        for (const Interval* value = first; value != end; ++value) {
            largest.least = std::max({largest.least, value->least, -value->most});
            largest.most = std::max({largest.most, value->most, -value->least});
        }
        return largest;
    }

    static Interval Widened(const Interval& value)
    {
        return {value.least - DIVISION_ERROR * std::fabs(value.least), value.most + DIVISION_ERROR * std::fabs(value.most)};
    }

    void CheckRow(Place place, std::vector<Interval> values)
    {
        if (p_.epilogue == CUBESMITH_EPILOGUE_SWIGLU_QUANT) {
            p_.scale_a == CUBESMITH_SCALE_MX ? ScaleByGroups(place, values) : ScaleByRow(place, values);
        }
        for (; place.column < values.size(); ++place.column) {
            ExpectRounded(place, values[place.column]);
        }
    }

    // Each checks the scales that the device found, and then divides `values` by those.
    void ScaleByRow(const Place& row, std::vector<Interval>& values)
    {
        const Interval largest = LargestSize(values.data(), values.data() + values.size());
        const Interval allowed = Widened({largest.least / INT8_LARGEST, largest.most / INT8_LARGEST});
        const double scale = Expect(host::Role::SCALE_C, {row.matrix, 0, row.row}, allowed);
        for (Interval& value : values) {
            value = scale > 0 ? Widened({value.least / scale, value.most / scale}) : Interval{0, 0};
        }
    }

    void ScaleByGroups(const Place& row, std::vector<Interval>& values)
    {
        for (Interval& value : values) {
            value = {BF16.Round(value.least), BF16.Round(value.most)};
        }
        const auto scaleFor = [&](double size) { return MxScaleFor(size, p_.out_dtype); };
        for (uint64_t group = 0; group < after_[host::Role::SCALE_C].tensor.columns; ++group) {
            Interval* first = values.data() + std::min<uint64_t>(group * MX_GROUP, values.size());
            Interval* end = values.data() + std::min<uint64_t>((group + 1) * MX_GROUP, values.size());
            const Interval largest = LargestSize(first, end);
            const double scale = Expect(
                host::Role::SCALE_C, {row.matrix, row.row, group}, {scaleFor(largest.least), scaleFor(largest.most)});
            std::for_each(first, end, [&](Interval& value) { value = {value.least / scale, value.most / scale}; });
        }
    }

    void CheckTheRest(host::Role role)
    {
        const std::vector<uint8_t>& before = inputs_.images[role].bytes;
        const auto stray = std::mismatch(before.begin(), before.end(), after_[role].bytes.begin()).first;
        if (!error_ && stray != before.end()) {
            const bool isPastEnd = static_cast<size_t>(before.end() - stray) <= GUARD_BYTES;
            error_ = std::string("the kernel wrote ") + (isPastEnd ? "past the end of " : "a gap or an unused row of ") +
                NameOf(role) + ", at byte " + std::to_string(stray - before.begin());
        }
    }

    host::Problem p_;
    const Inputs& inputs_;
    ByRole<Image> after_;
    std::optional<std::string> error_;
};

}  // namespace cubesmith::runner

// The values of A or of B, seen as lines along K: the rows of A, and the columns of B.
//
// Each drawn line is one of a few vectors of -1, 0 and 1, picked by a hash of its place, and MX scales
// are powers of two that belong to the vector. So sums are exact in any order, and the reference is a
// small table of dot products however large the problem is.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "../host/overlap.h"
#include "image.h"

namespace cubesmith::runner {

// A number below `count` that looks random, and differs between tensors.
inline uint64_t Draw(host::Role role, uint64_t index, uint64_t count)
{
    constexpr uint64_t ODD = 0x9E3779B97F4A7C15;
    const uint64_t mixed = (index * std::size(host::ROLES) + static_cast<uint64_t>(role) + 1) * ODD;
    return (((mixed ^ (mixed >> 32)) * ODD) >> 32) % count;
}

enum class Values { DRAWN, GIVEN };

class Operand {
public:
    // If they are to be drawn, fills `values`, and `scales` too if they are MX scales.
    Operand(host::Role role, Image& values, Image& scales, bool kIsContiguous, Values source)
        : role_(role), values_(values), scales_(scales.tensor.type == CUBESMITH_TYPE_E8M0 ? &scales : nullptr),
          kIsContiguous_(kIsContiguous), lines_(kIsContiguous ? values.tensor.rows : values.tensor.columns),
          k_(kIsContiguous ? values.tensor.columns : values.tensor.rows),
          vectorOf_(values.tensor.batch.Count() * lines_)
    {
        if (source == Values::GIVEN) {
            ReadEachLine();
            return;
        }
        Fill();
        // Where matrices overlap, a later one has overwritten part of an earlier.
        const bool overlaps = values.tensor.c0 == 0 && host::MayOverlapItself(values.tensor);
        ReadBack(overlaps);
    }

    size_t VectorOf(uint64_t matrix, uint64_t line) const { return vectorOf_[matrix * lines_ + line]; }

    // With their MX scales applied.
    const std::vector<std::vector<float>>& Vectors() const { return vectors_; }

private:
    static constexpr uint64_t VECTORS = 61;

    Place ValueAt(uint64_t line, uint64_t i) const
    {
        return kIsContiguous_ ? Place{line / lines_, line % lines_, i} : Place{line / lines_, i, line % lines_};
    }

    Place ScaleAt(uint64_t line, uint64_t group) const
    {
        return kIsContiguous_ ? ValueAt(line, group) : Place{line / lines_, group / 2, line % lines_ * 2 + group % 2};
    }

    void Fill()
    {
        const host::Type type = values_.tensor.type;
        const uint64_t codes[] = {Encode(-1, type), Encode(0, type), Encode(1, type)};
        const uint64_t groups = scales_ != nullptr ? (k_ + host::MX_PAIR - 1) / host::MX_PAIR * 2 : 0;
        for (uint64_t line = 0; line < vectorOf_.size(); ++line) {
            const uint64_t vector = vectorOf_[line] = Draw(role_, ~line, VECTORS);
            for (uint64_t i = 0; i < k_; ++i) {
                values_.SetBits(ValueAt(line, i), codes[Draw(role_, i * VECTORS + vector, 3)]);
            }
            for (uint64_t group = 0; group < groups; ++group) {
                scales_->SetBits(ScaleAt(line, group), E8M0_BIAS - 1 + Draw(role_, (k_ + group) * VECTORS + vector, 3));
            }
        }
    }

    std::vector<float> Line(uint64_t line) const
    {
        std::vector<float> values(k_);
        for (uint64_t i = 0; i < k_; ++i) {
            const double scale = scales_ != nullptr ? scales_->Value(ScaleAt(line, i / MX_GROUP)) : 1;
            const double value = values_.Value(ValueAt(line, i)) * scale;
            values[i] = static_cast<float>(values_.tensor.type == CUBESMITH_TYPE_HF32 ? HF32.Round(value) : value);
        }
        return values;
    }

    void ReadEachLine()
    {
        for (uint64_t line = 0; line < vectorOf_.size(); ++line) {
            vectorOf_[line] = line;
            vectors_.push_back(Line(line));
        }
    }

    // Numbers the distinct lines. Without an overlap, one line of each vector tells the rest.
    void ReadBack(bool everyLine)
    {
        std::map<std::vector<float>, size_t> numberOf;
        std::map<size_t, size_t> numberOfDrawn;
        for (uint64_t line = 0; line < vectorOf_.size(); ++line) {
            const auto [known, isFirst] = numberOfDrawn.try_emplace(vectorOf_[line]);
            if (isFirst || everyLine) {
                known->second = numberOf.try_emplace(Line(line), numberOf.size()).first->second;
            }
            vectorOf_[line] = known->second;
        }
        vectors_.resize(numberOf.size());
        for (const auto& [vector, number] : numberOf) {
            vectors_[number] = vector;
        }
    }

    host::Role role_;
    Image& values_;
    Image* scales_;
    bool kIsContiguous_;
    uint64_t lines_;
    uint64_t k_;
    std::vector<size_t> vectorOf_;
    std::vector<std::vector<float>> vectors_;
};

}  // namespace cubesmith::runner

// Whether strides put two elements of a tensor in one place.
#pragma once

#include <cstdint>

#include "tensors.h"

namespace cubesmith::host {

// Looks for two rows that lie less than a row apart, one axis at a time and the longest stride first.
class OverlapSearch {
public:
    explicit OverlapSearch(const Tensor& tensor) : columns_(tensor.columns)
    {
        for (int axis = 0; axis < BATCH_AXES; ++axis) {
            Add(tensor.batch.at[axis], tensor.strides.at[axis]);
        }
        Add(tensor.rows, tensor.pitch);
    }

    bool Finds() { return (count_ > 0 && axes_[count_ - 1].stride == 0) || RowsMeet(0, 0, false); }

private:
    struct Axis {
        int64_t last;
        int64_t stride;
    };

    void Add(int64_t count, int64_t stride)
    {
        if (count <= 1) {
            return;
        }
        int place = count_++;
        for (; place > 0 && axes_[place - 1].stride < stride; --place) {
            axes_[place] = axes_[place - 1];
        }
        axes_[place] = {count - 1, stride};
    }

    static int64_t FloorDiv(int64_t value, int64_t divisor) { return value / divisor - (value % divisor < 0); }

    // The rows are `apart` along the axes before `first`, and `differ` says whether they differ there.
    bool RowsMeet(int first, int64_t apart, bool differ)
    {
        if (first == count_) {
            return differ && -columns_ < apart && apart < columns_;
        }
        int64_t reach = columns_ - 1;
        for (int inner = first + 1; inner < count_; ++inner) {
            reach += axes_[inner].last * axes_[inner].stride;
        }
        const auto [last, stride] = axes_[first];
        const int64_t least = -FloorDiv(reach + apart, stride);
        const int64_t most = FloorDiv(reach - apart, stride);
        for (int64_t moved = least > -last ? least : -last; moved <= most && moved <= last; ++moved) {
            if (--stepsLeft_ == 0 || RowsMeet(first + 1, apart + moved * stride, differ || moved != 0)) {
                return true;
            }
        }
        return false;
    }

    Axis axes_[BATCH_AXES + 1] = {};
    int count_ = 0;
    int64_t columns_;
    // Running out counts as an overlap. Nested layouts take five.
    uint64_t stepsLeft_ = 1 << 16;
};

// `tensor` is ND, and smaller than 1 TiB.
inline bool MayOverlapItself(const Tensor& tensor)
{
    return tensor.Elements() > 0 && OverlapSearch(tensor).Finds();
}

}  // namespace cubesmith::host

// Whether strides put two elements in one place.
#pragma once

#include <cstdint>

#include "tensors.h"

namespace cubesmith::host {

// Looks for moves along some axes that add up to a distance, one axis at a time and the longest stride first.
class OverlapSearch {
public:
    // Enough for two tensors with scales' axes, and the bytes of an element.
    static constexpr int MOST_AXES = 2 * (BATCH_AXES + 3) + 1;

    // An axis that allows up to `back` strides backwards, and `forward` forwards.
    void Add(int64_t back, int64_t forward, int64_t stride)
    {
        if (back + forward <= 0) {
            return;
        }
        int place = 0;
        while (place < count_ && axes_[place].stride > stride) {
            ++place;
        }
        const bool isTwin = place < count_ && axes_[place].stride == stride;
        goesNowhere_ = goesNowhere_ || isTwin || stride == 0;
        if (isTwin) {
            axes_[place] = {axes_[place].back + back, axes_[place].forward + forward, stride};
        } else if (stride > 0) {
            for (int later = count_++; later > place; --later) {
                axes_[later] = axes_[later - 1];
            }
            axes_[place] = {back, forward, stride};
        }
    }

    bool Covers(int64_t distance) { return Search(0, distance, true); }

    // Whether some move ends where it began, if every axis allows both ways.
    bool Returns() { return goesNowhere_ || Search(0, 0, false); }

private:
    struct Axis {
        int64_t back;
        int64_t forward;
        int64_t stride;
    };

    static int64_t FloorDiv(int64_t value, int64_t divisor) { return value / divisor - (value % divisor < 0); }

    // The axes from `first` on must cover `left`. `hasMoved` is about those before.
    bool Search(int first, int64_t left, bool hasMoved)
    {
        if (first == count_) {
            return hasMoved && left == 0;
        }
        int64_t reachBack = 0;
        int64_t reachForward = 0;
        for (int inner = first + 1; inner < count_; ++inner) {
            reachBack += axes_[inner].back * axes_[inner].stride;
            reachForward += axes_[inner].forward * axes_[inner].stride;
        }
        const auto [back, forward, stride] = axes_[first];
        const int64_t least = -FloorDiv(reachForward - left, stride);
        const int64_t most = FloorDiv(reachBack + left, stride);
        for (int64_t moved = least > -back ? least : -back; moved <= most && moved <= forward; ++moved) {
            if (--stepsLeft_ == 0 || Search(first + 1, left - moved * stride, hasMoved || moved != 0)) {
                return true;
            }
        }
        return false;
    }

    Axis axes_[MOST_AXES] = {};
    int count_ = 0;
    bool goesNowhere_ = false;
    // The planner's limit, and one for the columns. Running out counts as an overlap; nested layouts take six.
    uint64_t stepsLeft_ = (1 << 16) + 1;
};

// `tensor` is ND, and smaller than 1 TiB.
inline bool MayOverlapItself(const Tensor& tensor)
{
    OverlapSearch search;
    const auto add = [&](int64_t count, int64_t stride) { search.Add(count - 1, count - 1, stride); };
    for (int axis = 0; axis < BATCH_AXES; ++axis) {
        add(tensor.batch.at[axis], tensor.strides.at[axis]);
    }
    add(tensor.rows, tensor.pitch);
    add(tensor.columns, 1);
    return tensor.Elements() > 0 && search.Returns();
}

}  // namespace cubesmith::host

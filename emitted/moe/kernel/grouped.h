// Generated from templates/kernel/grouped.h. To regenerate, run `cubesmith generate`.
// grouped: only the device knows how the groups share M or K, so each core reads the list and finds
// its own share of the work. rules.h has the arithmetic, which the planner runs too.
#pragma once

#include "run_jobs.h"

namespace cubesmith {

// Reads the groups in order. Whatever the list holds, they lie within the capacity and do not overlap.
template <class Config>
class GroupReader {
public:
    __aicore__ inline GroupReader(const Tensors<Config>& gm, const TilingOf<Config>& tiling) : list_(gm.groupList), tiling_(tiling) {}

    __aicore__ inline bool Next()
    {
        if (read_ == tiling_.groups.count) {
            return false;
        }
        const int64_t entry = list_.GetValue(read_);
        group_ = GroupAfter(tiling_, group_, read_, entry < 0 ? 0 : static_cast<uint64_t>(entry));
        ++read_;
        return true;
    }

    __aicore__ inline const Group& Current() const { return group_; }

private:
    const AscendC::GlobalTensor<int64_t>& list_;
    const TilingOf<Config>& tiling_;
    Group group_ = {};
    uint64_t read_ = 0;
};

template <class Config>
class GroupWalk {
public:
    __aicore__ inline GroupWalk(const Tensors<Config>& gm, const TilingOf<Config>& tiling, uint64_t core)
        : tiling_(tiling), groups_(gm, tiling)
    {
        Census census = {};
        for (GroupReader<Config> all(gm, tiling); all.Next();) {
            if (Enter(all.Current()) > 0) {
                census = CountedIn(census, strips_);
                rows_ += all.Current().size;
            }
        }
        cursor_ = FirstCursor(tiling, census, core);
    }

    __aicore__ inline bool Next(Job& job)
    {
        do {
            while (cursor_.block >= endBlock_) {
                if (!groups_.Next()) {
                    return false;
                }
                firstBlock_ = endBlock_;
                endBlock_ += Enter(groups_.Current());
            }
            job = WholeK(tiling_, BlockAtCursor(tiling_, cursor_, groups_.Current(), strips_, firstBlock_), 1);
            cursor_ = NextCursor(tiling_, cursor_);
        } while (job.block.cols == 0);
        if (tiling_.groups.alongK != 0) {
            job.kStart = groups_.Current().first;
            job.k = groups_.Current().size;
        }
        job.isOneStrip = strips_.down == 1;
        return true;
    }

    __aicore__ inline uint64_t Rows() const { return rows_; }

private:
    // Takes the group's strips, and returns its count of blocks.
    __aicore__ inline uint64_t Enter(const Group& group)
    {
        if (group.size == 0) {
            return 0;
        }
        strips_ = StripsOf(tiling_, strips_, group.size);
        return strips_.down * strips_.across;
    }

    const TilingOf<Config>& tiling_;
    GroupReader<Config> groups_;
    Strips strips_ = {};
    GroupCursor cursor_;
    // The current group's blocks.
    uint64_t firstBlock_ = 0;
    uint64_t endBlock_ = 0;
    uint64_t rows_ = 0;
};

// The cube cannot sum nothing, so the vector cores write the zeros of empty groups along K.
template <class Config>
__aicore__ inline void ClearEmptyGroups(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    using Out = typename Config::Out;
    const LayoutOf<Config>& layout = tiling.layout;
    const uint64_t width = Min(Padded(layout.n), BAND_MAX_ELEMENTS);
    const uint64_t height = BAND_MAX_ELEMENTS / width;
    const auto zeros = InUb<Out>(0, BAND_MAX_ELEMENTS);
    AscendC::Duplicate(zeros.template ReinterpretCast<uint16_t>(), uint16_t{0}, BAND_MAX_ELEMENTS * sizeof(Out) / sizeof(uint16_t));
    AscendC::SetFlag<AscendC::HardEvent::V_MTE3>(0);
    AscendC::WaitFlag<AscendC::HardEvent::V_MTE3>(0);
    for (GroupReader<Config> groups(gm, tiling); groups.Next();) {
        if (groups.Current().size > 0) {
            continue;
        }
        const uint64_t matrix = BatchOffsets(layout, groups.Current().index).c;
        for (uint64_t row = CoreIndex() * height; row < layout.m; row += 2 * tiling.cores * height) {
            for (uint64_t col = 0; col < layout.n; col += width) {
                CopyUbToGm(gm.c[matrix + row * layout.pitchC + col], zeros,
                           {Min(height, layout.m - row), Min(width, layout.n - col), width}, layout.pitchC);
            }
        }
    }
}

template <class Config>
__aicore__ inline void RunGrouped(const Tensors<Config>& gm, const TilingOf<Config>& tiling)
{
    RunJobs<GroupWalk<Config>>(gm, tiling);
    if constexpr (Config::GROUPING == Grouping::K && !Config::template HAS<STEP_ADD_TO_OUTPUT>) {
        if ASCEND_IS_AIV {
            ClearEmptyGroups(gm, tiling);
        }
    }
}

}  // namespace cubesmith

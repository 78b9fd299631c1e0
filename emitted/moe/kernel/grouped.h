// Generated from templates/kernel/grouped.h. To regenerate, run `cubesmith generate`.
// grouped: only the device knows how the groups share M or K, so each core reads the list and finds
// its own share of the work. rules.h has the arithmetic, which the planner runs too.
#pragma once

#include "run_jobs.h"

namespace cubesmith {

// Reads the groups in order. Whatever the list holds, they lie within the capacity and do not overlap.
class GroupReader {
public:
    __aicore__ inline GroupReader(const AscendC::GlobalTensor<int64_t>& list, const Tiling& tiling) : list_(list), tiling_(tiling) {}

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
    const Tiling& tiling_;
    Group group_ = {};
    uint64_t read_ = 0;
};

class GroupWalk {
public:
    template <class Config>
    __aicore__ inline GroupWalk(const Tensors<Config>& gm, const Tiling& tiling, uint64_t core)
        : tiling_(tiling), groups_(gm.groupList, tiling)
    {
        GroupLoad load = {};
        for (GroupReader all(gm.groupList, tiling); all.Next();) {
            load = WithGroup(tiling, load, all.Current().size);
        }
        rows_ = load.size;
        cursor_ = FirstCursor(tiling, load, core);
    }

    __aicore__ inline bool Next(Job& job)
    {
        while (cursor_.start >= cursor_.groupEnd) {
            if (!groups_.Next()) {
                return false;
            }
            cursor_ = EnteringGroup(tiling_, cursor_, groups_.Current().size);
            cursor_ = AtNextWork(tiling_, cursor_);
        }
        const Group& group = groups_.Current();
        const Block block = BlockAtCursor(tiling_, cursor_, group);
        job = WholeK(tiling_, block, 1);
        if (tiling_.groups.alongK != 0) {
            job.kStart = group.first;
            job.k = group.size;
        }
        job.readsOnce = cursor_.strips.count == 1;
        cursor_ = AtNextWork(tiling_, PastBlock(tiling_, cursor_, block));
        return true;
    }

    __aicore__ inline uint64_t Rows() const { return rows_; }

private:
    const Tiling& tiling_;
    GroupReader groups_;
    GroupCursor cursor_;
    uint64_t rows_;
};

// The cube cannot sum nothing, so the vector cores write the zeros of empty groups along K.
template <class Config>
__aicore__ inline void ClearEmptyGroups(const Tensors<Config>& gm, const Tiling& tiling)
{
    using Out = typename Config::Out;
    const Layout& layout = tiling.layout;
    const uint64_t width = Min(Padded(layout.n), BAND_MAX_ELEMENTS);
    const uint64_t height = BAND_MAX_ELEMENTS / width;
    const auto zeros = InUb<Out>(0, BAND_MAX_ELEMENTS);
    AscendC::Duplicate(zeros.template ReinterpretCast<uint16_t>(), uint16_t{0}, BAND_MAX_ELEMENTS * sizeof(Out) / sizeof(uint16_t));
    AscendC::SetFlag<AscendC::HardEvent::V_MTE3>(0);
    AscendC::WaitFlag<AscendC::HardEvent::V_MTE3>(0);
    for (GroupReader groups(gm.groupList, tiling); groups.Next();) {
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
__aicore__ inline void RunGrouped(const Tensors<Config>& gm, const Tiling& tiling)
{
    RunJobs<GroupWalk>(gm, tiling);
    if constexpr (Config::GROUPING == Grouping::K && !Config::template HAS<STEP_ADD_TO_OUTPUT>) {
        if ASCEND_IS_AIV {
            ClearEmptyGroups(gm, tiling);
        }
    }
}

}  // namespace cubesmith

// Generated from templates/kernel/operand_ring.h. To regenerate, run `cubesmith generate`.
// One operand's way through L1.
#pragma once

#include "tile_gm.h"

namespace cubesmith {

// `count` matrices from GM element `matrix`: `x` of their `extent` rows from `xStart`, `k` deep from `kStart`.
struct PanelInGm {
    uint64_t matrix;
    uint64_t count;
    uint64_t stride;
    uint64_t pitch;
    uint64_t extent;
    uint64_t xStart;
    uint64_t x;
    uint64_t kStart;
    uint64_t k;
};

// What a ring remembers from one block to the next: its next slot, and the last panel.
struct RingState {
    uint32_t slot = 0;
    uint32_t firstSlot = 0;
    uint64_t origin = 0;
    uint64_t x = 0;
    uint64_t k = 0;
    uint64_t count = 0;
};

// A block's rows of A, or columns of B, in chunks along K, one to a slot of the ring. If the slots
// hold a whole panel and the next block needs the same one, nothing is copied.
//
// A slot comes round again no sooner than `slots` stages after its last use, and the host gives a
// ring that is refilled at least a slot for each stage. So the wait for a free stage covers it.
//
// Several matrices lie one after another along X: touching if TOUCHING, else each padded to its grain.
template <class In, bool TOUCHING, class Ring>
class Panel {
public:
    using T = typename In::Stored;

    // The ring's slots start at byte `start`. Unless `mayKeep`, another operand has had them since the last block.
    __aicore__ inline Panel(const AscendC::GlobalTensor<T>& gm, const PanelInGm& from, const Ring& ring, uint64_t start,
                            RingState& state, bool mayKeep)
        : ring_(ring), state_(state), from_{from.x, 0, from.pitch, from.count, from.stride}
    {
        uint64_t xInPanel = 0;
        if (ring.whole != 0) {
            xInPanel = from.xStart;
            from_.x = from.extent;
        }
        const uint64_t origin = from.matrix + GmOffset<In>(from.pitch, from.xStart - xInPanel, from.kStart);
        gm_ = gm[origin / PACKING<typename In::Type>];
        isKept_ = mayKeep && origin == state.origin && from_.x == state.x && from.k == state.k && from.count == state.count &&
                  from.k <= ring.slots * ring.k;
        if (isKept_) {
            state.slot = state.firstSlot;
        }
        state = {state.slot, state.slot, origin, from_.x, from.k, from.count};
        view_.rows = In::K_INNER ? Padded(MergedExtent(from_.x, from.count)) : Aligned(Min(ring.k, from.k), In::GRAIN_K);
        offsetOfX_ = view_.BytesTo(xInPanel, 0);
        start_ = start + offsetOfX_;
    }

    __aicore__ static inline uint64_t BatchPitch(uint64_t x) { return TOUCHING ? x : Aligned(x, In::GRAIN_X); }
    __aicore__ static inline uint64_t MergedExtent(uint64_t x, uint64_t count) { return (count - 1) * BatchPitch(x) + x; }

    // For the copies from here on.
    __aicore__ inline void BypassL2(bool bypass) { SetBypass(gm_, bypass); }

    // If the data in L1 ends at `k`, copies the rest of a chunk from `kInGm`, but nothing past `limit`.
    // Calls go in order of k, between BeginFill and EndFill.
    __aicore__ inline void Fetch(uint64_t k, uint64_t kInGm, uint64_t limit)
    {
        if (k != end_) {
            return;
        }
        if (k == chunkEnd_) {
            chunkEnd_ += ring_.k;
            view_.address = start_ + SlotOffset(ring_, state_.slot);
            state_.slot = NextInRing(state_.slot, ring_.slots);
        }
        end_ = Min(chunkEnd_, limit);
        if (isKept_) {
            return;
        }
        const L1View<In> dst = {view_.address - offsetOfX_, view_.rows};
        from_.k = end_ - k;
        // The vector cores bring an operand that they widen.
        if constexpr (!In::WIDENED) {
            const uint64_t l1Stride = BatchPitch(from_.x) * (In::K_INNER ? C0<typename In::Type> : dst.rows);
            CopyGmToL1(dst, gm_[GmOffset<In>(from_.pitch, 0, kInGm) / PACKING<typename In::Type>], from_, l1Stride);
        }
        if constexpr (In::MX) {
            ClearPaddingOfK(dst, MergedExtent(from_.x, from_.count), from_.k);
        }
    }

    // Where along K the data in L1 ends.
    __aicore__ inline uint64_t End() const { return end_; }

    // The block's data for the next step. The caller moves it on.
    __aicore__ inline L1View<In>& View() { return view_; }

private:
    const Ring& ring_;
    RingState& state_;
    AscendC::GlobalTensor<T> gm_;
    GmMatrices from_;
    L1View<In> view_ = {0, 0};
    uint64_t offsetOfX_;
    uint64_t start_;
    bool isKept_;
    uint64_t end_ = 0;
    uint64_t chunkEnd_ = 0;
};

}  // namespace cubesmith

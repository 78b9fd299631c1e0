// Generated from templates/kernel/operand_ring.h. To regenerate, run `cubesmith generate`.
// One operand's way through L1.
#pragma once

#include "tile_cube.h"

namespace cubesmith {

// Cuts a block's panel (its rows of A, or columns of B) into chunks along K, one to a slot. If the
// slots hold a whole panel and the next block needs the same one, nothing is copied.
//
// A slot comes round again no sooner than `slots` stages after its last use, and the host gives a
// ring that is refilled at least a slot for each stage. So the wait for a free stage covers it.
//
// Several matrices lie one after another along X: touching if PACKED, else each padded to its grain.
template <class In, bool PACKED>
class OperandRing {
public:
    using T = typename In::Stored;
    using View = L1View<In>;

    __aicore__ inline OperandRing(const AscendC::GlobalTensor<T>& gm, const L1Ring& ring, uint64_t extent,
                                  uint64_t pitch, uint64_t stride)
        : gm_(gm), ring_(ring), extent_(extent), panel_{0, 0, pitch, 0, stride}
    {}

    __aicore__ static inline uint64_t BatchPitch(uint64_t x) { return PACKED ? x : Aligned(x, In::GRAIN_X); }
    __aicore__ static inline uint64_t MergedExtent(uint64_t x, uint64_t count) { return (count - 1) * BatchPitch(x) + x; }

    // Starts on `count` matrices from GM element `matrix`: `x` rows from `xStart`, `k` deep from `kStart`.
    __aicore__ inline void Begin(uint64_t matrix, uint64_t count, uint64_t xStart, uint64_t x, uint64_t kStart, uint64_t k)
    {
        xInPanel_ = ring_.whole != 0 ? xStart : 0;
        const uint64_t rows = ring_.whole != 0 ? extent_ : x;
        const uint64_t origin = matrix + GmOffset<In>(panel_.pitch, xStart - xInPanel_, kStart);
        const bool same = origin == origin_ && rows == panel_.x && k == panel_.k && count == panel_.count;
        kept_ = mayKeep_ && same && k <= ring_.slots * ring_.k;
        if (kept_) {
            slot_ = firstSlot_;
        }
        firstSlot_ = slot_;
        origin_ = origin;
        panel_.x = rows;
        panel_.k = k;
        panel_.count = count;
        chunkEnd_ = 0;
    }

    // The block's data from `k` up to ChunkEnd(). Calls go in order of k, between BeginFill and EndFill.
    // A chunk that starts at `k` is read from `kInGm`.
    __aicore__ inline View Fetch(uint64_t k, uint64_t kInGm)
    {
        if (k == chunkEnd_) {
            NextChunk(kInGm);
        }
        return chunk_.At(xInPanel_, k - chunkStart_);
    }

    __aicore__ inline uint64_t ChunkEnd() const { return chunkEnd_; }

    // Takes the slots of `ring`, which the other operand may overwrite between blocks.
    __aicore__ inline void ShareSlots(const L1Ring& ring)
    {
        ring_ = ring;
        mayKeep_ = false;
    }

    // For the copies from here on.
    __aicore__ inline void BypassL2(bool bypass) { SetBypass(gm_, bypass); }

private:
    __aicore__ inline void NextChunk(uint64_t kInGm)
    {
        GmMatrices from = panel_;
        chunkStart_ = chunkEnd_;
        from.k = Min(ring_.k, panel_.k - chunkStart_);
        chunkEnd_ = chunkStart_ + from.k;
        const uint64_t x = MergedExtent(from.x, from.count);
        chunk_ = {SlotAddress(ring_, slot_), In::K_INNER ? Padded(x) : Aligned(from.k, In::GRAIN_K)};
        slot_ = NextInRing(slot_, ring_.slots);
        if (!kept_) {
            // The vector cores bring an operand that they widen.
            if constexpr (!In::WIDENED) {
                const uint64_t l1Stride = BatchPitch(from.x) * (In::K_INNER ? C0<typename In::Type> : chunk_.rows);
                const uint64_t offset = origin_ + GmOffset<In>(panel_.pitch, 0, kInGm);
                CopyGmToL1(chunk_, gm_[offset / PACKING<typename In::Type>], from, l1Stride);
            }
            if constexpr (In::MX) {
                ClearPaddingOfK(chunk_, x, from.k);
            }
        }
    }

    AscendC::GlobalTensor<T> gm_;
    L1Ring ring_;
    bool mayKeep_ = !In::WIDENED;
    const uint64_t extent_;
    GmMatrices panel_;
    uint64_t origin_ = 0;
    uint64_t xInPanel_ = 0;
    bool kept_ = false;
    uint32_t firstSlot_ = 0;
    uint32_t slot_ = 0;
    View chunk_ = {0, 0};
    uint64_t chunkStart_ = 0;
    uint64_t chunkEnd_ = 0;
};

}  // namespace cubesmith

// Generated from templates/kernel/product.h. To regenerate, run `cubesmith generate`.
// What the steps along K of one block share. It is worked out once, so that a step only issues.
#pragma once

#include "tile_cube.h"

namespace cubesmith {

// Independent products that share L0. In L1 they follow one another along K, each padded to 16; an
// operand that all of them share is there once.
struct Stack {
    uint64_t count;
    bool sharedA;
    bool sharedB;
};

// A row of bias in L1, and how many times it repeats along the Mmad's n; 0 for no bias.
struct BiasRow {
    uint64_t address;
    uint64_t cols;
    uint64_t copies;
};

template <class Config>
struct Product {
    using A = typename Config::A;
    using B = typename Config::B;

    // Each step is `k` deep, unless the last is shorter.
    __aicore__ inline Product(const L1View<A>& a, const L1View<B>& b, uint64_t rows, uint64_t cols, uint64_t k,
                              const BiasRow& biasRow, const Stack& stacked)
        : m(rows),
          n(cols),
          stepA(a.BytesTo(0, k)),
          stepB(b.BytesTo(0, k)),
          needsBarrier(NeedsMmadBarrier(rows, cols)),
          bias(biasRow),
          stack(stacked),
          loadA(a.rows, rows),
          loadB(b.rows, cols)
    {
        SetDepth(k);
    }

    __aicore__ inline void SetDepth(uint64_t k)
    {
        depth = k;
        strideKA = stack.sharedA ? 0 : Padded(k);
        strideKB = stack.sharedB ? 0 : Padded(k);
        summed = A::MX ? Aligned(k, MX_PAIR) : k;
        loadA.SetDepth((stack.count - 1) * strideKA + summed);
        loadB.SetDepth((stack.count - 1) * strideKB + summed);
    }

    const uint64_t m;
    const uint64_t n;
    // Bytes of L1 from one step to the next.
    const uint64_t stepA;
    const uint64_t stepB;
    const bool needsBarrier;
    const BiasRow bias;
    const Stack stack;
    L0Load<A> loadA;
    L0Load<B> loadB;
    uint64_t depth;
    // The Mmad's k.
    uint64_t summed;
    // Between the stack's products.
    uint64_t strideKA;
    uint64_t strideKB;
    bool isFirst = true;
    // The next step's.
    ScalesInL1 scalesA = {};
    ScalesInL1 scalesB = {};
};

}  // namespace cubesmith

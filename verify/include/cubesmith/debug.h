// Assertions, and debugging output, which changes no result and so is dropped.
#pragma once

#include "tensor.h"

// These exist only in the vendor's debug builds.
#define ASCENDC_ASSERT(condition, ...)

#define ascendc_assert(condition, ...) \
    ((condition) ? (void)0 : ::cubesmith_record::Crash("the assertion `%s` fails", #condition))
#undef assert
#define assert(...) ascendc_assert(__VA_ARGS__)

namespace AscendC {

template <class... Args>
void printf(__gm__ const char*, Args&&...) {}
template <class... Args>
void PRINTF(__gm__ const char*, Args&&...) {}
template <typename T>
void DumpTensor(const LocalTensor<T>&, uint32_t, uint32_t) {}
template <typename T>
void DumpTensor(const GlobalTensor<T>&, uint32_t, uint32_t) {}

}  // namespace AscendC

// Debugging output changes no result, so it is dropped.
#pragma once

#include "../../cubesmith/builtins.h"

template <typename T>
void asc_dump(__gm__ T*, uint32_t, uint32_t) {}
template <typename T>
void asc_dump_gm(__gm__ T*, uint32_t, uint32_t) {}
template <typename T>
void asc_dump_ubuf(__ubuf__ T*, uint32_t, uint32_t) {}
template <typename T>
void asc_dump_l1buf(__cbuf__ T*, uint32_t, uint32_t) {}
template <typename T>
void asc_dump_cbuf(__cc__ T*, uint32_t, uint32_t) {}

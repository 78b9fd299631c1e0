// The built-ins that load L0, multiply, and copy out of L0C.
#pragma once

#include "pointer.h"

namespace cubesmith_record {
inline namespace builtins {

#define CUBESMITH_LOAD(name, Destination)                                                                          \
    void name(Destination dst, InL1 src, Wide mStart, Wide kStart, Wide mStep, Wide kStep, Wide srcStride,        \
              Wide dstStride, bool transposes);                                                                    \
    void name(Destination dst, InL1 src, uint64_t window, uint64_t strides, bool transposes)

CUBESMITH_LOAD(load_cbuf_to_ca, InL0A);
CUBESMITH_LOAD(load_cbuf_to_cb, InL0B);
CUBESMITH_LOAD(load_cbuf_to_ca_s4, InL0A);
CUBESMITH_LOAD(load_cbuf_to_cb_s4, InL0B);

#undef CUBESMITH_LOAD

void load_cbuf_to_cb_transpose(InL0B dst, InL1 src, Wide start, Wide repeats, Wide srcStride, Wide dstGap, bool descends,
                               Wide dstFractalGap, Wide srcFractalGap);

// `dst` is a sixteenth of the address of the data that the scales belong to.
void load_cbuf_to_ca_mx(uint64_t dst, InL1 src, Wide xStart, Wide yStart, Wide xStep, Wide yStep, Wide srcStride,
                        Wide dstStride);
void load_cbuf_to_cb_mx(uint64_t dst, InL1 src, Wide xStart, Wide yStart, Wide xStep, Wide yStep, Wide srcStride,
                        Wide dstStride);

// These have the device's widths, since a library passes a shifted word and counts on its truncation.
#define CUBESMITH_WINDOW                                                                                          \
    uint16_t width, uint16_t height, uint16_t left, uint16_t top, uint8_t strideW, uint8_t strideH, uint8_t filterW, \
        uint8_t filterH, uint8_t dilationW, uint8_t dilationH, bool wideFilter, bool tallFilter, bool transposes, \
        bool rightMap, uint16_t channels

void img2colv2_cbuf_to_ca(InL0A dst, InL1 src, CUBESMITH_WINDOW);
void img2colv2_cbuf_to_cb(InL0B dst, InL1 src, CUBESMITH_WINDOW);
void img2colv2_cbuf_to_ca(InL0A dst, InL1 src, uint64_t window, uint64_t filter);
void img2colv2_cbuf_to_cb(InL0B dst, InL1 src, uint64_t window, uint64_t filter);

// Bits 63:32 of `c` hold the address of a bias in its table.
void mad(InL0C c, InL0A a, InL0B b, Wide m, Wide k, Wide n, Wide unitFlag, bool noGemv, bool fromBias, bool fromZero);
void mad_mx(InL0C c, InL0A a, InL0B b, Wide m, Wide k, Wide n, Wide unitFlag, bool noGemv, bool fromBias, bool fromZero);
void mad(InL0C c, InL0A a, InL0B b, uint64_t packed);
void mad_mx(InL0C c, InL0A a, InL0B b, uint64_t packed);

// The arguments from `postQuant` to `broadcasts` are barely documented, and must be zero.
#define CUBESMITH_COPY_OUT                                                                                       \
    Wide clipRelu, Wide unitFlag, Wide quant, Wide relu, bool splitsChannels, bool toNd, Wide postQuant,        \
        Wide postRelu, bool postClipRelu, bool loopEnhance, Wide elementwise, bool elementwiseAntiquant,         \
        bool loopMerge, bool padsC0, bool winograd, bool broadcasts, bool toDn

void copy_matrix_cc_to_gm(InGM dst, InL0C src, Wide sid, Wide n, Wide m, Wide dstStride, Wide srcStride, Wide l2Mode,
                          CUBESMITH_COPY_OUT);
void copy_matrix_cc_to_cbuf(InL1 dst, InL0C src, Wide sid, Wide n, Wide m, Wide dstStride, Wide srcStride, Wide l2Mode,
                            CUBESMITH_COPY_OUT);
void copy_matrix_cc_to_ub(InUB dst, InL0C src, Wide sid, Wide n, Wide m, Wide dstStride, Wide srcStride, Wide dual,
                          bool subBlock, CUBESMITH_COPY_OUT);

}  // namespace builtins
}  // namespace cubesmith_record

using namespace cubesmith_record::builtins;

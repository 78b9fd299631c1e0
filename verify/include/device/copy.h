// The built-ins that copy between GM, L1, UB and the cube's small buffers.
#pragma once

#include "pointer.h"

namespace cubesmith_record {
inline namespace builtins {

// Pitches run from start to start, in bytes. Gaps run from an end to the next start, in blocks.
void copy_gm_to_cbuf_multi_nd2nz(InL1 dst, InGM src, Wide sid, Wide rowPitch, Wide l2Mode, Wide rows, Wide columns,
                                 Wide matrixPitch, bool smallC0);
void copy_gm_to_cbuf_multi_dn2nz(InL1 dst, InGM src, Wide sid, Wide columnPitch, Wide l2Mode, Wide rows, Wide columns,
                                 Wide matrixPitch, bool smallC0);
void copy_gm_to_cbuf_align_v2(InL1 dst, InGM src, Wide sid, Wide runs, Wide bytes, Wide leftPad, Wide rightPad,
                              bool padsWithValue, Wide l2Mode, Wide srcPitch, Wide dstPitch);
void copy_gm_to_ubuf_align_v2(InUB dst, InGM src, Wide sid, Wide runs, Wide bytes, Wide leftPad, Wide rightPad,
                              bool padsWithValue, Wide l2Mode, Wide srcPitch, Wide dstPitch);
void copy_ubuf_to_gm_align_v2(InGM dst, InUB src, Wide sid, Wide runs, Wide bytes, Wide l2Mode, Wide dstPitch,
                              Wide srcPitch);
void copy_ubuf_to_ubuf(InUB dst, InUB src, Wide sid, Wide runs, Wide blocks, Wide srcGap, Wide dstGap);
void copy_ubuf_to_cbuf(InL1 dst, InUB src, Wide sid, Wide runs, Wide blocks, Wide srcGap, Wide dstGap);
void copy_cbuf_to_bt(uint64_t dst, InL1 src, bool widens, Wide runs, Wide blocks, Wide srcGap, Wide dstGap);
// A run counts pairs of blocks.
void copy_cbuf_to_fbuf(InFB dst, InL1 src, Wide runs, Wide pairs, Wide srcGap, Wide dstGap);

// `shape` holds the repeats from bit 0, the blocks from bit 16 and the gap from bit 32.
void create_cbuf_matrix(InL1 dst, uint64_t shape, half value);
void create_cbuf_matrix(InL1 dst, uint64_t shape, uint32_t value);
void create_cbuf_matrix_bf16(InL1 dst, uint64_t shape, bfloat16_t value);

}  // namespace builtins
}  // namespace cubesmith_record

using namespace cubesmith_record::builtins;

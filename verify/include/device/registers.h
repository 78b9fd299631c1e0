// The built-ins that write the registers which later instructions read.
#pragma once

#include "pointer.h"

namespace cubesmith_record {
inline namespace builtins {

int64_t get_ctrl();
void set_ctrl(uint64_t value);

void set_atomic_none();
void set_atomic_add();
void set_atomic_f16();
void set_atomic_bf16();
void set_atomic_f32();
void set_atomic_s8();
void set_atomic_s16();
void set_atomic_s32();

void set_mte2_nz_para(uint64_t value);
void set_mov_pad_val(uint64_t bits);
void set_pad_val_outtol1(uint64_t bits);
void set_pad_val_outtoub(uint64_t bits);
void set_loop_size_outtol1(uint64_t counts);
void set_loop_size_outtoub(uint64_t counts);
void set_loop_size_ubtoout(uint64_t counts);

void set_fmatrix(uint64_t value);
void set_l3d_rpt(uint64_t value);

void set_loop3_para(uint64_t value);
void set_channel_para(uint64_t value);
void set_quant_pre(uint64_t value);
void set_fpc(uint64_t value);

// Only instructions and modes that are refused where they are used read these.
#define CUBESMITH_UNREAD(name) \
    template <typename... Values> \
    void name(const Values&...) {}

CUBESMITH_UNREAD(set_fmatrix_b)
CUBESMITH_UNREAD(set_l3d_rpt_b)
CUBESMITH_UNREAD(set_padding)
CUBESMITH_UNREAD(set_padding_b)
CUBESMITH_UNREAD(set_loop1_stride_outtol1)
CUBESMITH_UNREAD(set_loop2_stride_outtol1)
CUBESMITH_UNREAD(set_loop1_stride_outtoub)
CUBESMITH_UNREAD(set_loop2_stride_outtoub)
CUBESMITH_UNREAD(set_loop1_stride_ubtoout)
CUBESMITH_UNREAD(set_loop2_stride_ubtoout)
CUBESMITH_UNREAD(set_lrelu_alpha)
CUBESMITH_UNREAD(set_relu_alpha)
CUBESMITH_UNREAD(set_quant_post)
CUBESMITH_UNREAD(set_mask_count)
CUBESMITH_UNREAD(set_mask_norm)
CUBESMITH_UNREAD(set_vector_mask)
CUBESMITH_UNREAD(set_st_atomic_cfg)
CUBESMITH_UNREAD(set_mte2_src_para)

#undef CUBESMITH_UNREAD

}  // namespace builtins
}  // namespace cubesmith_record

using namespace cubesmith_record::builtins;

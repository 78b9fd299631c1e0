// The built-ins that are not modelled. Library code that names one compiles, and a call stops the
// recording. Those of the vector registers are absent, as the code that may call them is dropped whole.
#pragma once

#include "../cubesmith/record.h"

// Whether there is a result must be as on the device: library code returns some of these calls.
#define CUBESMITH_UNMODELLED(Result, name) \
    template <typename... Arguments>       \
    Result name(Arguments&&...) { ::cubesmith_record::Unsupported("the built-in `%s`", #name); }
#define ACTS(name) CUBESMITH_UNMODELLED(void, name)
#define GIVES(name) CUBESMITH_UNMODELLED(int64_t, name)

// Copies and loads.
ACTS(copy_cbuf_to_ubuf) ACTS(copy_gm_to_cbuf_v2) ACTS(copy_matrix_cc_to_cbuf_s4) ACTS(copy_matrix_cc_to_gm_s4)
ACTS(copy_matrix_cc_to_ub_s4) ACTS(create_cbuf_matrix_h) ACTS(create_cbuf_matrix_ui)
ACTS(load_cbuf_to_cb_transpose_s4) ACTS(load_gm_to_cbuf_2dv2) ACTS(load_gm_to_cbuf_2dv2_s4) ACTS(mad_s4)
ACTS(nd_dma_dci) ACTS(nddma_out_to_ub_b8) ACTS(nddma_out_to_ub_b16) ACTS(nddma_out_to_ub_b32)
ACTS(set_loop0_stride_nddma) ACTS(set_loop1_stride_nddma) ACTS(set_loop2_stride_nddma) ACTS(set_loop3_stride_nddma)
ACTS(set_loop4_stride_nddma) ACTS(set_pad_cnt_nddma) ACTS(set_pad_val_nddma) ACTS(set_pcie_rd_ctrl)
ACTS(set_atomic_max) ACTS(set_atomic_min) ACTS(copy_ubuf_to_gm)
ACTS(set_aipp_spr_9) ACTS(set_aipp_spr_18) ACTS(set_aipp_spr_19) ACTS(set_aipp_spr_20) ACTS(set_aipp_spr_21)

// Flags that a memory raises.
ACTS(hset_flag) ACTS(hwait_flag)

// Vector instructions that work on UB.
ACTS(vbs) ACTS(vmrgsort4) ACTS(vtranspose) ACTS(ldva) ACTS(set_va_reg_sb)
ACTS(scatter_vnchwconv_b8) ACTS(scatter_vnchwconv_b16) ACTS(scatter_vnchwconv_b32)

// The scalar unit's access to memory.
ACTS(dcci) ACTS(dci) ACTS(dsb) ACTS(st_dev)

// The same, with a result.
GIVES(ld_dev) GIVES(atomicAdd) GIVES(atomicAnd) GIVES(atomicCAS) GIVES(atomicDec) GIVES(atomicExch) GIVES(atomicInc)
GIVES(atomicMax) GIVES(atomicMin) GIVES(atomicOr) GIVES(atomicSub) GIVES(atomicXOr)

// Scalar arithmetic, and the state of the device.
GIVES(conv_f322s32a) GIVES(conv_f322s32c) GIVES(conv_f322s32f) GIVES(conv_f322s32r) GIVES(sflbits) GIVES(get_acc_val)
GIVES(get_ar) GIVES(get_arch_ver) GIVES(get_coreid) GIVES(get_icache_prl_st) GIVES(get_rsvd_cnt)
GIVES(get_smmu_tag_ver) GIVES(get_st_atomic_cfg) GIVES(get_stack_phy_base) GIVES(get_status) GIVES(get_sys_cnt)
GIVES(conv_f322f16o) GIVES(get_shmem_sz) GIVES(get_sys_va_base) GIVES(get_vms4_sr)

namespace cce {
template <auto function, typename... Arguments>
void async_invoke(Arguments&&...) { ::cubesmith_record::Unsupported("SIMT code"); }
}  // namespace cce

#undef GIVES
#undef ACTS
#undef CUBESMITH_UNMODELLED

//! The operands of the copy instructions.

use super::Rules;
use crate::Code;
use crate::check::report::Fault;
use crate::schedule::{
    BlockCopy, Element, Fill, KernelKind, LoadData, LoadMxScales, Memory, PadCopy, ToNz,
};

/// The copy engines hold a GM stride in 40 bits, and a length in 21.
const GM_STRIDE_BYTES: i128 = (1 << 40) - 1;
const LENGTH: i128 = (1 << 21) - 1;
const COUNT: i128 = 4095;
const U16: i128 = u16::MAX as i128;

impl Rules<'_> {
    /// The limits are the instruction's and the debug build's. The narrower ones of the API page
    /// date from the previous chip, and the vendor's own operators exceed them.
    pub(super) fn copy_to_nz(&mut self, p: &ToNz) {
        self.path(p.src, p.dst, p.src.memory.is_gm() && p.dst.memory == Memory::L1);
        self.same_size(p.src, p.dst);
        self.aligned("destination", p.dst, 32);
        if p.nd_num == 0 || p.n_value == 0 || p.d_value == 0 {
            return;
        }
        let size = i128::from(p.src.element.bytes());
        self.within("ndNum", p.nd_num, 0..=COUNT);
        self.within("nValue", p.n_value, 0..=16384);
        self.within("dValue", p.d_value, 0..=LENGTH);
        self.within("srcNdMatrixStride", p.src_nd_matrix_stride, 0..=GM_STRIDE_BYTES / size);
        self.within("srcDValue", p.src_d_value, 1..=GM_STRIDE_BYTES / size);
        self.within("dstNzC0Stride", p.dst_nz_c0_stride, 1..=16384);
        self.within("dstNzNStride", p.dst_nz_n_stride, 1..=16384);
        if p.nd_num > 1 {
            let stride = p.dst_nz_matrix_stride;
            self.within("dstNzMatrixStride", stride, 0..=U16 * 32 / size);
            self.multiple_of("dstNzMatrixStride", stride, 32 / p.src.element.bytes());
        }
    }

    pub(super) fn block_copy(&mut self, p: &BlockCopy) {
        use Memory::{Fb, Gm, L1, Ub};
        let exists = matches!(
            (p.src.memory, p.dst.memory),
            (Gm(_) | Ub, L1 | Ub) | (Ub, Gm(_)) | (L1, Ub | Fb)
        );
        self.path(p.src, p.dst, exists);
        self.aligned("source", p.src, 32);
        self.aligned("destination", p.dst, if p.dst.memory == Fb { 128 } else { 32 });
        self.within("blockCount", p.block_count, 0..=COUNT);
        if (p.src.memory, p.dst.memory, self.launch.kind) == (Ub, L1, KernelKind::Mix1To1) {
            let what =
                "from UB to L1 needs __mix__(1, 2), or else the Matmul library's way through GM";
            self.note(Fault::warning(Code::BadOperand, "path"), what);
        }
    }

    pub(super) fn load_bias(&mut self, p: &BlockCopy) {
        self.path(p.src, p.dst, p.src.memory == Memory::L1 && p.dst.memory == Memory::Bt);
        let is_bias = p.src.element.is_float() || p.src.element == Element::I32;
        self.require(is_bias, "takes only half, bfloat16_t, float and int32_t");
        self.aligned("source", p.src, 32);
        self.aligned("destination", p.dst, 64);
        self.within("blockCount", p.block_count, 0..=COUNT);
        if p.src.element.bytes() == 4 {
            self.multiple_of("blockLen", p.block_len, 2);
        }
    }

    pub(super) fn padded_copy(&mut self, p: &PadCopy) {
        use Memory::{Gm, L1, Ub};
        let exists = matches!((p.src.memory, p.dst.memory), (Gm(_), L1 | Ub) | (Ub, Gm(_)));
        self.path(p.src, p.dst, exists);
        self.same_size(p.src, p.dst);
        self.aligned("source", p.src, 32);
        self.aligned("destination", p.dst, 32);
        let size = p.src.element.bytes();
        self.within("blockCount", p.block_count, 0..=COUNT);
        self.within("blockLen", p.block_len, 0..=LENGTH);
        self.multiple_of("blockLen", p.block_len, size);
        self.within("leftPadding", p.left_padding, 0..=(32 / size).into());
        self.require(size < 8 || p.padding_bits == 0, "pads 8-byte elements only with 0");
        self.within("rightPadding", p.right_padding, 0..=(32 / size).into());
        if p.block_count > 1 {
            let loads = p.src.memory.is_gm();
            let src = if loads { -i128::from(p.block_len)..=GM_STRIDE_BYTES } else { 0..=U16 };
            self.within("srcStride", p.src_stride, src);
            self.within("dstStride", p.dst_stride, 0..=if loads { U16 } else { GM_STRIDE_BYTES });
        }
    }

    pub(super) fn fill(&mut self, p: &Fill) {
        self.require(p.dst.memory == Memory::L1, "can only write L1");
        self.require(matches!(p.dst.element.bytes(), 2 | 4), "needs elements of 2 or 4 bytes");
        self.aligned("destination", p.dst, 32);
        self.within("repeatTimes", p.repeat_times, 0..=32767);
        self.within("blockNum", p.block_num, 0..=32767);
        self.within("dstGap", p.dst_gap, 0..=32767);
    }

    pub(super) fn load_data(&mut self, p: &LoadData) {
        let to_l0 = matches!(p.dst.memory, Memory::L0A | Memory::L0B);
        self.path(p.src, p.dst, p.src.memory == Memory::L1 && to_l0);
        self.same_size(p.src, p.dst);
        self.require(p.src.element.bytes() <= 4, "needs elements of at most 4 bytes");
        self.aligned("source", p.src, 32);
        self.aligned("destination", p.dst, 512);
        if p.m_step == 0 || p.k_step == 0 {
            return;
        }
        self.within("mStartPosition", p.m_start_position, 0..=U16);
        self.within("kStartPosition", p.k_start_position, 0..=U16);
        self.within("mStep", p.m_step, 0..=255);
        self.within("kStep", p.k_step, 0..=255);
        self.within("srcStride", p.src_stride, i16::MIN.into()..=i16::MAX.into());
        self.within("dstStride", p.dst_stride, 1..=U16);
        // Transposition works on squares, which take several fractals of these types.
        match p.src.element.bits() {
            4 if p.if_transpose => self.multiple_of("mStep", p.m_step, 4),
            8 if p.if_transpose => self.multiple_of("mStep", p.m_step, 2),
            32 if p.if_transpose && !p.is_3d => self.multiple_of("kStep", p.k_step, 2),
            _ => {}
        }
    }

    pub(super) fn load_mx_scales(&mut self, p: &LoadMxScales) {
        let to_l0 = matches!(p.dst.memory, Memory::L0A | Memory::L0B);
        self.path(p.src, p.dst, p.src.memory == Memory::L1 && to_l0);
        self.aligned("source", p.src, 32);
        self.aligned("destination", p.dst, 512);
    }
}

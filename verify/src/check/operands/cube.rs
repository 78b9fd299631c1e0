//! The operands of `Mmad` and `Fixpipe`.

use super::Rules;
use crate::Code;
use crate::check::report::Fault;
use crate::schedule::{
    CoreKind, Element, Fixpipe, Initial, Memory, Mmad, Operand, OutLayout, Quant,
};

const EXTENT: i128 = 4095;

impl Rules<'_> {
    pub(super) fn mmad(&mut self, p: &Mmad) {
        let places = [p.c.memory, p.a.memory, p.b.memory];
        let in_place = places == [Memory::L0C, Memory::L0A, Memory::L0B];
        self.require(in_place, "needs its result in L0C, A in L0A and B in L0B");
        self.computes_floats(p.a.element);
        if self.is_void {
            return;
        }
        self.require(p.a.element == p.b.element, "needs A and B of one type");
        self.require(p.c.element == Element::F32, "accumulates in float");
        self.aligned("result", p.c, 1024);
        self.aligned("A", p.a, 512);
        self.aligned("B", p.b, 512);
        if let Initial::BiasTable(offset) = p.initial() {
            self.aligned("bias", Operand::new(Memory::Bt, offset, Element::F32), 64);
        }
        self.within("m", p.m, 0..=EXTENT);
        self.within("n", p.n, 0..=EXTENT);
        self.within("k", p.k, 0..=EXTENT);
        // The vendor's samples set it all the same. L0 is NZ here, where it moves no address.
        if p.k_direction_align {
            let fault = Fault::warning(Code::BadOperand, "kDirectionAlign");
            self.note(fault, "sets kDirectionAlign, which this chip does not support");
        }
        self.unit_flag(p.unit_flag);
    }

    pub(super) fn fixpipe(&mut self, p: &Fixpipe) {
        let reachable = matches!(p.dst.memory, Memory::Gm(_) | Memory::L1 | Memory::Ub);
        self.path(p.src, p.dst, p.src.memory == Memory::L0C && reachable);
        self.computes_floats(p.src.element);
        if self.is_void {
            return;
        }
        let converted = match p.quant_pre {
            Quant::NoQuant => Element::F32,
            Quant::F322F16 => Element::F16,
            Quant::F322BF16 => Element::Bf16,
        };
        self.require(p.src.element == Element::F32, "reads float");
        if p.dst.element != converted {
            let (quant, dst) = (p.quant_pre, p.dst.element);
            let what = format_args!(
                "has quantPre = {quant}, which gives {converted}, but writes to {dst}"
            );
            self.refuse("quantPre", what);
        }
        self.aligned("source", p.src, 64);
        self.aligned("destination", p.dst, 32);
        // The hardware does nothing for a size of 0, but the vendor's debug build asserts.
        self.within("nSize", p.n_size, 1..=EXTENT);
        self.within("mSize", p.m_size, 1..=u16::MAX.into());
        self.within("dstStride", p.dst_stride, 1..=u32::MAX.into());
        self.unit_flag(p.unit_flag);
        self.layout(p);
        if p.dst.memory == Memory::Ub {
            self.fixpipe_to_ub(p);
        }
    }

    fn layout(&mut self, p: &Fixpipe) {
        let splits = p.layout == OutLayout::Nz && p.dst.element == Element::F32;
        self.require(splits || !p.is_channel_split, "splits channels only for float NZ output");
        match p.layout {
            OutLayout::Nd => {}
            OutLayout::Nz => {
                self.multiple_of("nSize", p.n_size, if p.is_channel_split { 8 } else { 16 })
            }
            OutLayout::Dn => self.require(
                p.unit_flag == 0 || p.src_nz_c0_stride.unwrap_or(1) == 1,
                "allows unitFlag on column-major output only with srcNzC0Stride = 1",
            ),
        }
    }

    fn fixpipe_to_ub(&mut self, p: &Fixpipe) {
        let receivers = if p.dual_dst_ctl != 0 || p.sub_block_id { 2 } else { 1 };
        let launched = self.launch.kind.cores_per_block(CoreKind::Vector);
        self.require(receivers <= launched, "writes the UB of a vector core that is not launched");
        self.within("dualDstCtl", p.dual_dst_ctl, 0..=2);
        if p.layout == OutLayout::Nd {
            self.multiple_of("nSize", p.n_size, p.dst.element.per_block());
        }
        match p.dual_dst_ctl {
            1 => self.multiple_of("mSize", p.m_size, 2),
            2 => self.multiple_of("nSize", p.n_size, 32),
            _ => return,
        }
        let plain = p.quant_pre == Quant::NoQuant && !p.relu_en;
        self.require(plain, "can neither convert nor apply ReLU with dualDstCtl");
    }

    fn unit_flag(&mut self, value: u8) {
        if !matches!(value, 0 | 2 | 3) {
            self.refuse("unitFlag", format_args!("has unitFlag = {value}, not 0, 2 or 3"));
        }
    }
}

//! The operands of `Mmad` and `Fixpipe`.

use super::Rules;
use crate::Code;
use crate::check::report::Fault;
use crate::schedule::{
    CoreKind, Element, Fixpipe, Initial, Memory, Mmad, Operand, OutLayout, Quant, ScaleWord,
};

const EXTENT: i128 = 4095;

impl Rules<'_> {
    pub(super) fn mmad(&mut self, p: &Mmad) {
        let places = [p.c.memory, p.a.memory, p.b.memory];
        let in_place = places == [Memory::L0C, Memory::L0A, Memory::L0B];
        self.require(in_place, "needs its result in L0C, A in L0A and B in L0B");
        self.factors(p);
        self.aligned("result", p.c, 1024);
        // A block of scales covers 64 elements of K in 16 rows.
        let alignment = if p.mx && p.a.element.bits() == 8 { 1024 } else { 512 };
        self.aligned("A", p.a, alignment);
        self.aligned("B", p.b, alignment);
        if p.mx {
            self.multiple_of("k", p.k, 64);
            if p.is_gemv() {
                self.unmodelled("gemv", "with scales, m = 1 and no disableGemv");
            }
        }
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

    fn factors(&mut self, p: &Mmad) {
        use Element::*;
        let (a, b) = (p.a.element, p.b.element);
        let sum = match (a, b, p.mx) {
            (E4m3 | E5m2, E4m3 | E5m2, _) | (E2m1 | E1m2, E2m1 | E1m2, true) => F32,
            (F16 | Bf16 | F32 | Hif8, _, false) if a == b => F32,
            (I8, I8, false) => I32,
            _ => {
                let how = if p.mx { "with" } else { "without" };
                return self
                    .refuse("types", format_args!("cannot multiply {a} by {b} {how} scales"));
            }
        };
        if p.c.element != sum {
            self.refuse("types", format_args!("sums {a} in {sum}, not in {}", p.c.element));
        }
        let is_alike = p.bias.is_none_or(|bias| bias.element.is_integer() == sum.is_integer());
        self.require(is_alike, "needs an int32_t bias for integers, and a float one for floats");
    }

    pub(super) fn fixpipe(&mut self, p: &Fixpipe) {
        let reachable = matches!(p.dst.memory, Memory::Gm(_) | Memory::L1 | Memory::Ub);
        self.path(p.src, p.dst, p.src.memory == Memory::L0C && reachable);
        let (quant, src, dst) = (p.quant_pre, p.src.element, p.dst.element);
        match quant.outputs(src) {
            [] => self.refuse(
                "quantPre",
                format_args!("has quantPre = {quant}, which does not read {src}"),
            ),
            outputs @ [first, ..] if !outputs.contains(&dst) => {
                let what = format_args!(
                    "has quantPre = {quant}, which gives {first}, but writes to {dst}"
                );
                self.refuse("quantPre", what);
            }
            _ => self.scales(p),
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

    fn scales(&mut self, p: &Fixpipe) {
        let given = usize::from(p.deq_scalar.is_some()) + usize::from(p.scales.is_some());
        let wanted = usize::from(p.quant_pre.is_scaled());
        self.require(given == wanted, "needs one kind of scale if quantPre scales, and else none");
        if let Some(scales) = p.scales {
            self.require(scales.memory == Memory::Fb, "needs its scales in FB");
            self.aligned("scales", scales, 128);
        }
        let Some(word) = p.deq_scalar.map(ScaleWord) else { return };
        let is_usable = word.scale().is_normal() || word.scale() == 0.0;
        self.require(is_usable, "has a scale that is infinite, NaN or subnormal");
    }

    fn layout(&mut self, p: &Fixpipe) {
        let splits = p.layout == OutLayout::Nz && p.dst.element == Element::F32;
        self.require(splits || !p.is_channel_split, "splits channels only for float NZ output");
        match p.layout {
            OutLayout::Nd => {}
            OutLayout::Nz => {
                self.multiple_of("nSize", p.n_size, p.nz_width().min(16));
                if !self.is_void && !u64::from(p.n_size).is_multiple_of(p.nz_width()) {
                    self.unmodelled(
                        "nSize",
                        "of 1-byte elements to NZ with an odd number of 16 columns",
                    );
                }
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

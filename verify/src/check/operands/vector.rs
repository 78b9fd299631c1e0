//! The operands of the vector instructions.

use super::Rules;
use crate::schedule::{
    Access, AccessKind, Brcb, Element, Interleave, Memory, Operand, Reduce, Round, Vector, VectorOp,
};

/// One repeat covers 8 blocks.
const REPEAT_BYTES: u64 = 256;

impl Rules<'_> {
    pub(super) fn vector(&mut self, p: &Vector, accesses: &[Access]) {
        self.name = p.op.into();
        let operands = [("destination", Some(p.dst)), ("source", p.src0), ("source", p.src1)];
        let mut widest = 1;
        for (role, operand) in operands {
            let Some(operand) = operand else { continue };
            self.in_ub(role, operand);
            widest = widest.max(operand.element.bytes());
        }
        if p.repeat.is_some() {
            self.within("mask", p.count, 1..=(REPEAT_BYTES / widest).into());
        }
        match (p.op, p.src0) {
            (VectorOp::Duplicate, _) => {}
            (_, None) => self.require(false, "has no source"),
            (VectorOp::Cast, Some(src)) => self.cast(p, src),
            (_, Some(_)) => self.arithmetic(p),
        }
        if let Some(scalar) = p.scalar {
            self.require(scalar.memory == Memory::Ub, "needs its operands in UB");
            self.require(scalar.element == p.dst.element, "needs operands of one type");
            self.aligned("scalar", scalar, scalar.element.bytes() as u32);
        }
        if p.repeat.is_none() {
            let in_place = |src: &Access, dst: &Access| {
                src.pattern.start == dst.pattern.start && src.pattern.run >= dst.pattern.run
            };
            let clashes = overlaps(accesses).any(|(src, dst)| !in_place(src, dst));
            self.require(!clashes, "overwrites a part of its source before reading it");
        }
    }

    /// The recording headers refuse the types that the vendor's do. These are the types modelled.
    fn arithmetic(&mut self, p: &Vector) {
        use VectorOp::*;
        let element = p.dst.element;
        let agree = [p.src0, p.src1].into_iter().flatten().all(|src| src.element == element);
        self.require(agree, "needs operands of one type");
        let is_integer = element.is_integer() && element.bits() <= 32;
        let is_modelled = match p.op {
            Add | Sub | Mul | Max | Min => is_integer || element.is_float(),
            And | Or | ShiftLeft | ShiftRight => is_integer,
            _ => element.is_float(),
        };
        if !is_modelled {
            self.unmodelled("type", format_args!("on {element}"));
        } else if let (ShiftLeft | ShiftRight, Some(shift)) = (p.op, p.scalar_bits) {
            self.within("scalarValue", shift, 0..=element.bits().into());
        }
    }

    fn cast(&mut self, p: &Vector, src: Operand) {
        let (from, to, round) = (src.element, p.dst.element, p.round.unwrap_or(Round::None));
        match round_modes(from, to) {
            _ if (from, to) == (Element::I32, Element::F16)
                || [from, to].contains(&Element::U64) =>
            {
                self.unmodelled("type", format_args!("from {from} to {to}"));
            }
            [] => self.refuse("types", format_args!("has no conversion from {from} to {to}")),
            modes if !modes.contains(&round) => {
                let modes: Vec<_> = modes.iter().map(Round::to_string).collect();
                let modes = modes.join(", ");
                let what = format_args!(
                    "from {from} to {to} has the round modes {modes}, but not {round}"
                );
                self.refuse("roundMode", what);
            }
            _ if from.bits().min(to.bits()) == 4 => self.multiple_of("count", p.count, 2),
            _ => {}
        }
    }

    pub(super) fn interleave(&mut self, p: &Interleave, accesses: &[Access]) {
        [p.src0, p.src1].into_iter().for_each(|src| self.in_ub("source", src));
        [p.dst0, p.dst1].into_iter().for_each(|dst| self.in_ub("destination", dst));
        let agree = [p.src1, p.dst0, p.dst1].map(|it| it.element) == [p.src0.element; 3];
        self.require(agree, "needs operands of one type");
        self.require(p.src0.element.bits() >= 8, "needs elements of whole bytes");
        self.multiple_of("count", p.count, 2);
        self.require(overlaps(accesses).count() == 0, "overwrites its source");
        let apart = u64::from(p.dst0.offset.abs_diff(p.dst1.offset));
        self.require(
            apart >= p.dst0.element.bytes_of(p.count.into()),
            "has destinations that overlap",
        );
    }

    pub(super) fn reduce(&mut self, p: &Reduce, accesses: &[Access]) {
        let element = p.src.element;
        self.in_ub("source", p.src);
        self.require(p.dst.memory == Memory::Ub, "needs its operands in UB");
        self.require(p.dst.element == element, "needs operands of one type");
        self.aligned("destination", p.dst, element.bytes_of(p.results()) as u32);
        self.within("mask", p.mask, 1..=(REPEAT_BYTES / element.bytes()).into());
        let is_extreme = matches!(p.op, VectorOp::Max | VectorOp::Min);
        if !is_extreme || !matches!(element, Element::F16 | Element::F32) {
            self.unmodelled("type", format_args!("by {} on {element}", p.op));
        }
        let is_dense = accesses.iter().all(|access| access.pattern.axes.is_empty());
        let clashes = is_dense && p.dst.offset > p.src.offset && overlaps(accesses).count() > 0;
        self.require(!clashes, "overwrites a part of its source before reading it");
    }

    pub(super) fn brcb(&mut self, p: &Brcb, accesses: &[Access]) {
        self.in_ub("destination", p.dst);
        self.in_ub("source", p.src);
        self.same_size(p.src, p.dst);
        self.within("dstBlkStride", p.dst_blk_stride, 1..=u16::MAX.into());
        let dense = accesses.iter().all(|access| access.pattern.axes.is_empty());
        self.require(!dense || overlaps(accesses).count() == 0, "overwrites its source");
    }

    fn in_ub(&mut self, role: &'static str, operand: Operand) {
        self.require(operand.memory == Memory::Ub, "needs its operands in UB");
        self.aligned(role, operand, 32);
    }
}

/// The modes in which the vendor's `Cast` goes from one type to another.
fn round_modes(from: Element, to: Element) -> &'static [Round] {
    use Element::*;
    use Round::{Ceil, Floor, Odd, Rint, Trunc};
    const ALL: &[Round] = &[Round::None, Rint, Floor, Ceil, Round::Round, Trunc, Odd];
    match (from, to) {
        (F32, F16) => ALL,
        (F16, I8 | U8) | (I16, F16) | (I32, F32) => &ALL[..6],
        (F32, F32 | Bf16 | I16 | I32)
        | (F16, Bf16 | I16 | I32)
        | (Bf16, F16 | I32 | E2m1 | E1m2) => &ALL[1..6],
        (F32, E4m3 | E5m2) => &[Rint],
        (F32 | F16, Hif8) => &[Round::Round],
        (F16 | Bf16 | E4m3 | E5m2 | Hif8 | I16, F32)
        | (Hif8 | I8 | U8, F16)
        | (E2m1 | E1m2, Bf16)
        | (I8, I16 | I32)
        | (U8, U16 | U32)
        | (I16, U8 | I32 | U32)
        | (U16, U8 | U32)
        | (I32 | U32, U8 | I16 | U16) => &[Round::None],
        _ => &[],
    }
}

/// The pairs of a source and a destination whose spans meet.
fn overlaps(accesses: &[Access]) -> impl Iterator<Item = (&Access, &Access)> {
    let of_kind = |kind| accesses.iter().filter(move |access| access.kind == kind);
    let pairs = of_kind(AccessKind::Read)
        .flat_map(move |src| of_kind(AccessKind::Write).map(move |dst| (src, dst)));
    pairs.filter(|(src, dst)| {
        src.pattern.start < dst.pattern.end() && dst.pattern.start < src.pattern.end()
    })
}

//! The operands of the vector instructions.

use super::Rules;
use crate::schedule::{
    Access, AccessKind, Brcb, Element, Memory, Operand, Round, Vector, VectorOp,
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
            if p.op != VectorOp::Duplicate {
                self.computes_floats(operand.element);
            }
        }
        if p.repeat.is_some() {
            self.within("mask", p.count, 1..=(REPEAT_BYTES / widest).into());
        }
        match (p.op, p.src0) {
            (VectorOp::Duplicate, _) => {}
            (_, None) => self.require(false, "has no source"),
            (VectorOp::Cast, Some(src)) => self.cast(p, src),
            (_, Some(src)) => {
                let agree =
                    [src, p.src1.unwrap_or(src)].map(|src| src.element) == [p.dst.element; 2];
                self.require(agree, "needs operands of one type");
            }
        }
        if p.repeat.is_none() {
            let in_place = |src: &Access, dst: &Access| {
                src.pattern.start == dst.pattern.start && src.pattern.run >= dst.pattern.run
            };
            let clashes = overlaps(accesses).any(|(src, dst)| !in_place(src, dst));
            self.require(!clashes, "overwrites a part of its source before reading it");
        }
    }

    fn cast(&mut self, p: &Vector, src: Operand) {
        if src.element != Element::F32 && p.dst.element == Element::F32 {
            self.require(p.round != Some(Round::Rint), "widens only with CAST_NONE");
        } else if p.dst.element == Element::Bf16 {
            self.require(p.round != Some(Round::None), "needs a rounding mode for bfloat16_t");
        }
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

/// The pairs of a source and a destination whose spans meet.
fn overlaps(accesses: &[Access]) -> impl Iterator<Item = (&Access, &Access)> {
    let of_kind = |kind| accesses.iter().filter(move |access| access.kind == kind);
    let pairs = of_kind(AccessKind::Read)
        .flat_map(move |src| of_kind(AccessKind::Write).map(move |dst| (src, dst)));
    pairs.filter(|(src, dst)| {
        src.pattern.start < dst.pattern.end() && dst.pattern.start < src.pattern.end()
    })
}

//! The vector instructions.

use super::{BLOCK, Bytes, Domain, Port, size_of_element};
use crate::schedule::{Brcb, Operand, Vector, VectorOp};

/// Which of a repeat's strides an operand takes.
#[derive(Clone, Copy)]
enum Role {
    Dst,
    Src0,
    Src1,
}

impl<D: Domain> Port<'_, D> {
    pub(super) fn vector(&mut self, p: &Vector, result: &mut Bytes, other: &mut Bytes) {
        let length = |operand: Operand| p.count as usize * size_of_element(operand.element);
        let result = result.resized(length(p.dst));
        let scalar = p.scalar_bits.unwrap_or(0);
        for repeat in 0..p.repeat.map_or(1, |repeat| usize::from(repeat.times)) {
            match (p.op, p.src0) {
                (VectorOp::Duplicate, _) | (_, None) => Self::splat(scalar, p.dst.element, result),
                (VectorOp::Cast, Some(src)) => {
                    let source = other.resized(length(src));
                    self.gather(p, Role::Src0, src, repeat, source);
                    self.domain.convert(src.element, source, p.dst.element, result);
                }
                (op, Some(src)) => {
                    self.gather(p, Role::Src0, src, repeat, result);
                    let right = other.resized(result.len());
                    match p.src1 {
                        Some(src) => self.gather(p, Role::Src1, src, repeat, right),
                        None => Self::splat(scalar, p.dst.element, right),
                    }
                    self.domain.combine(op, p.dst.element, result, right);
                }
            }
            let (start, piece, pitch) = pieces(p, Role::Dst, repeat, result.len());
            for (index, piece) in result.chunks(piece).enumerate() {
                self.write(p.dst, (start + index * pitch) as i64, piece);
            }
        }
    }

    fn gather(&mut self, p: &Vector, role: Role, src: Operand, repeat: usize, dst: &mut [u8]) {
        let (start, piece, pitch) = pieces(p, role, repeat, dst.len());
        for (index, piece) in dst.chunks_mut(piece).enumerate() {
            self.read(src, (start + index * pitch) as i64, piece);
        }
    }

    pub(super) fn broadcast_blocks(&mut self, p: &Brcb, source: &mut Bytes) {
        let size = size_of_element(p.src.element);
        let source = source.resized(usize::from(p.repeat_times) * 8 * size);
        self.read(p.src, 0, source);
        for (index, element) in source.chunks_exact(size).enumerate() {
            let block: [u8; BLOCK] = std::array::from_fn(|byte| element[byte % size]);
            let at = index / 8 * usize::from(p.dst_rep_stride)
                + index % 8 * usize::from(p.dst_blk_stride);
            self.write(p.dst, (at * BLOCK) as i64, &block);
        }
    }
}

/// Where one repeat of an operand lies: its start, and the length and pitch of its pieces.
fn pieces(p: &Vector, role: Role, repeat: usize, length: usize) -> (usize, usize, usize) {
    let Some(form) = p.repeat else { return (0, length, 0) };
    let start = repeat * usize::from(form.repeat_strides[role as usize]) * BLOCK;
    match usize::from(form.block_strides[role as usize]) {
        1 => (start, length, 0),
        stride => (start, BLOCK, stride * BLOCK),
    }
}

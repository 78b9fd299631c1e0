//! The vector instructions.

use super::bytes::{BLOCK, Bytes, size_of_element};
use super::domain::{Conversion, Domain};
use super::port::{Port, spread};
use crate::schedule::{Brcb, Element, Interleave, Operand, Reduce, Round, Vector, VectorOp};

/// Which of a repeat's strides an operand takes.
#[derive(Clone, Copy)]
enum Role {
    Dst,
    Src0,
    Src1,
}

/// Where one repeat of an operand lies, in blocks.
#[derive(Clone, Copy)]
struct Stretch {
    start: usize,
    block_stride: usize,
}

impl Stretch {
    fn of(p: &Vector, role: Role, repeat: usize) -> Self {
        p.repeat.map_or(Self { start: 0, block_stride: 1 }, |form| Self {
            start: repeat * usize::from(form.repeat_strides[role as usize]),
            block_stride: form.block_strides[role as usize].into(),
        })
    }

    /// The length of its contiguous pieces, and the byte at which each starts.
    fn pieces(self, length: usize) -> (usize, impl Iterator<Item = i64>) {
        let starts =
            (0..).map(move |index| ((self.start + index * self.block_stride) * BLOCK) as i64);
        (if self.block_stride == 1 { length } else { BLOCK }, starts)
    }
}

impl<D: Domain> Port<'_, D> {
    pub(super) fn vector(&mut self, p: &Vector, result: &mut Bytes, other: &mut Bytes) {
        let length = |operand: Operand| operand.element.bytes_of(p.count.into()) as usize;
        let result = result.resized(length(p.dst));
        let mut scalar = D::constant(p.scalar_bits.unwrap_or(0));
        let scalar = &mut scalar[..size_of_element(p.dst.element)];
        if let Some(element) = p.scalar {
            self.read(element, 0, scalar);
        }
        for repeat in 0..p.repeat.map_or(1, |repeat| usize::from(repeat.times)) {
            let stretch = |role| Stretch::of(p, role, repeat);
            match (p.op, p.src0) {
                (VectorOp::Duplicate, _) | (_, None) => spread(scalar, result),
                (VectorOp::Cast, Some(src)) => {
                    let source = other.resized(length(src));
                    self.gather(src, stretch(Role::Src0), source);
                    self.domain.convert(self.cast(src.element, p), source, result);
                }
                (op, Some(src)) => {
                    self.gather(src, stretch(Role::Src0), result);
                    let right = other.resized(result.len());
                    match p.src1 {
                        Some(src) => self.gather(src, stretch(Role::Src1), right),
                        None => spread(scalar, right),
                    }
                    self.domain.combine(op, p.dst.element, result, right, self.issue.mode);
                }
            }
            let (piece, starts) = stretch(Role::Dst).pieces(result.len());
            result.chunks(piece).zip(starts).for_each(|(piece, at)| self.write(p.dst, at, piece));
        }
    }

    fn cast(&self, from: Element, p: &Vector) -> Conversion {
        let (control, to) = (self.issue.mode.control, p.dst.element);
        Conversion {
            from,
            to,
            round: p.round.unwrap_or(Round::None),
            saturates: to != Element::F32 && control.saturates_cast(to),
            keeps_nan: control.keeps_nan(),
        }
    }

    fn gather(&mut self, src: Operand, stretch: Stretch, dst: &mut [u8]) {
        let (piece, starts) = stretch.pieces(dst.len());
        dst.chunks_mut(piece).zip(starts).for_each(|(piece, at)| self.read(src, at, piece));
    }

    pub(super) fn broadcast_blocks(&mut self, p: &Brcb, source: &mut Bytes) {
        let size = size_of_element(p.src.element);
        let source = source.resized(usize::from(p.repeat_times) * 8 * size);
        self.read(p.src, 0, source);
        for (index, element) in source.chunks_exact(size).enumerate() {
            let at = index / 8 * usize::from(p.dst_rep_stride)
                + index % 8 * usize::from(p.dst_blk_stride);
            spread(element, &mut self.local(p.dst)[at * BLOCK..][..BLOCK]);
        }
    }

    pub(super) fn interleave(&mut self, p: &Interleave, sources: &mut Bytes, results: &mut Bytes) {
        let size = size_of_element(p.src0.element);
        let half = p.count as usize * size;
        let (sources, results) = (sources.resized(2 * half), results.resized(2 * half));
        self.read(p.src0, 0, &mut sources[..half]);
        self.read(p.src1, 0, &mut sources[half..]);
        match size {
            1 => shuffle::<1>(sources, results, p.inverse),
            2 => shuffle::<2>(sources, results, p.inverse),
            4 => shuffle::<4>(sources, results, p.inverse),
            _ => shuffle::<8>(sources, results, p.inverse),
        }
        self.write(p.dst0, 0, &results[..half]);
        self.write(p.dst1, 0, &results[half..]);
    }

    /// A block that the mask leaves out still gets a result, which the vendor does not define.
    pub(super) fn reduce(&mut self, p: &Reduce, source: &mut Bytes, results: &mut Bytes) {
        let size = size_of_element(p.src.element);
        let source = source.resized(p.mask as usize * size);
        let results = results.resized(p.results() as usize * size);
        let group = if p.by_block { BLOCK } else { source.len() };
        results.fill(D::GARBAGE);
        for repeat in 0..usize::from(p.repeat_times) {
            let start = repeat * usize::from(p.src_rep_stride);
            self.gather(p.src, Stretch { start, block_stride: p.src_blk_stride.into() }, source);
            for (group, result) in source.chunks(group).zip(results.chunks_exact_mut(size)) {
                self.domain.reduce(p.op, p.src.element, group, result);
            }
            let at = repeat * usize::from(p.dst_rep_stride) * results.len();
            self.write(p.dst, at as i64, results);
        }
    }
}

/// Interleaves the two halves of `src`, whose elements have `N` bytes, or does the inverse.
fn shuffle<const N: usize>(src: &[u8], dst: &mut [u8], inverse: bool) {
    let (src, dst) = (src.as_chunks::<N>().0, dst.as_chunks_mut::<N>().0);
    if inverse {
        let (even, odd) = dst.split_at_mut(src.len() / 2);
        for ((even, odd), pair) in even.iter_mut().zip(odd).zip(src.as_chunks().0) {
            [*even, *odd] = *pair;
        }
    } else {
        let (even, odd) = src.split_at(src.len() / 2);
        for ((&even, &odd), pair) in even.iter().zip(odd).zip(dst.as_chunks_mut().0) {
            *pair = [even, odd];
        }
    }
}

//! The machine's bytes as poison: 0 for a defined byte, and otherwise a label of where it is from.

use std::ops::Range;

use crate::machine::{
    BLOCK, Conversion, Domain, FRACTAL_ROWS, L0C_ROW, Mode, OnChip, Space, scale_index,
    size_of_element,
};
use crate::schedule::{Buffer, Element, Initial, Mmad, Operand, VectorOp};

/// Poisoned bytes of GM, counted from an instruction's GM offset.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stain {
    pub bytes: Range<u64>,
    pub label: u8,
}

/// GM as one instruction at offset 0 sees it.
#[derive(Default)]
pub(super) struct Poison {
    /// The poison among the bytes that it reads: sorted and disjoint.
    pub loaded: Vec<Stain>,
    /// The poison among those that it has written.
    pub stored: Vec<Stain>,
}

fn worst(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |worst, &byte| worst.max(byte))
}

/// The poison in each of the first `rows` rows of an operand of `p`, and in their scales.
fn row_poison(chip: &OnChip, p: &Mmad, operand: Operand, rows: usize, height: usize) -> Vec<u8> {
    let (k, k_bytes) = (usize::from(p.k), operand.element.bytes_of(p.k.into()) as usize);
    let mut poison = vec![0; rows];
    for (column_block, start) in (0..k_bytes).step_by(BLOCK).enumerate() {
        let blocks = chip.at(operand)[column_block * height * BLOCK..].as_chunks::<BLOCK>().0;
        for (poison, block) in poison.iter_mut().zip(blocks) {
            *poison = worst(&block[..BLOCK.min(k_bytes - start)]).max(*poison);
        }
    }
    if p.mx {
        let scales = chip.at(operand.mx_scales());
        for (row, poison) in poison.iter_mut().enumerate() {
            *poison =
                (0..k / 32).map(|group| scales[scale_index(row, group, k)]).fold(*poison, u8::max);
        }
    }
    poison
}

fn merge(left: &mut [u8], right: &[u8]) {
    left.iter_mut().zip(right).for_each(|(left, &right)| *left = right.max(*left));
}

impl Domain for Poison {
    /// Stale, and not yet read by anything.
    const GARBAGE: u8 = 1;

    fn constant(_: u64) -> [u8; 8] {
        [0; 8]
    }

    /// Poison is kept by byte, so either nibble stains the other.
    fn split_nibbles(byte: u8) -> [u8; 2] {
        [byte; 2]
    }

    fn join_nibbles(nibbles: [u8; 2]) -> u8 {
        worst(&nibbles)
    }

    fn convert(&mut self, Conversion { from, to, .. }: Conversion, src: &[u8], dst: &mut [u8]) {
        if worst(src) == 0 {
            return dst.fill(0);
        }
        let together = if from.bits().min(to.bits()) < 8 { 2 } else { 1 };
        let sources = src.chunks_exact(from.bytes_of(together) as usize);
        dst.chunks_exact_mut(to.bytes_of(together) as usize)
            .zip(sources)
            .for_each(|(dst, src)| dst.fill(worst(src)));
    }

    fn scale(&mut self, _: Element, sums: &mut [u8], words: &[u8], _: Element) {
        for (sum, word) in sums.chunks_exact_mut(4).zip(words.chunks_exact(8).cycle()) {
            sum.fill(worst(sum).max(worst(word)));
        }
    }

    /// Only `And` and `Or` keep the bytes of an element apart.
    fn combine(&mut self, op: VectorOp, element: Element, left: &mut [u8], right: &[u8], _: Mode) {
        merge(left, right);
        if !matches!(op, VectorOp::And | VectorOp::Or) {
            left.chunks_exact_mut(size_of_element(element))
                .for_each(|bytes| bytes.fill(worst(bytes)));
        }
    }

    fn reduce(&mut self, _: VectorOp, _: Element, src: &[u8], dst: &mut [u8]) {
        dst.fill(worst(src));
    }

    /// Poison spreads even through a product with zero, since stale bits may be an infinity.
    fn mmad(&mut self, chip: &mut OnChip, p: &Mmad, _: Mode) {
        let (m, n) = (usize::from(p.m), usize::from(p.n));
        let [height, width] = [m, n].map(|extent| extent.next_multiple_of(FRACTAL_ROWS));
        let a_height = if p.is_gemv() { 1 } else { height };
        let rows = row_poison(chip, p, p.a, m, a_height);
        let columns = row_poison(chip, p, p.b, n, width);
        let mut columns: Vec<u8> = columns.iter().flat_map(|&poison| [poison; 4]).collect();
        if let Initial::BiasTable(address) = p.initial() {
            merge(&mut columns, &chip[Space::Bt][address as usize..]);
        }
        let tile = &mut chip[Space::L0C][p.c.offset as usize..][..height * width * 4];
        if p.initial() != Initial::Accumulator {
            tile.fill(0);
        }
        for (column_block, columns) in
            tile.chunks_exact_mut(height * L0C_ROW).zip(columns.chunks(L0C_ROW))
        {
            let (inside, below) = column_block.split_at_mut(m * L0C_ROW);
            below.fill(Self::GARBAGE);
            for (sums, &row) in inside.chunks_exact_mut(L0C_ROW).zip(&rows) {
                sums.iter_mut()
                    .zip(columns)
                    .for_each(|(sum, &column)| *sum = row.max(column).max(*sum));
                sums[columns.len()..].fill(Self::GARBAGE);
            }
        }
    }

    fn load(&mut self, _: Buffer, at: u64, dst: &mut [u8]) {
        dst.fill(0);
        let end = at + dst.len() as u64;
        let first = self.loaded.partition_point(|stain| stain.bytes.end <= at);
        for stain in self.loaded[first..].iter().take_while(|stain| stain.bytes.start < end) {
            let (from, to) = (stain.bytes.start.max(at) - at, stain.bytes.end.min(end) - at);
            dst[from as usize..to as usize].fill(stain.label);
        }
    }

    fn store(&mut self, _: Buffer, mut at: u64, src: &[u8], _: Mode) {
        if worst(src) == 0 {
            return;
        }
        for run in src.chunk_by(|one, next| one == next) {
            let bytes = at..at + run.len() as u64;
            at = bytes.end;
            self.stored.extend((run[0] != 0).then(|| Stain { bytes, label: run[0] }));
        }
    }
}

//! `Mmad` on numbers.
//!
//! A run of `Mmad`s into one tile is the hot loop of the whole verifier. Each reads its operands
//! from L0A and L0B at once, but the products are formed a few hundred K elements at a time, and the
//! sums return to the fractals of L0C only when something else needs them.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::float::{round_to_hf32, widen_inline};
use super::product::{View, add_product};
use crate::machine::{
    BLOCK, FRACTAL_ROWS, Mode, OnChip, Space, size_of_element, transposed, with_simd,
};
use crate::schedule::{Element, Initial, Mmad, Operand};

/// K elements gathered for one product.
const DEPTH: usize = 256;
/// Floats between rows of the gathered A. A power of two would map every row to one cache set.
const A_PITCH: usize = DEPTH + 16;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Tile {
    address: usize,
    m: usize,
    n: usize,
}

impl Tile {
    fn padded(self) -> (usize, usize) {
        (self.m.next_multiple_of(FRACTAL_ROWS), self.n.next_multiple_of(FRACTAL_ROWS))
    }

    /// The tile in L0C, as the 16-float rows of its column blocks.
    fn in_l0c(self, chip: &mut OnChip) -> &mut [[f32; FRACTAL_ROWS]] {
        let (rows, columns) = self.padded();
        cast_slice_mut(&mut chip[Space::L0C][self.address..][..rows * columns * 4])
    }
}

#[derive(Default)]
pub(super) struct Cube {
    open: Option<Tile>,
    /// The open tile, row-major, with N padded.
    sums: Vec<f32>,
    /// A as `[m][A_PITCH]` and B as `[DEPTH][padded n]`, filled to `depth`.
    a: Vec<f32>,
    b: Vec<f32>,
    depth: usize,
}

impl Cube {
    pub fn mmad(&mut self, chip: &mut OnChip, p: &Mmad, mode: Mode) {
        let tile = Tile { address: p.c.offset as usize, m: p.m.into(), n: p.n.into() };
        if self.open != Some(tile) || p.initial() != Initial::Accumulator {
            self.settle(chip);
            self.open(chip, tile, p.initial());
        }
        let c0 = BLOCK / size_of_element(p.a.element);
        for (column_block, k0) in (0..usize::from(p.k)).step_by(c0).enumerate() {
            if self.depth + c0 > DEPTH {
                self.multiply(tile);
            }
            self.gather(chip, p, tile, column_block, mode);
            // What a last block holds beyond K is gathered, but never multiplied.
            self.depth += c0.min(usize::from(p.k) - k0);
        }
    }

    /// Writes the open tile to L0C. The padding of its fractals becomes garbage.
    pub fn settle(&mut self, chip: &mut OnChip) {
        let Some(tile) = self.open.take() else { return };
        self.multiply(tile);
        let (rows, columns) = tile.padded();
        let l0c = tile.in_l0c(chip);
        for (i, sums) in self.sums.chunks_exact_mut(columns).enumerate() {
            sums[if i < tile.m { tile.n } else { 0 }..].fill(f32::NAN);
            for (column_block, sums) in sums.as_chunks().0.iter().enumerate() {
                l0c[column_block * rows + i] = *sums;
            }
        }
    }

    fn open(&mut self, chip: &mut OnChip, tile: Tile, initial: Initial) {
        let (rows, columns) = tile.padded();
        self.open = Some(tile);
        self.sums.clear();
        match initial {
            Initial::Zero => self.sums.resize(rows * columns, 0.0),
            Initial::BiasTable(address) => {
                let bias = cast_slice(&chip[Space::Bt][address as usize..][..columns * 4]);
                (0..rows).for_each(|_| self.sums.extend_from_slice(bias));
            }
            Initial::Accumulator => {
                let l0c = tile.in_l0c(chip);
                for i in 0..rows {
                    l0c[i..].iter().step_by(rows).for_each(|row| self.sums.extend(row));
                }
            }
        }
        self.a.resize(self.a.len().max(tile.m * A_PITCH), 0.0);
        self.b.resize(self.b.len().max(DEPTH * columns), 0.0);
    }

    /// Appends one column block of each operand. L0 has no strides of its own: a column block is as
    /// high as the padded `m` or `n`, or, for A in a matrix-vector product, one row.
    fn gather(&mut self, chip: &OnChip, p: &Mmad, tile: Tile, column_block: usize, mode: Mode) {
        let (rows, columns) = tile.padded();
        let rows = if p.is_gemv() { 1 } else { rows };
        let block_of = |space, operand: Operand, height: usize| {
            &chip[space][operand.offset as usize + column_block * height * BLOCK..]
                [..height * BLOCK]
        };
        let (a, b) = (
            &block_of(Space::L0A, p.a, rows)[..tile.m * BLOCK],
            block_of(Space::L0B, p.b, columns),
        );
        let panels = (&mut self.a[self.depth..], &mut self.b[self.depth * columns..]);
        with_simd(
            #[inline(always)]
            || match p.a.element {
                Element::F16 => gather::<u16, 16, 256>(Element::F16, (a, b), panels, mode),
                Element::Bf16 => gather::<u16, 16, 256>(Element::Bf16, (a, b), panels, mode),
                _ => gather::<u32, 8, 128>(Element::F32, (a, b), panels, mode),
            },
        );
    }

    fn multiply(&mut self, tile: Tile) {
        let columns = tile.padded().1;
        let (a, b) = (View::row_major(&self.a, A_PITCH), View::row_major(&self.b, columns));
        let depth = std::mem::take(&mut self.depth);
        add_product(&mut self.sums, columns, a, b, [tile.m, columns, depth]);
    }
}

/// A block has `C0` elements and a fractal `N`.
#[inline(always)]
fn gather<T: Pod, const C0: usize, const N: usize>(
    element: Element,
    (a, b): (&[u8], &[u8]),
    (a_panel, b_panel): (&mut [f32], &mut [f32]),
    mode: Mode,
) {
    for (row, block) in a.as_chunks::<BLOCK>().0.iter().enumerate() {
        a_panel[row * A_PITCH..][..C0].copy_from_slice(&operands::<C0>(element, block, mode));
    }
    let columns = b.len() / BLOCK;
    for (index, fractal) in cast_slice::<u8, T>(b).as_chunks::<N>().0.iter().enumerate() {
        let values = operands::<N>(element, cast_slice(&transposed(fractal, FRACTAL_ROWS)), mode);
        for (p, row) in values.as_chunks::<FRACTAL_ROWS>().0.iter().enumerate() {
            b_panel[p * columns + index * FRACTAL_ROWS..][..FRACTAL_ROWS].copy_from_slice(row);
        }
    }
}

#[inline(always)]
fn operands<const N: usize>(element: Element, stored: &[u8], mode: Mode) -> [f32; N] {
    let mut values = [0.0; N];
    widen_inline(element, stored, &mut values);
    if mode.hf32 && element == Element::F32 {
        values.iter_mut().for_each(|value| *value = round_to_hf32(*value, mode.hf32_ties_away));
    }
    values
}

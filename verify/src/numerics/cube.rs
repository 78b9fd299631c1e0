//! `Mmad` on numbers.
//!
//! A run of `Mmad`s into one tile is the hot loop of the whole verifier. Each reads its operands
//! from L0A and L0B at once, but the products are formed a few hundred K elements at a time, and the
//! sums return to the fractals of L0C only when something else needs them.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::convert::saturate;
use super::float::{round_to_hf32, widen_inline};
use super::product::{View, add_product};
use super::small_float::SmallFloat;
use crate::machine::{
    BLOCK, FRACTAL_ROWS, Mode, OnChip, Space, scale_index, transposed, with_simd,
};
use crate::schedule::{Element, Initial, Mmad, Operand};

/// K elements gathered for one product.
const DEPTH: usize = 256;
/// Floats between rows of the gathered A. A power of two would map every row to one cache set.
const A_PITCH: usize = DEPTH + 16;
/// This many products of `int8_t` sum to at most 2²⁴, and so exactly in `f32`.
const EXACT_DEPTH: usize = 1024;
/// K elements that share an MX scale.
const GROUP: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Tile {
    address: usize,
    m: usize,
    n: usize,
    is_integer: bool,
    saturates: bool,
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
    /// For integers, what has been carried out of `sums`, which hold `uncarried` K elements.
    whole: Vec<i32>,
    uncarried: usize,
    /// A as `[m][A_PITCH]` and B as `[DEPTH][padded n]`, filled to `depth`.
    a: Vec<f32>,
    b: Vec<f32>,
    depth: usize,
}

impl Cube {
    pub fn mmad(&mut self, chip: &mut OnChip, p: &Mmad, mode: Mode) {
        let tile = Tile {
            address: p.c.offset as usize,
            m: p.m.into(),
            n: p.n.into(),
            is_integer: p.c.element == Element::I32,
            saturates: mode.control.saturates_floats(),
        };
        if self.open != Some(tile) || p.initial() != Initial::Accumulator {
            self.settle(chip);
            self.open(chip, tile, p.initial());
        }
        let c0 = p.a.element.per_block() as usize;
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
        if tile.is_integer {
            self.carry();
            self.sums.copy_from_slice(cast_slice(&self.whole));
        } else if tile.saturates {
            saturate(&mut self.sums, Element::F32, false);
        }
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
        if tile.is_integer {
            self.whole.clear();
            self.whole.extend_from_slice(cast_slice(&self.sums));
            self.sums.fill(0.0);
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
        let is_hif8 = mode.control.reads_e4m3_as_hif8()
            && !p.mx
            && [p.a.element, p.b.element] == [Element::E4m3; 2];
        let small = |operand: Operand| SmallOperand {
            format: SmallFloat::of(if is_hif8 { Element::Hif8 } else { operand.element }),
            scales: p.mx.then(|| chip.at(operand.mx_scales())),
            k: p.k.into(),
        };
        with_simd(
            #[inline(always)]
            || match p.a.element {
                Element::F16 => gather::<u16, 16, 256>(Element::F16, (a, b), panels, mode),
                Element::Bf16 => gather::<u16, 16, 256>(Element::Bf16, (a, b), panels, mode),
                Element::F32 => gather::<u32, 8, 128>(Element::F32, (a, b), panels, mode),
                Element::I8 => gather::<u8, 32, 512>(Element::I8, (a, b), panels, mode),
                Element::E2m1 | Element::E1m2 => {
                    small(p.a).gather_rows::<2>(a, column_block, panels.0);
                    small(p.b).gather_columns::<2>(b, column_block, panels.1);
                }
                _ => {
                    small(p.a).gather_rows::<1>(a, column_block, panels.0);
                    small(p.b).gather_columns::<1>(b, column_block, panels.1);
                }
            },
        );
    }

    fn multiply(&mut self, tile: Tile) {
        let columns = tile.padded().1;
        let (a, b) = (View::row_major(&self.a, A_PITCH), View::row_major(&self.b, columns));
        let depth = std::mem::take(&mut self.depth);
        add_product(&mut self.sums, columns, a, b, [tile.m, columns, depth]);
        if tile.is_integer {
            self.uncarried += depth;
            if self.uncarried + DEPTH > EXACT_DEPTH {
                self.carry();
            }
        }
    }

    /// The chip's integer sums saturate.
    fn carry(&mut self) {
        for (whole, sum) in self.whole.iter_mut().zip(&mut self.sums) {
            *whole = whole.saturating_add(std::mem::take(sum) as i32);
        }
        self.uncarried = 0;
    }
}

/// An operand of 8-bit or 4-bit floats, of which a byte holds `PACKED`.
struct SmallOperand<'a> {
    format: &'a SmallFloat,
    scales: Option<&'a [u8]>,
    k: usize,
}

impl SmallOperand<'_> {
    #[inline(always)]
    fn scale(&self, e8m0: &SmallFloat, row: usize, group: usize) -> f32 {
        self.scales.map_or(1.0, |scales| e8m0.value(scales[scale_index(row, group, self.k)]))
    }

    #[inline(always)]
    fn gather_rows<const PACKED: usize>(
        &self,
        blocks: &[u8],
        column_block: usize,
        panel: &mut [f32],
    ) {
        let e8m0 = SmallFloat::of(Element::E8m0);
        for (row, block) in blocks.as_chunks::<BLOCK>().0.iter().enumerate() {
            let values = &mut panel[row * A_PITCH..][..PACKED * GROUP];
            self.format.widen(block, values);
            for (group, values) in values.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
                let scale = self.scale(e8m0, row, column_block * PACKED + group);
                values.iter_mut().for_each(|value| *value *= scale);
            }
        }
    }

    #[inline(always)]
    fn gather_columns<const PACKED: usize>(
        &self,
        blocks: &[u8],
        column_block: usize,
        panel: &mut [f32],
    ) {
        let (e8m0, columns) = (SmallFloat::of(Element::E8m0), blocks.len() / BLOCK);
        for (index, fractal) in blocks.as_chunks::<{ FRACTAL_ROWS * BLOCK }>().0.iter().enumerate()
        {
            let first = index * FRACTAL_ROWS;
            let scales: [[f32; FRACTAL_ROWS]; PACKED] = std::array::from_fn(|group| {
                std::array::from_fn(|at| {
                    self.scale(e8m0, first + at, column_block * PACKED + group)
                })
            });
            let bytes = transposed(fractal, FRACTAL_ROWS);
            for depth in 0..PACKED * GROUP {
                let codes = &bytes.as_chunks::<FRACTAL_ROWS>().0[depth / PACKED];
                let values = codes.map(|code| self.format.value(code >> (depth % PACKED * 4)));
                let row = &mut panel[depth * columns + first..][..FRACTAL_ROWS];
                for ((slot, value), scale) in row.iter_mut().zip(values).zip(scales[depth / GROUP])
                {
                    *slot = value * scale;
                }
            }
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::Instruction;

    #[test]
    fn integer_sums_are_exact_until_they_saturate() {
        let text = "Mmad c=L0C[0]:i32 a=L0A[0]:i8 b=L0B[0]:i8 m=16 n=16 k=4095 unit_flag=0";
        let Ok((Instruction::Mmad(mmad), _)) = Instruction::parse(text) else { panic!() };
        let (mut cube, mut chip) = (Cube::default(), OnChip::new([1 << 16; Space::COUNT], 127));
        chip[Space::L0C].fill(0);
        let mut sum_after = |mmads| {
            (0..mmads).for_each(|_| cube.mmad(&mut chip, &mmad, Mode::default()));
            cube.settle(&mut chip);
            cast_slice::<u8, i32>(&chip[Space::L0C])[255]
        };
        assert_eq!(
            [1, 30, 2].map(&mut sum_after),
            [127 * 127 * 4095, 127 * 127 * 4095 * 31, i32::MAX]
        );
    }
}

//! The machine's bytes as numbers.

use bytemuck::{cast_slice, cast_slice_mut};

use super::arithmetic::{extreme, on_floats, on_integers};
use super::convert::{convert, saturate, scale};
use super::cube::Cube;
use super::float::{narrow, widen};
use super::tensors::Tensors;
use crate::machine::{Bytes, Conversion, Domain, Mode, OnChip, size_of_element};
use crate::schedule::{Buffer, Element, Mmad, VectorOp};

pub(super) struct Numbers<'a> {
    tensors: &'a Tensors,
    cube: Cube,
    left: Vec<f32>,
    right: Vec<f32>,
    present: Bytes,
}

impl<'a> Numbers<'a> {
    pub fn new(tensors: &'a Tensors) -> Self {
        let (left, right) = (Vec::new(), Vec::new());
        Self { tensors, cube: Cube::default(), left, right, present: Bytes::default() }
    }
}

fn widen_into(element: Element, src: &[u8], dst: &mut Vec<f32>) {
    dst.resize(src.len() / size_of_element(element), 0.0);
    widen(element, src, dst);
}

impl Domain for Numbers<'_> {
    const GARBAGE: u8 = super::shared::GARBAGE;

    fn constant(bits: u64) -> [u8; 8] {
        bits.to_le_bytes()
    }

    #[inline(always)]
    fn split_nibbles(byte: u8) -> [u8; 2] {
        [byte & 15, byte >> 4]
    }

    #[inline(always)]
    fn join_nibbles([low, high]: [u8; 2]) -> u8 {
        low | high << 4
    }

    fn convert(&mut self, conversion: Conversion, src: &[u8], dst: &mut [u8]) {
        convert(conversion, src, dst, &mut self.left);
    }

    fn scale(&mut self, from: Element, sums: &mut [u8], words: &[u8], to: Element) {
        scale(from, sums, words, to);
    }

    fn combine(
        &mut self,
        op: VectorOp,
        element: Element,
        left: &mut [u8],
        right: &[u8],
        mode: Mode,
    ) {
        if element == Element::F32 {
            return on_floats(op, cast_slice_mut(left), cast_slice(right));
        } else if element.is_integer() {
            return on_integers(op, element, left, right, mode.control.saturates_integers());
        }
        widen_into(element, left, &mut self.left);
        widen_into(element, right, &mut self.right);
        on_floats(op, &mut self.left, &self.right);
        if element == Element::F16 && mode.control.saturates_floats() {
            saturate(&mut self.left, element, false);
        }
        narrow(&self.left, element, left);
    }

    fn reduce(&mut self, op: VectorOp, element: Element, src: &[u8], dst: &mut [u8]) {
        widen_into(element, src, &mut self.left);
        let result = self.left.iter().copied().reduce(|left, right| extreme(op, left, right));
        narrow(result.as_slice(), element, dst);
    }

    fn mmad(&mut self, chip: &mut OnChip, params: &Mmad, mode: Mode) {
        self.cube.mmad(chip, params, mode);
    }

    fn settle(&mut self, chip: &mut OnChip) {
        self.cube.settle(chip);
    }

    fn load(&mut self, buffer: Buffer, at: u64, dst: &mut [u8]) {
        self.tensors.read(buffer, at as usize, dst);
    }

    fn store(&mut self, buffer: Buffer, at: u64, src: &[u8], mode: Mode) {
        let written = self.tensors.writable(buffer);
        // Any other atomic store is already a finding, and runs only for a dump.
        let adds = mode.atomic_add.filter(|&element| {
            Mode::ATOMIC_TYPES.contains(&element)
                && src.len().is_multiple_of(size_of_element(element))
        });
        let Some(element) = adds else { return written.write(at as usize, src) };
        let mut present = std::mem::take(&mut self.present);
        written.update(at as usize, present.resized(src.len()), |sums| {
            self.combine(VectorOp::Add, element, sums, src, mode);
        });
        self.present = present;
    }
}

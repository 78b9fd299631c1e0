//! The machine's bytes as numbers.

use super::cube::Cube;
use super::float::{narrow, widen};
use super::tensors::Tensors;
use crate::machine::{Bytes, Domain, Mode, OnChip, size_of_element};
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
    /// A NaN in every float type, so that it shows in a dump.
    const GARBAGE: u8 = 0xff;

    fn constant(bits: u64) -> [u8; 8] {
        bits.to_le_bytes()
    }

    fn convert(&mut self, from: Element, src: &[u8], to: Element, dst: &mut [u8]) {
        if from == Element::F32 {
            return narrow(bytemuck::cast_slice(src), to, dst);
        }
        widen_into(from, src, &mut self.left);
        narrow(&self.left, to, dst);
    }

    fn combine(&mut self, op: VectorOp, element: Element, left: &mut [u8], right: &[u8]) {
        widen_into(element, left, &mut self.left);
        widen_into(element, right, &mut self.right);
        let pairs = self.left.iter_mut().zip(&self.right);
        match op {
            VectorOp::Add => pairs.for_each(|(left, right)| *left += right),
            VectorOp::Sub => pairs.for_each(|(left, right)| *left -= right),
            VectorOp::Mul => pairs.for_each(|(left, right)| *left *= right),
            VectorOp::Div => pairs.for_each(|(left, right)| *left /= right),
            VectorOp::LeakyRelu => {
                pairs.filter(|(left, _)| **left < 0.0).for_each(|(left, slope)| *left *= slope);
            }
            VectorOp::Abs => pairs.for_each(|(left, _)| *left = left.abs()),
            VectorOp::Exp => pairs.for_each(|(left, _)| *left = left.exp()),
            VectorOp::Max => pairs.for_each(|(left, &right)| *left = left.max(right)),
            VectorOp::Min => pairs.for_each(|(left, &right)| *left = left.min(right)),
            VectorOp::Duplicate | VectorOp::Cast => unreachable!("{op} has one operand"),
        }
        narrow(&self.left, element, left);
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

    fn store(&mut self, buffer: Buffer, at: u64, src: &[u8], atomic_add: Option<Element>) {
        let written = self.tensors.writable(buffer);
        // Any other atomic store is already a finding, and runs only for a dump.
        let adds = atomic_add.filter(|&element| {
            element.is_float() && src.len().is_multiple_of(size_of_element(element))
        });
        let Some(element) = adds else { return written.write(at as usize, src) };
        let mut present = std::mem::take(&mut self.present);
        written.update(at as usize, present.resized(src.len()), |sums| {
            self.combine(VectorOp::Add, element, sums, src);
        });
        self.present = present;
    }
}

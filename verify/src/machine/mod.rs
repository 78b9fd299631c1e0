//! The interpreter: on-chip buffers as bytes in their fractal layouts, and what each instruction
//! does to them.
//!
//! This module moves bytes. A [`Domain`] says what the bytes mean, so the same addressing carries
//! numbers for `mismatch` and poison for `uninitialised`. Only instructions that passed the operand
//! checks may be executed: every access is then aligned and inside its buffer.

mod bytes;
mod copy;
mod fixpipe;
mod simd;
mod vector;

pub(crate) use bytes::{Bytes, OnChip, Space};
pub(crate) use simd::{transposed, with_simd};

use crate::schedule::{Buffer, Element, Instruction, Memory, Mmad, Operand, VectorOp};

/// The unit of most on-chip addresses and strides.
pub(crate) const BLOCK: usize = 32;
/// Rows in a fractal, and columns in a fractal of L0C.
pub(crate) const FRACTAL_ROWS: usize = 16;
/// One row of a column block of L0C: 16 floats.
pub(crate) const L0C_ROW: usize = 64;

/// The sticky modes under which an instruction was issued. The default is `InitSocState`'s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mode {
    pub hf32: bool,
    pub hf32_ties_away: bool,
    pub mmad_row_major: bool,
    pub atomic_add: Option<Element>,
}

/// What varies between two issues of one instruction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Issue {
    pub gm_offset: i64,
    /// Whose UB the instruction means.
    pub sub_block: u32,
    pub mode: Mode,
}

/// The meaning of bytes: everything that is not addressing. A zero byte is a defined zero in all.
pub(crate) trait Domain {
    /// The byte for memory whose content the hardware does not define.
    const GARBAGE: u8;

    /// The bytes of an immediate operand.
    fn constant(bits: u64) -> [u8; 8];

    fn convert(&mut self, from: Element, src: &[u8], to: Element, dst: &mut [u8]);

    /// `left = op(left, right)`, element by element.
    fn combine(&mut self, op: VectorOp, element: Element, left: &mut [u8], right: &[u8]);

    /// May leave its result out of L0C until [`Domain::settle`].
    fn mmad(&mut self, chip: &mut OnChip, params: &Mmad, mode: Mode);

    fn settle(&mut self, _chip: &mut OnChip) {}

    fn load(&mut self, buffer: Buffer, at: u64, dst: &mut [u8]);

    fn store(&mut self, buffer: Buffer, at: u64, src: &[u8], atomic_add: Option<Element>);
}

/// The cores of one block.
pub(crate) struct Machine<D> {
    pub chip: OnChip,
    pub domain: D,
    staging: [Bytes; 2],
}

impl<D: Domain> Machine<D> {
    /// A machine whose buffers have the given sizes and hold garbage.
    pub fn new(sizes: [usize; Space::COUNT], domain: D) -> Self {
        Self { chip: OnChip::new(sizes, D::GARBAGE), domain, staging: Default::default() }
    }

    pub fn execute(&mut self, instruction: &Instruction, issue: Issue) {
        let mut port = Port { chip: &mut self.chip, domain: &mut self.domain, issue };
        let [first, second] = &mut self.staging;
        match instruction {
            Instruction::Nd2Nz(params) => port.nd_to_nz(params, first),
            Instruction::Dn2Nz(params) => port.dn_to_nz(params, first),
            Instruction::DataCopy(params) => port.copy_blocks(params, first),
            Instruction::LoadBias(params) => port.load_bias(params, first, second),
            Instruction::DataCopyPad(params) => port.copy_padded(params, first),
            Instruction::Fill(params) => port.fill(params, first),
            Instruction::LoadData(params) => port.load_fractals(params),
            Instruction::Mmad(params) => port.domain.mmad(port.chip, params, issue.mode),
            Instruction::Fixpipe(params) => port.fixpipe(params, first, second),
            Instruction::Vector(params) => port.vector(params, first, second),
            Instruction::Brcb(params) => port.broadcast_blocks(params, first),
            _ => {}
        }
    }
}

/// The memories as one instruction addresses them: by operand, and bytes from its start.
struct Port<'a, D> {
    chip: &'a mut OnChip,
    domain: &'a mut D,
    issue: Issue,
}

impl<D: Domain> Port<'_, D> {
    /// An on-chip operand, from its address to the end of its buffer.
    fn local(&mut self, operand: Operand) -> &mut [u8] {
        &mut self.chip[Space::of(operand.memory, self.issue.sub_block)][operand.offset as usize..]
    }

    fn read(&mut self, operand: Operand, at: i64, dst: &mut [u8]) {
        match operand.memory {
            Memory::Gm(buffer) => self.domain.load(buffer, (self.issue.gm_offset + at) as u64, dst),
            _ => dst.copy_from_slice(&self.local(operand)[at as usize..][..dst.len()]),
        }
    }

    fn write(&mut self, operand: Operand, at: i64, src: &[u8]) {
        match operand.memory {
            Memory::Gm(buffer) => {
                let at = (self.issue.gm_offset + at) as u64;
                self.domain.store(buffer, at, src, self.issue.mode.atomic_add);
            }
            _ => self.local(operand)[at as usize..][..src.len()].copy_from_slice(src),
        }
    }

    /// Sets every element of `dst` to an immediate.
    fn splat(bits: u64, element: Element, dst: &mut [u8]) {
        let (value, size) = (D::constant(bits), size_of_element(element));
        dst.chunks_exact_mut(size).for_each(|slot| slot.copy_from_slice(&value[..size]));
    }
}

pub(crate) fn size_of_element(element: Element) -> usize {
    element.bytes() as usize
}

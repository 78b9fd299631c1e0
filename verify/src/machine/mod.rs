//! The interpreter: on-chip buffers as bytes in their fractal layouts, and what each instruction
//! does to them.
//!
//! This module moves bytes. A [`Domain`] says what the bytes mean, so the same addressing carries
//! numbers for `mismatch` and poison for `uninitialised`. Only instructions that passed the operand
//! checks may be executed: every access is then aligned and inside its buffer.

mod bytes;
mod copy;
mod domain;
mod fixpipe;
mod mode;
mod port;
mod simd;
mod vector;

pub(crate) use bytes::{
    BLOCK, Bytes, FRACTAL_ROWS, L0C_ROW, OnChip, Space, scale_index, size_of_element,
};
pub(crate) use domain::{Conversion, Domain};
pub(crate) use mode::{Control, Mode};
pub(crate) use port::Issue;
pub(crate) use simd::{transposed, with_simd};

use self::port::Port;
use crate::schedule::Instruction;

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
            Instruction::LoadMxScales(params) => port.load_mx_scales(params, first),
            Instruction::Mmad(params) => port.domain.mmad(port.chip, params, issue.mode),
            Instruction::Fixpipe(params) => port.fixpipe(params, first, second),
            Instruction::Vector(params) => port.vector(params, first, second),
            Instruction::Brcb(params) => port.broadcast_blocks(params, first),
            Instruction::Interleave(params) => port.interleave(params, first, second),
            Instruction::Reduce(params) => port.reduce(params, first, second),
            _ => {}
        }
    }
}

//! Reads and writes by operand.

use super::bytes::{BLOCK, OnChip, Space, size_of_element};
use super::domain::Domain;
use super::mode::Mode;
use crate::schedule::{Element, Memory, Operand};

/// What varies between two issues of one instruction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Issue {
    pub gm_offset: i64,
    /// Whose UB the instruction means.
    pub sub_block: u32,
    pub mode: Mode,
}

/// The memories as one instruction addresses them: by operand, and bytes from its start.
pub(super) struct Port<'a, D> {
    pub chip: &'a mut OnChip,
    pub domain: &'a mut D,
    pub issue: Issue,
}

impl<D: Domain> Port<'_, D> {
    /// An on-chip operand, from its address to the end of its buffer.
    pub fn local(&mut self, operand: Operand) -> &mut [u8] {
        &mut self.chip[Space::of(operand.memory, self.issue.sub_block)][operand.offset as usize..]
    }

    pub fn read(&mut self, operand: Operand, at: i64, dst: &mut [u8]) {
        match operand.memory {
            Memory::Gm(buffer) => self.domain.load(buffer, (self.issue.gm_offset + at) as u64, dst),
            _ => dst.copy_from_slice(&self.local(operand)[at as usize..][..dst.len()]),
        }
    }

    pub fn write(&mut self, operand: Operand, at: i64, src: &[u8]) {
        match operand.memory {
            Memory::Gm(buffer) => {
                let at = (self.issue.gm_offset + at) as u64;
                self.domain.store(buffer, at, src, self.issue.mode);
            }
            _ => self.local(operand)[at as usize..][..src.len()].copy_from_slice(src),
        }
    }

    /// Sets every element of `dst` to an immediate.
    pub fn splat(bits: u64, element: Element, dst: &mut [u8]) {
        spread(&D::constant(bits)[..size_of_element(element)], dst);
    }
}

/// Fills `dst` with copies of one element.
pub(super) fn spread(element: &[u8], dst: &mut [u8]) {
    // Every size is a power of two.
    let block: [u8; BLOCK] = std::array::from_fn(|byte| element[byte & (element.len() - 1)]);
    let (blocks, rest) = dst.as_chunks_mut();
    blocks.fill(block);
    rest.copy_from_slice(&block[..rest.len()]);
}

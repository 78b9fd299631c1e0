//! Byte buffers that can also be seen as elements.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use crate::schedule::{Element, Memory, Operand};

/// The unit of most on-chip addresses and strides.
pub(crate) const BLOCK: usize = 32;
/// Rows in a fractal, and columns in a fractal of L0C.
pub(crate) const FRACTAL_ROWS: usize = 16;
/// One row of a column block of L0C: 16 floats.
pub(crate) const L0C_ROW: usize = 64;

pub(crate) fn size_of_element(element: Element) -> usize {
    element.bytes() as usize
}

/// Where in its buffer an `Mmad` of depth `k` finds the MX scale of a row's `group`th 32 elements.
#[inline(always)]
pub(crate) fn scale_index(row: usize, group: usize, k: usize) -> usize {
    (row / FRACTAL_ROWS * (k / 64) + group / 2) * BLOCK + row % FRACTAL_ROWS * 2 + group % 2
}

/// Bytes that are aligned for every element type.
#[derive(Clone, Default)]
pub(crate) struct Bytes {
    words: Vec<u64>,
    len: usize,
}

impl Bytes {
    pub fn filled(len: usize, byte: u8) -> Self {
        Self { words: vec![u64::from_ne_bytes([byte; 8]); len.div_ceil(8)], len }
    }

    /// Zeros for a tensor. Its rows are read far apart, so small pages would miss the TLB on each.
    pub fn tensor(len: usize) -> Self {
        let mut bytes = Self::filled(len, 0);
        ask_for_huge_pages(&mut bytes);
        bytes
    }

    /// The buffer at a new length, with unspecified content.
    pub fn resized(&mut self, len: usize) -> &mut [u8] {
        if self.words.len() * 8 < len {
            self.words.resize(len.div_ceil(8), 0);
        }
        self.len = len;
        self
    }
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages(bytes: &mut [u8]) {
    use rustix::mm::{Advice, madvise};
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = bytes.as_ptr().align_offset(HUGE_PAGE).min(bytes.len());
    let pages = bytes[skipped..].as_chunks_mut::<HUGE_PAGE>().0;
    if !pages.is_empty() {
        // SAFETY: the range is whole pages of `bytes`, and this advice changes no content.
        let _ = unsafe {
            madvise(pages.as_mut_ptr().cast(), size_of_val(pages), Advice::LinuxHugepage)
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &mut [u8]) {}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }
}

impl DerefMut for Bytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len]
    }
}

/// One on-chip buffer of a block, which has a cube core and up to two vector cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    L1,
    L0A,
    L0B,
    L0C,
    Bt,
    L0AMx,
    L0BMx,
    Fb,
    Ub0,
    Ub1,
}

impl Space {
    pub const COUNT: usize = 10;

    /// # Panics
    ///
    /// If `memory` is in GM.
    pub fn of(memory: Memory, sub_block: u32) -> Self {
        match memory {
            Memory::L1 => Self::L1,
            Memory::L0A => Self::L0A,
            Memory::L0B => Self::L0B,
            Memory::L0C => Self::L0C,
            Memory::Bt => Self::Bt,
            Memory::L0AMx => Self::L0AMx,
            Memory::L0BMx => Self::L0BMx,
            Memory::Fb => Self::Fb,
            Memory::Ub if sub_block == 0 => Self::Ub0,
            Memory::Ub => Self::Ub1,
            Memory::Gm(_) => unreachable!("the operand checks keep GM out of on-chip operands"),
        }
    }
}

/// The on-chip buffers of one block.
pub(crate) struct OnChip([Bytes; Space::COUNT]);

impl OnChip {
    pub fn new(sizes: [usize; Space::COUNT], byte: u8) -> Self {
        Self(sizes.map(|size| Bytes::filled(size, byte)))
    }

    /// The buffer of a cube core's operand, from its address on.
    pub fn at(&self, operand: Operand) -> &[u8] {
        &self[Space::of(operand.memory, 0)][operand.offset as usize..]
    }

    /// Two different buffers at once.
    pub fn pair(&mut self, src: Space, dst: Space) -> (&[u8], &mut [u8]) {
        let pair = self.0.get_disjoint_mut([src as usize, dst as usize]);
        let [src, dst] = pair.expect("the operand checks allow no such path");
        (src, dst)
    }
}

impl Index<Space> for OnChip {
    type Output = [u8];

    fn index(&self, space: Space) -> &[u8] {
        &self.0[space as usize]
    }
}

impl IndexMut<Space> for OnChip {
    fn index_mut(&mut self, space: Space) -> &mut [u8] {
        &mut self.0[space as usize]
    }
}

//! Rows of a tensor, read from and written to their places in its buffer.

use std::ops::Range;

use super::float::{element_of, widen};
use super::shared::Shared;
use crate::Dtype;
use crate::machine::Bytes;
use crate::problem::{Layout, Piece};
use crate::schedule::Placement;

/// The bytes of a buffer.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Fixed(&'a [u8]),
    Written(&'a Shared),
}

impl Source<'_> {
    pub fn read(self, at: usize, dst: &mut [u8]) {
        match self {
            Self::Fixed(bytes) => dst.copy_from_slice(&bytes[at..][..dst.len()]),
            Self::Written(shared) => shared.read(at, dst),
        }
    }
}

/// One matrix of a tensor, as it is stored.
#[derive(Clone, Copy)]
pub(super) struct Matrix<'a> {
    placement: &'a Placement,
    source: Source<'a>,
    start: u64,
}

impl<'a> Matrix<'a> {
    pub fn new(placement: &'a Placement, source: Source<'a>, index: u64) -> Self {
        Self { placement, source, start: placement.tensor.matrix_offset(index) }
    }

    pub fn dtype(&self) -> Dtype {
        self.placement.tensor.dtype
    }

    /// The bytes of part of a row, which must start on a byte.
    pub fn bytes<'b>(&self, row: u64, columns: Range<u64>, staging: &'b mut Bytes) -> &'b [u8]
    where
        'a: 'b,
    {
        let bytes_of = |elements| self.placement.bytes_of(elements) as usize;
        let len = bytes_of(columns.end - columns.start);
        if let Some(pitch) = self.placement.row_pitch() {
            let at = bytes_of(self.start + row * pitch + columns.start);
            match self.source {
                Source::Fixed(bytes) => return &bytes[at..][..len],
                Source::Written(shared) => shared.read(at, staging.resized(len)),
            }
            return staging;
        }
        let mut rest = staging.resized(len);
        for run in self.placement.runs(row, columns) {
            let (part, after) = rest.split_at_mut(bytes_of(run.end - run.start));
            self.source.read(bytes_of(self.start + run.start), part);
            rest = after;
        }
        staging
    }

    /// Fills `dst` with the values of a row from `column` on.
    pub fn values(&self, row: u64, column: u64, dst: &mut [f32], staging: &mut Bytes) {
        let (element, end) = (element_of(self.dtype()), column + dst.len() as u64);
        if element.bits() == 4 && column % 2 == 1 && !dst.is_empty() {
            let mut pair = [0.0; 2];
            self.values(row, column - 1, &mut pair, staging);
            dst[0] = pair[1];
            return self.values(row, column + 1, &mut dst[1..], staging);
        }
        widen(element, self.bytes(row, column..end, staging), dst);
    }

    /// The bits of each element of part of a row.
    pub fn words(&self, row: u64, columns: Range<u64>) -> Vec<u64> {
        words(self.bytes(row, columns, &mut Bytes::default()), self.dtype())
    }
}

/// The bits of each element, for a type of whole bytes.
pub(super) fn words(bytes: &[u8], dtype: Dtype) -> Vec<u64> {
    let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    bytes.chunks_exact(dtype.bytes() as usize).map(word).collect()
}

/// A buffer with no values yet. Gaps hold NaN, or all ones in a type without it; NZ pads with zeros.
pub(super) fn blank(placement: &Placement) -> Bytes {
    let tensor = &placement.tensor;
    let mut bytes = Bytes::tensor(tensor.span_bytes() as usize);
    if matches!(tensor.layout, Layout::Nd { .. }) && !placement.is_dense() {
        bytes.fill(if tensor.dtype == Dtype::Hif8 { 0x80 } else { 0xff });
    }
    bytes
}

/// Puts the row-major bytes of matrix `index` in their places.
pub(super) fn scatter(placement: &Placement, index: u64, mut dense: &[u8], buffer: &mut [u8]) {
    let Piece { rows, columns, .. } = Piece::whole(&placement.tensor);
    let start = placement.tensor.matrix_offset(index);
    for run in rows.flat_map(|row| placement.runs(row, columns.clone())) {
        let (part, rest) = dense.split_at(placement.bytes_of(run.end - run.start) as usize);
        buffer[placement.bytes_of(start + run.start) as usize..][..part.len()]
            .copy_from_slice(part);
        dense = rest;
    }
}

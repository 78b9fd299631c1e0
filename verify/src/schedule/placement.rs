//! Where the elements of a tensor lie in its buffer.

use std::ops::Range;

use super::pattern::Pattern;
use crate::problem::{Layout, OVERLAP_SEARCH_STEPS, Piece, Tensor};

/// A tensor as column blocks, of which a row-major one has one.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub tensor: Tensor,
    /// Columns in a block.
    width: u64,
    /// Elements from one row of a block to the next, and from one block to the next.
    pitch: u64,
    block_stride: u64,
}

impl Placement {
    /// `column_blocks` is their width, if the launch declares any for this tensor.
    pub(crate) fn new(tensor: Tensor, column_blocks: Option<u64>) -> Self {
        let (width, pitch, block_stride) = match (column_blocks, tensor.layout) {
            (Some(width), _) => (width, width, tensor.rows.saturating_mul(width)),
            (None, Layout::Nz { c0 }) => (c0, c0, tensor.offset_in_matrix(0, c0)),
            (None, Layout::Nd { pitch }) => (tensor.columns.max(1), pitch, 0),
        };
        Self { tensor, width, pitch, block_stride }
    }

    /// Whether it is row-major with no gap and no overlap.
    pub(crate) fn is_dense(&self) -> bool {
        self.tensor.is_dense() && self.row_pitch().is_some()
    }

    /// The bytes of so many elements.
    pub(crate) fn bytes_of(&self, elements: u64) -> u64 {
        self.tensor.dtype.facts().bytes_of(elements)
    }

    /// Elements from a matrix's start to one of its values.
    pub(crate) fn offset(&self, row: u64, column: u64) -> u64 {
        column / self.width * self.block_stride + row * self.pitch + column % self.width
    }

    /// Elements from one row to the next, if each row is contiguous.
    pub(crate) fn row_pitch(&self) -> Option<u64> {
        (self.width >= self.tensor.columns).then_some(self.pitch)
    }

    /// The contiguous parts of a row, in order, as elements from the matrix's start.
    pub(crate) fn runs(&self, row: u64, columns: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let Self { width, block_stride, .. } = *self;
        let mut start = self.offset(row, columns.start);
        let (mut room, mut left) = (width - columns.start % width, columns.end - columns.start);
        std::iter::from_fn(move || {
            let run = start..start + room.min(left);
            left -= run.end - run.start;
            (start, room) = (start + room - width + block_stride, width);
            (!run.is_empty()).then_some(run)
        })
    }

    /// The matrix, row and column of the value that holds a byte. `None` in a gap or in padding.
    pub fn locate(&self, byte: u64) -> Option<[u64; 3]> {
        let tensor = &self.tensor;
        if byte >= tensor.span_bytes() {
            return None;
        }
        let mut axes = vec![
            Axis { count: tensor.rows, stride: self.pitch, moves: [0, 1, 0] },
            Axis {
                count: tensor.columns.div_ceil(self.width),
                stride: self.block_stride,
                moves: [0, 0, self.width],
            },
            Axis { count: self.width, stride: 1, moves: [0, 0, 1] },
        ];
        tensor.axes().rev().fold(1, |inside, (count, stride)| {
            axes.push(Axis { count, stride, moves: [inside, 0, 0] });
            inside * count
        });
        axes.retain(|axis| axis.count > 1 && axis.stride > 0);
        axes.sort_by_key(|axis| std::cmp::Reverse(axis.stride));
        let mut steps = OVERLAP_SEARCH_STEPS;
        search(&axes, byte * 8 / tensor.dtype.bits(), &mut steps)
            .filter(|&[.., column]| column < tensor.columns)
    }

    /// `piece` with the padding that its matrices have, which holds zeros.
    pub(crate) fn padded(&self, piece: Piece) -> Piece {
        if self.block_stride == 0 {
            return piece;
        }
        let columns = 0..self.tensor.columns.next_multiple_of(self.width);
        Piece { rows: 0..self.block_stride / self.pitch, columns, ..piece }
    }

    /// The bytes of a piece that starts at column 0. A pattern here may have any number of axes.
    pub(crate) fn patterns(&self, piece: &Piece) -> impl Iterator<Item = Pattern> {
        let Piece { matrix, rows, columns } = piece.clone();
        let first = matrix.map_or(0, |matrix| self.tensor.matrix_offset(matrix));
        let (whole, rest) = (columns.end / self.width, columns.end % self.width);
        let bytes = |elements| self.bytes_of(elements) as i64;
        [(0, whole, self.width), (whole, 1, rest)].into_iter().filter_map(
            move |(block, blocks, run)| {
                let within = [(rows.end - rows.start, self.pitch), (blocks, self.block_stride)];
                let axes =
                    within.into_iter().chain(self.tensor.axes().filter(|_| matrix.is_none()));
                let axes = Vec::from_iter(axes.map(|(count, stride)| (count, bytes(stride))));
                let start = first + self.offset(rows.start, block * self.width);
                Pattern::new(bytes(start), self.bytes_of(run), &axes)
            },
        )
    }
}

struct Axis {
    count: u64,
    stride: u64,
    /// What a step along it adds to the matrix, the row and the column.
    moves: [u64; 3],
}

/// The place of `offset` along `axes`, which have the longest stride first. Nested axes leave one
/// choice at each; others may leave several.
fn search(axes: &[Axis], offset: u64, steps: &mut u64) -> Option<[u64; 3]> {
    let Some((axis, rest)) = axes.split_first() else { return (offset == 0).then_some([0; 3]) };
    let reach: u64 = rest.iter().map(|axis| (axis.count - 1) * axis.stride).sum();
    let least = offset.saturating_sub(reach).div_ceil(axis.stride);
    for index in least..axis.count.min(offset / axis.stride + 1) {
        *steps = steps.checked_sub(1)?;
        if let Some(place) = search(rest, offset - index * axis.stride, steps) {
            return Some(std::array::from_fn(|at| place[at] + index * axis.moves[at]));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::{Format, Problem};

    #[test]
    fn runs_patterns_and_places_agree_on_each_layout() {
        let problem = Problem::new(3, 40, 5).with_batch(3);
        let interleaved = Problem { ldc: Some(130), stride_c: Some(42.into()), ..problem };
        let nz = Problem { format_b: Format::Nz, ..problem };
        let layouts =
            [(problem.c(), None), (problem.c(), Some(8)), (interleaved.c(), None), (nz.b(), None)];
        for (tensor, column_blocks) in layouts {
            let (placement, mut bytes) = (Placement::new(tensor, column_blocks), BTreeSet::new());
            for (matrix, row) in (0..3).flat_map(|it| (0..tensor.rows).map(move |row| (it, row))) {
                let offsets = placement.runs(row, 0..3).chain(placement.runs(row, 3..40)).flatten();
                for (column, offset) in (0..).zip(offsets) {
                    assert!(
                        column_blocks.is_some() || offset == tensor.offset_in_matrix(row, column)
                    );
                    let byte = 2 * (tensor.matrix_offset(matrix) + offset);
                    assert_eq!(placement.locate(byte + 1), Some([matrix, row, column]));
                    bytes.extend([byte, byte + 1]);
                }
            }
            let located = (0..tensor.span_bytes() + 9).filter(|&it| placement.locate(it).is_some());
            let whole = Piece::whole(&tensor);
            let covered = placement.patterns(&whole).flat_map(|pattern| {
                pattern.run_starts().flat_map(move |start| start as u64..start as u64 + pattern.run)
            });
            assert_eq!(bytes.len() as u64, tensor.bytes());
            assert_eq!(BTreeSet::from_iter(located), bytes);
            assert_eq!(BTreeSet::from_iter(covered), bytes);
        }
    }
}

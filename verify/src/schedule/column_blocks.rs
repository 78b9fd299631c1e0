//! Tensors that a kernel takes in column blocks and not row by row.

use std::fmt;
use std::str::FromStr;

use super::Buffer;
use crate::Problem;

const MATRICES: [Buffer; 3] = [Buffer::A, Buffer::B, Buffer::C];

/// For A, B and C, the width of the column blocks that each matrix is stored in, if it is.
///
/// Such a matrix is `[columns / width][rows][width]`. So NZ has a width of 16 for a 2-byte type,
/// and column-major a width of 1. The text form is `a=64,c=16`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ColumnBlocks([Option<u64>; MATRICES.len()]);

/// The matrices of one tensor that is stored in column blocks.
#[derive(Clone, Copy)]
pub(crate) struct Blocked {
    rows: u64,
    columns: u64,
    pub width: u64,
}

impl ColumnBlocks {
    fn widths(&self) -> impl Iterator<Item = (Buffer, u64)> {
        MATRICES.into_iter().zip(self.0).filter_map(|(buffer, width)| Some((buffer, width?)))
    }

    pub(crate) fn of(&self, buffer: Buffer, problem: &Problem) -> Option<Blocked> {
        let (_, width) = self.widths().find(|named| named.0 == buffer)?;
        let Problem { m, n, k, trans_a, trans_b, .. } = *problem;
        let (rows, columns) = match buffer {
            Buffer::A if trans_a => (k, m),
            Buffer::A => (m, k),
            Buffer::B if trans_b => (n, k),
            Buffer::B => (k, n),
            _ => (m, n),
        };
        Some(Blocked { rows, columns, width })
    }

    /// Fails unless each width divides its matrix.
    pub(crate) fn check(&self, problem: &Problem) -> Result<(), String> {
        for buffer in MATRICES {
            let uneven = self.of(buffer, problem).filter(|it| !it.columns.is_multiple_of(it.width));
            if let Some(Blocked { columns, width, .. }) = uneven {
                return Err(format!(
                    "`{buffer}` has {columns} columns, which do not make column blocks of {width}"
                ));
            }
        }
        Ok(())
    }
}

impl Blocked {
    /// Where the element with this row-major index is stored.
    pub fn stored(self, index: u64) -> u64 {
        let within = index % (self.rows * self.columns);
        let (row, column) = (within / self.columns, within % self.columns);
        index - within + (column / self.width * self.rows + row) * self.width + column % self.width
    }

    /// The row-major index of the element stored here.
    pub fn row_major(self, index: u64) -> u64 {
        let within = index % (self.rows * self.columns);
        let (block, row) = (within / self.width / self.rows, within / self.width % self.rows);
        index - within + row * self.columns + block * self.width + within % self.width
    }
}

impl fmt::Display for ColumnBlocks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.widths().map(|(buffer, width)| format!("{buffer}={width}"));
        f.write_str(&named.collect::<Vec<_>>().join(","))
    }
}

impl FromStr for ColumnBlocks {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut widths = Self::default();
        for setting in text.split(',') {
            let parsed = setting.split_once('=').and_then(|(name, width)| {
                let buffer: Buffer = name.trim().to_lowercase().parse().ok()?;
                let width = width.trim().parse().ok().filter(|&width: &u64| width > 0)?;
                Some((MATRICES.iter().position(|&matrix| matrix == buffer)?, width))
            });
            let (index, width) = parsed
                .ok_or_else(|| format!("`{setting}` is not a, b or c and a width, as in `b=16`"))?;
            widths.0[index] = Some(width);
        }
        Ok(widths)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elements_lie_block_after_block() {
        let problem = Problem::new(2, 4, 1).with_batch(2);
        let blocked = "c=2".parse::<ColumnBlocks>().unwrap().of(Buffer::C, &problem).unwrap();
        let order: Vec<u64> = (0..16).map(|index| blocked.row_major(index)).collect();
        assert_eq!(order, [0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15]);
        assert!((0..).zip(order).all(|(stored, index)| blocked.stored(index) == stored));
    }
}

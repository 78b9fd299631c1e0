//! Tensors that a kernel takes in column blocks and not row by row.

use std::fmt;
use std::str::FromStr;

use crate::Problem;
use crate::problem::Role;

const MATRICES: [Role; 3] = [Role::A, Role::B, Role::C];

/// For A, B and C, the width of the column blocks that each matrix is stored in, if it is.
///
/// Such a matrix is `[columns / width][rows][width]` with no padding, so column-major has a width
/// of 1. NZ pads its rows, and is a problem's `format_b`. The text form is `a=64,c=1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ColumnBlocks([Option<u64>; MATRICES.len()]);

impl ColumnBlocks {
    fn widths(&self) -> impl Iterator<Item = (Role, u64)> {
        MATRICES.into_iter().zip(self.0).filter_map(|(role, width)| Some((role, width?)))
    }

    pub(crate) fn width(&self, role: Role) -> Option<u64> {
        self.widths().find(|named| named.0 == role).map(|named| named.1)
    }

    /// Fails unless each width divides a matrix that has no other layout.
    pub(crate) fn check(&self, problem: &Problem) -> Result<(), String> {
        for (role, width) in self.widths() {
            let Some(tensor) = problem.tensor(role) else { continue };
            let columns = tensor.columns;
            if !tensor.is_dense() || problem.groups.is_some() {
                return Err(format!(
                    "`{role}` cannot be in column blocks as well as NZ, strided or grouped"
                ));
            }
            if !columns.is_multiple_of(width) {
                return Err(format!(
                    "`{role}` has {columns} columns, which do not make column blocks of {width}"
                ));
            }
            if tensor.dtype.bits() == 4 && !width.is_multiple_of(2) {
                return Err(format!("column blocks of {} need an even width", tensor.dtype));
            }
        }
        Ok(())
    }
}

impl fmt::Display for ColumnBlocks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.widths().map(|(role, width)| format!("{role}={width}"));
        f.write_str(&named.collect::<Vec<_>>().join(","))
    }
}

impl FromStr for ColumnBlocks {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut widths = Self::default();
        for setting in text.split(',') {
            let parsed = setting.split_once('=').and_then(|(name, width)| {
                let role: Role = name.trim().to_lowercase().parse().ok()?;
                let width = width.trim().parse().ok().filter(|&width: &u64| width > 0)?;
                Some((MATRICES.iter().position(|&matrix| matrix == role)?, width))
            });
            let (index, width) = parsed
                .ok_or_else(|| format!("`{setting}` is not a, b or c and a width, as in `c=1`"))?;
            widths.0[index] = Some(width);
        }
        Ok(widths)
    }
}

//! From an address in a tensor back to its matrix, row and column.

use cubesmith_verify::problem::{Layout, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Position {
    pub matrix: u64,
    pub row: u64,
    pub column: u64,
}

/// A byte in a gap is placed past the end of the row or the matrix before it.
pub(super) fn locate(tensor: &Tensor, byte: i64) -> Position {
    let mut rest = (byte.max(0) as u64).saturating_mul(8) / tensor.dtype.bits();
    // Each axis as its stride, its count and what one step adds to the matrix, the row and the column.
    let mut axes = match tensor.layout {
        Layout::Nd { pitch } => vec![(pitch, tensor.rows, [0, 1, 0])],
        Layout::Nz { c0 } => vec![
            (tensor.offset_in_matrix(0, c0), tensor.columns.div_ceil(c0), [0, 0, c0]),
            (c0, tensor.rows, [0, 1, 0]),
        ],
    };
    let mut matrices_inside = 1;
    for (count, stride) in tensor.axes().rev() {
        axes.push((stride, count, [matrices_inside, 0, 0]));
        matrices_inside *= count;
    }
    // Batches may lie between the rows, so the order of the axes is that of their strides.
    axes.retain(|&(stride, count, _)| stride > 0 && count > 1);
    axes.sort_by_key(|&(stride, ..)| std::cmp::Reverse(stride));
    let mut at = [0; 3];
    for (stride, count, step) in axes {
        let index = (rest / stride).min(count - 1);
        rest -= index * stride;
        at = std::array::from_fn(|part| at[part] + index * step[part]);
    }
    Position { matrix: at[0], row: at[1], column: at[2] + rest }
}

#[cfg(test)]
mod tests {
    use cubesmith_verify::{Format, Problem, Strides};

    use super::*;

    #[test]
    fn every_element_is_found_where_its_layout_puts_it() {
        let dense = Problem::new(5, 40, 20).with_batch(3);
        let (mut pitched, mut interleaved, mut nz) = (dense, dense, dense);
        pitched.ldb = Some(50);
        (interleaved.ldb, interleaved.stride_b) = (Some(120), Strides::new(&[40]).ok());
        nz.format_b = Format::Nz;
        for b in [dense, pitched, interleaved, nz].map(|problem| problem.b()) {
            for index in 0..b.elements() {
                let (matrix, row, column) = (index / 800, index / 40 % 20, index % 40);
                let element = b.matrix_offset(matrix) + b.offset_in_matrix(row, column);
                assert_eq!(
                    locate(&b, 2 * element as i64),
                    Position { matrix, row, column },
                    "{b:?}"
                );
            }
        }
    }
}

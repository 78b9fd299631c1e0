//! `Fixpipe`: from the fractals of L0C to rows, columns or column blocks.

use std::ops::Range;

use super::bytes::{Bytes, FRACTAL_ROWS, L0C_ROW, Space, size_of_element};
use super::domain::{Conversion, Domain};
use super::port::Port;
use crate::schedule::{Element, Fixpipe, Memory, OutLayout, Round, VectorOp};

const SUM: usize = 4;
const SCALE_WORD: usize = 8;

/// A rectangle of a source matrix, and the vector core that receives it.
struct Share {
    sub_block: u32,
    rows: Range<usize>,
    columns: Range<usize>,
}

impl<D: Domain> Port<'_, D> {
    pub(super) fn fixpipe(&mut self, p: &Fixpipe, sums: &mut Bytes, converted: &mut Bytes) {
        self.domain.settle(self.chip);
        let (size, conversion) = (size_of_element(p.dst.element), self.conversion(p));
        for share in shares(p) {
            self.issue.sub_block = share.sub_block;
            for matrix in 0..usize::from(p.nd_num) {
                for (index, (rows, columns)) in lines(p, &share).enumerate() {
                    let sums = sums.resized(rows.len() * columns.len() * SUM);
                    gather(&self.chip[Space::L0C], p, matrix, rows, columns.clone(), sums);
                    // ReLU looks at the sum, so it ignores the scale's sign and precedes the offset.
                    if p.relu_en {
                        let zeros = converted.resized(sums.len());
                        zeros.fill(0);
                        self.domain.combine(
                            VectorOp::Max,
                            p.src.element,
                            sums,
                            zeros,
                            self.issue.mode,
                        );
                    }
                    self.scale(p, columns, sums);
                    let line = converted.resized(sums.len() / SUM * size);
                    self.domain.convert(conversion, sums, line);
                    let at = matrix * p.dst_nd_stride as usize + index * p.dst_stride as usize;
                    self.write(p.dst, (at * size) as i64, line);
                }
            }
        }
    }

    fn scale(&mut self, p: &Fixpipe, columns: Range<usize>, sums: &mut [u8]) {
        let scalar = p.deq_scalar.map(D::constant);
        let words = match (p.scales, &scalar) {
            (Some(scales), _) => {
                &self.chip.at(scales)[columns.start * SCALE_WORD..columns.end * SCALE_WORD]
            }
            (None, Some(word)) => word,
            (None, None) => return,
        };
        self.domain.scale(p.src.element, sums, words, p.dst.element);
    }

    /// Integers are in range once scaled, but in the range that their word chose, and so may wrap.
    fn conversion(&self, p: &Fixpipe) -> Conversion {
        let (control, to) = (self.issue.mode.control, p.dst.element);
        Conversion {
            from: if p.quant_pre.is_scaled() { Element::F32 } else { p.src.element },
            to,
            round: if to == Element::Hif8 { Round::Round } else { Round::None },
            saturates: !to.is_integer() && control.saturates_floats(),
            keeps_nan: control.keeps_nan(),
        }
    }
}

fn shares(p: &Fixpipe) -> impl Iterator<Item = Share> {
    let (m, n) = (usize::from(p.m_size), usize::from(p.n_size));
    let split = if p.dst.memory == Memory::Ub { p.dual_dst_ctl } else { 0 };
    let half = |extent: usize, which: usize| extent / 2 * which..extent / 2 * (which + 1);
    (0..if split == 0 { 1 } else { 2 }).map(move |which| match split {
        1 => Share { sub_block: which as u32, rows: half(m, which), columns: 0..n },
        2 => Share { sub_block: which as u32, rows: 0..m, columns: half(n, which) },
        _ => Share { sub_block: p.sub_block_id.into(), rows: 0..m, columns: 0..n },
    })
}

/// The rows and columns of each run that is contiguous in the destination.
fn lines(p: &Fixpipe, share: &Share) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let width = p.nz_width() as usize;
    let (starts, step) = match p.layout {
        OutLayout::Nd => (share.rows.clone(), 1),
        OutLayout::Dn => (share.columns.clone(), 1),
        OutLayout::Nz => (share.columns.clone(), width),
    };
    starts.step_by(step).map(move |start| match p.layout {
        OutLayout::Nd => (start..start + 1, share.columns.clone()),
        _ => (share.rows.clone(), start..start + step),
    })
}

/// Copies a rectangle of a matrix in L0C to `dst`, row by row.
fn gather(
    l0c: &[u8],
    p: &Fixpipe,
    matrix: usize,
    rows: Range<usize>,
    columns: Range<usize>,
    dst: &mut [u8],
) {
    let source_rows = l0c[p.src.offset as usize..].as_chunks::<L0C_ROW>().0;
    let row_step = usize::from(p.src_nz_c0_stride.unwrap_or(1));
    let skipped = columns.start % FRACTAL_ROWS * SUM;
    for (row, dst) in rows.zip(dst.chunks_exact_mut(columns.len() * SUM)) {
        let first = matrix * usize::from(p.src_nd_stride) + row * row_step;
        for (column_block, dst) in (columns.start / FRACTAL_ROWS..).zip(dst.chunks_mut(L0C_ROW)) {
            let source = &source_rows[first + column_block * usize::from(p.src_stride)];
            dst.copy_from_slice(&source[skipped..][..dst.len()]);
        }
    }
}

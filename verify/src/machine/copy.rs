//! The copy instructions.

use bytemuck::Pod;

use super::bytes::{BLOCK, Bytes, FRACTAL_ROWS, Space, size_of_element};
use super::domain::{Conversion, Domain};
use super::port::Port;
use super::simd::{transposed, with_simd};
use crate::schedule::{BlockCopy, Element, Fill, LoadData, LoadMxScales, Memory, PadCopy, ToNz};

const FRACTAL: usize = FRACTAL_ROWS * BLOCK;
/// Rows that are read from GM together, so that their cache misses overlap.
const BAND_ROWS: usize = 32;

impl<D: Domain> Port<'_, D> {
    /// Only the rest of each row's last block is zeroed; rows and blocks beyond it stay stale.
    pub(super) fn nd_to_nz(&mut self, p: &ToNz, staging: &mut Bytes) {
        let size = p.src.element.bytes();
        let data = p.d_value as usize * size as usize;
        let (rows, width) = (usize::from(p.n_value), data.div_ceil(BLOCK));
        for matrix in 0..usize::from(p.nd_num) {
            for top in (0..rows).step_by(BAND_ROWS) {
                let band = staging.resized(BAND_ROWS.min(rows - top) * width * BLOCK);
                for (r, row) in (top as u64..).zip(band.chunks_exact_mut(width * BLOCK)) {
                    let at = (matrix as u64 * p.src_nd_matrix_stride + r * p.src_d_value) * size;
                    let (row, padding) = row.split_at_mut(data);
                    self.read(p.src, at as i64, row);
                    padding.fill(0);
                }
                let blocks = self.local(p.dst).as_chunks_mut::<BLOCK>().0;
                for column_block in 0..width {
                    let first =
                        nz_row(p, matrix, top) + column_block * usize::from(p.dst_nz_c0_stride);
                    for (r, row) in band.as_chunks::<BLOCK>().0.chunks_exact(width).enumerate() {
                        blocks[first + r * usize::from(p.dst_nz_n_stride)] = row[column_block];
                    }
                }
            }
        }
    }

    pub(super) fn dn_to_nz(&mut self, p: &ToNz, column: &mut Bytes) {
        let size = size_of_element(p.src.element);
        let c0 = BLOCK / size;
        let column = column.resized(usize::from(p.n_value) * size);
        for matrix in 0..u64::from(p.nd_num) {
            for c in 0..(p.d_value as usize).next_multiple_of(c0) {
                if c < p.d_value as usize {
                    let at = matrix * p.src_nd_matrix_stride + c as u64 * p.src_d_value;
                    self.read(p.src, at as i64 * size as i64, column);
                } else {
                    column.fill(0);
                }
                let dst = self.local(p.dst);
                for (r, element) in column.chunks_exact(size).enumerate() {
                    let first = nz_row(p, matrix as usize, r);
                    let block = first + c / c0 * usize::from(p.dst_nz_c0_stride);
                    dst[block * BLOCK + c % c0 * size..][..size].copy_from_slice(element);
                }
            }
        }
    }

    pub(super) fn copy_blocks(&mut self, p: &BlockCopy, run: &mut Bytes) {
        let run = run.resized(usize::from(p.block_len) * BLOCK);
        for index in 0..usize::from(p.block_count) {
            self.read(p.src, run_start(index, run.len(), p.src_gap), run);
            self.write(p.dst, run_start(index, run.len(), p.dst_gap), run);
        }
    }

    /// Every value takes four bytes of the table, but only a `float` tensor has it converted.
    pub(super) fn load_bias(&mut self, p: &BlockCopy, run: &mut Bytes, wide: &mut Bytes) {
        if p.bias_widening() == 1 {
            return self.copy_blocks(p, run);
        }
        let run = run.resized(usize::from(p.block_len) * BLOCK);
        let wide = wide.resized(run.len() * 2);
        for index in 0..usize::from(p.block_count) {
            self.read(p.src, run_start(index, run.len(), p.src_gap), run);
            if p.dst.element == Element::F32 {
                self.domain.convert(Conversion::plain(p.src.element, Element::F32), run, wide);
            } else {
                for (slot, bits) in wide.as_chunks_mut().0.iter_mut().zip(run.as_chunks::<2>().0) {
                    *slot = [bits[0], bits[1], 0, 0];
                }
            }
            self.write(p.dst, run_start(index, wide.len(), p.dst_gap), wide);
        }
    }

    pub(super) fn copy_padded(&mut self, p: &PadCopy, run: &mut Bytes) {
        let (count, data) = (usize::from(p.block_count), p.block_len as usize);
        let (src_pitch, dst_pitch) = p.pitches();
        if let Memory::Gm(_) = p.dst.memory {
            let run = run.resized(data);
            for index in 0..count as i64 {
                self.read(p.src, index * src_pitch, run);
                self.write(p.dst, index * dst_pitch, run);
            }
            return;
        }
        let pad = |run: &mut [u8]| match p.is_pad {
            true => Self::splat(p.padding_bits, p.dst.element, run),
            false => run.fill(D::GARBAGE),
        };
        if p.compact {
            let packed = run.resized((count * data).next_multiple_of(BLOCK));
            pad(&mut packed[count * data..]);
            for (index, run) in packed.chunks_exact_mut(data).take(count).enumerate() {
                self.read(p.src, index as i64 * src_pitch, run);
            }
            return self.write(p.dst, 0, packed);
        }
        let left = usize::from(p.left_padding) * size_of_element(p.src.element);
        let run = run.resized(p.on_chip_run() as usize);
        pad(&mut run[..left]);
        pad(&mut run[left + data..]);
        for index in 0..count as i64 {
            self.read(p.src, index * src_pitch, &mut run[left..][..data]);
            self.write(p.dst, index * dst_pitch, run);
        }
    }

    pub(super) fn fill(&mut self, p: &Fill, run: &mut Bytes) {
        let run = run.resized(usize::from(p.block_num) * BLOCK);
        Self::splat(p.value_bits, p.dst.element, run);
        for index in 0..usize::from(p.repeat_times) {
            self.write(p.dst, run_start(index, run.len(), p.dst_gap), run);
        }
    }

    pub(super) fn load_mx_scales(&mut self, p: &LoadMxScales, run: &mut Bytes) {
        let run = run.resized(usize::from(p.y_step) * BLOCK);
        for row in 0..i64::from(p.x_step) {
            let block = p.first_block() as i64 + row * i64::from(p.src_stride);
            self.read(p.src, block * BLOCK as i64, run);
            self.write(p.dst.mx_scales(), row * i64::from(p.dst_stride) * BLOCK as i64, run);
        }
    }

    /// Whole fractals move, stale padding included.
    pub(super) fn load_fractals(&mut self, p: &LoadData) {
        let (src, dst) = self.chip.pair(Space::L1, Space::of(p.dst.memory, 0));
        let dst = &mut dst[p.dst.offset as usize..];
        let dst_pitch = usize::from(p.dst_stride) * FRACTAL;
        let height = usize::from(p.m_step) * FRACTAL;
        for column_block in 0..usize::from(p.k_step) {
            let position = i64::from(p.k_start_position) + column_block as i64;
            let fractal = position * i64::from(p.src_stride) + i64::from(p.m_start_position);
            let start = i64::from(p.src.offset) + fractal * FRACTAL as i64;
            let column = &src[start as usize..][..height];
            match p.src.element.bits() {
                _ if !p.if_transpose => {
                    dst[column_block * dst_pitch..][..height].copy_from_slice(column);
                }
                4 => transpose_nibbles::<D>(column, column_block, dst, dst_pitch),
                8 => transpose_squares::<u8, 1024>(column, column_block, dst, dst_pitch),
                16 => transpose_squares::<u16, 256>(column, column_block, dst, dst_pitch),
                _ => transpose_squares::<u32, 64>(column, column_block, dst, dst_pitch),
            }
        }
    }
}

/// The index of the first block of a row of an NZ destination.
fn nz_row(p: &ToNz, matrix: usize, row: usize) -> usize {
    let matrix_blocks = p.dst_nz_matrix_stride as usize * size_of_element(p.src.element) / BLOCK;
    matrix * matrix_blocks + row * usize::from(p.dst_nz_n_stride)
}

fn run_start(index: usize, run: usize, gap: u16) -> i64 {
    (index * (run + usize::from(gap) * BLOCK)) as i64
}

/// Sends square `i` of a source column block, transposed, to column block `i` of `dst`. A square is
/// `N` elements, one block wide.
fn transpose_squares<T: Pod, const N: usize>(
    column: &[u8],
    column_block: usize,
    dst: &mut [u8],
    dst_pitch: usize,
) {
    let square_bytes = N * size_of::<T>();
    let squares = bytemuck::cast_slice::<u8, T>(column).as_chunks::<N>().0;
    with_simd(
        #[inline(always)]
        || {
            for (index, square) in squares.iter().enumerate() {
                let square = transposed(square, BLOCK / size_of::<T>());
                dst[index * dst_pitch + column_block * square_bytes..][..size_of_val(&square)]
                    .copy_from_slice(bytemuck::cast_slice(&square));
            }
        },
    );
}

/// [`transpose_squares`] for squares of 64 by 64 nibbles.
fn transpose_nibbles<D: Domain>(
    column: &[u8],
    column_block: usize,
    dst: &mut [u8],
    dst_pitch: usize,
) {
    const SIDE: usize = 2 * BLOCK;
    const SQUARE: usize = SIDE * BLOCK;
    with_simd(
        #[inline(always)]
        || {
            for (index, square) in column.as_chunks::<SQUARE>().0.iter().enumerate() {
                // Each column of bytes, now a row, holds two rows of the result.
                let columns = transposed(square, SIDE);
                let rows = &mut dst[index * dst_pitch + column_block * SQUARE..][..SQUARE];
                for (rows, column) in
                    rows.as_chunks_mut::<SIDE>().0.iter_mut().zip(columns.as_chunks::<SIDE>().0)
                {
                    for at in 0..BLOCK {
                        let upper = D::split_nibbles(column[2 * at]);
                        let lower = D::split_nibbles(column[2 * at + 1]);
                        rows[at] = D::join_nibbles([upper[0], lower[0]]);
                        rows[BLOCK + at] = D::join_nibbles([upper[1], lower[1]]);
                    }
                }
            }
        },
    );
}

//! Makes a tensor's bytes from a rule for its values.

use rayon::prelude::*;

use super::super::float::{element_of, narrow};
use super::super::matrix::{blank, scatter};
use crate::machine::Bytes;
use crate::problem::{Piece, Tensor};
use crate::schedule::Placement;

/// Elements that one task fills.
const CHUNK: usize = 1 << 14;

pub(super) struct Filler<'a> {
    placement: &'a Placement,
    /// The matrices that need values, if not all do. The weights of empty groups can be gigabytes.
    wanted: Option<Vec<u64>>,
}

impl<'a> Filler<'a> {
    pub fn new(placement: &'a Placement, pieces: Option<Vec<Piece>>) -> Self {
        let wanted = pieces.and_then(|pieces| pieces.iter().map(|piece| piece.matrix).collect());
        Self { placement, wanted }
    }

    pub fn tensor(&self) -> &Tensor {
        &self.placement.tensor
    }

    /// `fill` sets the values from a row-major index on.
    pub fn generated(&self, fill: impl Fn(usize, &mut [f32]) + Sync) -> Bytes {
        let (placement, tensor) = (self.placement, self.tensor());
        let mut bytes = blank(placement);
        if tensor.elements() == 0 {
            return bytes;
        }
        if placement.is_dense() && self.wanted.is_none() {
            self.fill_dense(0, &mut bytes, &fill);
            return bytes;
        }
        let elements = tensor.rows * tensor.columns;
        let size = placement.bytes_of(elements) as usize;
        let mut dense = Bytes::tensor(if placement.is_dense() { 0 } else { size });
        let mut last = None;
        let mut fill_matrix = |matrix: u64| {
            let first = (matrix * elements) as usize;
            if placement.is_dense() {
                self.fill_dense(first, &mut bytes[matrix as usize * size..][..size], &fill);
            } else if last.replace(tensor.matrix_offset(matrix)) != last {
                self.fill_dense(first, &mut dense, &fill);
                scatter(placement, matrix, &dense, &mut bytes);
            }
        };
        match &self.wanted {
            Some(matrices) => matrices.iter().copied().for_each(&mut fill_matrix),
            None => (0..tensor.batch.count()).for_each(&mut fill_matrix),
        }
        bytes
    }

    /// `draw` gives the value at a row-major index.
    pub fn drawn(
        &self,
        seed: u64,
        draw: impl Fn(usize, &mut fastrand::Rng) -> f32 + Sync,
    ) -> Bytes {
        self.generated(|start, values| {
            let mut rng = fastrand::Rng::with_seed(seed.wrapping_add(start as u64)).fork();
            (start..).zip(values).for_each(|(index, value)| *value = draw(index, &mut rng));
        })
    }

    fn fill_dense(
        &self,
        first: usize,
        dense: &mut [u8],
        fill: &(dyn Fn(usize, &mut [f32]) + Sync),
    ) {
        let element = element_of(self.tensor().dtype);
        let chunks = dense.par_chunks_mut(element.bytes_of(CHUNK as u64) as usize).enumerate();
        chunks.for_each_init(Vec::new, |values, (index, stored)| {
            values.resize(stored.len() * 8 / element.bits() as usize, 0.0);
            fill(first + index * CHUNK, values);
            narrow(values, element, stored);
        });
    }
}

//! The tensors as `.npy` files of `float32`, in their stored shapes.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;

use npyz::WriterBuilder;

use super::float::{element_of, widen};
use super::tensors::Tensors;
use crate::machine::Bytes;
use crate::schedule::Buffer;
use crate::{Batch, Dtype, Problem};

/// Elements converted at a time.
const CHUNK: u64 = 1 << 16;

pub(super) fn write(folder: &Path, problem: &Problem, tensors: &Tensors) -> io::Result<()> {
    let Problem { m, n, k, dtype, out_dtype, .. } = *problem;
    let shape = |batch: Batch, [rows, columns]: [u64; 2], transposed: bool| {
        let matrix = if transposed { [columns, rows] } else { [rows, columns] };
        [batch.axes(), &matrix].concat()
    };
    fs::create_dir_all(folder)?;
    let save = |buffer, dtype, shape: &[u64]| save(folder, tensors, buffer, dtype, shape);
    save(Buffer::A, dtype, &shape(problem.batch_a, [m, k], problem.trans_a))?;
    save(Buffer::B, dtype, &shape(problem.batch_b, [k, n], problem.trans_b))?;
    if problem.bias {
        save(Buffer::Bias, out_dtype, &[n])?;
    }
    save(Buffer::C, out_dtype, &shape(problem.batch(), [m, n], false))
}

fn save(
    folder: &Path,
    tensors: &Tensors,
    buffer: Buffer,
    dtype: Dtype,
    shape: &[u64],
) -> io::Result<()> {
    let file = BufWriter::new(File::create(folder.join(format!("{buffer}.npy")))?);
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(shape).writer(file).begin_nd()?;
    let count: u64 = shape.iter().product();
    let (mut stored, mut values) = (Bytes::default(), Vec::<f32>::new());
    for start in (0..count).step_by(CHUNK as usize) {
        let part = CHUNK.min(count - start);
        let stored = stored.resized((part * dtype.bytes()) as usize);
        tensors.read(buffer, (start * dtype.bytes()) as usize, stored);
        values.resize(part as usize, 0.0);
        widen(element_of(dtype), stored, &mut values);
        writer.extend(values.iter().copied())?;
    }
    writer.finish()
}

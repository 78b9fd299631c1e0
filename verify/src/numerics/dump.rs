//! The tensors as files: each one's bytes in GM, and the values of the matrices and the bias.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use npyz::WriterBuilder;

use super::matrix::Source;
use super::shared::GARBAGE;
use super::tensors::Tensors;
use crate::Problem;
use crate::machine::Bytes;
use crate::problem::{Role, Tensor};

/// The name of what C holds at the launch.
pub(super) const C_BEFORE: &str = "c_before";
/// Bytes or elements taken at a time.
const CHUNK: u64 = 1 << 16;

pub(super) fn write(folder: &Path, problem: &Problem, tensors: &Tensors) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let create = |name: String| File::create(folder.join(name)).map(BufWriter::new);
    for tensor in problem.tensors() {
        let role = tensor.role;
        write_bytes(create(format!("{role}.bin"))?, &tensor, Some(tensors.source(role.into())))?;
        if role == Role::C {
            write_bytes(create(format!("{C_BEFORE}.bin"))?, &tensor, tensors.initial(role))?;
        }
        if matches!(role, Role::A | Role::B | Role::Bias | Role::C) {
            write_values(
                create(format!("{role}.npy"))?,
                &shape(problem, &tensor),
                &tensor,
                tensors,
            )?;
        }
    }
    Ok(())
}

fn shape(problem: &Problem, tensor: &Tensor) -> Vec<u64> {
    match tensor.role {
        Role::Bias => problem.groups.into_iter().chain([tensor.columns]).collect(),
        _ => [tensor.batch.axes(), &[tensor.rows, tensor.columns]].concat(),
    }
}

/// Without a `source`, the tensor holds garbage.
fn write_bytes(mut file: impl Write, tensor: &Tensor, source: Option<Source>) -> io::Result<()> {
    let (mut bytes, span) = (vec![GARBAGE; CHUNK as usize], tensor.span_bytes());
    for start in (0..span).step_by(CHUNK as usize) {
        let part = &mut bytes[..CHUNK.min(span - start) as usize];
        source.iter().for_each(|source| source.read(start as usize, part));
        file.write_all(part)?;
    }
    file.flush()
}

fn write_values(
    file: impl Write,
    shape: &[u64],
    tensor: &Tensor,
    tensors: &Tensors,
) -> io::Result<()> {
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(shape).writer(file).begin_nd()?;
    let (mut staging, mut values) = (Bytes::default(), Vec::<f32>::new());
    for index in (0..tensor.batch.count()).take_while(|_| tensor.elements() > 0) {
        let matrix = tensors.matrix(tensor.role, index);
        for row in 0..tensor.rows {
            for start in (0..tensor.columns).step_by(CHUNK as usize) {
                values.resize(CHUNK.min(tensor.columns - start) as usize, 0.0);
                matrix.values(row, start, &mut values, &mut staging);
                writer.extend(values.iter().copied())?;
            }
        }
    }
    writer.finish()
}

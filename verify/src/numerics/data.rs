//! Tensors from the caller's files: `NAME.bin` has the bytes in GM, and `NAME.npy` the values.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use super::matrix::{blank, scatter, words};
use super::npy;
use crate::Problem;
use crate::machine::Bytes;
use crate::problem::Role;
use crate::schedule::{Controls, Placement};

/// A file of [`Options::data`](crate::Options::data) is missing or does not fit the problem.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {message}", path.display())]
#[non_exhaustive]
pub struct DataError {
    /// The file, or the folder that lacks it.
    pub path: PathBuf,
    /// What is wrong with it.
    pub message: String,
}

#[derive(Clone, Copy)]
pub(super) struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    pub fn error(self, message: String) -> DataError {
        DataError { path: self.0.to_owned(), message }
    }

    pub fn require(self, name: &str, placement: &Placement) -> Result<Bytes, DataError> {
        let missing = || self.error(format!("the problem needs {name}.bin or {name}.npy here"));
        self.find(name, placement)?.ok_or_else(missing)
    }

    /// The buffer for a tensor, if there is a file of that name. The raw bytes come first.
    pub fn find(self, name: &str, placement: &Placement) -> Result<Option<Bytes>, DataError> {
        if !self.0.is_dir() {
            return Err(self.error("not a folder".to_owned()));
        }
        let [raw, array] = ["bin", "npy"].map(|it| self.0.join(format!("{name}.{it}")));
        let (read, path) = match (raw.exists(), array.exists()) {
            (true, _) => (open(&raw).and_then(|file| read_raw(file, placement)), raw),
            (_, true) => (open(&array).and_then(|file| read_array(file, placement)), array),
            _ => return Ok(None),
        };
        read.map(Some).map_err(|message| DataError { path, message })
    }
}

/// Opening a pipe could wait for ever.
fn open(path: &Path) -> Result<File, String> {
    if !path.is_file() {
        return Err("not a file".to_owned());
    }
    File::open(path).map_err(|error| error.to_string())
}

fn read_raw(mut file: File, placement: &Placement) -> Result<Bytes, String> {
    let tensor = &placement.tensor;
    let (has, needs) = (file.metadata().map_err(|it| it.to_string())?.len(), tensor.span_bytes());
    if has != needs {
        let (role, dtype) = (tensor.role, tensor.dtype);
        return Err(format!("it has {has} bytes, and `{role}`, of {dtype}, takes {needs} in GM"));
    }
    let mut bytes = Bytes::tensor(needs as usize);
    file.read_exact(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}

fn read_array(file: File, placement: &Placement) -> Result<Bytes, String> {
    let tensor = &placement.tensor;
    let dense = npy::read(BufReader::new(file), tensor)?;
    if placement.is_dense() || dense.is_empty() {
        return Ok(dense);
    }
    let mut bytes = blank(placement);
    let matrices = dense.chunks_exact(placement.bytes_of(tensor.rows * tensor.columns) as usize);
    (0..).zip(matrices).for_each(|(index, matrix)| scatter(placement, index, matrix, &mut bytes));
    Ok(bytes)
}

impl Controls {
    /// The same with the values that a folder for [`Options::data`](crate::Options::data) gives. It
    /// must have the scales, and may have a group list.
    pub fn with_data(mut self, problem: &Problem, folder: &Path) -> Result<Self, DataError> {
        let folder = Folder(folder);
        for tensor in problem.tensors().filter(|tensor| problem.is_control(tensor.role)) {
            let (name, placement) = (tensor.role.into(), Placement::new(tensor, None));
            let bytes = match tensor.role {
                Role::GroupList => folder.find(name, &placement)?,
                _ => Some(folder.require(name, &placement)?),
            };
            self.words.extend(bytes.map(|bytes| (tensor.role, words(&bytes, tensor.dtype))));
        }
        let (kind, capacity) = (problem.group_list, problem.capacity());
        self.work(problem).map(|_| self).map_err(|_| {
            folder.error(format!(
                "read as {kind}, group_list has a negative count or passes the capacity of {capacity}"
            ))
        })
    }
}

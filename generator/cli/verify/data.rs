//! What `--data` makes of a folder's files.

use std::path::{Path, PathBuf};

use cubesmith_verify::problem::Role;
use strum::VariantArray;

use crate::cli::output;
use crate::text::printable;

const EXPECTED: &str = "expected";

/// The files that look like tensors, in order of name.
pub(super) fn tensor_files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_tensor = |path: &PathBuf| {
        path.extension()
            .is_some_and(|it| ["bin", "npy"].iter().any(|own| it.eq_ignore_ascii_case(own)))
    };
    let mut files = Vec::from_iter(paths.filter(is_tensor));
    files.sort();
    files
}

/// Says what the result is compared with, and names the files that nothing reads: one may be meant as that.
pub(super) fn describe(folder: &Path) {
    let files = tensor_files(folder);
    let names = files.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy()));
    let (known, unknown): (Vec<_>, Vec<_>) = names.partition(|name| {
        let stem = name.strip_suffix(".bin").or(name.strip_suffix(".npy"));
        stem.is_some_and(|it| {
            [EXPECTED, "c_before"].contains(&it)
                || Role::VARIANTS.iter().any(|&role| it == <&str>::from(role))
        })
    });
    if !unknown.is_empty() {
        let unknown = unknown.join(", ");
        output::warn(&format!(
            "--data ignores {}; a result to compare with is named {EXPECTED}.npy or {EXPECTED}.bin",
            printable(&unknown)
        ));
    }
    match known.iter().find(|name| name.starts_with(EXPECTED)) {
        Some(name) => output::note(format_args!("comparing with {name}")),
        None if known.is_empty() => {}
        None => output::note(format_args!("comparing with cubesmith's own reference")),
    }
}

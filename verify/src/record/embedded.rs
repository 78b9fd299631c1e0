//! The C++ that the binary carries, unpacked into the cache for the compiler to read.

use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};
use regex::{Captures, Regex};

use super::RecordError;
use super::cache::{self, Cache};

static HEADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/include");
static RUNTIME: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/record/runtime");

/// Returns a folder that holds `include` and `runtime`.
pub(super) fn unpack(cache: &Cache) -> Result<PathBuf, RecordError> {
    let mut parts = Vec::new();
    collect(&HEADERS, &mut parts);
    collect(&RUNTIME, &mut parts);
    cache.entry(&cache::key(parts), |folder| {
        extract(&HEADERS, &folder.join("include"))?;
        extract(&RUNTIME, &folder.join("runtime"))
    })
}

/// The C++ that calls a bundle's C API, whose names may have another prefix.
pub(super) fn bundle_start(prefix: Option<&str>) -> String {
    let prefix = prefix.unwrap_or("cubesmith");
    let text = include_str!("runtime/bundle_start.cpp");
    let words = Regex::new(r"cubesmith(/|_record)?|CUBESMITH").expect("a valid pattern");
    let renamed = words.replace_all(text, |word: &Captures| match &word[0] {
        "cubesmith" => prefix.to_owned(),
        "CUBESMITH" => prefix.to_uppercase(),
        recorders => recorders.to_owned(),
    });
    format!("#line 1 \"<recorder>\"\n{renamed}")
}

fn collect(dir: &Dir<'static>, parts: &mut Vec<&'static [u8]>) {
    for entry in dir.entries() {
        parts.push(entry.path().as_os_str().as_encoded_bytes());
        match entry {
            DirEntry::Dir(inner) => collect(inner, parts),
            DirEntry::File(file) => parts.push(file.contents()),
        }
    }
}

fn extract(dir: &Dir, into: &Path) -> Result<(), RecordError> {
    let unpacked = std::fs::create_dir_all(into).and_then(|()| dir.extract(into));
    unpacked.map_err(RecordError::system("unpack the recording headers"))
}

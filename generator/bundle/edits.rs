//! The files of a bundle that are no longer as they were generated.

use anyhow::Result;

use super::manifest::hash;
use super::{Bundle, BundlePath};

/// The listed files that are changed or gone. A checkout's CRLF line ends are no change.
pub(crate) fn edited_files(bundle: &Bundle) -> Result<Vec<BundlePath>> {
    let mut edited = Vec::new();
    for path in bundle.paths() {
        let is_as_generated = |bytes: &[u8]| match bundle.manifest.files.get(&path) {
            Some(generated) => *generated == hash(bytes),
            None => bundle.manifest.is_unedited(bytes),
        };
        let with_lf = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        let is_kept =
            |bytes: Vec<u8>| is_as_generated(&bytes) || is_as_generated(with_lf(&bytes).as_bytes());
        if !bundle.read(&path)?.is_some_and(is_kept) {
            edited.push(path);
        }
    }
    Ok(edited)
}

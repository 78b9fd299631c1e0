//! Paths that cannot leave a bundle.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, ensure};
use serde::{Deserialize, Serialize};

pub(crate) const MANIFEST: &str = "manifest.json";

/// A relative path of plain names parted by `/`. A manifest can name no other kind.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct BundlePath(String);

impl BundlePath {
    pub fn manifest() -> Self {
        Self(MANIFEST.to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn under(&self, root: &Path) -> PathBuf {
        root.join(&self.0)
    }

    /// The folders that lead to it, innermost first, relative to the bundle.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.rmatch_indices('/').map(|(end, _)| &self.0[..end])
    }
}

impl TryFrom<String> for BundlePath {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let plain = |name: &str| {
            !matches!(name, "" | "." | "..")
                && !name.contains(|it: char| it == '\\' || it.is_control())
        };
        // A compiler would take these for an option, or for a file of options.
        let is_option = text.starts_with(['-', '@']);
        ensure!(
            text.split('/').all(plain) && !is_option,
            "{text:?} is not a path inside the bundle"
        );
        Ok(Self(text))
    }
}

impl fmt::Display for BundlePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

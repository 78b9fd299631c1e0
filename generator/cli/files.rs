//! The files that a command reads, so that none of its outputs replaces one.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, bail};
use cubesmith_verify::record::FileProgram;
use regex::bytes::Regex;

use crate::bundle::Bundle;
use crate::run::Subject;

/// Past this, a file is not searched for includes; the recorder refuses it too.
const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// What makes two paths one file, whatever links lead there.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Existing { device: u64, inode: u64 },
    Future(PathBuf),
}

impl Identity {
    /// `None` for a device or a pipe, which holds nothing to lose.
    fn of(path: &Path) -> Option<Self> {
        let path = resolved(path);
        match fs::metadata(&path) {
            Ok(file) => {
                file.is_file().then(|| Self::Existing { device: file.dev(), inode: file.ino() })
            }
            Err(_) => Some(Self::Future(path)),
        }
    }
}

/// Where `path` will lead once its missing folders are made.
fn resolved(path: &Path) -> PathBuf {
    let mut real = std::env::current_dir().unwrap_or_default();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

/// Each input, under the name that it was given by.
#[derive(Default)]
pub(super) struct InputFiles(HashMap<Identity, PathBuf>);

impl InputFiles {
    #[must_use]
    pub fn with(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        for path in paths {
            let is_stdin = path.as_ref() == Path::new("-");
            self.insert(if is_stdin { Path::new("/dev/stdin") } else { path.as_ref() });
        }
        self
    }

    /// Adds sources, and whatever they include by name, under any condition.
    #[must_use]
    fn with_sources(mut self, mut sources: Vec<PathBuf>, include_dirs: &[PathBuf]) -> Self {
        static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?-u)#\s*include\s*["<]([^">\n]+)"#).expect("the pattern is valid")
        });
        while let Some(source) = sources.pop() {
            let is_text =
                source.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_SOURCE_BYTES);
            if !is_text || !self.insert(&source) {
                continue;
            }
            for found in INCLUDE.captures_iter(&fs::read(&source).unwrap_or_default()) {
                let name = String::from_utf8_lossy(&found[1]);
                let folders =
                    source.parent().into_iter().chain(include_dirs.iter().map(PathBuf::as_path));
                sources.extend(folders.map(|folder| folder.join(&*name)));
            }
        }
        self
    }

    /// Adds a chip file, and those that it extends.
    #[must_use]
    pub fn with_chip(mut self, chip: Option<&PathBuf>) -> Self {
        let mut next = chip.cloned();
        while let Some(path) = next.filter(|path| path.is_file() && self.insert(path)) {
            let table =
                fs::read_to_string(&path).ok().and_then(|text| text.parse::<toml::Table>().ok());
            next =
                table.and_then(|table| Some(path.with_file_name(table.get("extends")?.as_str()?)));
        }
        self
    }

    /// Adds a bundle's files, and any of the user's own that they include.
    #[must_use]
    pub fn with_bundle(self, bundle: &Bundle) -> Self {
        let entry = &bundle.manifest.entry;
        let within = |paths: &[String]| paths.iter().map(|path| bundle.root.join(path)).collect();
        let include_dirs: Vec<PathBuf> = within(&entry.include_dirs);
        self.with_sources(within(&entry.sources), &include_dirs)
            .with(bundle.paths().map(|path| path.under(&bundle.root)))
    }

    /// Adds anyone's kernel, and what it includes.
    #[must_use]
    pub fn with_kernel(self, file: &FileProgram) -> Self {
        self.with_sources(vec![file.path.clone()], &file.include_dirs)
    }

    #[must_use]
    pub fn with_subject(self, subject: &Subject) -> Self {
        match subject {
            Subject::Bundle(bundle) => self.with_bundle(bundle),
            Subject::Source(file) => self.with_kernel(file),
        }
    }

    /// Says whether the file is new here.
    fn insert(&mut self, path: &Path) -> bool {
        Identity::of(path).is_some_and(|file| self.0.insert(file, path.to_owned()).is_none())
    }

    /// Refuses an output, given with its flag, that is an input or another of the outputs.
    pub fn refuse_to_replace<'a>(
        &self,
        outputs: impl IntoIterator<Item = (&'a str, Option<&'a Path>)>,
    ) -> Result<()> {
        let mut written = HashMap::new();
        for (flag, path) in outputs {
            let Some((path, file)) = path.zip(path.and_then(Identity::of)) else { continue };
            let path = path.display();
            if let Some(input) = self.0.get(&file) {
                let input = input.display();
                bail!(
                    "{flag} {path} would replace {input}, which this command reads; name another file"
                );
            }
            if let Some(other) = written.insert(file, flag) {
                bail!("{other} and {flag} both name {path}; give each a file of its own");
            }
        }
        Ok(())
    }
}

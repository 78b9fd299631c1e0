//! Changes many files of a folder so that its path shows all of the changes or none.
//!
//! The new files are first written in full to a work folder, so a full disk changes nothing. A
//! stand-in, made of hard links to them and to everything else in the folder, then trades places
//! with the folder in one system call. The folder is updated out of sight and traded back, so it
//! keeps its identity: a shell inside it, its owner and its other files notice nothing.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use walkdir::WalkDir;

use super::path::{BundlePath, MANIFEST};

const WORK_SUFFIX: &str = ".cubesmith-work";

/// What a replacement did.
pub(crate) struct Written {
    pub changed_files: usize,
    pub warnings: Vec<String>,
}

/// Each file's new text, or `None` to remove it.
pub(super) type Changes<'a> = Vec<(BundlePath, Option<&'a str>)>;

/// Makes the changes that `decide` returns. No other run touches the folder from the call to
/// `decide` until the end.
pub(super) fn replace<'a>(
    folder: &Path,
    decide: impl FnOnce(&Path) -> Result<Changes<'a>>,
) -> Result<Written> {
    let folder = resolve(folder)?;
    // The lock is on the parent because the folder itself moves. Some network file systems cannot
    // lock a folder; writing without the lock is better than not writing.
    let parent = File::open(folder.parent().unwrap_or(&folder));
    let _lock = parent.and_then(|parent| parent.lock().map(|()| parent));
    let exists = folder.exists();
    ensure!(!exists || folder.is_dir(), "it is not a folder");

    let mut changes = decide(&folder)?;
    // Where files must change one by one, the old manifest vouches for the old ones until the end.
    changes.sort_by_key(|(path, _)| path.as_str() == MANIFEST);
    let mut written = Written { changed_files: changes.len(), warnings: Vec::new() };
    Work::remove_leftovers(&folder);
    if changes.is_empty() {
        return Ok(written);
    }
    let work = Work::create(&folder)?;
    work.stage(&changes)?;
    if !exists {
        fs::rename(work.staged(), &folder)?;
        return Ok(written);
    }
    match work.swap_in_stand_in(&folder, &changes) {
        Ok(linked) => work.update_and_swap_back(&folder, &changes, &linked)?,
        Err(error) if error.kind() == io::ErrorKind::StorageFull => return Err(error.into()),
        Err(error) => {
            apply(&changes, &work.staged(), &folder, |from, to| fs::rename(from, to))?;
            written.warnings.push(format!(
                "{} could not be replaced in one step ({error}), so its files were replaced one by one",
                folder.display()
            ));
        }
    }
    Ok(written)
}

/// The folder's real path. Its parent is created if need be.
fn resolve(folder: &Path) -> io::Result<PathBuf> {
    let folder = std::path::absolute(folder)?;
    folder.canonicalize().or_else(|error| {
        let (parent, name) = folder.parent().zip(folder.file_name()).ok_or(error)?;
        fs::create_dir_all(parent)?;
        Ok(parent.canonicalize()?.join(name))
    })
}

/// Scratch space on the folder's file system, removed when dropped.
struct Work(PathBuf);

impl Work {
    fn beside(folder: &Path) -> PathBuf {
        let mut name = OsString::from(".");
        name.extend([folder.file_name().unwrap_or_default(), WORK_SUFFIX.as_ref()]);
        folder.with_file_name(name)
    }

    /// Removes what a killed run left.
    fn remove_leftovers(folder: &Path) {
        drop([Self(Self::beside(folder)), Self(folder.join(WORK_SUFFIX))]);
    }

    /// Beside the folder, or inside it if it is a mount point or its parent is read-only.
    fn create(folder: &Path) -> io::Result<Self> {
        let make = |path: PathBuf| fs::create_dir(&path).map(|()| Self(path));
        let beside = make(Self::beside(folder));
        let Ok(metadata) = folder.metadata() else { return beside };
        match beside {
            Ok(work) if work.0.metadata()?.dev() == metadata.dev() => Ok(work),
            Err(error) if error.kind() == io::ErrorKind::StorageFull => Err(error),
            _ => make(folder.join(WORK_SUFFIX)),
        }
    }

    fn staged(&self) -> PathBuf {
        self.0.join("staged")
    }

    /// Holds the stand-in, and the real folder while the stand-in has its place.
    fn aside(&self) -> PathBuf {
        self.0.join("aside")
    }

    fn stage(&self, changes: &Changes) -> Result<()> {
        for (path, text) in changes.iter().filter_map(|(path, text)| Some((path, (*text)?))) {
            let staged = path.under(&self.staged());
            let write = || {
                create_parent(&staged)?;
                let mut file = File::create(&staged)?;
                file.write_all(text.as_bytes())?;
                // Network file systems report a full disk only now.
                file.sync_data()
            };
            write().with_context(|| format!("nothing was changed; writing {path} failed"))?;
        }
        Ok(())
    }

    /// Returns the inodes of the stand-in's files.
    fn swap_in_stand_in(&self, folder: &Path, changes: &Changes) -> io::Result<HashSet<u64>> {
        if self.0.starts_with(folder) {
            return Err(io::Error::other("it is a mount point, or its parent is read-only"));
        }
        let aside = self.aside();
        for entry in WalkDir::new(folder) {
            let entry = entry?;
            let twin = rebase(entry.path(), folder, &aside);
            if entry.file_type().is_dir() {
                fs::DirBuilder::new().mode(entry.path().metadata()?.mode() | 0o700).create(twin)?;
            } else {
                fs::hard_link(entry.path(), twin)?;
            }
        }
        apply(changes, &self.staged(), &aside, |from, to| {
            let _ = fs::remove_file(to);
            fs::hard_link(from, to)
        })?;
        let linked = files_in(&aside)?.into_iter().map(|(_, inode)| inode).collect();
        exchange(&aside, folder)?;
        Ok(linked)
    }

    fn update_and_swap_back(
        &self,
        folder: &Path,
        changes: &Changes,
        linked: &HashSet<u64>,
    ) -> io::Result<()> {
        let aside = self.aside();
        // If either step fails, the stand-in stays, and it is complete.
        let updated = apply(changes, &self.staged(), &aside, |from, to| fs::rename(from, to));
        let _ = updated.and_then(|()| exchange(&aside, folder));
        // Whatever someone saved in the copy that is now aside must not go with it.
        let replaced = |path: &Path| changes.iter().any(|it| it.0.under(&aside) == path);
        for (path, inode) in files_in(&aside)? {
            if !linked.contains(&inode) && !replaced(&path) {
                let home = rebase(&path, &aside, folder);
                create_parent(&home)?;
                fs::rename(path, home)?;
            }
        }
        Ok(())
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn apply(
    changes: &Changes,
    staged: &Path,
    root: &Path,
    place: impl Fn(&Path, &Path) -> io::Result<()>,
) -> io::Result<()> {
    for (path, text) in changes {
        let file = path.under(root);
        if text.is_some() {
            create_parent(&file)?;
            place(&path.under(staged), &file)?;
        } else {
            fs::remove_file(file)?;
            // This stops at the first folder that is not empty.
            let _ = path.folders().try_for_each(|folder| fs::remove_dir(root.join(folder)));
        }
    }
    Ok(())
}

fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
}

/// Everything under `root` but folders, with its inode.
fn files_in(root: &Path) -> io::Result<Vec<(PathBuf, u64)>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(root) {
        let path = entry?.into_path();
        let metadata = path.symlink_metadata()?;
        files.extend((!metadata.is_dir()).then(|| (path, metadata.ino())));
    }
    Ok(files)
}

fn rebase(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.join(path.strip_prefix(from).expect("the walk stays under its root"))
}

fn create_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

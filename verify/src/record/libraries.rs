//! Tells the user's own files from their libraries', so that a finding leads with the user's line.

use std::path::{Path, PathBuf};

use crate::schedule::Frame;

/// The folders that `-I` names under `--builtins`. Without that flag there are none.
#[derive(Clone, Debug, Default)]
pub(super) struct Libraries {
    /// What relative names start from.
    cwd: PathBuf,
    /// The folder of the kernel's file, or the bundle's.
    home: PathBuf,
    /// Outermost first.
    folders: Vec<PathBuf>,
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Libraries {
    pub fn new(cwd: &Path, home: &Path, folders: &[PathBuf]) -> Self {
        let mut folders: Vec<PathBuf> = folders.iter().map(|folder| resolved(folder)).collect();
        folders.sort_by_key(|folder| folder.components().count());
        Self { cwd: cwd.to_owned(), home: resolved(home), folders }
    }

    /// A folder that holds the kernel too, as a repository holds its samples, has no claim on the
    /// files beside the kernel.
    pub fn owner(&self, file: &str) -> Option<&Path> {
        self.folders.first()?;
        let file = self.cwd.join(file).canonicalize().ok()?;
        let is_at_home = file.starts_with(&self.home);
        let claims = |folder: &&PathBuf| {
            file.starts_with(folder) && !(is_at_home && self.home.starts_with(folder))
        };
        self.folders.iter().find(claims).map(PathBuf::as_path)
    }

    /// Of a stack that is innermost first, brings forward the user's frames, or the outermost
    /// library's if it has no others. Those that they call follow, library by library.
    pub fn users_first(&self, frames: Vec<Frame>) -> Vec<Frame> {
        let owners: Vec<_> = frames.iter().map(|frame| self.owner(&frame.file)).collect();
        let leader = owners.iter().find(|owner| owner.is_none()).or(owners.last());
        let Some(first) = owners.iter().position(|owner| Some(owner) == leader) else {
            return frames;
        };
        let called: Vec<_> = frames.iter().zip(&owners).take(first).collect();
        let called = called.chunk_by(|one, other| one.1 == other.1).rev().flatten();
        let called = called.map(|&(frame, _)| Frame { is_called: true, ..frame.clone() });
        frames[first..].iter().cloned().chain(called).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_frames_lead_and_each_library_follows_its_caller() {
        let dir = tempfile::tempdir().unwrap();
        let files = ["kit/impl/a.h", "kit/b.h", "blocks/c.h", "kit/sample/d.h", "kit/sample/e.asc"];
        for file in files.map(|file| dir.path().join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let folders = ["kit/impl", "blocks", "kit"].map(|folder| dir.path().join(folder));
        let libraries = Libraries::new(dir.path(), &dir.path().join("kit/sample"), &folders);
        let order = |count: usize| {
            let frames = files[..count].iter().zip(0..).map(|(file, at)| Frame::new(*file, at));
            let frames = libraries.users_first(frames.collect());
            Vec::from_iter(frames.iter().map(|frame| (frame.line, frame.is_called)))
        };
        assert_eq!(order(5), [(3, false), (4, false), (2, true), (0, true), (1, true)]);
        assert_eq!(order(3), [(2, false), (0, true), (1, true)]);
        assert_eq!(order(2), [(0, false), (1, false)]);
        assert_eq!(order(0), []);
    }
}

//! Build products on disk, named by a hash of everything that went into them.
//!
//! An entry appears by one rename and never changes, so readers need no lock. Writers lock only
//! to avoid compiling the same thing twice.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::RecordError;

/// Past this, the entries that have gone unused longest are removed.
const MAX_BYTES: u64 = 512 << 20;
/// An entry used this recently may be about to be linked or run by another process.
const IN_USE: Duration = Duration::from_secs(600);
/// Scratch files this old belong to a process that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);
const SWEEP_EVERY: Duration = Duration::from_secs(60);

/// Where cubesmith keeps what it can make again: `$CUBESMITH_CACHE_DIR`, or else `cubesmith` in
/// the user's cache folder.
pub fn cache_dir() -> Result<PathBuf, RecordError> {
    let chosen = std::env::var_os("CUBESMITH_CACHE_DIR").filter(|dir| !dir.is_empty());
    let dir = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("cubesmith")));
    let dir = dir.ok_or_else(|| {
        RecordError::System("there is no cache folder; set CUBESMITH_CACHE_DIR".into())
    })?;
    std::path::absolute(dir).map_err(RecordError::system("find the cache folder"))
}

/// Hashes `parts` so that their boundaries count.
pub(super) fn key<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&part.as_ref().len().to_le_bytes()).update(part.as_ref());
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

#[derive(Debug)]
pub(super) struct Cache {
    entries: PathBuf,
    scratch: PathBuf,
    locks: PathBuf,
}

impl Cache {
    pub fn open(dir: &Path) -> Result<Self, RecordError> {
        let [entries, scratch, locks] =
            ["entries", "scratch", "locks"].map(|name| dir.join("builds").join(name));
        for folder in [&entries, &scratch, &locks] {
            fs::create_dir_all(folder).map_err(|error| unwritable(dir, error))?;
        }
        Ok(Self { entries, scratch, locks })
    }

    /// The file or folder called `key`. If there is none, `make` creates it at the path it is
    /// given, and may leave other files beside that.
    pub fn entry(
        &self,
        key: &str,
        make: impl FnOnce(&Path) -> Result<(), RecordError>,
    ) -> Result<PathBuf, RecordError> {
        let path = self.entries.join(key);
        if mark_used(&path) {
            return Ok(path);
        }
        let failed = |error| unwritable(&self.entries, error);
        let lock = File::create(self.locks.join(&key[..2])).map_err(failed)?;
        // A file system without locks only costs repeated work.
        let _ = lock.lock();
        if !path.exists() {
            let scratch = tempfile::tempdir_in(&self.scratch).map_err(failed)?;
            let made = scratch.path().join("entry");
            make(&made)?;
            fs::rename(made, &path)
                .or_else(|error| path.exists().then_some(()).ok_or(error))
                .map_err(failed)?;
            self.sweep_if_due();
        }
        Ok(path)
    }

    fn sweep_if_due(&self) {
        let stamp = self.locks.join("swept");
        let age = fs::metadata(&stamp).and_then(|stamp| stamp.modified()).map(age);
        if age.is_ok_and(|age| age < SWEEP_EVERY) || File::create(stamp).is_err() {
            return;
        }
        self.sweep(MAX_BYTES);
    }

    /// Failures are ignored: another process may be sweeping too.
    fn sweep(&self, max_bytes: u64) {
        for (age, _, path) in list(&self.scratch) {
            if age > ABANDONED {
                let _ = fs::remove_dir_all(path);
            }
        }
        let mut entries = list(&self.entries);
        entries.sort();
        let mut kept = 0;
        for (age, bytes, path) in entries {
            kept += bytes;
            if kept > max_bytes && age > IN_USE {
                // Moved first, so that no reader meets half a folder.
                if let Ok(bin) = tempfile::tempdir_in(&self.scratch) {
                    let _ = fs::rename(path, bin.path().join("entry"));
                }
            }
        }
    }
}

/// Keeps an entry from being swept. False if it does not exist.
pub(super) fn mark_used(entry: &Path) -> bool {
    // An entry of another user's can be read but not touched.
    File::open(entry).map(|file| file.set_modified(SystemTime::now())).is_ok()
}

fn unwritable(dir: &Path, error: io::Error) -> RecordError {
    let dir = dir.display();
    RecordError::System(format!(
        "cannot write to the cache {dir}: {error}; set CUBESMITH_CACHE_DIR"
    ))
}

fn age(modified: SystemTime) -> Duration {
    modified.elapsed().unwrap_or_default()
}

/// The age, size and path of everything in `dir`.
fn list(dir: &Path) -> Vec<(Duration, u64, PathBuf)> {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        let inside = || list(&entry.path()).iter().map(|child| child.1).sum();
        let bytes = if metadata.is_dir() { inside() } else { metadata.len() };
        Some((age(metadata.modified().ok()?), bytes, entry.path()))
    };
    fs::read_dir(dir).into_iter().flatten().flatten().filter_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    fn write(path: &Path) -> Result<(), RecordError> {
        fs::write(path, [0; 100]).map_err(RecordError::system("write"))
    }

    #[test]
    fn concurrent_users_make_an_entry_once() {
        let dir = tempfile::tempdir().unwrap();
        let made = AtomicU32::new(0);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let entry = Cache::open(dir.path()).unwrap().entry("aa", |path| {
                        made.fetch_add(1, Ordering::Relaxed);
                        write(path)
                    });
                    assert_eq!(fs::read(entry.unwrap()).unwrap().len(), 100);
                });
            }
        });
        assert_eq!(made.into_inner(), 1);
    }

    #[test]
    fn a_failure_leaves_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::open(dir.path()).unwrap();
        let failed =
            cache.entry("aa", |path| write(path).and(Err(RecordError::Compile("no".into()))));
        assert!(failed.is_err());
        assert_eq!((list(&cache.entries), list(&cache.scratch)), (vec![], vec![]));
    }

    #[test]
    fn a_sweep_removes_the_least_recently_used_but_none_in_use() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::open(dir.path()).unwrap();
        for (name, hours) in [("aa", 3), ("bb", 2), ("cc", 1), ("dd", 0)] {
            let file = File::open(cache.entry(name, write).unwrap()).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
        }
        cache.entry("aa", |_| unreachable!()).unwrap();
        let left = || ["aa", "bb", "cc", "dd"].map(|name| cache.entries.join(name).exists());
        cache.sweep(300);
        assert_eq!(left(), [true, false, true, true]);
        cache.sweep(0);
        assert_eq!(left(), [true, false, false, true]);
    }
}

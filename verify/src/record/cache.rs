//! Build products on disk, named by a hash of everything that went into them.
//!
//! An entry is a folder with a product and its seal, a hash of the product. It appears by one rename
//! and never changes, so readers need no lock. Writers lock only to avoid compiling the same thing
//! twice. Cleaners and full disks do change entries, so one that does not fit its seal is made again.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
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
const SEAL: &str = "seal";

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

    /// The file or folder called `key`. If there is none, or it is damaged, `make` creates it at
    /// the path it is given, and may leave other files beside that.
    pub fn entry(
        &self,
        key: &str,
        make: impl FnOnce(&Path) -> Result<(), RecordError>,
    ) -> Result<PathBuf, RecordError> {
        let folder = self.folder(key);
        let path = folder.join(key);
        if is_intact(&path) {
            mark_used(&path);
            return Ok(path);
        }
        let failed = |error| unwritable(&self.entries, error);
        let lock = File::create(self.locks.join(&key[..2])).map_err(failed)?;
        // A file system without locks only costs repeated work.
        let _ = lock.lock();
        if !is_intact(&path) {
            let scratch = tempfile::tempdir_in(&self.scratch).map_err(failed)?;
            let [made, sealed] = ["entry", "sealed"].map(|name| scratch.path().join(name));
            make(&made)?;
            let publish = || {
                fs::create_dir(&sealed)?;
                fs::write(sealed.join(SEAL), seal(&made)?.as_bytes())?;
                fs::rename(&made, sealed.join(key))?;
                if !is_intact(&path) {
                    self.discard(&folder);
                }
                fs::rename(&sealed, &folder)
            };
            publish()
                .or_else(|error| is_intact(&path).then_some(()).ok_or(error))
                .map_err(failed)?;
            self.sweep_if_due();
        }
        Ok(path)
    }

    /// Earlier releases keep their unsealed entries beside these, under the bare key.
    fn folder(&self, key: &str) -> PathBuf {
        self.entries.join(key).with_extension("sealed")
    }

    /// Moves an entry away before it is deleted, so that no reader meets half of it.
    fn discard(&self, folder: &Path) {
        if let Ok(bin) = tempfile::tempdir_in(&self.scratch) {
            let _ = fs::rename(folder, bin.path().join("entry"));
        }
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
                self.discard(&path);
            }
        }
    }
}

/// Hashes a file with its right to run, or a folder with all that it holds.
fn seal(path: &Path) -> io::Result<blake3::Hash> {
    let (mut hasher, metadata) = (blake3::Hasher::new(), fs::metadata(path)?);
    if metadata.is_dir() {
        let names = fs::read_dir(path)?.map(|child| Ok(child?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort();
        for name in names {
            hasher.update(name.as_encoded_bytes()).update(seal(&path.join(name))?.as_bytes());
        }
    } else {
        let can_run = metadata.permissions().mode() & 0o100 != 0;
        hasher.update(&[can_run.into()]).update_reader(File::open(path)?)?;
    }
    Ok(hasher.finalize())
}

fn is_intact(product: &Path) -> bool {
    let stored = fs::read(product.with_file_name(SEAL));
    stored.is_ok_and(|stored| seal(product).is_ok_and(|seal| seal == stored[..]))
}

/// Keeps the entry that holds `product` from being swept.
pub(super) fn mark_used(product: &Path) {
    // An entry of another user's can be read but not touched.
    let _ = product.parent().map(|entry| File::open(entry)?.set_modified(SystemTime::now()));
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
    fn a_damaged_entry_is_made_again() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::open(dir.path()).unwrap();
        let make = |folder: &Path| {
            fs::create_dir(folder).unwrap();
            write(&folder.join("file"))
        };
        let damages: [fn(&Path) -> io::Result<()>; 6] = [
            |file| fs::remove_file(file),
            |file| fs::write(file, [0; 99]),
            |file| fs::write(file, [1; 100]),
            |file| fs::set_permissions(file, fs::Permissions::from_mode(0o700)),
            |file| fs::write(file.with_file_name("stray"), ""),
            |file| fs::remove_file(file.parent().unwrap().with_file_name(SEAL)),
        ];
        let folder = cache.entry("aa", make).unwrap();
        let whole = seal(&folder).unwrap();
        for damage in damages {
            damage(&folder.join("file")).unwrap();
            assert!(!is_intact(&folder));
            assert_eq!(seal(&cache.entry("aa", make).unwrap()).unwrap(), whole);
        }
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
            cache.entry(name, write).unwrap();
            let file = File::open(cache.folder(name)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
        }
        cache.entry("aa", |_| unreachable!()).unwrap();
        let left = || ["aa", "bb", "cc", "dd"].map(|name| cache.folder(name).exists());
        cache.sweep(400);
        assert_eq!(left(), [true, false, true, true]);
        cache.sweep(0);
        assert_eq!(left(), [true, false, false, true]);
    }
}

//! A buffer in GM that cores on different threads write.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What memory holds before it is written: a NaN in the usual float types, so that it shows.
pub(super) const GARBAGE: u8 = 0xff;
/// The unit of locking and of allocation.
const PAGE: usize = 1 << 16;

/// A buffer that starts as garbage.
pub(super) struct Shared {
    /// Empty until first used.
    pages: Vec<Mutex<Vec<u8>>>,
    updating: Mutex<()>,
}

impl Shared {
    pub fn new(bytes: u64) -> Self {
        let pages = (0..(bytes as usize).div_ceil(PAGE)).map(|_| Mutex::default()).collect();
        Self { pages, updating: Mutex::default() }
    }

    pub fn read(&self, at: usize, dst: &mut [u8]) {
        self.each_page(at, dst.len(), |page, part| dst[part].copy_from_slice(page));
    }

    pub fn write(&self, at: usize, src: &[u8]) {
        self.each_page(at, src.len(), |page, part| page.copy_from_slice(&src[part]));
    }

    /// Reads into `staging`, applies `change` and writes back, as one step among other updates.
    pub fn update(&self, at: usize, staging: &mut [u8], change: impl FnOnce(&mut [u8])) {
        let _turn = lock(&self.updating);
        self.read(at, staging);
        change(staging);
        self.write(at, staging);
    }

    /// Visits `len` bytes from `at`, a page at a time, with their place among those bytes.
    fn each_page(&self, at: usize, len: usize, mut visit: impl FnMut(&mut [u8], Range<usize>)) {
        let mut done = 0;
        while done < len {
            let start = (at + done) % PAGE;
            let part = (len - done).min(PAGE - start);
            let mut page = lock(&self.pages[(at + done) / PAGE]);
            page.resize(PAGE, GARBAGE);
            visit(&mut page[start..][..part], done..done + part);
            done += part;
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

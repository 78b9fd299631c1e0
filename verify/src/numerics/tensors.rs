//! GM: the inputs, and the buffers that cores on different threads write.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::domain::Numbers;
use crate::machine::{Bytes, Domain};
use crate::schedule::{Blocked, Buffer, Schedule};

/// The unit of locking and of allocation.
const PAGE: usize = 1 << 16;

pub(super) struct Tensors {
    pub a: Bytes,
    pub b: Bytes,
    pub bias: Bytes,
    pub c: Shared,
    pub workspace: Shared,
}

impl Tensors {
    pub fn read(&self, buffer: Buffer, at: usize, dst: &mut [u8]) {
        let input = match buffer {
            Buffer::A => &self.a,
            Buffer::B => &self.b,
            Buffer::Bias => &self.bias,
            _ => return self.writable(buffer).read(at, dst),
        };
        dst.copy_from_slice(&input[at..][..dst.len()]);
    }

    /// Reorders each tensor that is stored in column blocks. `source` gives the index that an
    /// element comes from.
    pub fn rearrange(&mut self, schedule: &Schedule, source: fn(Blocked, u64) -> u64) {
        let problem = &schedule.problem;
        let types = [
            (Buffer::A, problem.dtype),
            (Buffer::B, problem.dtype),
            (Buffer::C, problem.out_dtype),
        ];
        for (buffer, dtype) in types {
            let Some(blocked) = schedule.blocked(buffer) else { continue };
            let mut moved = Bytes::tensor(schedule.buffer_bytes(buffer) as usize);
            let runs = moved.chunks_exact_mut(blocked.width.saturating_mul(dtype.bytes()) as usize);
            for (index, run) in (0..).zip(runs) {
                let from = source(blocked, index * blocked.width) * dtype.bytes();
                self.read(buffer, from as usize, run);
            }
            match buffer {
                Buffer::A => self.a = moved,
                Buffer::B => self.b = moved,
                _ => self.c.write(0, &moved),
            }
        }
    }

    /// The output or the workspace: the bounds check lets no write to an input through.
    pub fn writable(&self, buffer: Buffer) -> &Shared {
        if buffer == Buffer::C { &self.c } else { &self.workspace }
    }
}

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
            page.resize(PAGE, Numbers::GARBAGE);
            visit(&mut page[start..][..part], done..done + part);
            done += part;
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

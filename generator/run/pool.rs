//! Runs cases side by side, within a memory budget.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

/// Maps `items` in parallel, the costliest first, and returns the results in the items' order.
///
/// Each item runs on a plain thread, which may wait for memory. A thread of rayon's must not: it
/// takes up other work while it waits for its own, and could end up waiting for itself.
pub(super) fn map<T: Sync, R: Send, E: Send>(
    items: &[T],
    cost: impl Fn(&T) -> u64,
    work: impl Fn(usize, &T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|&index| Reverse(cost(&items[index])));
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::with_capacity(items.len()));
    thread::scope(|scope| {
        for _ in 0..rayon::current_num_threads().min(items.len()) {
            scope.spawn(|| {
                while let Some(&index) = order.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let result = work(index, &items[index]);
                    if result.is_err() {
                        next.store(order.len(), Ordering::Relaxed);
                    }
                    results.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
                }
            });
        }
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs `work` on rayon's threads, so that `--jobs` bounds all the threads that compute.
pub(super) fn compute<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    rayon::scope(|_| work())
}

/// Bytes that the running cases may hold between them.
pub(super) struct Budget {
    total: u64,
    taken: Mutex<u64>,
    freed: Condvar,
}

pub(super) struct Reservation<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Budget {
    pub fn new(total: u64) -> Self {
        Self { total: total.clamp(1, u64::MAX / 2), taken: Mutex::new(0), freed: Condvar::new() }
    }

    /// Waits until `bytes` are free. A case that needs more than the whole budget runs alone.
    pub fn reserve(&self, bytes: u64) -> Reservation<'_> {
        let bytes = bytes.min(self.total);
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = self.freed.wait_while(taken, |taken| *taken + bytes > self.total);
        *taken.unwrap_or_else(PoisonError::into_inner) += bytes;
        Reservation { budget: self, bytes }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        *self.budget.taken.lock().unwrap_or_else(PoisonError::into_inner) -= self.bytes;
        self.budget.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU64;

    use super::*;

    #[test]
    fn results_keep_their_order_and_the_budget_holds() {
        let (budget, held) = (Budget::new(10), AtomicU64::new(0));
        let sizes: Vec<u64> = (0..400).map(|index| index % 12 + 1).collect();
        let threads = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        let echo = |_, &size: &u64| {
            let _reserved = budget.reserve(size);
            let now = held.fetch_add(size, Ordering::SeqCst) + size;
            compute(thread::yield_now);
            held.fetch_sub(size, Ordering::SeqCst);
            if now <= size.max(10) { Ok(size) } else { Err(now) }
        };
        assert_eq!(threads.install(|| map(&sizes, |&size| size, echo)), Ok(sizes.clone()));
    }
}

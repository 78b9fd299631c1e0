//! One pipe's queue of issued instructions, and its clocks.

use super::trail::{Link, Moment};

/// An instruction that has been issued to a pipe.
#[derive(Clone, Copy, Default)]
pub(super) struct Issued {
    /// When it was issued. Once it has run: when it left the queue.
    pub time: f64,
    /// What `time` follows from.
    pub link: Link,
    pub step: u32,
    pub op: u32,
    /// Scalar state that it carries along: the HF32 mode, or its turn at a mutex.
    pub carried: u32,
}

#[derive(Default)]
pub(super) struct Queue {
    /// A ring. A slot that is not in use remembers when it became free.
    slots: Vec<Issued>,
    head: usize,
    tail: usize,
    len: usize,
    /// When the pipe can start its next instruction.
    pub free_at: f64,
    /// What `free_at` follows from.
    pub link: Link,
    /// When all its results so far have landed.
    pub landed: Moment,
    /// Cycles for which it had work in flight.
    pub busy: f64,
    /// Cycles that its work would take if no other core were in its way, without latencies.
    pub load: f64,
    /// When the copy at its head starts, while that waits for its turn among all cores' copies.
    pub copy_at: Option<f64>,
}

impl Queue {
    pub fn new(depth: usize) -> Self {
        Self { slots: vec![Issued::default(); depth], ..Self::default() }
    }

    pub fn front(&self) -> Option<Issued> {
        (self.len > 0).then(|| self.slots[self.head])
    }

    /// When the next slot became free, or `None` while the instruction in it has not run.
    pub fn room_at(&self) -> Option<Moment> {
        let slot = &self.slots[self.tail];
        (self.len < self.slots.len()).then(|| Moment::at(slot.time, slot.link))
    }

    pub fn push(&mut self, issued: Issued) {
        self.slots[self.tail] = issued;
        self.tail = self.next(self.tail);
        self.len += 1;
    }

    pub fn pop(&mut self, left_at: f64) {
        let slot = &mut self.slots[self.head];
        (slot.time, slot.link) = (left_at, self.link);
        self.head = self.next(self.head);
        self.len -= 1;
    }

    /// Accounts for `cycles` of work that end at `end` and land `latency` later.
    pub fn work(&mut self, cycles: f64, end: f64, latency: f64) {
        let landed = Moment::at(end, self.link).delayed(latency);
        self.busy += (landed.time - self.landed.time).clamp(0.0, cycles + latency);
        self.free_at = end;
        self.landed = self.landed.latest(landed);
    }

    /// When everything that the pipe has run is over.
    pub fn drained(&self) -> Moment {
        Moment::at(self.free_at, self.link).latest(self.landed)
    }

    fn next(&self, slot: usize) -> usize {
        if slot + 1 == self.slots.len() { 0 } else { slot + 1 }
    }
}

//! What L2 holds. The replacement policy is unpublished; least recently used fits the vendor's
//! published hit rates for working sets of 75 and 302 MB.

use crate::{Chip, L2State};

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Untouched,
    Absent,
    Clean,
    Dirty,
}

/// A tile, linked into a ring in order of use while it is resident.
#[derive(Clone, Copy, Default)]
struct Entry {
    older: u32,
    newer: u32,
    bytes: u64,
    state: State,
}

pub(super) struct L2 {
    /// One entry a tile, then the ring's anchor, whose `newer` is the oldest tile.
    entries: Vec<Entry>,
    free: u64,
    /// Bytes from before the launch that the kernel has not touched. They are evicted first.
    inherited: u64,
    /// Whether those are the kernel's inputs. If not all fit, the first that it reads are there.
    inherited_inputs: bool,
    inherited_dirty_share: f64,
    written_back: f64,
}

impl L2 {
    pub fn new(tiles: usize, chip: &Chip, state: L2State, input_bytes: u64) -> Self {
        let mut entries = vec![Entry::default(); tiles + 1];
        entries[tiles] = Entry { older: tiles as u32, newer: tiles as u32, ..Entry::default() };
        let (inherited, inherited_dirty_share) = match state {
            L2State::Cold => (0, 0.0),
            L2State::Warm => (input_bytes.min(chip.l2_bytes), 0.0),
            L2State::Dirty => (chip.l2_bytes, chip.dirty_share),
        };
        Self {
            entries,
            free: chip.l2_bytes - inherited,
            inherited,
            inherited_inputs: state == L2State::Warm,
            inherited_dirty_share,
            written_back: 0.0,
        }
    }

    /// Reads a tile, and returns how many of its bytes come from GM.
    pub fn read(&mut self, tile: usize, bytes: u64, is_input: bool, bypass: bool) -> u64 {
        let state = self.entries[tile].state;
        if let State::Clean | State::Dirty = state {
            self.unlink(tile);
            self.link(tile);
            return 0;
        }
        let was_there = state == State::Untouched && is_input && self.inherited_inputs;
        let hit = if was_there { bytes.min(self.inherited) } else { 0 };
        self.inherited -= hit;
        self.free += hit;
        if bypass && hit < bytes {
            self.entries[tile].state = State::Absent;
        } else {
            self.allocate(tile, bytes, State::Clean);
        }
        bytes - hit
    }

    /// Writes a whole tile. A bypassing write leaves no copy of it.
    pub fn write(&mut self, tile: usize, bytes: u64, bypass: bool) {
        if let State::Clean | State::Dirty = self.entries[tile].state {
            self.remove(tile);
        }
        if !bypass {
            self.allocate(tile, bytes, State::Dirty);
        }
    }

    /// The dirty bytes evicted since the last call.
    pub fn take_written_back(&mut self) -> f64 {
        std::mem::take(&mut self.written_back)
    }

    fn allocate(&mut self, tile: usize, bytes: u64, state: State) {
        let displaced = bytes.saturating_sub(self.free).min(self.inherited);
        self.inherited -= displaced;
        self.free += displaced;
        self.written_back += displaced as f64 * self.inherited_dirty_share;

        let anchor = self.entries.len() - 1;
        while self.free < bytes {
            let oldest = self.entries[anchor].newer as usize;
            let Entry { bytes: evicted, state: evicted_state, .. } = self.entries[oldest];
            if oldest == anchor {
                // Larger than L2 itself: the tile passes through.
                self.written_back += if state == State::Dirty { bytes as f64 } else { 0.0 };
                self.entries[tile].state = State::Absent;
                return;
            }
            self.written_back += if evicted_state == State::Dirty { evicted as f64 } else { 0.0 };
            self.remove(oldest);
        }
        self.free -= bytes;
        self.entries[tile] = Entry { bytes, state, ..Entry::default() };
        self.link(tile);
    }

    fn remove(&mut self, tile: usize) {
        self.unlink(tile);
        self.free += self.entries[tile].bytes;
        self.entries[tile].state = State::Absent;
    }

    fn unlink(&mut self, tile: usize) {
        let Entry { older, newer, .. } = self.entries[tile];
        self.entries[older as usize].newer = newer;
        self.entries[newer as usize].older = older;
    }

    fn link(&mut self, tile: usize) {
        let anchor = self.entries.len() - 1;
        let newest = std::mem::replace(&mut self.entries[anchor].older, tile as u32);
        self.entries[newest as usize].newer = tile as u32;
        (self.entries[tile].older, self.entries[tile].newer) = (newest, anchor as u32);
    }
}

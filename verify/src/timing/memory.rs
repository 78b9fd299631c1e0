//! How the copies of all cores share L2 and GM.
//!
//! L2, GM and each pair of vector cores' ports serve copies one at a time, in the order in which
//! they start. Nothing is served faster than its bandwidth, so no time falls below `bound_us`.

use super::cost::Costs;
use super::l2::L2;
use super::tiles::Tiles;
use super::transfer::{Charge, Transfer};
use crate::schedule::{Buffer, Schedule};
use crate::{Chip, L2State};

/// A resource that serves requests in the order in which they come.
#[derive(Clone, Copy, Default)]
struct Server {
    free_at: f64,
}

impl Server {
    fn serve(&mut self, now: f64, cycles: f64) -> f64 {
        self.free_at = self.free_at.max(now) + cycles;
        self.free_at
    }
}

/// The reads of one tile that are under way.
#[derive(Clone, Copy, Default)]
struct Reads {
    /// When the latest fetch from GM ends.
    fetched_at: f64,
    /// One bit a core that reads it into L1 without a pause since the first, and when they end.
    cores: u64,
    until: f64,
}

/// Who copies: the core, and the pair of vector cores whose ports it uses.
#[derive(Clone, Copy)]
pub(super) struct Requester {
    pub core: usize,
    pub pair: usize,
}

/// When a copy leaves its pipe, and the latency from then until its data lands.
pub(super) struct Served {
    pub end: f64,
    pub latency: f64,
    /// What it would take with no other core in its way, and what L2 is charged for it.
    pub own_cycles: f64,
    pub l2_bytes: f64,
}

/// Bytes moved so far.
#[derive(Default)]
pub(super) struct Traffic {
    pub read: u64,
    /// By buffer.
    pub missed: [u64; Buffer::ALL.len()],
    pub gm_written: f64,
    /// Charged to L2 only because many cores read one tile at once.
    pub contested: f64,
    /// The cycles for which L2 and GM were busy with them.
    pub l2_cycles: f64,
    pub gm_cycles: f64,
}

pub(super) struct MemorySystem<'a> {
    chip: &'a Chip,
    tiles: Tiles,
    l2: L2,
    reads: Vec<Reads>,
    /// Bytes a cycle.
    l2_rate: f64,
    gm_rate: f64,
    l2_server: Server,
    gm_server: Server,
    /// By pair of vector cores, then by whether it writes.
    ub_ports: Vec<[Server; 2]>,
    /// The tiles that the current read fetches.
    fetching: Vec<usize>,
    pub traffic: Traffic,
}

impl<'a> MemorySystem<'a> {
    pub fn new(schedule: &Schedule, costs: &Costs, chip: &'a Chip, state: L2State) -> Self {
        let tiles = Tiles::new(schedule, costs, chip);
        let inputs = Buffer::ALL.into_iter().filter(|&buffer| buffer.is_read_only());
        let input_bytes = inputs.map(|buffer| schedule.buffer_bytes(buffer)).sum();
        Self {
            chip,
            l2: L2::new(tiles.count(), chip, state, input_bytes),
            reads: vec![Reads::default(); tiles.count()],
            tiles,
            l2_rate: chip.l2_bytes_per_cycle(),
            gm_rate: chip.sustained_gm_bytes_per_cycle(),
            l2_server: Server::default(),
            gm_server: Server::default(),
            ub_ports: vec![Default::default(); chip.cube_cores as usize],
            fetching: Vec::new(),
            traffic: Traffic::default(),
        }
    }

    /// Serves a copy that starts `now`. Calls come in order of `now`. `adds` is the atomic mode.
    pub fn serve(
        &mut self,
        copy: &Transfer,
        offset: i64,
        adds: bool,
        by: Requester,
        now: f64,
    ) -> Served {
        let chip = self.chip;
        let charge = copy.charge(offset, chip);
        let own_end = if copy.through_ub {
            let port = &mut self.ub_ports[by.pair][usize::from(copy.writes)];
            port.serve(now, charge.port_cycles).max(now + chip.ub_copy_min_cycles)
        } else {
            let least = if copy.writes { chip.fixpipe_min_cycles } else { chip.l1_copy_min_cycles };
            now + charge.port_cycles.max(least)
        };
        let (end, latency) = if copy.writes {
            (self.write(copy, offset, charge, adds, now).max(own_end), chip.write_latency_cycles)
        } else {
            self.read(copy, offset, charge, by.core, now, own_end)
        };
        let own_cycles = if copy.through_ub { charge.port_cycles } else { own_end - now };
        Served { end, latency, own_cycles, l2_bytes: charge.l2_bytes }
    }

    /// L2 does an atomic addition, and so must first fetch what it lacks.
    fn write(&mut self, copy: &Transfer, offset: i64, charge: Charge, adds: bool, now: f64) -> f64 {
        let mut missed = 0;
        self.tiles.under(copy, offset, |tile, bytes| {
            missed += if adds { self.l2.read(tile, bytes, false, copy.bypass) } else { 0 };
            self.l2.write(tile, bytes, copy.bypass);
        });
        self.traffic.missed[copy.buffer as usize] += missed;
        self.traffic.read += if adds { copy.pattern.moved } else { 0 };
        let through = if copy.bypass { charge.gm_bytes } else { 0.0 };
        self.traffic.gm_written += if copy.bypass { copy.pattern.moved as f64 } else { 0.0 };
        self.share(charge.l2_bytes, through + missed as f64, now)
    }

    fn read(
        &mut self,
        copy: &Transfer,
        offset: i64,
        charge: Charge,
        core: usize,
        now: f64,
        own_end: f64,
    ) -> (f64, f64) {
        let (mut touched, mut missed, mut first_tile) = (0, 0, None);
        let mut fetched_by_others = f64::NEG_INFINITY;
        self.tiles.under(copy, offset, |tile, bytes| {
            let absent = self.l2.read(tile, bytes, copy.buffer.is_read_only(), copy.bypass);
            if absent > 0 {
                self.fetching.push(tile);
            } else if self.reads[tile].fetched_at > 0.0 {
                fetched_by_others = fetched_by_others.max(self.reads[tile].fetched_at);
            }
            (touched, missed) = (touched + bytes, missed + absent);
            first_tile.get_or_insert(tile);
        });
        self.traffic.read += touched;
        self.traffic.missed[copy.buffer as usize] += missed;

        let contested = first_tile.filter(|_| !copy.through_ub);
        let conflict = contested.map_or(1.0, |tile| self.join_readers(tile, core, now));
        let gm_bytes = missed as f64 * (charge.gm_bytes / touched.max(1) as f64).max(1.0);
        // Only bypassing cores fetch the same bytes at once, and so conflict in GM too.
        let gm_conflict = if copy.bypass { conflict } else { 1.0 };
        self.traffic.contested += charge.l2_bytes * (conflict - 1.0);
        let shared_end = self.share(charge.l2_bytes * conflict, gm_bytes * gm_conflict, now);
        let end = own_end.max(shared_end).max(fetched_by_others);

        if let Some(tile) = contested {
            self.reads[tile].until = self.reads[tile].until.max(end);
        }
        let last_fetch = if missed > 0 { end } else { fetched_by_others };
        for tile in self.fetching.drain(..) {
            self.reads[tile].fetched_at = end;
        }
        let from_gm = (last_fetch + self.chip.gm_latency_cycles - end).max(0.0);
        (end, self.chip.read_latency_cycles + from_gm)
    }

    /// Counts `core` among a tile's readers, and returns by what factor its read is charged. The
    /// first readers do not know how many will follow, so each pays what it adds to the total.
    fn join_readers(&mut self, tile: usize, core: usize, now: f64) -> f64 {
        let (reads, bit) = (&mut self.reads[tile], 1 << (core % 64));
        if now >= reads.until || reads.cores & bit != 0 {
            reads.cores = 0;
        }
        reads.cores |= bit;
        let total = |readers: f64| readers * (readers / self.chip.same_address_cores).max(1.0);
        let readers = f64::from(reads.cores.count_ones());
        total(readers) - total(readers - 1.0)
    }

    /// Takes a turn at L2, and at GM for `gm_bytes` and what the copy has evicted.
    ///
    /// Cores run in step and copy in order, so their hits mostly wait behind their misses rather
    /// than fill the gaps. The vendor's own estimates add the two times.
    fn share(&mut self, l2_bytes: f64, gm_bytes: f64, now: f64) -> f64 {
        let written_back = self.l2.take_written_back();
        self.traffic.gm_written += written_back;
        let at_gm = (gm_bytes + written_back) / self.gm_rate;
        let beyond_l2 = (at_gm - gm_bytes.min(l2_bytes) / self.l2_rate).max(0.0);
        let at_l2 = l2_bytes / self.l2_rate + self.chip.gm_blocking_share * beyond_l2;
        self.traffic.l2_cycles += at_l2;
        self.traffic.gm_cycles += at_gm;
        let end = self.l2_server.serve(now, at_l2);
        if at_gm > 0.0 { end.max(self.gm_server.serve(now, at_gm)) } else { end }
    }
}

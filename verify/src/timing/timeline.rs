//! What each pipe of each core did when.

use super::profiled_pipe::ProfiledPipe;
use crate::Chip;
use crate::schedule::{CoreId, Pipe};

/// The most slices that a timeline keeps: about as many as Perfetto opens in a browser.
const MAX_SLICES: usize = 2_000_000;

/// One instruction on its pipe, in microseconds since the launch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slice {
    /// When it started.
    pub start_us: f64,
    /// When its result landed, or the next slice of its lane started if that is sooner.
    pub end_us: f64,
    /// Its index in the schedule's distinct instructions.
    pub op: u32,
}

/// One pipe of one core.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lane {
    /// The core's name, such as `cube core 3`.
    pub core: String,
    /// The pipe.
    pub pipe: ProfiledPipe,
    /// In time order, and never overlapping.
    pub slices: Vec<Slice>,
}

impl Lane {
    /// The busy share, from 0 to 1, of each of `bins` equal parts of the first `span_us`.
    /// A drawing made from this has the same size however long the kernel is.
    pub fn occupancy(&self, span_us: f64, bins: usize) -> Vec<f64> {
        let mut shares = vec![0.0; bins];
        let scale = bins as f64 / span_us;
        for slice in &self.slices {
            let (start, end) = (slice.start_us * scale, slice.end_us * scale);
            let touched = shares.iter_mut().enumerate().take(end.ceil() as usize);
            for (bin, share) in touched.skip(start as usize) {
                *share += end.min(bin as f64 + 1.0) - start.max(bin as f64);
            }
        }
        shares
    }
}

/// The slices of a simulated launch.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timeline {
    /// The pipes that did any work, by core.
    pub lanes: Vec<Lane>,
    /// If the kernel has too many instructions to keep: the time up to which the lanes are whole.
    pub cut_at_us: Option<f64>,
}

impl Timeline {
    pub(super) fn new(recorders: impl Iterator<Item = Recorder>) -> Self {
        let mut recorders = Vec::from_iter(recorders);
        recorders.sort_by_key(|recorder| recorder.core);
        let cut_at_us = recorders.iter().filter_map(|it| it.cut_at_us).min_by(f64::total_cmp);
        let mut lanes = Vec::new();
        for mut recorder in recorders {
            for pipe in LANES {
                let mut slices = std::mem::take(&mut recorder.slices[pipe as usize]);
                slices.retain(|slice| cut_at_us.is_none_or(|cut| slice.start_us < cut));
                if !slices.is_empty() {
                    lanes.push(Lane {
                        core: recorder.core.to_string(),
                        pipe: ProfiledPipe::of(pipe),
                        slices,
                    });
                }
            }
        }
        Self { lanes, cut_at_us }
    }
}

/// In the order in which data flows.
const LANES: [Pipe; 6] = [Pipe::Mte2, Pipe::Mte1, Pipe::M, Pipe::Fix, Pipe::V, Pipe::Mte3];

/// Collects the slices of one core.
pub(super) struct Recorder {
    core: CoreId,
    launch_us: f64,
    cycles_per_us: f64,
    slices: [Vec<Slice>; Pipe::ALL.len()],
    room: usize,
    cut_at_us: Option<f64>,
}

impl Recorder {
    pub fn new(core: CoreId, chip: &Chip, core_count: usize) -> Self {
        Self {
            core,
            launch_us: chip.launch_us,
            cycles_per_us: chip.cycles_per_us(),
            slices: Default::default(),
            room: MAX_SLICES / core_count,
            cut_at_us: None,
        }
    }

    /// Adds an instruction that starts and lands at these cycles.
    pub fn record(&mut self, pipe: Pipe, op: u32, start: f64, landed: f64) {
        let [start_us, end_us] = [start, landed].map(|it| self.launch_us + it / self.cycles_per_us);
        if self.room == 0 {
            self.cut_at_us = Some(self.cut_at_us.map_or(start_us, |cut| cut.min(start_us)));
            return;
        }
        self.room -= 1;
        let slices = &mut self.slices[pipe as usize];
        if let Some(previous) = slices.last_mut() {
            previous.end_us = previous.end_us.min(start_us);
        }
        slices.push(Slice { start_us, end_us, op });
    }
}

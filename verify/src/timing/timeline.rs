//! What each pipe of each core did when.

use super::ProfiledPipe;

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
    /// The core's name, such as `cube 3`.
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

//! How busy each pipe is over a launch, in a drawing whose size does not grow with the kernel.

use std::collections::HashMap;
use std::fmt::Write;

use cubesmith_verify::timing::{Lane, ProfiledPipe, Timeline};

const BINS: usize = 400;
/// A lane's height in the drawing, and so the number of levels that it shows.
const LEVELS: f64 = 14.0;

pub(super) struct TimelineChart {
    pub width: usize,
    pub span_us: f64,
    /// The kernel runs on past `span_us`.
    pub cut: bool,
    pub lanes: Vec<LaneArea>,
}

pub(super) struct LaneArea {
    pub core: String,
    pub pipe: ProfiledPipe,
    /// An SVG path that rises from y = 0.
    pub path: String,
}

impl TimelineChart {
    /// Shows the first core of each kind.
    pub fn new(timeline: &Timeline, time_us: f64) -> Option<Self> {
        let span_us = timeline.cut_at_us.unwrap_or(time_us);
        let mut first_of_kind = HashMap::new();
        let shown = timeline.lanes.iter().filter(|lane| {
            *first_of_kind.entry(lane.core.split(' ').next()).or_insert(&lane.core) == &lane.core
        });
        let area = |lane: &Lane| LaneArea {
            core: lane.core.clone(),
            pipe: lane.pipe,
            path: path(lane, span_us),
        };
        let lanes: Vec<_> = shown.map(area).collect();
        (!lanes.is_empty()).then_some(Self {
            width: BINS,
            span_us,
            cut: timeline.cut_at_us.is_some(),
            lanes,
        })
    }
}

fn path(lane: &Lane, span_us: f64) -> String {
    let shares = lane.occupancy(span_us, BINS);
    let levels: Vec<i64> =
        shares.iter().map(|share| (share.min(1.0) * LEVELS).ceil() as i64).collect();
    let mut path = String::from("M0 0");
    for run in levels.chunk_by(|a, b| a == b) {
        let _ = write!(path, "V{}h{}", -run[0], run.len());
    }
    path + "V0z"
}

//! Each case's modelled rate against its FLOP per byte of GM traffic, on logarithmic axes.

use std::collections::BTreeMap;

use cubesmith_verify::Chip;

use super::axis::{Axis, Tick};
use super::case::CaseView;

const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 240.0;

pub(super) struct Roofline {
    pub width: f64,
    pub height: f64,
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    pub roofs: Vec<Roof>,
    pub points: Vec<Point>,
}

/// The GM slope up to one cube peak, and that peak.
pub(super) struct Roof {
    pub path: String,
    pub y: f64,
    pub label: String,
}

pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    /// The case's position in the bundle.
    pub case: usize,
    pub pipe: String,
    pub label: String,
}

impl Roofline {
    /// `None` if no case computes anything.
    pub fn new(cases: &[CaseView], chip: &Chip) -> Option<Self> {
        let mut peaks = BTreeMap::new();
        let mut rates = Vec::new();
        for (position, case) in cases.iter().enumerate() {
            let (problem, work) = (&case.job.problem, case.job.work());
            let flop = work.flop();
            let Some(timing) = case.timing().filter(|_| flop > 0.0) else { continue };
            let macs_per_us =
                chip.macs_per_cycle(problem.dtype) * chip.cube_cores as f64 * chip.cycles_per_us();
            peaks.insert(problem.dtype, 2.0 * macs_per_us / 1e6);
            // A case that runs from L2 has no GM traffic, and is placed by the bytes that it needs.
            let traffic =
                Some(timing.gm_read_bytes + timing.gm_write_bytes).filter(|&bytes| bytes > 0);
            let needed = || problem.tensors().map(|tensor| work.needed_bytes(&tensor)).sum();
            let intensity = flop / traffic.unwrap_or_else(needed) as f64;
            rates.push((position, timing, intensity, flop / timing.time_us / 1e6));
        }
        if rates.is_empty() {
            return None;
        }
        let knees = peaks.values().map(|peak| peak / chip.gm_tbps);
        let across = Axis::covering(rates.iter().map(|rate| rate.2).chain(knees));
        let up = Axis::covering(rates.iter().map(|rate| rate.3).chain(peaks.values().copied()));
        let (x, y) = (|it| WIDTH * across.share(it), |it| HEIGHT * (1.0 - up.share(it)));

        let mut peaks: Vec<_> = peaks.into_iter().collect();
        peaks.sort_by(|a, b| a.1.total_cmp(&b.1));
        let roofs = peaks.chunk_by(|a, b| a.1 == b.1).map(|alike| {
            let peak = alike[0].1;
            let start = 10f64.powi(across.first).max(10f64.powi(up.first) / chip.gm_tbps);
            let (left, bottom, knee, top) =
                (x(start), y(start * chip.gm_tbps), x(peak / chip.gm_tbps), y(peak));
            let dtypes: Vec<_> = alike.iter().map(|it| it.0.to_string()).collect();
            let path = format!("M{left:.1} {bottom:.1}L{knee:.1} {top:.1}H{WIDTH}");
            Roof { path, y: top, label: format!("{} peak, {peak:.0}", dtypes.join(", ")) }
        });
        let points = rates.iter().map(|&(case, timing, intensity, tflops)| Point {
            x: x(intensity),
            y: y(tflops),
            case,
            pipe: timing.limiting_pipe.to_string(),
            label: format!(
                "{}: {tflops:.1} TFLOPS at {intensity:.1} FLOP/byte",
                cases[case].name()
            ),
        });
        Some(Self {
            width: WIDTH,
            height: HEIGHT,
            x_ticks: across.ticks(x),
            y_ticks: up.ticks(y),
            roofs: roofs.collect(),
            points: points.collect(),
        })
    }
}

//! Each case's modelled rate against its FLOP per byte of GM traffic, on logarithmic axes.

use std::collections::BTreeMap;

use cubesmith_verify::Chip;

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

pub(super) struct Tick {
    pub at: f64,
    pub label: String,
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

/// Whole decades that cover some values.
struct Axis {
    first: i32,
    last: i32,
}

impl Axis {
    fn covering(values: impl Iterator<Item = f64>) -> Self {
        let (low, high) =
            values.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        Self { first: low.log10().floor() as i32, last: high.log10().floor() as i32 + 1 }
    }

    /// From 0 to 1.
    fn share(&self, value: f64) -> f64 {
        (value.log10() - f64::from(self.first)) / f64::from(self.last - self.first)
    }

    fn ticks(&self, place: impl Fn(f64) -> f64) -> Vec<Tick> {
        let tick = |decade: i32| {
            let (value, digits) = (10f64.powi(decade), (-decade).max(0) as usize);
            Tick { at: place(value), label: format!("{value:.digits$}") }
        };
        (self.first..=self.last).map(tick).collect()
    }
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

//! How evenly a launch loads its cores.

use std::collections::{BTreeMap, HashMap};

use cubesmith_verify::schedule::{Core, Schedule};
use cubesmith_verify::timing::{Lane, ProfiledPipe, Timeline};

use crate::text::counted;

/// More bars than this could not be told apart.
const MAX_CORES: usize = 200;
const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 60.0;

/// The launched cores of one kind, idle ones included.
pub(super) struct CoreLoads {
    pub width: f64,
    pub height: f64,
    pub bar_width: f64,
    pub bars: Vec<Bar>,
    /// The pipe that these cores use most.
    pub pipe: ProfiledPipe,
    pub caption: String,
}

pub(super) struct Bar {
    pub x: f64,
    /// Heights: until the core's last instruction ends, and the time that `pipe` is busy.
    pub active: f64,
    pub busy: f64,
    pub label: String,
}

impl CoreLoads {
    /// Leaves out a kind that does nothing.
    pub fn of_each_kind(schedule: &Schedule, timeline: &Timeline, time_us: f64) -> Vec<Self> {
        let mut lanes = HashMap::<&str, Vec<&Lane>>::new();
        timeline.lanes.iter().for_each(|lane| lanes.entry(&lane.core).or_default().push(lane));
        let kinds = schedule.cores.chunk_by(|one, next| one.id.kind == next.id.kind);
        kinds.filter_map(|cores| Self::new(cores, &lanes, timeline.cut_at_us, time_us)).collect()
    }

    fn new(
        cores: &[Core],
        lanes: &HashMap<&str, Vec<&Lane>>,
        cut_at_us: Option<f64>,
        time_us: f64,
    ) -> Option<Self> {
        let lanes_of = |core: &Core| lanes.get(&*core.id.to_string()).into_iter().flatten();
        let busy_us =
            |lane: &Lane| lane.slices.iter().fold(0.0, |us, it| us + it.end_us - it.start_us);
        let mut totals = BTreeMap::<ProfiledPipe, f64>::new();
        for lane in cores.iter().flat_map(lanes_of) {
            *totals.entry(lane.pipe).or_default() += busy_us(lane);
        }
        let busiest = totals.into_iter().max_by(|one, other| one.1.total_cmp(&other.1));
        let (pipe, total_us) = busiest.filter(|busiest| busiest.1 > 0.0)?;
        let load_us =
            |core: &Core| lanes_of(core).find(|it| it.pipe == pipe).map_or(0.0, |it| busy_us(it));

        let shown = &cores[..cores.len().min(MAX_CORES)];
        let (bar_width, scale) =
            (WIDTH / shown.len().max(8) as f64, HEIGHT / cut_at_us.unwrap_or(time_us));
        let bars = shown.iter().enumerate().map(|(position, core)| {
            let ends = lanes_of(core).filter_map(|lane| lane.slices.last()).map(|it| it.end_us);
            let (end_us, load_us) = (ends.fold(0.0, f64::max), load_us(core));
            Bar {
                x: position as f64 * bar_width,
                active: end_us * scale,
                busy: load_us * scale,
                label: format!(
                    "{}: {pipe} busy for {load_us:.2} µs, done at {end_us:.2} µs",
                    core.id
                ),
            }
        });
        let most_over_mean =
            cores.iter().map(load_us).fold(0.0, f64::max) * cores.len() as f64 / total_us;
        let span = cut_at_us.map(|us| format!(" in the first {us:.2} µs")).unwrap_or_default();
        let cores = counted(cores.len(), &format!("{} core", cores[0].id.kind));
        let caption =
            format!("{cores}: the busiest has {most_over_mean:.2}× the mean time on {pipe}{span}.");
        Some(Self { width: WIDTH, height: HEIGHT, bar_width, bars: bars.collect(), pipe, caption })
    }
}

//! One HTML page about a bundle. It loads nothing, so it works offline and as a CI artifact.

mod blocks;
mod roofline;
mod timeline;

use anyhow::{Error, Result};
use askama::Template;
use clap::ValueEnum;
use cubesmith_verify::timing::{ProfiledPipe, Timing};
use cubesmith_verify::{Chip, L2State, Options, Status, Verdict, bound_us, judge};
use strum::IntoEnumIterator;

use crate::bundle::{Bundle, MANIFEST};
use crate::catalog::planned::Planned;
use crate::catalog::{Case, Place};
use crate::plan::{Api, Pins, Policy, Target, plan};
use crate::run::{Job, Recorded, Runner};
use crate::text::describe::{self, microseconds, percent};
use crate::text::{self, counted, printable};
use crate::tools::explain::Explanation;
use blocks::BlockMap;
use roofline::Roofline;
use timeline::TimelineChart;

pub(crate) struct Report<'a> {
    pub bundle: &'a Bundle,
    pub chip: &'a Chip,
    pub l2: L2State,
    pub runner: &'a Runner,
    /// How many cases get drawings and an explanation: those that take the most time.
    pub detailed: usize,
}

#[derive(Template)]
#[template(path = "report/page.html")]
struct Page<'a> {
    title: String,
    facts: String,
    cases: &'a [CaseView],
    has_measurements: bool,
    roofline: Option<Roofline>,
    /// Each pipe's busy time over all cases, as a share of their time.
    pipes: Vec<PipeBar>,
    left_out: usize,
}

struct CaseView {
    job: Job,
    verdict: Verdict,
    bound_us: f64,
    detail: Option<Detail>,
}

struct Detail {
    explanation: String,
    blocks: Option<BlockMap>,
    timeline: Option<TimelineChart>,
}

struct PipeBar {
    pipe: ProfiledPipe,
    busy_us: f64,
    share: f64,
}

/// A table cell: what it shows, and the number that it sorts by.
struct Figure {
    text: String,
    value: f64,
}

impl Report<'_> {
    /// The page, and how many cases do not pass their checks.
    pub fn render(&self) -> Result<(String, usize)> {
        let manifest = &self.bundle.manifest;
        let jobs = Job::listed(manifest);
        let detailed = self.choose_detailed(&jobs);
        let view = |position: usize, recorded| {
            self.view(position, &jobs[position], recorded, detailed[position])
        };
        let cases =
            self.runner.record_each(&self.bundle.program()?, &jobs, self.chip, |_| 0, view)?;

        let timed =
            || cases.iter().filter_map(|case| Some((case.job.count as f64, case.timing()?)));
        let total_us = timed().fold(0.0, |sum, (count, timing)| sum + count * timing.time_us);
        let without = match cases.iter().filter(|case| case.verdict.timing.is_none()).count() {
            0 => String::new(),
            untimed => format!(", without {} that could not be timed", counted(untimed, "case")),
        };
        let folder = self.bundle.root.canonicalize()?;
        let page = Page {
            title: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            facts: format!(
                "{} under policy {}, written by cubesmith {}. Modelled on {} with L2 {}: {} µs in all, weighted by count{without}.",
                counted(cases.len(), "case"),
                manifest.policy,
                manifest.tool_version,
                self.chip.name,
                self.l2,
                microseconds(total_us),
            ),
            cases: &cases,
            has_measurements: jobs.iter().any(|job| job.measured_us.is_some()),
            roofline: Roofline::new(&cases, self.chip),
            pipes: pipe_bars(total_us, |pipe| {
                timed().map(|(count, it)| count * it.busy_us.of(pipe)).sum()
            }),
            left_out: jobs.len().saturating_sub(self.detailed),
        };
        let faulty = cases.iter().filter(|case| case.verdict.status != Status::Pass).count();
        Ok((page.render()?, faulty))
    }

    fn choose_detailed(&self, jobs: &[Job]) -> Vec<bool> {
        let weight = |job: &Job| job.count as f64 * bound_us(&job.problem, self.chip, self.l2);
        let mut order: Vec<usize> = (0..jobs.len()).collect();
        order.sort_by(|&a, &b| weight(&jobs[b]).total_cmp(&weight(&jobs[a])));
        let mut detailed = vec![false; jobs.len()];
        order.into_iter().take(self.detailed).for_each(|position| detailed[position] = true);
        detailed
    }

    fn view(
        &self,
        position: usize,
        job: &Job,
        recorded: Recorded,
        detailed: bool,
    ) -> Result<CaseView> {
        let mut options = Options::default();
        (options.timing_only, options.l2, options.trace) = (true, self.l2, detailed);
        let blocks = recorded.as_ref().ok().filter(|_| detailed).and_then(BlockMap::new);
        let mut verdict = match recorded {
            Ok(schedule) => judge(&schedule, self.chip, &options)?,
            Err(error) => Verdict::from_record_error(error, &options),
        };
        let timeline = verdict
            .timing
            .as_mut()
            .and_then(|it| TimelineChart::new(&it.timeline.take()?, it.time_us));
        let detail = detailed.then(|| Detail {
            explanation: self
                .explanation(position)
                .unwrap_or_else(|error| format!("This release cannot explain the plan: {error:#}")),
            blocks,
            timeline,
        });
        Ok(CaseView {
            job: job.clone(),
            verdict,
            bound_us: bound_us(&job.problem, self.chip, self.l2),
            detail,
        })
    }

    /// This release's reasons. They fit the bundle only if this release would choose its plan.
    fn explanation(&self, position: usize) -> Result<String> {
        let manifest = &self.bundle.manifest;
        let listed = &manifest.cases[position];
        let target = Target {
            chip: manifest.load_chip()?,
            policy: Policy::from_str(&manifest.policy, true).map_err(Error::msg)?,
            l2: manifest.l2,
            api: Api::from_str(&manifest.api, true).map_err(Error::msg)?,
        };
        let mut case = Case::new(listed.problem, Place::new(MANIFEST));
        case.group_rows.clone_from(&listed.group_rows);
        case.name.clone_from(&listed.name);
        listed.pins.iter().try_for_each(|(key, text)| case.pins.set(key, text))?;
        let planned = Planned { plan: plan(&case.problem, &case.pins, &target)?, case };
        let ours = planned.plan_fields();
        let differs =
            |key: &&str| listed.plan.get(*key).is_some_and(|it| Some(it) != ours.get(*key));
        let caveat = if Pins::KEYS.iter().any(differs) {
            "The bundle holds another plan, from another release or from --tune. This release reasons:\n\n"
        } else {
            ""
        };
        Ok(format!("{caveat}{}", Explanation::new(&planned, &target)))
    }
}

fn pipe_bars(time_us: f64, busy_us: impl Fn(ProfiledPipe) -> f64) -> Vec<PipeBar> {
    let bar = |pipe| PipeBar { pipe, busy_us: busy_us(pipe), share: busy_us(pipe) / time_us };
    ProfiledPipe::iter().map(bar).filter(|bar| bar.busy_us > 0.0).collect()
}

impl CaseView {
    /// `None` if nothing was launched, or the kernel could not be timed.
    fn timing(&self) -> Option<&Timing> {
        self.verdict.timing.as_ref().filter(|timing| timing.time_us > 0.0)
    }

    fn name(&self) -> String {
        printable(&self.job.name).into_owned()
    }

    fn words(&self) -> [String; 4] {
        let plan = &self.job.plan;
        let limit = self.timing().map(|timing| timing.limiting_pipe.to_string());
        [
            describe::problem(&self.job.problem),
            describe::field(plan, "branch"),
            describe::tiling(plan),
            limit.unwrap_or_default(),
        ]
    }

    fn measured(&self) -> Figure {
        Figure::new(self.job.measured_us, microseconds)
    }

    fn figures(&self) -> [Figure; 6] {
        let (timing, count) = (self.timing(), self.job.count as f64);
        [
            Figure::new(timing.map(|it| it.time_us), microseconds),
            Figure::new(Some(count), |count| count.to_string()),
            Figure::new(timing.map(|it| count * it.time_us), microseconds),
            Figure::new(timing.map(|it| self.bound_us / it.time_us), percent),
            Figure::new(timing.map(|it| (it.gm_read_bytes + it.gm_write_bytes) as f64), |it| {
                text::bytes(it as u64)
            }),
            Figure::new(timing.map(|it| it.l2_hit_rate), percent),
        ]
    }

    fn pipes(&self) -> Vec<PipeBar> {
        self.timing()
            .map(|it| pipe_bars(it.time_us, |pipe| it.busy_us.of(pipe)))
            .unwrap_or_default()
    }
}

impl Figure {
    fn new(value: Option<f64>, show: impl Fn(f64) -> String) -> Self {
        Self { text: value.map(show).unwrap_or_default(), value: value.unwrap_or(0.0) }
    }
}

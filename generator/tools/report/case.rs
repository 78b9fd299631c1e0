//! One case as the page shows it.

use cubesmith_verify::timing::{ProfiledPipe, Timing};
use cubesmith_verify::{Finding, Status, Verdict};
use strum::IntoEnumIterator;

use super::blocks::BlockMap;
use super::load::CoreLoads;
use super::timeline::TimelineChart;
use crate::run::{Job, Launched};
use crate::text::describe::{self, microseconds, percent};
use crate::text::{self, printable};

pub(super) struct CaseView {
    pub job: Job,
    pub verdict: Verdict,
    /// What kept its values from being compared.
    pub obstacle: Option<&'static str>,
    pub launched: Option<Launched>,
    /// Whether no edit can have changed the plan that the manifest lists.
    pub is_as_planned: bool,
    pub bound_us: f64,
    pub detail: Option<Detail>,
    /// Where its time above the bound goes, if it is detailed and was timed.
    pub slowness: Option<String>,
}

pub(super) struct Detail {
    /// Anyone's kernel has no plan to explain.
    pub explanation: Option<String>,
    pub blocks: Option<BlockMap>,
    pub timeline: Option<TimelineChart>,
    pub loads: Vec<CoreLoads>,
}

pub(super) struct PipeBar {
    pub pipe: ProfiledPipe,
    pub busy_us: f64,
    pub share: f64,
}

/// A table cell: what it shows, and the number that it sorts by.
pub(super) struct Figure {
    pub text: String,
    pub value: f64,
}

pub(super) fn pipe_bars(time_us: f64, busy_us: impl Fn(ProfiledPipe) -> f64) -> Vec<PipeBar> {
    let bar = |pipe| PipeBar { pipe, busy_us: busy_us(pipe), share: busy_us(pipe) / time_us };
    ProfiledPipe::iter().map(bar).filter(|bar| bar.busy_us > 0.0).collect()
}

impl CaseView {
    /// `None` if nothing was launched, or the kernel could not be timed.
    pub fn timing(&self) -> Option<&Timing> {
        self.verdict.timing.as_ref().filter(|timing| timing.time_us > 0.0)
    }

    pub fn name(&self) -> String {
        printable(&self.job.name).into_owned()
    }

    /// Whether every check that ran was passed, but the values were not compared.
    pub fn is_unchecked(&self) -> bool {
        self.verdict.status == Status::Pass && !self.verdict.numerics
    }

    pub fn status(&self) -> String {
        if self.is_unchecked() { "unchecked".to_owned() } else { self.verdict.status.to_string() }
    }

    pub fn findings(&self, secondary: bool) -> Vec<&Finding> {
        self.verdict.findings.iter().filter(|finding| finding.secondary == secondary).collect()
    }

    pub fn words(&self) -> [String; 4] {
        let plan = &self.job.plan;
        let limit = self.timing().map(|timing| timing.limiting_pipe.to_string());
        [
            describe::problem(&self.job.problem, self.job.m_from),
            describe::field(plan, "branch"),
            if self.is_as_planned { describe::tiling(plan) } else { String::new() },
            limit.unwrap_or_default(),
        ]
    }

    /// Its problem and plan in a line.
    pub fn summary(&self) -> String {
        let words = self.words().into_iter().take(3).filter(|word| !word.is_empty());
        Vec::from_iter(words).join(" · ")
    }

    pub fn measured(&self) -> Figure {
        Figure::new(self.job.measured_us, microseconds)
    }

    pub fn figures(&self) -> [Figure; 6] {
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

    pub fn pipes(&self) -> Vec<PipeBar> {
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

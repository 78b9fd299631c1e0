//! One HTML page about a bundle or anyone's kernel. It loads nothing, so it works offline.

mod axis;
mod blocks;
mod case;
mod load;
mod range;
mod roofline;
mod timeline;

use anyhow::{Error, Result};
use askama::Template;
use clap::ValueEnum;
use cubesmith_verify::{Chip, L2State, Options, Status, Verdict, judge};

use crate::bundle::{MANIFEST, Manifest};
use crate::catalog::planned::Planned;
use crate::catalog::savings::Profile;
use crate::catalog::{Case, Place};
use crate::plan::{Api, Pins, Policy, Target, plan};
use crate::run::{Edits, Job, Recorded, Runner, Subject, ValueLimits, invariance, not_judged};
use crate::text::counted;
use crate::text::describe::microseconds;
use crate::tools::explain::Explanation;
use crate::tools::slowness::{Best, Slowness};
use blocks::BlockMap;
use case::{CaseView, Detail, PipeBar, pipe_bars};
use load::CoreLoads;
use range::RangeChart;
use roofline::Roofline;
use timeline::TimelineChart;

pub(crate) struct Report<'a> {
    pub subject: &'a Subject,
    /// The problems of a source file.
    pub shapes: &'a [Job],
    pub chip: &'a Chip,
    pub l2: L2State,
    pub runner: &'a Runner,
    pub values: ValueLimits,
    /// How many cases get drawings and an explanation: those that take the most time.
    pub detailed: usize,
}

#[derive(Template)]
#[template(path = "report/page.html")]
struct Page<'a> {
    title: String,
    facts: String,
    warnings: &'a [String],
    profile: Option<&'a Profile>,
    cases: &'a [CaseView],
    has_measurements: bool,
    has_groups: bool,
    roofline: Option<Roofline>,
    ranges: Vec<RangeChart>,
    /// Each pipe's busy time over all cases, as a share of their time.
    pipes: Vec<PipeBar>,
    left_out: usize,
}

impl Report<'_> {
    /// The page, and the warnings at its top.
    pub fn render(&self) -> Result<(String, Vec<String>)> {
        let manifest = self.subject.manifest();
        let jobs = manifest.map_or_else(|| Job::all_to_judge(self.shapes, 0), Job::listed);
        let detailed = self.choose_detailed(&jobs);
        let program = self.subject.program()?;
        let edits = self.subject.bundle().map(Edits::of).transpose()?.unwrap_or_default();
        let memory = |job: &Job| self.values.memory_for(job.tensor_bytes());
        let view = |position: usize, recorded: Recorded| {
            let summation = recorded.as_ref().ok().and_then(invariance::summation);
            Ok((
                self.view(position, &jobs[position], recorded, &edits, detailed[position])?,
                summation,
            ))
        };
        let views = self.runner.record_each(&program, &jobs, self.chip, memory, view)?;
        let (mut cases, summations): (Vec<_>, Vec<_>) = views.into_iter().unzip();
        for (at, finding) in invariance::findings(jobs.iter().zip(&summations)) {
            invariance::amend(&mut cases[at].verdict, finding, &Options::default());
        }
        self.account_for_time(&mut cases)?;

        let timed =
            || cases.iter().filter_map(|case| Some((case.job.count as f64, case.timing()?)));
        let total_us = timed().fold(0.0, |sum, (count, timing)| sum + count * timing.time_us);
        let without = match cases.iter().filter(|case| case.verdict.timing.is_none()).count() {
            0 => String::new(),
            untimed => format!(", without {} that could not be timed", counted(untimed, "case")),
        };
        let (origin, profile) = match self.subject {
            Subject::Bundle(bundle) => {
                let Manifest { policy, tool_version, profile, .. } = &bundle.manifest;
                let origin = format!("under policy {policy}, written by cubesmith {tool_version}");
                (origin, profile.as_ref())
            }
            Subject::Source(file) => (format!("launched as {}", file.launch), None),
        };
        let mut warnings = warnings(&cases, &edits);
        warnings.extend(profile.iter().flat_map(|profile| profile.warnings.clone()));
        let target = Target { chip: self.chip.clone(), l2: self.l2, ..Target::default() };
        let page = Page {
            warnings: &warnings,
            profile,
            title: self.subject.name()?,
            facts: format!(
                "{} {origin}. Modelled on {} with L2 {}: {} µs in all, weighted by count{without}.",
                counted(cases.len(), "case"),
                self.chip.name,
                self.l2,
                microseconds(total_us),
            ),
            cases: &cases,
            has_measurements: jobs.iter().any(|job| job.measured_us.is_some()),
            has_groups: jobs.iter().any(|job| job.problem.groups.is_some()),
            roofline: Roofline::new(&cases, self.chip),
            ranges: range::charts(&jobs, &program, &target, self.runner)?,
            pipes: pipe_bars(total_us, |pipe| {
                timed().map(|(count, it)| count * it.busy_us.of(pipe)).sum()
            }),
            left_out: jobs.len().saturating_sub(self.detailed),
        };
        Ok((page.render()?, warnings))
    }

    /// Says why each detailed case is slow. A bundle's explanation compares policies already.
    fn account_for_time(&self, cases: &mut [CaseView]) -> Result<()> {
        let attributed = cases.iter_mut().filter(|case| case.verdict.attribution.is_some());
        let attributed = Vec::from_iter(attributed);
        let best = match self.subject {
            Subject::Bundle(_) => Vec::new(),
            Subject::Source(_) => {
                let jobs = Vec::from_iter(attributed.iter().map(|case| &case.job));
                Best::of_each(&jobs, self.chip, self.l2, self.runner)?
            }
        };
        for (position, case) in attributed.into_iter().enumerate() {
            let best = best.get(position).and_then(Option::as_ref);
            let slowness = Slowness::new(&case.job, &case.verdict, self.chip, self.l2, best);
            case.slowness = slowness.account(false);
        }
        Ok(())
    }

    fn choose_detailed(&self, jobs: &[Job]) -> Vec<bool> {
        let weight = |job: &Job| job.count as f64 * job.work().bound_us(self.chip, self.l2);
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
        edits: &Edits,
        detailed: bool,
    ) -> Result<CaseView> {
        let mut options = Options::default();
        let schedule = recorded.as_ref().ok();
        let obstacle = schedule.and_then(|schedule| self.values.obstacle(schedule));
        (options.timing_only, options.l2, options.trace) = (obstacle.is_some(), self.l2, detailed);
        options.attribute = detailed;
        options.max_tensor_bytes = self.values.max_tensor_bytes;
        let mut verdict = match &recorded {
            Ok(schedule) => judge(schedule, self.chip, &options)?,
            Err(error) => Verdict::from_record_error(error.clone(), &options),
        };
        let launched = schedule.map(|schedule| edits.launched(job, schedule));
        let is_as_planned = !edits.outdate_plan(launched.as_ref());
        let timeline =
            verdict.timing.as_mut().and_then(|it| Some((it.timeline.take()?, it.time_us)));
        let detail = detailed.then(|| Detail {
            explanation: self.subject.manifest().map(|manifest| {
                explanation(manifest, position, is_as_planned).unwrap_or_else(|error| {
                    format!("This release cannot explain the plan: {error:#}")
                })
            }),
            blocks: schedule.and_then(BlockMap::new),
            timeline: timeline.as_ref().and_then(|(it, time_us)| TimelineChart::new(it, *time_us)),
            loads: schedule
                .zip(timeline.as_ref())
                .map(|(schedule, (it, time_us))| CoreLoads::of_each_kind(schedule, it, *time_us))
                .unwrap_or_default(),
        });
        let bound_us = job.work().bound_us(self.chip, self.l2);
        Ok(CaseView {
            job: job.clone(),
            verdict,
            obstacle,
            launched,
            is_as_planned,
            bound_us,
            detail,
            slowness: None,
        })
    }
}

/// This release's reasons. They fit the bundle only if this release would choose its plan.
fn explanation(manifest: &Manifest, position: usize, is_as_planned: bool) -> Result<String> {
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
    let differs = |key: &&str| listed.plan.get(*key).is_some_and(|it| Some(it) != ours.get(*key));
    let caveat = if !is_as_planned {
        "The sources were edited, and may not follow this plan any more:\n\n"
    } else if Pins::KEYS.iter().any(differs) {
        "The bundle holds another plan, from another release or from --tune. This release reasons:\n\n"
    } else {
        ""
    };
    Ok(format!("{caveat}{}", Explanation::new(&planned, &target)))
}

fn warnings(cases: &[CaseView], edits: &Edits) -> Vec<String> {
    let faulty = cases.iter().filter(|case| case.verdict.status != Status::Pass).count();
    let unchecked: Vec<_> = cases.iter().filter(|case| case.is_unchecked()).collect();
    let obstacle = unchecked.first().and_then(|case| case.obstacle);
    let warnings = [
        (faulty > 0)
            .then(|| format!("{} did not pass; the page says why.", counted(faulty, "case"))),
        obstacle.map(|it| {
            format!("The values of {} are unchecked: {it}.", counted(unchecked.len(), "case"))
        }),
        not_judged(&edits.unjudged(cases.iter().flat_map(|case| &case.launched))),
    ];
    warnings.into_iter().flatten().collect()
}

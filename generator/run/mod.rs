//! Takes many cases through the verifier: compiles once, then records and judges them in parallel.

mod cache;
mod digest;
pub(crate) mod invariance;
mod job;
mod judge;
mod launched;
mod pool;
mod progress;
mod routings;
mod shard;
mod sizes;
mod subject;
pub(crate) mod summation;
mod values;

use std::fs;

use anyhow::{Context, Result};
use cubesmith_verify::Chip;
use cubesmith_verify::record::{Build, Program, RecordError, RecordLimits};
use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::timing::{self, Timing};

pub(crate) use digest::digest;
pub(crate) use job::Job;
pub(crate) use judge::{Judge, Judged, write_file};
pub(crate) use launched::{Edits, Launched, chosen_plan, not_judged};
pub(crate) use shard::Shard;
pub(crate) use subject::Subject;
pub(crate) use values::ValueLimits;

use crate::catalog::planned::Planned;
use crate::plan::Target;
use crate::{bundle, emit};
use pool::Budget;
use progress::Progress;

const DEFAULT_MEMORY_BYTES: u64 = 4 << 30;
/// A schedule with the checks' and the simulator's state for it, roughly.
const BYTES_PER_INSTRUCTION: u64 = 64;

/// A case's schedule, or why it has none.
pub(crate) type Recorded = Result<Schedule, RecordError>;

pub(crate) struct Runner {
    pub limits: RecordLimits,
    /// Cases wait for each other rather than hold more than about this between them.
    pub memory_bytes: u64,
    pub show_progress: bool,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            limits: RecordLimits::default(),
            memory_bytes: DEFAULT_MEMORY_BYTES,
            show_progress: true,
        }
    }
}

impl Runner {
    /// Records each job and hands `then` its position and the outcome. `other_bytes` is the memory
    /// that `then` needs beside the schedule. Fails only for a cause that is not the kernel's.
    pub fn record_each<R: Send>(
        &self,
        program: &Program,
        jobs: &[Job],
        chip: &Chip,
        other_bytes: impl Fn(&Job) -> u64 + Sync,
        then: impl Fn(usize, Recorded) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let refusal = |job: &Job| job.past_limit(chip, self.limits.instructions);
        let progress = Progress::new(self.show_progress, "compiling", jobs.len());
        let needs_build = jobs.iter().any(|job| refusal(job).is_none());
        let build = needs_build.then(|| pool::compute(|| Build::new(program)));
        progress.now("running");
        let budget = Budget::new(self.memory_bytes);
        pool::map(jobs, Job::cost, |position, job| {
            let recorded = match (refusal(job), &build) {
                (Some(refusal), _) => Err(refusal),
                (None, Some(Err(error))) => Err(error.clone()),
                (None, Some(Ok(build))) => job.controls().and_then(|controls| {
                    build.record_with(&job.problem, &controls, job.index, &self.limits)
                }),
                (None, None) => unreachable!("a job within the limits has a build"),
            };
            if let Err(
                error @ (RecordError::NoCompiler(_)
                | RecordError::Input(_)
                | RecordError::System(_)),
            ) = recorded
            {
                return Err(error.into());
            }
            let bytes =
                |it: &Schedule| it.instruction_count() * BYTES_PER_INSTRUCTION + other_bytes(job);
            let _reserved = budget.reserve(recorded.as_ref().map_or(0, bytes));
            let result = pool::compute(|| then(position, recorded));
            progress.case_done();
            result
        })
    }

    /// [`Self::record_each`] for plans that are in no bundle yet.
    pub fn record_plans<R: Send>(
        &self,
        cases: &[Planned],
        target: &Target,
        then: impl Fn(usize, Recorded) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let emitted: Vec<_> = cases.iter().map(emit::Case::from).collect();
        let sources = emit::cases_only(&emitted, target)?;
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        for (path, text) in &sources.files {
            let path = folder.path().join(path);
            let parent = path.parent().unwrap_or(folder.path());
            let written = fs::create_dir_all(parent).and_then(|()| fs::write(&path, text));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        let job = |(index, planned): (u32, &Planned)| Job {
            index: Some(index),
            plan: planned.plan_fields(),
            ..Job::unlisted(&planned.case)
        };
        let jobs: Vec<Job> = (0..).zip(cases).map(job).collect();
        let program = bundle::program(folder.path(), &sources.entry);
        self.record_each(&program, &jobs, &target.chip, |_| 0, then)
    }

    /// The modelled time of each plan's emitted kernel, or why it has none.
    pub fn simulate(
        &self,
        cases: &[Planned],
        target: &Target,
    ) -> Result<Vec<Result<Timing, String>>> {
        self.record_plans(cases, target, |_, recorded| {
            Ok(recorded.map_err(|error| error.to_string()).and_then(|schedule| {
                timing::simulate(&schedule, &target.chip, target.l2, false)
                    .map_err(|it| it.to_string())
            }))
        })
    }
}

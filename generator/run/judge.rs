//! A verdict for each job, and the files that the user asked for on the way.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cubesmith_verify::record::Program;
use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::timing::attribute;
use cubesmith_verify::{Chip, Code, Finding, Options, Status, Verdict, judge};

use super::cache::Cache;
use super::{Edits, Job, Launched, Runner, invariance, routings};
use crate::text;

/// Below the 255 bytes that file systems allow a name.
const MAX_FOLDER_NAME_BYTES: usize = 200;

/// How to judge, and what to write.
pub(crate) struct Judge {
    pub chip: Chip,
    /// `dump` is the folder of all the cases here.
    pub options: Options,
    pub use_cache: bool,
    /// Whether each timed case says where its time goes.
    pub attributes: bool,
    /// Whether a grouped case must pass on hostile routings too.
    pub tries_routings: bool,
    pub schedule_file: Option<PathBuf>,
    pub trace_file: Option<PathBuf>,
    pub edits: Edits,
}

pub(crate) struct Judged {
    pub job: Job,
    pub verdict: Verdict,
    /// The verdict is an earlier run's.
    pub cached: bool,
    /// `None` if the case was not recorded.
    pub launched: Option<Launched>,
}

impl Judge {
    pub fn new(chip: Chip, options: Options) -> Self {
        Self {
            chip,
            options,
            use_cache: true,
            attributes: false,
            tries_routings: false,
            schedule_file: None,
            trace_file: None,
            edits: Edits::default(),
        }
    }

    pub fn all(&self, runner: &Runner, program: &Program, jobs: Vec<Job>) -> Result<Vec<Judged>> {
        ensure!(
            jobs.len() <= 1 || self.schedule_file.is_none() && self.trace_file.is_none(),
            "--schedule and --trace take one case, and there are {}; choose it with --case, such \
             as --case {:?}",
            jobs.len(),
            jobs[0].name
        );
        let jobs = self.with_data(jobs)?;
        let refusals: Vec<_> = jobs.iter().map(|job| self.too_large(job)).collect();
        let within = jobs.iter().zip(&refusals).filter(|(_, refusal)| refusal.is_none());
        let mut launches: Vec<Job> = within.map(|(job, _)| job.clone()).collect();
        let cases = launches.len();
        let trials =
            launches.iter().enumerate().filter(|_| self.tries_routings).flat_map(|(at, job)| {
                routings::trials(job, matches!(program, Program::Bundle(_)))
                    .into_iter()
                    .map(move |it| (at, it))
            });
        let trials = Vec::from_iter(trials);
        launches.extend(trials.iter().map(|(_, trial)| trial.job.clone()));
        let cache = self.cache();
        let numerics_bytes = |job: &Job| {
            if self.options.timing_only { 0 } else { job.tensor_bytes() }
        };
        let outcomes = runner.record_each(
            program,
            &launches,
            &self.chip,
            numerics_bytes,
            |at, recorded| {
                let launched =
                    recorded.as_ref().ok().map(|it| self.edits.launched(&launches[at], it));
                let case = (at < cases).then(|| &launches[at]);
                let summation = case.and(recorded.as_ref().ok()).and_then(invariance::summation);
                let (verdict, cached) = match recorded {
                    Ok(schedule) => self.verdict(case, &schedule, cache.as_ref())?,
                    Err(error) => (Verdict::from_record_error(error, &self.options), false),
                };
                Ok(((verdict, cached, launched), summation))
            },
        )?;
        let (mut verdicts, summations): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
        for (at, finding) in invariance::findings(launches.iter().zip(&summations)) {
            invariance::amend(&mut verdicts[at].0, finding, &self.options);
        }
        for ((at, trial), (outcome, was_cached, _)) in trials.iter().zip(verdicts.split_off(cases))
        {
            // One routing that fails says enough.
            if let (verdict @ Verdict { status: Status::Pass, .. }, cached, _) = &mut verdicts[*at]
            {
                *cached &= was_cached;
                trial.amend(verdict, outcome, &self.options);
            }
        }
        let mut verdicts = verdicts.into_iter();
        let judged = jobs.into_iter().zip(refusals).map(|(job, refusal)| {
            let outcome = refusal.map(|verdict| (verdict, false, None)).or_else(|| verdicts.next());
            let (verdict, cached, launched) = outcome.expect("every job was refused or run");
            Judged { job, verdict, cached, launched }
        });
        Ok(judged.collect())
    }

    /// Judges a schedule that needs no recording.
    pub fn replay(&self, job: Job, schedule: &Schedule) -> Result<Judged> {
        let (verdict, cached) = match self.too_large(&job) {
            Some(refusal) => (refusal, false),
            None => self.verdict(Some(&job), schedule, self.cache().as_ref())?,
        };
        let launched = Some(self.edits.launched(&job, schedule));
        Ok(Judged { job, verdict, cached, launched })
    }

    /// The user's group list and per-tensor scales steer the kernel, so they are read before it runs.
    fn with_data(&self, jobs: Vec<Job>) -> Result<Vec<Job>> {
        let Some(folder) = &self.options.data else { return Ok(jobs) };
        ensure!(
            jobs.len() <= 1,
            "--data takes one case, and there are {}; choose it with --case, such as --case {:?}",
            jobs.len(),
            jobs[0].name
        );
        let steered = |job: Job| {
            let controls = job.controls()?.with_data(&job.problem, folder)?;
            Ok(job.with_controls(controls))
        };
        jobs.into_iter().map(steered).collect()
    }

    fn cache(&self) -> Option<Cache> {
        let files = [&self.options.dump, &self.options.data, &self.trace_file];
        let needs_a_real_run = files.iter().any(|file| file.is_some());
        (self.use_cache && !needs_a_real_run).then(|| Cache::open(&self.chip, &self.options))?
    }

    fn too_large(&self, job: &Job) -> Option<Verdict> {
        let (bytes, limit) = (job.tensor_bytes(), self.options.max_tensor_bytes);
        (!self.options.timing_only && !job.problem.is_empty() && bytes > limit).then(|| {
            let [bytes, limit] = text::bytes_apart([bytes, limit]);
            let message = format!(
                "its tensors take {bytes}, above the limit of {limit} for numerics; use --timing-only, which \
                 runs every other check, or raise --max-tensor-bytes"
            );
            Verdict::from_findings(vec![Finding::new(Code::Unsupported, message)], &self.options)
        })
    }

    /// Files are written for a `case`, and not for its other routings.
    fn verdict(
        &self,
        case: Option<&Job>,
        schedule: &Schedule,
        cache: Option<&Cache>,
    ) -> Result<(Verdict, bool)> {
        if let Some(path) = case.and(self.schedule_file.as_ref()) {
            write_file(path, |file| schedule.write_listing(file))?;
        }
        let slot = cache.map(|cache| cache.slot(schedule));
        let attributes = self.attributes && case.is_some();
        if let Some(mut verdict) = slot.as_ref().and_then(|slot| slot.load(&self.options)) {
            // It names source lines, which the cache's key leaves out.
            if attributes {
                let attributed = attribute(schedule, &self.chip, self.options.l2, false);
                verdict.attribution = attributed.ok().map(|(_, attribution)| attribution);
            }
            return Ok((verdict, true));
        }
        let mut options = self.options.clone();
        options.dump =
            options.dump.zip(case).map(|(folder, job)| folder.join(folder_name(&job.name)));
        options.attribute = attributes;
        options.trace = case.is_some() && self.trace_file.is_some();
        if let Some((dump, data)) = options.dump.as_ref().zip(options.data.as_ref()) {
            let is_same = dump.canonicalize().is_ok_and(|it| data.canonicalize().ok() == Some(it));
            ensure!(
                !is_same,
                "--dump would replace the files of --data {}; name another folder",
                data.display()
            );
        }
        let mut verdict = judge(schedule, &self.chip, &options)?;
        let timeline = verdict.timing.as_mut().and_then(|timing| timing.timeline.take());
        if let Some((path, timeline)) = self.trace_file.as_ref().zip(timeline) {
            write_file(path, |file| timeline.write_perfetto(schedule, file))?;
        }
        slot.inspect(|slot| slot.store(&verdict));
        Ok((verdict, false))
    }
}

/// Writes a file that the user named, and any folders on the way to it.
pub(crate) fn write_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = BufWriter::new(File::create(path)?);
        write(&mut file).and_then(|()| file.flush())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// A case's name if a folder can have it. Otherwise as much of it as is safe, and a hash that keeps
/// it apart from other names.
fn folder_name(name: &str) -> String {
    let is_safe = |it: char| it != '/' && it != '\\' && !it.is_control();
    if name.chars().all(is_safe)
        && !matches!(name, "" | "." | "..")
        && name.len() <= MAX_FOLDER_NAME_BYTES
    {
        return name.to_owned();
    }
    let start = name[..name.floor_char_boundary(MAX_FOLDER_NAME_BYTES)].chars();
    let safe: String = start.map(|it| if is_safe(it) && it != '.' { it } else { '_' }).collect();
    format!("{safe}-{}", &blake3::hash(name.as_bytes()).to_hex()[..8])
}

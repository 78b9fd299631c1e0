//! A verdict for each job, and the files that the user asked for on the way.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cubesmith_verify::record::Program;
use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::{Chip, Code, Finding, Options, Verdict, judge};

use super::cache::Cache;
use super::{Edits, Job, Launched, Runner};
use crate::text;

/// Below the 255 bytes that file systems allow a name.
const MAX_FOLDER_NAME_BYTES: usize = 200;

/// How to judge, and what to write.
pub(crate) struct Judge {
    pub chip: Chip,
    /// `dump` is the folder of all the cases here.
    pub options: Options,
    pub use_cache: bool,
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
        let refusals: Vec<_> = jobs.iter().map(|job| self.too_large(job)).collect();
        let within = jobs.iter().zip(&refusals).filter(|(_, refusal)| refusal.is_none());
        let within: Vec<Job> = within.map(|(job, _)| job.clone()).collect();
        let cache = self.cache();
        let numerics_bytes = |job: &Job| {
            if self.options.timing_only { 0 } else { job.tensor_bytes() }
        };
        let verdicts =
            runner.record_each(program, &within, &self.chip, numerics_bytes, |at, recorded| {
                let launched = recorded.as_ref().ok().map(|it| self.edits.launched(it));
                let (verdict, cached) = match recorded {
                    Ok(schedule) => self.verdict(&within[at], &schedule, cache.as_ref())?,
                    Err(error) => (Verdict::from_record_error(error, &self.options), false),
                };
                Ok((verdict, cached, launched))
            })?;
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
            None => self.verdict(&job, schedule, self.cache().as_ref())?,
        };
        Ok(Judged { job, verdict, cached, launched: Some(self.edits.launched(schedule)) })
    }

    fn cache(&self) -> Option<Cache> {
        let needs_a_real_run = self.options.dump.is_some() || self.trace_file.is_some();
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

    fn verdict(
        &self,
        job: &Job,
        schedule: &Schedule,
        cache: Option<&Cache>,
    ) -> Result<(Verdict, bool)> {
        if let Some(path) = &self.schedule_file {
            write_file(path, |file| schedule.write_listing(file))?;
        }
        let slot = cache.map(|cache| cache.slot(schedule));
        if let Some(verdict) = slot.as_ref().and_then(|slot| slot.load(&self.options)) {
            return Ok((verdict, true));
        }
        let mut options = self.options.clone();
        options.dump = options.dump.map(|folder| folder.join(folder_name(&job.name)));
        options.trace = self.trace_file.is_some();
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

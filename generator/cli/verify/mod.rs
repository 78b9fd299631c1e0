//! `cubesmith verify`, on a bundle, anyone's kernel or a saved schedule.

mod data;
pub(super) mod diagnostics;
mod junit;
pub(super) mod results;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cubesmith_verify::record::{FileProgram, Program};
use cubesmith_verify::schedule::Schedule;
use cubesmith_verify::{Chip, Inputs, L2State, Options};

use super::Exit;
use super::args::{BundleChipArgs, Format, RunArgs, select, size, unlisted_jobs};
use super::files::InputFiles;
use super::source::{self, SourceArgs, is_bundle, is_listing};
use crate::bundle::{Bundle, Manifest};
use crate::catalog::savings::Profile;
use crate::catalog::{Case, Place, size_in_name};
use crate::run::{Edits, Job, Judge, Judged, Shard, not_judged, write_file};

/// Judge a bundle, anyone's kernel or a saved schedule: numerics, hazards and modelled time
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cubesmith verify kernels
  cubesmith verify kernels --shape m=100,n=200,k=300,dtype=bf16,trans_b=1
  cubesmith verify kernels --timing-only --shard 2/4 --junit results.xml
  cubesmith verify kernels --case decode_qkv --schedule qkv.schedule --trace qkv.json
  cubesmith verify kernels --case decode_qkv --timing-only --causes
  cubesmith verify qkv.schedule
  cubesmith verify matmul.asc --launch 'matmul<<<32>>>(a, b, c)' --shape m=512,n=512,k=512")]
#[command(mut_args = source::also_for_a_bundle)]
pub(super) struct Args {
    /// A bundle's folder, a kernel's source file, or a .schedule file
    #[arg(value_name = "DIR|FILE")]
    subject: PathBuf,
    /// Only this case; repeatable
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    case: Vec<String>,
    /// A problem to try, under the catalog's keys, in place of a bundle's own cases; repeatable
    #[arg(long, value_name = "KEY=VALUE,...")]
    shape: Vec<String>,
    #[command(flatten)]
    chip: BundleChipArgs,
    /// Take the one case's inputs from DIR/NAME.bin or .npy, and its result from any `expected` there
    #[arg(long, value_name = "DIR", conflicts_with_all = ["timing_only", "inputs", "seed"])]
    data: Option<PathBuf>,
    /// Write the one case's instructions as a listing that `verify` can replay
    #[arg(long, value_name = "FILE")]
    schedule: Option<PathBuf>,
    /// Write the one case's modelled timeline, for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    judging: JudgeArgs,
    #[command(flatten)]
    source: SourceArgs,
}

/// What `verify` and `generate --verify` share.
#[derive(clap::Args)]
#[command(next_help_heading = "Judging")]
pub(super) struct JudgeArgs {
    /// Compute no tensors; every check but the comparison of values still runs
    #[arg(long)]
    timing_only: bool,
    /// Values with exact sums, compared bit for bit, or uniform ones under an error bound [default: exact]
    #[arg(long, value_parser = inputs(), ignore_case = true)]
    inputs: Option<Inputs>,
    /// The seed of the inputs, and of the sizes that are drawn from a range [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Fail a case that has warnings
    #[arg(long)]
    deny_warnings: bool,
    /// Show every finding in full, not only the causes that fit one screen
    #[arg(long)]
    all_findings: bool,
    /// Show where each case's time above the bound goes, by source line
    #[arg(long)]
    causes: bool,
    /// Try a grouped case on its own routing alone, and on no hostile ones
    #[arg(long)]
    own_routing: bool,
    /// Write each tensor's bytes as DIR/<case>/NAME.bin, and the values of a, b, bias and c as .npy
    #[arg(long, value_name = "DIR", conflicts_with = "timing_only")]
    dump: Option<PathBuf>,
    /// Write the verdicts as JUnit XML too
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Only the I-th of N parts of the cases, balanced by cost; I counts from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Judge every case afresh, even one that passed unchanged before
    #[arg(long)]
    no_cache: bool,
    /// Refuse numerics on a case whose tensors are larger
    #[arg(long, value_name = "SIZE", default_value = "4GiB", value_parser = size, help_heading = "Limits")]
    max_tensor_bytes: u64,
    #[command(flatten)]
    pub run: RunArgs,
}

fn inputs() -> impl TypedValueParser<Value = Inputs> {
    PossibleValuesParser::new(["exact", "random"]).try_map(|it| it.to_lowercase().parse::<Inputs>())
}

impl JudgeArgs {
    /// Whether any flag asks for something that only a verification gives.
    pub fn any_given(&self) -> bool {
        let valued = [self.inputs.is_some(), self.seed.is_some(), self.shard.is_some()];
        let files = [&self.dump, &self.junit].map(Option::is_some);
        self.timing_only
            || self.deny_warnings
            || self.all_findings
            || self.causes
            || self.own_routing
            || valued.contains(&true)
            || files.contains(&true)
    }

    /// The one file that these flags name, with its flag.
    pub fn output(&self) -> (&str, Option<&Path>) {
        ("--junit", self.junit.as_deref())
    }

    pub fn judge(&self, chip: Chip, l2: L2State, format: Format) -> Judge {
        let mut options = Options::default();
        options.inputs = self.inputs.unwrap_or(options.inputs);
        options.seed = self.seed.unwrap_or(options.seed);
        options.timing_only = self.timing_only;
        options.deny_warnings = self.deny_warnings;
        options.max_tensor_bytes = self.max_tensor_bytes;
        options.dump.clone_from(&self.dump);
        options.l2 = l2;
        Judge {
            use_cache: !self.no_cache,
            attributes: self.causes || format == Format::Json,
            tries_routings: !self.own_routing,
            ..Judge::new(chip, options)
        }
    }

    /// Judges this shard's part of `jobs` and prints the results.
    pub fn run(
        &self,
        judge: &Judge,
        program: &Program,
        jobs: Vec<Job>,
        profile: Option<&Profile>,
        format: Format,
    ) -> Result<Exit> {
        let (mut jobs, mut seen) = (Job::all_to_judge(&jobs, judge.options.seed), HashSet::new());
        // A size may be named beside its range.
        jobs.retain(|job| {
            size_in_name(&job.name).is_none() || seen.insert((job.name.clone(), job.problem))
        });
        let jobs = match self.shard {
            Some(shard) => shard.take(jobs, Job::cost),
            None => jobs,
        };
        self.report(judge, &judge.all(&self.run.runner(), program, jobs)?, profile, format)
    }

    fn report(
        &self,
        judge: &Judge,
        judged: &[Judged],
        profile: Option<&Profile>,
        format: Format,
    ) -> Result<Exit> {
        let unjudged = judge.edits.unjudged(judged.iter().flat_map(|case| &case.launched));
        let detail = results::Detail { all_findings: self.all_findings, causes: self.causes };
        results::print(judged, judge, &unjudged, profile, format, detail)?;
        if let Some(path) = &self.junit {
            write_file(path, |file| junit::write(judged, not_judged(&unjudged), file))?;
        }
        Ok(results::exit(judged))
    }
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    let subject = &args.subject;
    subject.metadata().with_context(|| format!("cannot open {}", subject.display()))?;
    match args.source.program(subject)? {
        Some(file) => args.foreign(file),
        None if is_bundle(subject) => args.bundle(&Bundle::open(subject)?),
        None if is_listing(subject) => args.listing(subject),
        None => bail!(
            "{} is neither a bundle nor a .schedule file. For a kernel's source, add --launch and \
             --shape; for a catalog, use `generate --verify`",
            subject.display()
        ),
    }
}

impl Args {
    fn bundle(&self, bundle: &Bundle) -> Result<Exit> {
        self.spare(InputFiles::default().with_bundle(bundle))?;
        let mut jobs = unlisted_jobs(&self.shape)?;
        if jobs.is_empty() || !self.case.is_empty() {
            jobs.splice(..0, self.listed(&bundle.manifest)?);
        }
        let program = self.source.compiled(bundle)?;
        let judge = Judge { edits: Edits::of(bundle)?, ..self.judge(Some(&bundle.manifest))? };
        self.judging.run(&judge, &program, jobs, None, self.format)
    }

    /// `--case` may also name any size of a range.
    fn listed(&self, manifest: &Manifest) -> Result<Vec<Job>> {
        let mut jobs = Job::listed(manifest);
        let named = BTreeSet::from_iter(self.case.iter().filter_map(|name| size_in_name(name)));
        for (name, m) in named {
            let range =
                jobs.iter().find_map(|job| Some((job, job.m_from?)).filter(|_| job.name == name));
            if let Some((range, from)) = range {
                let to = range.problem.m;
                ensure!(
                    (from..=to).contains(&m),
                    "the range {name:?} has m={from}..{to}, and not {m}"
                );
                jobs.extend(range.at_sizes(&BTreeSet::from([m])));
            }
        }
        select(jobs, &self.case, |job| &job.name)
    }

    fn foreign(&self, program: FileProgram) -> Result<Exit> {
        self.spare(InputFiles::default().with_kernel(&program))?;
        let jobs = select(unlisted_jobs(&self.shape)?, &self.case, |job| &job.name)?;
        let judge = self.judge(None)?;
        self.judging.run(&judge, &Program::File(program), jobs, None, self.format)
    }

    fn listing(&self, path: &Path) -> Result<Exit> {
        ensure!(
            self.shape.is_empty() && self.case.is_empty() && self.judging.shard.is_none(),
            "a schedule holds its one problem, so --shape, --case and --shard do not apply"
        );
        ensure!(
            !self.source.builtins,
            "a schedule is recorded already, so --builtins does not apply"
        );
        self.spare(InputFiles::default().with([path]))?;
        let judge = self.judge(None)?;
        let file = std::fs::File::open(path).with_context(|| path.display().to_string())?;
        let limit = self.judging.run.runner().limits.instructions;
        let schedule =
            Schedule::read_listing(std::io::BufReader::new(file), limit).map_err(|error| {
                anyhow::anyhow!("{}:{}: {}", path.display(), error.line, error.message)
            })?;
        let mut case = Case::new(schedule.problem, Place::new(&path.to_string_lossy()));
        case.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let judged = judge
            .replay(Job::unlisted(&case).with_controls(schedule.controls.clone()), &schedule)?;
        self.judging.report(&judge, &[judged], None, self.format)
    }

    fn spare(&self, inputs: InputFiles) -> Result<()> {
        let own = [("--schedule", self.schedule.as_deref()), ("--trace", self.trace.as_deref())];
        inputs
            .with(self.data.iter().flat_map(|folder| data::tensor_files(folder)))
            .with_chip(self.chip.chip.as_ref())
            .refuse_to_replace(own.into_iter().chain([self.judging.output()]))
    }

    fn judge(&self, manifest: Option<&Manifest>) -> Result<Judge> {
        let (chip, l2) = self.chip.resolve(manifest)?;
        let mut judge = self.judging.judge(chip, l2, self.format);
        judge.options.data.clone_from(&self.data);
        self.data.iter().for_each(|folder| data::describe(folder));
        judge.attributes |= self.source.launch.is_some() && self.format == Format::Table;
        judge.tries_routings &= self.data.is_none();
        Ok(Judge { schedule_file: self.schedule.clone(), trace_file: self.trace.clone(), ..judge })
    }
}

//! `cubesmith explain`.

use anyhow::{Result, bail, ensure};
use clap::{ArgGroup, ValueEnum};
use cubesmith_verify::Options;
use cubesmith_verify::record::{FileProgram, Program};
use rayon::prelude::*;
use serde::Serialize;

use super::args::{CatalogArgs, RunArgs, TargetArgs, select, unlisted_jobs};
use super::source::{self, SourceArgs};
use super::values::ValueArgs;
use super::verify::{diagnostics, results};
use super::{Exit, output};
use crate::catalog::planned::plan_all;
use crate::plan::Target;
use crate::run::{Job, Judge, Judged};
use crate::tools::explain::Explanation;
use crate::tools::slowness::{Best, Slowness};

#[derive(Debug, Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Table,
    Json,
}

/// Show why each case's plan won and every other branch lost, or why anyone's kernel is slow
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cubesmith explain --shape m=64,n=64,k=512,batch=128
  cubesmith explain shapes.csv --case qkv --policy vendor
  cubesmith explain matmul.asc --launch 'matmul<<<32>>>(a, b, c)' --shape m=512,n=512,k=512")]
#[command(
    group = ArgGroup::new("planning").args(["policy", "api", "pin", "ranges"]).multiple(true).conflicts_with("launch"),
    mut_arg("catalog", |arg| arg.help("A catalog or a profiler's export, where `-` is standard input; with --launch, a kernel's source file")),
    mut_arg("timing_only", |arg| arg.requires("launch").help_heading(source::HEADING)),
)]
pub(super) struct Args {
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Explain only this case; repeatable
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    case: Vec<String>,
    #[command(flatten)]
    target: TargetArgs,
    /// Text to read, or the same facts as JSON
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    values: ValueArgs,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Serialize)]
struct Cases<T> {
    cases: Vec<T>,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    let target = args.target.target()?;
    let file = args.catalog.catalog.as_ref().map(|path| args.source.program(path));
    match file.transpose()?.flatten() {
        Some(file) => kernel(args, file, target),
        None if args.source.launch.is_some() => bail!("--launch needs a kernel's source file"),
        None => plans(args, &target),
    }
}

fn kernel(args: &Args, file: FileProgram, Target { chip, l2, .. }: Target) -> Result<Exit> {
    let (mut options, values) = (Options::default(), args.values.limits());
    (options.timing_only, options.l2) = (values.timing_only, l2);
    options.max_tensor_bytes = values.max_tensor_bytes;
    let jobs = select(unlisted_jobs(&args.catalog.shape)?, &args.case, |job| &job.name)?;
    let (jobs, runner) = (Job::all_to_judge(&jobs, options.seed), args.run.runner());
    let judge = Judge { attributes: true, ..Judge::new(chip, options) };
    let judged = judge.all(&runner, &Program::File(file), jobs)?;

    let timed = judged.iter().filter(|case| case.verdict.timing.is_some());
    let timed = Vec::from_iter(timed.map(|case| &case.job));
    let best = Best::of_each(&timed, &judge.chip, l2, &runner)?;
    let mut best = best.iter();
    let cases = judged.iter().map(|Judged { job, verdict, .. }| {
        let best = verdict.timing.as_ref().and_then(|_| best.next()?.as_ref());
        Slowness::new(job, verdict, &judge.chip, l2, best)
    });
    match args.format {
        Format::Json => output::json(&Cases { cases: cases.collect() }),
        Format::Table => {
            let mut pages = Vec::from_iter(cases.filter_map(|it| it.page(output::has_colour())));
            if values.timing_only {
                pages.push(
                    "Values were not compared, and a kernel that leaves work out looks fast.\n"
                        .into(),
                );
            }
            output::print(&(diagnostics::text(&judged, false) + &pages.join("\n")))
        }
    }?;
    Ok(results::exit(&judged))
}

fn plans(args: &Args, target: &Target) -> Result<Exit> {
    if let Some(path) = &args.catalog.catalog {
        let is_source =
            path.extension().is_some_and(|it| it == "asc" || it == "cpp" || it == "cce");
        ensure!(!is_source, "{} is a kernel's source, so add --launch and --shape", path.display());
    }
    let cases = args.catalog.cases(std::slice::from_ref(target))?;
    let planned = plan_all(select(cases, &args.case, |it| &it.name)?, target)?;
    let cases: Vec<_> = planned.par_iter().map(|it| Explanation::new(it, target)).collect();
    match args.format {
        Format::Json => output::json(&Cases { cases }),
        Format::Table => {
            let pages: Vec<_> = cases.iter().map(Explanation::to_string).collect();
            output::print(&pages.join("\n\n"))
        }
    }?;
    Ok(Exit::Success)
}

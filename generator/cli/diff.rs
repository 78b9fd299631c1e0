//! `cubesmith diff`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::args::{BundleChipArgs, RunArgs, unlisted_jobs};
use super::source::{self, SourceArgs, is_bundle};
use super::values::ValueArgs;
use super::{Exit, output};
use crate::run::Subject;
use crate::text::describe::microseconds;
use crate::text::printable;
use crate::tools::diff::{self, CaseDiff, Change, Comparison, Diff};

/// Compare two bundles from any releases, or anyone's kernels: plans, schedules, values, modelled times and files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cubesmith diff old-kernels kernels
  cubesmith diff old-kernels kernels --format markdown --fail-slower 2
  cubesmith diff old-kernels kernels --shape m=257,n=4096,k=4096,dtype=bf16,trans_b=1
  cubesmith diff old-kernels kernels --patch | git apply --directory old-kernels
  cubesmith diff before.asc after.asc --launch 'matmul<<<32>>>(a, b, c)' --shape m=512,n=512,k=512")]
pub(super) struct Args {
    /// The earlier bundle's folder, or kernel's source file
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// A problem to compare, under the catalog's keys, in place of the bundles' cases; repeatable
    #[arg(long, value_name = "KEY=VALUE,...")]
    shape: Vec<String>,
    /// Add a unified diff of the files
    #[arg(long)]
    patch: bool,
    /// Exit 1 only for a case that is slower by more than this, or gone
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_slower: Option<f64>,
    #[command(flatten)]
    chip: BundleChipArgs,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    values: ValueArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    source: SourceArgs,
    /// NEW's launch, where it is not OLD's
    #[arg(long, value_name = "CALL", requires = "launch", help_heading = source::HEADING)]
    new_launch: Option<String>,
    /// A macro to define for NEW alone, over any -D of that name; repeatable
    #[arg(long, value_name = "NAME=VALUE", requires = "launch", help_heading = source::HEADING)]
    new_define: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').parse().ok();
    number
        .filter(|it: &f64| it.is_finite() && *it >= 0.0)
        .ok_or("expected a percentage such as 2 or 0.5")
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    ensure!(
        !args.patch || args.format != Format::Csv,
        "CSV cannot hold a patch; use another --format"
    );
    let (old, new) = args.subjects()?;
    let (chip, l2) = args.chip.resolve(new.manifest().or(old.manifest()))?;
    let comparison = Comparison {
        chip: &chip,
        l2,
        runner: &args.run.runner(),
        values: args.values.limits(),
        with_patch: args.patch,
        shapes: &unlisted_jobs(&args.shape)?,
    };
    let diff = comparison.of(&old, &new)?;
    match args.format {
        Format::Table => output::print(&diff::text(&diff))?,
        Format::Markdown => output::print(&diff::markdown(&diff))?,
        Format::Csv => output::print(&diff::csv(&diff))?,
        Format::Json => output::json(&diff)?,
    }
    let found = match args.fail_slower {
        Some(limit) => report_regressions(&diff, limit),
        None => !diff.is_empty(),
    };
    Ok(if found {
        Exit::Found
    } else if diff.cases.iter().any(CaseDiff::lacks_a_new_time) {
        Exit::CouldNotJudge
    } else {
        Exit::Success
    })
}

impl Args {
    /// A launch serves each side that is a source file, and there must be one.
    fn subjects(&self) -> Result<(Subject, Subject)> {
        let open = |path: &Path, other: &Path| match is_bundle(path) && !is_bundle(other) {
            true => source::open_bundle(path),
            false => self.source.subject(path),
        };
        let (old, mut new) = (open(&self.old, &self.new)?, open(&self.new, &self.old)?);
        match &mut new {
            Subject::Source(file) => {
                let name = |define: &str| define.split('=').next().map(str::to_owned);
                file.defines.retain(|old| self.new_define.iter().all(|it| name(it) != name(old)));
                file.defines.extend_from_slice(&self.new_define);
                if let Some(launch) = &self.new_launch {
                    file.launch.clone_from(launch);
                }
            }
            Subject::Bundle(_) => ensure!(
                self.new_launch.is_none() && self.new_define.is_empty(),
                "--new-launch and --new-define are for a source file, and {} is a bundle",
                self.new.display()
            ),
        }
        Ok((old, new))
    }
}

/// Names each case that fails the gate, and says whether there is one.
fn report_regressions(diff: &Diff, limit_percent: f64) -> bool {
    let regressions = diff.cases.iter().filter_map(|case| {
        let name = printable(&case.name);
        if case.change == Change::Removed {
            return Some(format!("case `{name}` is gone"));
        }
        let percent = Some(100.0 * case.slowdown()?).filter(|&percent| percent > limit_percent)?;
        let (old, new) = (microseconds(case.old_us?), microseconds(case.new_us?));
        Some(format!("case `{name}` is {percent:.1}% slower: {old} -> {new} us, modelled"))
    });
    regressions.map(|regression| output::note(format_args!("error: {regression}"))).count() > 0
}

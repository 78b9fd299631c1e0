//! `cubesmith diff`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::args::{BundleChipArgs, RunArgs, unlisted_jobs};
use super::values::ValueArgs;
use super::{Exit, output};
use crate::bundle::Bundle;
use crate::text::describe::microseconds;
use crate::text::printable;
use crate::tools::diff::{self, CaseDiff, Change, Comparison, Diff};

/// Compare two bundles, from any two releases: plans, schedules, values, modelled times and files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cubesmith diff old-kernels kernels
  cubesmith diff old-kernels kernels --format markdown --fail-slower 2
  cubesmith diff old-kernels kernels --shape m=257,n=4096,k=4096,dtype=bf16,trans_b=1
  cubesmith diff old-kernels kernels --patch | git apply --directory old-kernels")]
pub(super) struct Args {
    /// The earlier bundle's folder
    old: PathBuf,
    /// The later bundle's folder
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
    let (old, new) = (Bundle::open(&args.old)?, Bundle::open(&args.new)?);
    let (chip, l2) = args.chip.resolve(Some(&new.manifest))?;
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

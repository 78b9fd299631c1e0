//! `cubesmith report`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::args::{BundleChipArgs, RunArgs, unlisted_jobs};
use super::files::InputFiles;
use super::source::{self, SourceArgs};
use super::values::ValueArgs;
use super::{Exit, output};
use crate::run::write_file;
use crate::tools::report::Report;

/// Write one offline HTML page about a bundle or anyone's kernel: roofline, pipes, block orders, timelines and causes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cubesmith report kernels --out report.html
  cubesmith report matmul.asc --launch 'matmul<<<32>>>(a, b, c)' --shape m=512,n=512,k=512 --out report.html")]
pub(super) struct Args {
    /// A bundle's folder, or a kernel's source file
    #[arg(value_name = "DIR|FILE")]
    subject: PathBuf,
    /// A problem for the kernel, under the catalog's keys; repeatable
    #[arg(long, value_name = "KEY=VALUE,...", requires = "launch", help_heading = source::HEADING)]
    shape: Vec<String>,
    /// The page to write
    #[arg(long, short, value_name = "FILE.html")]
    out: PathBuf,
    /// Draw and explain at most this many cases, the largest first; the table lists all
    #[arg(long, value_name = "N", default_value_t = 200)]
    details: usize,
    #[command(flatten)]
    chip: BundleChipArgs,
    #[command(flatten)]
    values: ValueArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    let subject = args.source.subject(&args.subject)?;
    let inputs = InputFiles::default().with_subject(&subject).with_chip(args.chip.chip.as_ref());
    inputs.refuse_to_replace([("--out", Some(&*args.out))])?;
    let (chip, l2) = args.chip.resolve(subject.manifest())?;
    let report = Report {
        subject: &subject,
        shapes: &unlisted_jobs(&args.shape)?,
        chip: &chip,
        l2,
        runner: &args.run.runner(),
        values: args.values.limits(),
        detailed: args.details,
    };
    let (page, warnings) = report.render()?;
    warnings.iter().for_each(|warning| output::warn(warning));
    write_file(&args.out, |file| file.write_all(page.as_bytes()))?;
    output::note(format_args!("wrote {}", args.out.display()));
    Ok(Exit::Success)
}

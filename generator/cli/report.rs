//! `cubesmith report`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::args::{BundleChipArgs, RunArgs};
use super::files::InputFiles;
use super::values::ValueArgs;
use super::{Exit, output};
use crate::bundle::Bundle;
use crate::run::write_file;
use crate::tools::report::Report;

/// Write one offline HTML page about a bundle: cases, roofline, pipes, block orders and timelines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cubesmith report kernels --out report.html")]
pub(super) struct Args {
    /// The bundle's folder
    #[arg(value_name = "DIR")]
    bundle: PathBuf,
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
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    let bundle = Bundle::open(&args.bundle)?;
    let inputs = InputFiles::default().with_bundle(&bundle).with_chip(args.chip.chip.as_ref());
    inputs.refuse_to_replace([("--out", Some(&*args.out))])?;
    let (chip, l2) = args.chip.resolve(Some(&bundle.manifest))?;
    let report = Report {
        bundle: &bundle,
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

//! `cubesmith generate`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::args::{CatalogArgs, Format, TargetArgs};
use super::check::Check;
use super::files::InputFiles;
use super::verify::JudgeArgs;
use super::{Exit, output, plan};
use crate::bundle::{Bundle, Contents, Switches};
use crate::catalog::planned::{Planned, PlannedCatalog};
use crate::emit::{Limits, Options, Prefix, Project};
use crate::plan::{Policy, Target};
use crate::run::Job;
use crate::text::counted;
use crate::text::describe::microseconds;
use crate::tools::tune::tune;

/// Write a bundle: kernels, host tiling, build files and a manifest
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cubesmith generate examples/llm.csv --out kernels --verify
  cubesmith generate kernel_details.csv --out kernels --verify --timing-only
  cubesmith generate examples/llm.csv --out kernels --check")]
pub(super) struct Args {
    /// The bundle's folder; other files in it are kept
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    catalog: CatalogArgs,
    #[command(flatten)]
    target: TargetArgs,
    /// What the bundle builds
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    project: Project,
    /// Names the bundle's symbols, header, library, crate and torch namespace, so that several
    /// bundles can share a process
    #[arg(long, value_name = "NAME", default_value_t)]
    prefix: Prefix,
    /// Also give each case a kernel of its own, whose tiling is a compile-time constant
    #[arg(long, alias = "specialize")]
    specialise: bool,
    /// Then judge the bundle, as `verify` does; any flag under "Judging" implies this
    #[arg(long)]
    verify: bool,
    /// Simulate each case's best few plans, the vendor's among them, and keep the fastest
    #[arg(long)]
    tune: bool,
    /// Write nothing; fail, and show the diff, if the folder is not what would be written
    #[arg(long)]
    check: bool,
    /// Replace or remove files even if someone has edited them
    #[arg(long, conflicts_with = "check")]
    force: bool,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    judging: JudgeArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    let target = args.target.target()?;
    let PlannedCatalog { mut cases, profile, .. } = args.catalog.planned(&target)?;
    if args.tune {
        cases = tuned(args, &cases, &target)?;
    }
    let (limits, notes) = Limits::of(&args.catalog.pins()?, target.api);
    notes.iter().for_each(|note| output::warn(note));
    let (project, prefix) = (args.project, args.prefix.clone());
    let options = Options { project, limits, prefix, specialises: args.specialise };
    let CatalogArgs { ranges, gradients, .. } = args.catalog;
    let switches = Switches { tuned: args.tune, ranges, gradients };
    let contents = Contents::render(&cases, &target, &options, switches, profile.as_ref())?;
    spare_inputs(args, &contents)?;
    let verifies = args.verify || args.judging.any_given();
    let (out, files) = (args.out.display(), counted(contents.file_count(), "file"));
    if args.check {
        let check = Check::of(&args.out, &contents)?;
        if !check.is_current() {
            check.print(&args.out, args.format)?;
            return Ok(Exit::Found);
        }
        output::note(format_args!("{out} is current: {files}"));
        if !verifies {
            check.print(&args.out, args.format)?;
        }
    } else {
        let written = contents.write(&args.out, args.force)?;
        written.warnings.iter().for_each(|warning| output::warn(warning));
        output::note(format_args!("wrote {out}: {files}, {} changed", written.changed_files));
        if !verifies {
            plan::print(&cases, profile.as_ref(), args.format)?;
        }
    }
    if !verifies {
        return Ok(Exit::Success);
    }
    drop((cases, contents));
    let bundle = Bundle::open(&args.out)?;
    let judge = args.judging.judge(target.chip, target.l2, args.format);
    let jobs = Job::listed(&bundle.manifest);
    let exit = args.judging.run(&judge, &bundle.program()?, jobs, profile.as_ref(), args.format)?;
    plan::print_verdict(profile.as_ref(), args.format)?;
    Ok(exit)
}

/// Not even `--force` lets the bundle replace the catalog, and the bundle is an input of its verification.
fn spare_inputs(args: &Args, contents: &Contents) -> Result<()> {
    let inputs =
        InputFiles::default().with(&args.catalog.catalog).with_chip(Some(&args.target.chip));
    let files: Vec<_> = contents.paths().map(|path| path.under(&args.out)).collect();
    files.iter().try_for_each(|file| inputs.refuse_to_replace([("--out", Some(&**file))]))?;
    inputs.with(files).refuse_to_replace([args.judging.output()])
}

fn tuned(args: &Args, cases: &[Planned], target: &Target) -> Result<Vec<Planned>> {
    ensure!(
        target.policy == Policy::Best,
        "--tune would replace the plans of --policy {}; leave out one of the two",
        target.policy
    );
    let tuned = tune(cases, target, &args.judging.run.runner())?;
    if tuned.untimed > 0 {
        let cases = counted(tuned.untimed, "case");
        output::warn(&format!("could not simulate {cases} to tune; `verify` says why"));
    }
    output::note(format_args!(
        "tuning changed {} of {}: {} -> {} us, modelled and weighted by count",
        tuned.changed,
        counted(cases.len(), "plan"),
        microseconds(tuned.before_us),
        microseconds(tuned.after_us)
    ));
    Ok(tuned.cases)
}

//! `cubesmith generate`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::args::{CatalogArgs, Format, TargetArgs};
use super::files::InputFiles;
use super::verify::JudgeArgs;
use super::{Exit, output, plan};
use crate::bundle::{self, Bundle, BundlePath, Contents, Discrepancy, State};
use crate::catalog::planned::Planned;
use crate::emit::Project;
use crate::plan::{Policy, Target};
use crate::run::Job;
use crate::text::counted;
use crate::text::describe::microseconds;
use crate::text::patch;
use crate::text::table::Table;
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
    let mut cases = args.catalog.planned(&target)?;
    if args.tune {
        cases = tuned(args, &cases, &target)?;
    }
    let contents = Contents::render(&cases, &target, args.project, args.tune)?;
    spare_inputs(args, &contents)?;
    let verifies = args.verify || args.judging.any_given();
    let (out, files) = (args.out.display(), counted(contents.file_count(), "file"));
    if args.check {
        ensure!(args.out.is_dir() || !args.out.exists(), "{out} is not a folder");
        let discrepancies = bundle::survey(&args.out, &contents)?;
        let strays = bundle::unlisted(&args.out, &contents)?;
        if !discrepancies.is_empty() || !strays.is_empty() {
            if !args.tune && Bundle::open(&args.out).is_ok_and(|it| it.manifest.tuned) {
                output::warn(&format!("{out} was generated with --tune, and this run has none"));
            }
            print_check(args, &discrepancies, &strays)?;
            return Ok(Exit::Found);
        }
        output::note(format_args!("{out} is current: {files}"));
        if !verifies {
            print_check(args, &[], &[])?;
        }
    } else {
        let written = contents.write(&args.out, args.force)?;
        written.warning.inspect(|warning| output::warn(warning));
        output::note(format_args!("wrote {out}: {files}, {} changed", written.changed_files));
        if !verifies {
            plan::print(&cases, args.format)?;
        }
    }
    if !verifies {
        return Ok(Exit::Success);
    }
    drop((cases, contents));
    let bundle = Bundle::open(&args.out)?;
    let judge = args.judging.judge(target.chip, target.l2);
    args.judging.run(&judge, &bundle.program()?, Job::listed(&bundle.manifest), args.format)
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

#[derive(Serialize)]
struct Check<'a> {
    files: Vec<CheckedFile<'a>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    patch: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    command: String,
}

#[derive(Serialize)]
struct CheckedFile<'a> {
    path: &'a BundlePath,
    state: State,
}

fn print_check(args: &Args, discrepancies: &[Discrepancy], strays: &[BundlePath]) -> Result<()> {
    let listed = discrepancies.iter().map(|it| CheckedFile { path: &it.path, state: it.state });
    let unlisted = strays.iter().map(|path| CheckedFile { path, state: State::Orphaned });
    let patch = |it: &Discrepancy| {
        patch::unified(it.path.as_str(), it.found.as_deref(), it.wanted.map(str::as_bytes))
    };
    let check = Check {
        files: listed.chain(unlisted).collect(),
        // Where there is no folder at all, a diff would only repeat the whole bundle.
        patch: discrepancies.iter().filter(|_| args.out.exists()).map(patch).collect(),
        command: mending_command(&args.out, discrepancies, strays),
    };
    let mut table = Table::new(["path", "state"]);
    check.files.iter().for_each(|file| table.push([file.path.to_string(), file.state.to_string()]));
    match args.format {
        Format::Json => output::json(&check),
        Format::Csv => output::print(&table.to_csv()),
        Format::Table if check.files.is_empty() => Ok(()),
        Format::Table => output::print(&format!(
            "{}\n{}\n{} is not current. To mend it, run:\n  {}\n",
            check.patch,
            table.to_text(),
            args.out.display(),
            check.command
        )),
    }
}

/// This command without `--check`, after the removal of what `generate` will not touch.
fn mending_command(out: &Path, discrepancies: &[Discrepancy], strays: &[BundlePath]) -> String {
    let mut commands: Vec<Vec<String>> = Vec::new();
    if !strays.is_empty() {
        let paths = strays.iter().map(|path| path.under(out).display().to_string());
        commands.push(["rm", "--"].map(String::from).into_iter().chain(paths).collect());
    }
    if !discrepancies.is_empty() {
        let arguments = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
        let forced = discrepancies.iter().any(|it| it.state.holds_users_work());
        let arguments = arguments.filter_map(|argument| match argument.as_str() {
            "--check" => forced.then(|| "--force".to_owned()),
            _ => Some(argument),
        });
        commands.push(std::iter::once("cubesmith".to_owned()).chain(arguments).collect());
    }
    let quote = |words: &Vec<String>| {
        shlex::try_join(words.iter().map(String::as_str)).expect("an argument holds no NUL")
    };
    commands.iter().map(quote).collect::<Vec<_>>().join(" && ")
}

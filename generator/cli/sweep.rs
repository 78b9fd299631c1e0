//! `cubesmith sweep`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use cubesmith_verify::Dtype;
use serde_json::{Map, json};

use super::args::{Format, PinArgs, TargetArgs};
use super::files::InputFiles;
use super::{Exit, output};
use crate::catalog::pinned_csv;
use crate::catalog::planned::{Planned, Unplanned, plan_each, refusal};
use crate::plan::PlanError;
use crate::run::write_file;
use crate::text::table::Table;
use crate::text::{counted, printable};
use crate::tools::sweep;

/// Plan a logarithmic grid of batch, M, N and K, and count the branches
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cubesmith sweep --policy analysis
  cubesmith sweep --map branches.svg
  cubesmith sweep --format csv > grid.csv")]
pub(super) struct Args {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    pins: PinArgs,
    /// The type of A, B and C
    #[arg(long, default_value = "fp16")]
    dtype: Dtype,
    /// Also draw where each branch lives
    #[arg(long, value_name = "FILE.svg")]
    map: Option<PathBuf>,
    /// `csv` prints every case as a catalog row, with its plan as pins
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    let inputs = InputFiles::default().with_chip(Some(&args.target.chip));
    inputs.refuse_to_replace([("--map", args.map.as_deref())])?;
    let target = args.target.target()?;
    let cases = args.pins.reader().pinned(sweep::cases(args.dtype))?;
    let total = cases.len();
    let (planned, excluded) = plan_each(cases, &target);
    let is_pinned_out = |it: &Unplanned| matches!(it.error, PlanError::Pins { .. });
    ensure!(
        !planned.is_empty() && excluded.iter().all(is_pinned_out),
        refusal(&excluded, Vec::new())
    );
    if let Some(Unplanned { case, error }) = excluded.first() {
        let cases = counted(excluded.len(), "case");
        output::note(format_args!("the pins exclude {cases}, such as `{}`: {error}", case.name));
    }
    let mut notes = planned.iter().filter_map(|it| Some((&it.case.name, it.plan.note()?)));
    if let Some((name, note)) = notes.next() {
        let others = counted(notes.count(), "other case");
        output::warn(&format!("case `{name}`, and {others} alike: {note}"));
    }
    if let Some(path) = &args.map {
        let chip = printable(&target.chip.name);
        let title = format!("Branches of the {} policy: {}, {chip}", target.policy, args.dtype);
        let map = sweep::branch_map(&planned, &title)?;
        write_file(path, |file| file.write_all(map.as_bytes()))?;
    }
    match args.format {
        Format::Table => output::print(&table(&planned, total).to_text()),
        Format::Csv => output::print(&pinned_csv(&planned)),
        Format::Json => {
            let counts = sweep::counts(&planned).into_iter();
            let branches: Map<_, _> =
                counts.map(|(branch, count)| (branch.to_string(), count.into())).collect();
            output::json(
                &json!({ "total": total, "branches": branches, "excluded": excluded.len() }),
            )
        }
    }?;
    Ok(Exit::Success)
}

fn table(planned: &[Planned], total: usize) -> Table {
    let mut table = Table::new(["branch", "cases", "share"]);
    let counts = sweep::counts(planned).into_iter();
    let rows = counts.map(|(branch, count)| (branch.to_string(), count));
    let excluded = Some(("excluded".to_owned(), total - planned.len())).filter(|row| row.1 > 0);
    for (name, count) in rows.chain(excluded).chain([("total".to_owned(), total)]) {
        table.push([name, count.to_string(), sweep::share(count, total)]);
    }
    table
}

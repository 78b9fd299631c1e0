//! `cubesmith bench`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cubesmith_verify::{Chip, L2State};
use serde::Serialize;

use super::args::{CatalogArgs, Format, RunArgs, l2_state};
use super::files::InputFiles;
use super::{Exit, output};
use crate::plan::{Policy, Target};
use crate::run::write_file;
use crate::text::counted;
use crate::text::table::Table;
use crate::tools::bench::{self, Extras, Figures, Outcome, Row, Summary};

/// Simulate a catalog under every policy, and compare with the vendor's plans and with the bound
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cubesmith bench examples/llm.csv
  cubesmith bench examples/llm.csv --tune --sensitivity --plot bench.svg
  cubesmith bench --random 500 --seed 7")]
#[command(mut_arg("catalog", |arg| arg.required_unless_present("random")))]
pub(super) struct Args {
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Add this many shapes drawn at random
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    random: Option<u32>,
    /// Which shapes --random draws
    #[arg(long, value_name = "N", default_value_t = 1, requires = "random")]
    seed: u64,
    /// A built-in chip, or a chip file
    #[arg(long, value_name = "NAME|FILE.toml", default_value = "950pr")]
    chip: PathBuf,
    /// What L2 holds at launch: nothing, the inputs, or another kernel's output
    #[arg(long, default_value = "cold", value_parser = l2_state(), ignore_case = true)]
    l2: L2State,
    /// Also report what `generate --tune` would gain
    #[arg(long)]
    tune: bool,
    /// Also time the same plans with each doubtful constant against `best`, then with all, and in the other states of L2
    #[arg(long)]
    sensitivity: bool,
    /// Draw every case against the bound
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// `table` sums up; `csv` gives every case; `json` gives both
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    running: RunArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    #[derive(Serialize)]
    struct Results<'a> {
        summary: &'a Summary,
        cases: &'a [Row],
    }
    let inputs = InputFiles::default().with(&args.catalog.catalog).with_chip(Some(&args.chip));
    inputs.refuse_to_replace([("--plot", args.plot.as_deref())])?;
    let target = Target { chip: Chip::load(&args.chip)?, l2: args.l2, ..Target::default() };
    let extras = Extras { tune: args.tune, sensitivity: args.sensitivity };
    let policies = [Policy::Best, Policy::Analysis, Policy::Vendor];
    let mut catalog = args.catalog.clone();
    catalog.shape.extend(bench::random::shapes(args.random.unwrap_or(0) as usize, args.seed));
    let listed = catalog.cases(&policies.map(|policy| Target { policy, ..target.clone() }))?;
    let (rows, summary) = bench::measure(listed, &target, &args.running.runner(), extras)?;
    let summary = summary.context("every case has an empty output, so there is nothing to time")?;
    if let Some(path) = &args.plot {
        write_file(path, |file| file.write_all(bench::plot(&rows).as_bytes()))?;
    }
    match args.format {
        Format::Table => output::print(&(groups(&summary.groups).to_text() + &remarks(&summary))),
        Format::Json => output::json(&Results { summary: &summary, cases: &rows }),
        Format::Csv => output::print(&cases(&rows).to_csv()),
    }?;
    Ok(Exit::Success)
}

fn three_places(value: f64) -> String {
    format!("{value:.3}")
}

fn groups(groups: &[Figures]) -> Table {
    let mut table = Table::new([
        "kind",
        "cases",
        "vendor/best",
        "vendor/analysis",
        "best/bound",
        "analysis/bound",
        "vendor/bound",
    ]);
    for group in groups {
        let ratios = [
            group.best_speedup,
            group.analysis_speedup,
            group.best_over_bound,
            group.analysis_over_bound,
            group.vendor_over_bound,
        ];
        table.push(
            [group.kind.clone(), group.cases.to_string()]
                .into_iter()
                .chain(ratios.map(three_places)),
        );
    }
    table
}

fn remarks(summary: &Summary) -> String {
    let mut lines = vec![
        "\nRatios of modelled times, as geometric means.".to_owned(),
        format!(
            "vendor/best: {:.3} over the best quarter, {:.3} at the least, {:.3} at the median; \
             {} over 2% behind",
            summary.top_quarter_speedup,
            summary.least_speedup,
            summary.median_speedup,
            counted(summary.behind, "case")
        ),
        format!(
            "estimate against simulation: {:.1}% at the median, {:.1}% at the 95th percentile",
            100.0 * summary.median_estimate_error,
            100.0 * summary.p95_estimate_error
        ),
    ];
    lines.extend(summary.tuning_speedup.map(|speedup| format!("best/tuned: {speedup:.3}")));
    if let [lowered, raised] = summary.moved_speedups[..] {
        lines.push(format!(
            "vendor/best with the assumed constants at -30%: {lowered:.3}, at +30%: {raised:.3}"
        ));
    }
    if !summary.sensitivity.is_empty() {
        let table = outcomes(&summary.sensitivity).to_text();
        lines.push(format!("\nThe same plans, if the model is wrong:\n{}", table.trim_end()));
    }
    lines.join("\n") + "\n"
}

fn outcomes(outcomes: &[Outcome]) -> Table {
    let mut table =
        Table::new(["change", "vendor/best", "no broadcast", "at the least", "over 2% behind"]);
    for it in outcomes {
        table.push([
            it.change.clone(),
            three_places(it.speedup),
            it.speedup_without_broadcast.map(three_places).unwrap_or_default(),
            three_places(it.least_speedup),
            it.behind.to_string(),
        ]);
    }
    table
}

fn cases(rows: &[Row]) -> Table {
    let mut table = Table::new([
        "name",
        "branch",
        "bound_us",
        "estimate_us",
        "best_us",
        "analysis_us",
        "vendor_us",
        "tuned_us",
    ]);
    for row in rows {
        let times = [row.bound_us, row.estimate_us, row.best_us, row.analysis_us, row.vendor_us];
        let tuned = row.tuned_us.map(three_places).unwrap_or_default();
        table.push(
            [row.name.clone(), row.branch.to_string()]
                .into_iter()
                .chain(times.map(three_places))
                .chain([tuned]),
        );
    }
    table.without_empty_columns()
}

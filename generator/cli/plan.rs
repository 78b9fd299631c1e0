//! `cubesmith plan`.

use anyhow::Result;
use serde::Serialize;

use super::args::{CatalogArgs, Format, TargetArgs};
use super::{Exit, output};
use crate::catalog::pinned_csv;
use crate::catalog::planned::Planned;
use crate::catalog::savings::Profile;
use crate::plan::Plan;
use crate::plan::outcome::Interval;
use crate::text::describe::{self, microseconds};
use crate::text::table::Table;
use crate::text::{self, counted};

/// Show each case's branch, tiling, estimated time and lower bound
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cubesmith plan examples/llm.csv
  cubesmith plan --shape m=64,n=64,k=512,batch=128 --policy analysis
  cubesmith plan kernel_details.csv --format csv > pinned.csv")]
pub(super) struct Args {
    #[command(flatten)]
    catalog: CatalogArgs,
    #[command(flatten)]
    target: TargetArgs,
    /// `csv` prints a catalog with its plans as pins
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    let catalog = args.catalog.planned(&args.target.target()?)?;
    print(&catalog.cases, catalog.profile.as_ref(), args.format)?;
    Ok(Exit::Success)
}

pub(super) fn print(cases: &[Planned], profile: Option<&Profile>, format: Format) -> Result<()> {
    #[derive(Serialize)]
    struct Plans<'a> {
        cases: &'a [Planned],
        #[serde(skip_serializing_if = "Option::is_none")]
        profile: Option<&'a Profile>,
    }
    match format {
        Format::Table => output::print(&(table(cases).to_text() + &totals(cases))),
        Format::Json => output::json(&Plans { cases, profile }),
        Format::Csv => output::print(&pinned_csv(cases)),
    }?;
    print_verdict(profile, format)
}

/// What follows a profile's results, unless they are JSON, which has the figures.
pub(super) fn print_verdict(profile: Option<&Profile>, format: Format) -> Result<()> {
    match (profile, format) {
        (Some(verdict), Format::Table) => output::print(&verdict.to_string())?,
        (Some(verdict), Format::Csv) => output::note(verdict.to_string().trim()),
        (None, _) | (_, Format::Json) => {}
    }
    Ok(())
}

fn table(cases: &[Planned]) -> Table {
    let mut table = Table::new([
        "case",
        "problem (MxNxK)",
        "count",
        "branch",
        "cores",
        "tiling",
        "workspace",
        "measured us",
        "estimate us",
        "bound us",
        "of bound",
        "limit",
    ]);
    let weighted = cases.iter().any(|planned| planned.case.count != 1);
    for Planned { case, plan } in cases {
        let about = [
            case.name.clone(),
            describe::problem(&case.problem, case.m_from),
            if weighted { case.count.to_string() } else { String::new() },
        ];
        table.push(about.into_iter().chain(plan_cells(plan, case.measured_us)));
        for Interval { m_from, m_to, plan, .. } in &plan.intervals {
            let about = [String::new(), format!("  m={m_from}..{m_to}"), String::new()];
            table.push(about.into_iter().chain(plan_cells(plan, None)));
        }
    }
    table.without_empty_columns()
}

fn plan_cells(plan: &Plan, measured_us: Option<f64>) -> [String; 9] {
    let fields = describe::fields(plan);
    let workspace = Some(plan.max_workspace_bytes()).filter(|&bytes| bytes > 0);
    [
        plan.branch().to_string(),
        describe::field(&fields, "cores"),
        describe::tiling(&fields),
        workspace.map(text::bytes).unwrap_or_default(),
        measured_us.map(microseconds).unwrap_or_default(),
        microseconds(plan.estimate_us()),
        microseconds(plan.bound_us()),
        describe::share_of_bound(plan.bound_us(), plan.estimate_us()),
        describe::field(&fields, "limiting_pipe"),
    ]
}

fn totals(cases: &[Planned]) -> String {
    let total = |time: fn(&Planned) -> f64| {
        microseconds(cases.iter().map(|planned| planned.case.count as f64 * time(planned)).sum())
    };
    format!(
        "\n{}, weighted by count: {} us estimated, against a bound of {} us\n",
        counted(cases.len(), "case"),
        total(|planned| planned.plan.estimate_us()),
        total(|planned| planned.plan.bound_us()),
    )
}

//! `cubesmith explain`.

use anyhow::Result;
use clap::ValueEnum;
use rayon::prelude::*;
use serde::Serialize;

use super::args::{CatalogArgs, TargetArgs, select};
use super::{Exit, output};
use crate::catalog::planned::plan_all;
use crate::tools::explain::Explanation;

#[derive(Debug, Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Table,
    Json,
}

/// Show why each case's plan won, and why every other branch lost
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cubesmith explain --shape m=64,n=64,k=512,batch=128
  cubesmith explain shapes.csv --case qkv --policy vendor")]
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
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    #[derive(Serialize)]
    struct Explanations<'a> {
        cases: Vec<Explanation<'a>>,
    }
    let target = args.target.target()?;
    let cases = args.catalog.cases(std::slice::from_ref(&target))?;
    let planned = plan_all(select(cases, &args.case, |it| &it.name)?, &target)?;
    let cases: Vec<_> = planned.par_iter().map(|it| Explanation::new(it, &target)).collect();
    match args.format {
        Format::Json => output::json(&Explanations { cases }),
        Format::Table => {
            let pages: Vec<_> = cases.iter().map(Explanation::to_string).collect();
            output::print(&pages.join("\n\n"))
        }
    }?;
    Ok(Exit::Success)
}

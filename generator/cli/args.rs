//! Argument groups that several commands share.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cubesmith_verify::{Chip, L2State};
use strum::VariantNames;

use super::output;
use crate::catalog::{self, Case, Reader};
use crate::plan::{Api, Policy, Target};
use crate::planned::{Planned, plan_all};
use crate::text::nearest;

/// The formats of a command whose results are rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[default]
    Table,
    Json,
    Csv,
}

#[derive(clap::Args)]
pub(super) struct CatalogArgs {
    /// A CSV, TSV or TOML catalog, or a profiler's export; `-` is standard input
    #[arg(required_unless_present = "shape")]
    pub catalog: Option<PathBuf>,
    /// A case under the catalog's keys, such as m=64,n=64,k=512,batch=128; repeatable
    #[arg(long, value_name = "KEY=VALUE,...")]
    pub shape: Vec<String>,
    /// Fix part of every case's plan, such as grid_k=1; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_delimiter = ',')]
    pub pin: Vec<String>,
    /// Refuse a catalog with more cases
    #[arg(long, value_name = "N", default_value_t = catalog::DEFAULT_MAX_ROWS, help_heading = "Limits")]
    pub max_rows: usize,
    /// Refuse a larger catalog file
    #[arg(long, value_name = "SIZE", default_value = "1GiB", value_parser = size, help_heading = "Limits")]
    pub max_catalog_bytes: u64,
}

impl CatalogArgs {
    /// Reads the cases and prints the warnings.
    pub fn cases(&self) -> Result<Vec<Case>> {
        let reader = Reader {
            pins: self.pin.clone(),
            max_rows: self.max_rows,
            max_bytes: self.max_catalog_bytes,
            ..Reader::default()
        };
        let catalog = reader.read(self.catalog.as_deref(), &self.shape)?;
        catalog.warnings.iter().for_each(|warning| output::warn(warning));
        Ok(catalog.cases)
    }

    /// Reads and plans the cases, and prints the warnings of both steps.
    pub fn planned(&self, target: &Target) -> Result<Vec<Planned>> {
        let planned = plan_all(self.cases()?, target)?;
        for Planned { case, plan } in &planned {
            if let Some(note) = plan.note() {
                output::warn(&format!("{}: case `{}`: {note}", case.place, case.name));
            }
        }
        Ok(planned)
    }
}

#[derive(clap::Args)]
pub(super) struct TargetArgs {
    /// Who chooses the plans
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub policy: Policy,
    /// A built-in chip, or a chip file
    #[arg(long, value_name = "NAME|FILE.toml", default_value = "950pr")]
    pub chip: PathBuf,
    /// What L2 holds at launch: nothing, the inputs, or another kernel's output
    #[arg(long, default_value = "cold", value_parser = l2_state(), ignore_case = true)]
    pub l2: L2State,
    /// The AscendC API that the kernels are written in
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub api: Api,
}

impl TargetArgs {
    pub fn target(&self) -> Result<Target> {
        Ok(Target {
            chip: Chip::load(&self.chip)?,
            policy: self.policy,
            l2: self.l2,
            api: self.api,
        })
    }
}

pub(super) fn l2_state() -> impl TypedValueParser<Value = L2State> {
    PossibleValuesParser::new(L2State::VARIANTS).try_map(|name| name.parse::<L2State>())
}

/// A number of bytes, with or without a unit: `4096`, `500MB`, `4GiB`.
pub(super) fn size(text: &str) -> Result<u64, String> {
    text.parse::<bytesize::ByteSize>().map(|size| size.as_u64())
}

/// The items that `--case` names, in their own order; all of them if it names none.
pub(super) fn select<T>(
    mut items: Vec<T>,
    wanted: &[String],
    name_of: impl Fn(&T) -> &str,
) -> Result<Vec<T>> {
    let wanted: Vec<String> = wanted.iter().map(|name| catalog::value::name(name)).collect();
    if let Some(missing) = wanted.iter().find(|name| !items.iter().any(|it| name_of(it) == *name)) {
        let nearest = nearest(missing, items.iter().map(&name_of)).unwrap_or_default();
        bail!("no case is named {missing:?}; the nearest is {nearest:?}");
    }
    items.retain(|item| wanted.is_empty() || wanted.iter().any(|name| name == name_of(item)));
    Ok(items)
}

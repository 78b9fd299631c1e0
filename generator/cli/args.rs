//! Argument groups that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cubesmith_verify::record::RecordLimits;
use cubesmith_verify::{Chip, L2State};
use strum::VariantNames;

use super::output;
use crate::bundle::Manifest;
use crate::catalog::planned::PlannedCatalog;
use crate::catalog::value::whole;
use crate::catalog::{self, Case, Catalog, Reader};
use crate::plan::{Api, Pins, Policy, Target};
use crate::run::{Job, Runner};
use crate::text::nearest;

/// The formats of a command whose results are rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[default]
    Table,
    Json,
    Csv,
}

#[derive(Clone, clap::Args)]
pub(super) struct PinArgs {
    /// Fix part of every case's plan, such as grid_k=1; repeatable
    #[arg(long, value_name = "KEY=VALUE", value_delimiter = ',')]
    pin: Vec<String>,
}

impl PinArgs {
    pub fn reader(&self) -> Reader {
        Reader { pins: self.pin.clone(), ..Reader::default() }
    }
}

#[derive(Clone, clap::Args)]
pub(super) struct CatalogArgs {
    /// A CSV, TSV or TOML catalog, or a profiler's export; `-` is standard input
    #[arg(required_unless_present = "shape")]
    pub catalog: Option<PathBuf>,
    /// A case under the catalog's keys, such as m=64,n=64,k=512,batch=128; repeatable
    #[arg(long, value_name = "KEY=VALUE,...")]
    pub shape: Vec<String>,
    /// Join the file's cases that differ only in M, such as a profile's, into one range each
    #[arg(long)]
    pub ranges: bool,
    /// Add the two products of each case's backward pass, for training
    #[arg(long)]
    pub gradients: bool,
    #[command(flatten)]
    pins: PinArgs,
    /// Refuse a catalog with more cases
    #[arg(long, value_name = "N", default_value_t = catalog::DEFAULT_MAX_ROWS, help_heading = "Limits")]
    pub max_rows: usize,
    /// Refuse a larger catalog file
    #[arg(long, value_name = "SIZE", default_value = "1GiB", value_parser = size, help_heading = "Limits")]
    pub max_catalog_bytes: u64,
}

impl CatalogArgs {
    fn read(&self) -> Result<Catalog> {
        let reader = Reader {
            joins_sizes: self.ranges,
            adds_gradients: self.gradients,
            max_rows: self.max_rows,
            max_bytes: self.max_catalog_bytes,
            ..self.pins.reader()
        };
        reader.read(self.catalog.as_deref(), &self.shape)
    }

    /// Reads the cases, to be planned for each of `targets`, and prints the warnings.
    pub fn cases(&self, targets: &[Target]) -> Result<Vec<Case>> {
        let mut catalog = self.read()?;
        targets.iter().for_each(|target| catalog.skip_declined(target));
        catalog.warnings.iter().for_each(|warning| output::warn(warning));
        Ok(catalog.cases)
    }

    /// What `--pin` fixes for every case.
    pub fn pins(&self) -> Result<Pins> {
        self.pins.reader().shared_pins()
    }

    /// Reads and plans the cases, and prints the warnings of both steps.
    pub fn planned(&self, target: &Target) -> Result<PlannedCatalog> {
        let planned = self.read()?.plan(target)?;
        planned.warnings.iter().for_each(|warning| output::warn(warning));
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

/// The chip that existing kernels are timed on.
#[derive(clap::Args)]
pub(super) struct BundleChipArgs {
    /// A built-in chip, or a chip file [default: the bundle's, else 950pr]
    #[arg(long, value_name = "NAME|FILE.toml")]
    pub chip: Option<PathBuf>,
    /// What L2 holds at launch [default: the bundle's, else cold]
    #[arg(long, value_parser = l2_state(), ignore_case = true)]
    l2: Option<L2State>,
}

impl BundleChipArgs {
    pub fn resolve(&self, manifest: Option<&Manifest>) -> Result<(Chip, L2State)> {
        let chip = match (&self.chip, manifest) {
            (Some(chip), _) => Chip::load(chip)?,
            (None, Some(manifest)) => manifest.load_chip()?,
            (None, None) => Chip::default(),
        };
        Ok((chip, self.l2.or(manifest.map(|it| it.l2)).unwrap_or_default()))
    }
}

/// The limits of any command that compiles and records kernels.
#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub(super) struct RunArgs {
    /// Stop a case that issues more instructions
    #[arg(long, value_name = "N", default_value_t = RecordLimits::default().instructions, value_parser = whole)]
    max_instructions: u64,
    /// Stop a case whose recording takes more processor time
    #[arg(long, value_name = "N", default_value_t = RecordLimits::default().time.as_secs())]
    max_record_seconds: u64,
    /// Stop a case whose recording takes more memory
    #[arg(long, value_name = "SIZE", default_value = "4GiB", value_parser = size)]
    max_record_bytes: u64,
    /// Run fewer cases at once rather than hold more than about this
    #[arg(long, value_name = "SIZE", default_value = "4GiB", value_parser = size)]
    memory: u64,
}

impl RunArgs {
    pub fn runner(&self) -> Runner {
        let mut runner = Runner { memory_bytes: self.memory, ..Runner::default() };
        runner.limits.instructions = self.max_instructions;
        runner.limits.time = Duration::from_secs(self.max_record_seconds);
        runner.limits.memory_bytes = self.max_record_bytes;
        runner
    }
}

/// The `--shape`s of a command that runs existing kernels.
pub(super) fn unlisted_jobs(shapes: &[String]) -> Result<Vec<Job>> {
    let cases = Reader::default().read(None, shapes)?.cases;
    for case in cases.iter().filter(|case| !case.pins.is_empty()) {
        output::warn(&format!("{}: pins have no effect here, as nothing is planned", case.place));
    }
    Ok(cases.iter().map(Job::unlisted).collect())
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

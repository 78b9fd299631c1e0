//! `cubesmith calibrate`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::args::{Format, TargetArgs};
use super::files::InputFiles;
use super::{Exit, output};
use crate::run::write_file;
use crate::text::describe::microseconds;
use crate::text::table::Table;
use crate::text::{counted, printable};
use crate::tools::calibrate::{
    self, Calibration, DurationResult, Options, RowResult, Spread, measurement,
};

/// Fit a chip file's timing constants to measured times
#[derive(clap::Args)]
#[command(after_help = "\
A row's own l2, policy and api columns outrank those flags.

Examples:
  cubesmith calibrate timings.csv --compare
  cubesmith calibrate timings.csv --out lab.toml
  cubesmith calibrate timings.csv --out lab.toml --chip 950pr_957b --fit gm_tbps,launch_us
  cubesmith verify kernels --chip lab.toml --timing-only")]
pub(super) struct Args {
    /// Catalogs with a time_us column, such as a bundle's runner writes; `-` is standard input
    #[arg(required = true)]
    measurements: Vec<PathBuf>,
    /// The chip file to write
    #[arg(long, short, value_name = "CHIP.toml", required_unless_present = "compare")]
    out: Option<PathBuf>,
    /// Only compare the chip's modelled times with the measured ones
    #[arg(long, conflicts_with_all = ["out", "fit", "hold_out", "max_mmads"])]
    compare: bool,
    /// Fit only these constants [default: all that are not documented]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    fit: Vec<String>,
    /// Report these families without fitting them; a family is a name up to its first underscore
    #[arg(long, value_name = "FAMILY,...", value_delimiter = ',')]
    hold_out: Vec<String>,
    #[command(flatten)]
    target: TargetArgs,
    /// `csv` prints each row's measured and modelled times
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Fit the smallest rows that hold this many Mmads in all, and only report the rest
    #[arg(long, value_name = "N", default_value_t = calibrate::DEFAULT_MAX_MMADS, help_heading = "Limits")]
    max_mmads: u64,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    if let Some(out) = &args.out {
        check_destination(out, args)?;
    }
    let target = args.target.target()?;
    let mut listed = Vec::new();
    for path in &args.measurements {
        let catalog = measurement::reader().read(Some(path), &[])?;
        catalog.warnings.iter().for_each(|warning| output::warn(warning));
        listed.extend(catalog.cases);
    }
    let rows = measurement::read(listed, &target, output::warn)?;

    let calibration = match &args.out {
        Some(out) => {
            let options = Options {
                constants: args.fit.clone(),
                held_out: args.hold_out.clone(),
                max_mmads: args.max_mmads,
            };
            let calibration = calibrate::calibrate(&rows, &target, &options)?;
            write_chip(&calibration, out)?;
            calibration
        }
        None => calibrate::compare(&rows, &target)?,
    };
    match args.format {
        Format::Table if args.compare => output::print(&comparison(&calibration)),
        Format::Table => output::print(&summary(&calibration)),
        Format::Json => output::json(&calibration),
        Format::Csv => output::print(&cases(&calibration.cases).to_csv()),
    }?;
    if let Some(out) = &args.out {
        output::note(format_args!("wrote {}", out.display()));
    }
    Ok(Exit::Success)
}

fn check_destination(out: &Path, args: &Args) -> Result<()> {
    let inputs = InputFiles::default().with(&args.measurements).with_chip(Some(&args.target.chip));
    inputs.refuse_to_replace([("--out", Some(out))])?;
    if out.is_dir() {
        bail!("--out {} is a folder; name a file, such as lab.toml", out.display());
    }
    Ok(())
}

fn write_chip(calibration: &Calibration, out: &Path) -> Result<()> {
    if calibration.fitted.is_empty() {
        bail!(
            "these rows determine no constant, so {} was not written:\n{}Measure more shapes \
             and more varied ones, from the smallest to some that take 100 us.",
            out.display(),
            kept(calibration)
        );
    }
    if let Some(all) = calibration.families.last()
        && all.held_out.median > all.before.median
    {
        output::warn("on rows left out of it, the fit is no better than the starting chip");
    }
    let mut chip = calibration.chip.clone();
    chip.name = out.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let fitted: Vec<&str> = calibration.fitted.iter().map(|constant| constant.name).collect();
    let header = format!("# Fitted by `cubesmith calibrate`: {}.\n\n", fitted.join(", "));
    write_file(out, |file| write!(file, "{header}{}", chip.to_toml()))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn offsets(calibration: &Calibration) -> String {
    let line = |(clock, us)| format!("The {clock} clock adds {} us.\n", microseconds(us));
    calibration.offsets_us.clone().into_iter().map(line).collect()
}

fn durations(results: &[DurationResult]) -> String {
    let mut table = Table::new(["measured", "rows", "median", "worst", "with sign", "too fast"]);
    for it in results {
        table.push([
            it.name.to_owned(),
            it.rows.to_string(),
            percent(it.held_out.median),
            percent(it.held_out.worst),
            format!("{:+.1}%", 100.0 * it.bias),
            it.too_fast.to_string(),
        ]);
    }
    let title = "By duration, of short rows only those with the task clock:";
    if results.is_empty() { String::new() } else { format!("\n{title}\n{}", table.to_text()) }
}

fn comparison(calibration: &Calibration) -> String {
    let mut families = Table::new(["family", "rows", "median", "worst"]);
    for it in &calibration.families {
        let Spread { median, worst } = it.held_out;
        families.push([it.name.clone(), it.rows.to_string(), percent(median), percent(worst)]);
    }
    let (chip, offsets) = (printable(&calibration.chip.name), offsets(calibration));
    let durations = durations(&calibration.durations);
    format!("Error of the modelled time on {chip}:\n{}{offsets}{durations}", families.to_text())
}

fn summary(calibration: &Calibration) -> String {
    let mut constants = Table::new(["constant", "before", "after"]);
    for it in &calibration.fitted {
        constants.push([it.name.to_owned(), it.before.to_string(), it.after.to_string()]);
    }
    let offsets = offsets(calibration);

    let mut families = Table::new([
        "family",
        "rows",
        "before",
        "after",
        "cross-validated",
        "worst cross-validated",
    ]);
    for it in &calibration.families {
        let Spread { median, worst } = it.held_out;
        let errors = [it.before.median, it.after.median, median, worst].map(percent);
        families.push([it.name.clone(), it.rows.to_string()].into_iter().chain(errors));
    }
    let fitted = calibration.cases.iter().filter(|row| row.fitted).count();
    format!(
        "{}\n{}{offsets}\nMedian error of the modelled time, with {} of {} in the fit:\n{}{}",
        constants.to_text(),
        kept(calibration),
        counted(fitted, "row"),
        calibration.cases.len(),
        families.to_text(),
        durations(&calibration.durations),
    )
}

/// A line for each reason that some constants keep their values.
fn kept(calibration: &Calibration) -> String {
    let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
    for constant in &calibration.kept {
        by_reason.entry(&constant.reason).or_default().push(constant.name);
    }
    let line =
        |(reason, names): (&str, Vec<&str>)| format!("Kept {}: {reason}.\n", names.join(", "));
    by_reason.into_iter().map(line).collect()
}

fn cases(rows: &[RowResult]) -> Table {
    let mut table = Table::new([
        "name",
        "clock",
        "fitted",
        "measured_us",
        "before_us",
        "after_us",
        "held_out_us",
        "mac_error",
        "mte1_error",
        "mte2_error",
        "scalar_error",
    ]);
    for row in rows {
        let times = [row.measured_us, row.before_us, row.after_us, row.held_out_us].map(Some);
        let numbers = times.into_iter().chain([
            row.mac_error,
            row.mte1_error,
            row.mte2_error,
            row.scalar_error,
        ]);
        let numbers = numbers.map(|number| number.map(|it| format!("{it:.3}")).unwrap_or_default());
        let labels = [row.name.clone(), row.clock.to_string(), row.fitted.to_string()];
        table.push(labels.into_iter().chain(numbers));
    }
    table
}

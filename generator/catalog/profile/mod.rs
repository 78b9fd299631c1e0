//! msprof's `op_summary_*.csv` and torch_npu's `kernel_details.csv` as catalogs.
//!
//! They hold one row a launch. Launches of the same problem become one case with a `count`, and
//! the cases are ranked by their total measured time.

mod geometry;
mod launch;
mod operator;
mod recorded;

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use csv::StringRecord;

use self::launch::Launch;
use self::operator::Operator;
use self::recorded::{TensorColumns, Unusable, cell};
use super::case::Case;
use super::collector::Collector;
use super::delimited::{Table, is_total_label};
use super::issue::Place;
use super::share::{self, Share};
use super::spelling::fold;
use super::value;
use crate::text::counted;

const TYPE: [&str; 2] = ["optype", "type"];
const DURATION: [&str; 4] = ["taskdurationus", "durationus", "taskdurationμs", "durationμs"];
const CORE: [&str; 2] = ["tasktype", "acceleratorcore"];

pub(super) fn is_header(folded: &[String]) -> bool {
    let has = |names: &[&str]| folded.iter().any(|name| names.contains(&name.as_str()));
    has(&TYPE) && (has(&DURATION) || has(&["inputshapes"]))
}

struct Columns {
    /// The line of their header.
    line: Option<usize>,
    op_type: usize,
    duration: Option<usize>,
    core: Option<usize>,
    blocks: Option<usize>,
    hf32: Option<usize>,
    inputs: TensorColumns,
    outputs: TensorColumns,
    decimal_comma: bool,
}

impl Columns {
    fn find(table: &Table, collector: &mut Collector) -> Result<Self> {
        if let (None, Some(name)) = (table.position(&DURATION), table.name_like("duration")) {
            let warning = format!("ignoring `{name}`; times are read from a column `Duration(us)`");
            collector.warn_once(&table.place, warning);
        }
        Ok(Self {
            line: table.place.line,
            op_type: table.position(&TYPE).expect("a profile's header has a type column"),
            duration: table.position(&DURATION),
            core: table.position(&CORE),
            blocks: table.position(&["blocknum", "blockdim"]),
            hf32: table.position(&["hf32eligible"]),
            inputs: TensorColumns::find(table, "Input")?,
            outputs: TensorColumns::find(table, "Output")?,
            decimal_comma: table.decimal_comma,
        })
    }

    fn launch(&self, row: &StringRecord, op_type: &str) -> Result<Launch, Unusable> {
        let operator = Operator::of(op_type).map_err(Unusable::Skipped)?;
        let (inputs, outputs) = (self.inputs.read(row)?, self.outputs.read(row)?);
        let is_hf32 = self.hf32.and_then(|it| cell(row, it)).map(value::switch) == Some(Ok(true));
        launch::read(operator, &inputs, &outputs, is_hf32).map_err(Unusable::Skipped)
    }

    fn duration_us(&self, row: &StringRecord) -> Result<Option<f64>, Unusable> {
        let Some(column) = self.duration else { return Ok(None) };
        let time = cell(row, column).map(|text| value::microseconds(text, self.decimal_comma));
        time.transpose().map_err(|cause| Unusable::Malformed { column, cause })
    }

    /// `None` for a launch that counts its blocks in vector cores.
    fn cube_blocks(&self, row: &StringRecord) -> Option<u64> {
        let core = self.core.and_then(|it| cell(row, it)).map(fold);
        let on_cube = !matches!(core.as_deref(), Some("aivectorcore" | "mixaiv"));
        value::whole(cell(row, self.blocks?)?).ok().filter(|&blocks| on_cube && blocks > 0)
    }

    /// A matmul that communicates has a second row, of the same duration, for the AI CPU's part.
    fn is_twin(&self, row: &StringRecord, op_type: &str) -> bool {
        let core = self.core.and_then(|it| cell(row, it));
        operator::communicates(op_type) && core.is_some_and(|core| fold(core) == "aicpu")
    }
}

/// How many rows each remark is about, and the line of the first.
#[derive(Default)]
struct Remarks(BTreeMap<String, (usize, Place)>);

impl Remarks {
    fn add(&mut self, remark: String, place: &Place) {
        self.0.entry(remark).or_insert_with(|| (0, place.clone())).0 += 1;
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(remark, (rows, first))| {
            let rows = counted(*rows, "row");
            format!("{}: {rows}, first on line {}: {remark}", first.source, first.line.unwrap_or(1))
        })
    }
}

pub(super) fn read(mut table: Table, collector: &mut Collector) -> Result<()> {
    let mut columns = Columns::find(&table, collector)?;
    let (mut remarks, mut share) = (Remarks::default(), Share::default());
    let mut other_rows = 0;
    while let Some(row) = table.next_row() {
        if table.place.line != columns.line {
            columns = Columns::find(&table, collector)?;
        }
        let (place, row) = match row {
            Ok(row) => row,
            Err(issue) => {
                collector.reject(issue)?;
                continue;
            }
        };
        let op_type = cell(&row, columns.op_type).unwrap_or_default();
        let has_tensors = columns.inputs.are_in(&row);
        // `Sum` is an operator too, but an operator has tensors.
        if !has_tensors && row.iter().any(is_total_label) {
            remarks.add("ignoring a row of totals".into(), &place);
            continue;
        }
        let duration = columns.duration_us(&row);
        let us = duration.as_ref().map_or(0.0, |us| us.unwrap_or(0.0));
        if !operator::is_matmul(op_type) {
            if duration.is_err() {
                remarks.add("the duration is not a number, so the total lacks it".into(), &place);
            }
            share.add_other(us);
            other_rows += 1;
            continue;
        }
        if columns.is_twin(&row, op_type) {
            continue;
        }
        match columns.launch(&row, op_type).and_then(|launch| Ok((launch, duration?))) {
            Ok((Launch { problem, caveats }, duration)) => {
                caveats.iter().for_each(|&caveat| remarks.add(caveat.into(), &place));
                share.take(problem, place).add(op_type, duration, columns.cube_blocks(&row));
            }
            Err(Unusable::Skipped(reason)) => {
                share.skip(op_type, us, &reason);
                remarks.add(format!("skipped: {reason}"), &place);
            }
            Err(Unusable::Malformed { column, cause }) => {
                collector.reject(place.issue(Some(table.column_name(column)), cause))?;
            }
        }
    }

    let (source, problems) = (&table.place.source, share.ranked());
    if problems.is_empty() && collector.is_untouched() {
        let remarks: String = remarks.lines().map(|line| format!("\n{line}")).collect();
        bail!("{source} has no matmul rows that can be planned{remarks}\n{}", share.figures());
    }
    let used: u64 = problems.iter().map(|(_, launches)| launches.count).sum();
    if used > 0 {
        collector.warn(format!(
            "{source}: took {} as {}, and left {} of other operators",
            counted(used as usize, "matmul row"),
            counted(problems.len(), "case"),
            counted(other_rows, "row"),
        ));
    }
    remarks.lines().for_each(|line| collector.warn(line));
    for (&problem, launches) in problems {
        collector.add_case(Case {
            name: String::new(),
            count: launches.count,
            measured_us: launches.mean_us().map(share::rounded),
            ..Case::new(problem, launches.first.clone())
        })?;
    }
    collector.profile = Some(share);
    Ok(())
}

//! msprof's `op_summary_*.csv` and torch_npu's `kernel_details.csv` as catalogs.
//!
//! They hold one row a launch. Launches of the same problem become one case with a `count`, and
//! the cases are ranked by their total measured time.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail};
use csv::StringRecord;
use cubesmith_verify::{Dtype, Problem};

use super::case::Case;
use super::collector::Collector;
use super::delimited::Table;
use super::issue::Place;
use super::tensor::{self, Matrices};
use super::value;
use crate::text::counted;

const TYPE: [&str; 2] = ["optype", "type"];
const DURATION: [&str; 2] = ["taskdurationus", "durationus"];
const MATMUL_TYPES: [&str; 6] =
    ["MatMul", "MatMulV2", "MatMulV3", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"];
const ROW_MAJOR_FORMATS: [&str; 6] = ["ND", "NCL", "NCHW", "NHWC", "NCDHW", "NDHWC"];

const AMBIGUOUS: &str =
    "the shapes cannot tell the transposes; a square operand is taken as not transposed";
const NZ_AS_ND: &str = "FRACTAL_NZ tensors are planned as ND";
const PADDED: &str = "FRACTAL_NZ padding hides a true size, so the padded one is used";
const BIAS_DTYPE: &str = "the bias is planned in the output's dtype, not its own";

pub(super) fn is_header(folded: &[String]) -> bool {
    let has = |names: &[&str]| folded.iter().any(|name| names.contains(&name.as_str()));
    has(&TYPE) && (has(&DURATION) || has(&["inputshapes"]))
}

/// The columns that describe the inputs, or the outputs.
struct TensorColumns {
    shapes: usize,
    dtypes: usize,
    formats: Option<usize>,
}

struct Tensor<'a> {
    shape: Vec<u64>,
    dtype: &'a str,
    format: &'a str,
}

/// Why a matmul row gives no case.
enum Unusable {
    /// The row is sound, but not a problem that cubesmith plans.
    Skipped(String),
    Malformed {
        column: usize,
        cause: String,
    },
}

fn skipped(reason: impl Into<String>) -> Unusable {
    Unusable::Skipped(reason.into())
}

fn cell(row: &StringRecord, column: usize) -> Option<&str> {
    let text = row.get(column)?.trim_matches('"');
    (!value::is_missing(text)).then_some(text)
}

impl TensorColumns {
    fn find(table: &Table, side: &str) -> Result<Self> {
        let position =
            |name: &str| table.position(&[&super::spelling::fold(&format!("{side} {name}"))]);
        let (Some(shapes), Some(dtypes)) = (position("Shapes"), position("Data Types")) else {
            bail!(
                "{}: this profile lacks the columns `{side} Shapes` and `{side} Data Types`; \
                 capture it again at level 1, with shapes recorded",
                table.place
            );
        };
        Ok(Self { shapes, dtypes, formats: position("Formats") })
    }

    /// The tensors of a row, without the omitted ones at the end.
    fn read<'a>(&self, row: &'a StringRecord) -> Result<Vec<Tensor<'a>>, Unusable> {
        let shapes = cell(row, self.shapes).ok_or_else(|| skipped("no shapes were recorded"))?;
        let list = |column: Option<usize>| {
            column
                .and_then(|it| cell(row, it))
                .into_iter()
                .flat_map(|it| it.split(';').map(str::trim))
        };
        let (mut dtypes, mut formats) = (list(Some(self.dtypes)), list(self.formats));
        let tensors = shapes.trim_end_matches([';', ' ']).split(';').map(|shape| {
            let axes = shape.split(',').map(str::trim).filter(|axis| !axis.is_empty());
            let shape = axes.map(|axis| match axis {
                "-1" | "-2" => Err(skipped("a shape is dynamic")),
                _ => axis.parse().map_err(|_| Unusable::Malformed {
                    column: self.shapes,
                    cause: format!("`{shapes}` is not a list of shapes"),
                }),
            });
            Ok(Tensor {
                shape: shape.collect::<Result<_, _>>()?,
                dtype: dtypes.next().unwrap_or("N/A"),
                format: formats.next().map_or("ND", |it| it.trim_start_matches("FORMAT_")),
            })
        });
        tensors.collect()
    }
}

impl Tensor<'_> {
    fn is_nz(&self) -> bool {
        self.format.eq_ignore_ascii_case("FRACTAL_NZ")
    }

    fn dtype(&self) -> Result<Dtype, Unusable> {
        let dtype = self.dtype.parse().ok().filter(|dtype: &Dtype| dtype.bits() > 8);
        dtype.ok_or_else(|| skipped(format!("the dtype {} is not supported", self.dtype)))
    }

    fn matrices(&self) -> Result<Matrices, Unusable> {
        let row_major = ROW_MAJOR_FORMATS.iter().any(|it| it.eq_ignore_ascii_case(self.format));
        if !row_major && !self.is_nz() {
            return Err(skipped(format!("the format {} is not supported", self.format)));
        }
        Matrices::new(&self.shape, self.is_nz())
            .ok_or_else(|| skipped("a tensor is not a matrix with at most four batch axes"))
    }

    fn bias_length(&self) -> Option<u64> {
        let (&length, outer) = self.shape.split_last()?;
        (!self.is_nz() && outer.iter().all(|&axis| axis == 1)).then_some(length)
    }
}

struct Columns {
    op_type: usize,
    duration: Option<usize>,
    hf32: Option<usize>,
    inputs: TensorColumns,
    outputs: TensorColumns,
    decimal_comma: bool,
}

struct Launch {
    problem: Problem,
    duration_us: Option<f64>,
    caveats: Vec<&'static str>,
}

impl Columns {
    fn launch(&self, row: &StringRecord) -> Result<Launch, Unusable> {
        let (inputs, outputs) = (self.inputs.read(row)?, self.outputs.read(row)?);
        let fused = || skipped("a fused operator has tensors other than A, B, a bias and C");
        let (a, b, bias, c) = match (&inputs[..], &outputs[..]) {
            ([a, b], [c]) => (a, b, None, c),
            ([a, b, bias], [c]) => (a, b, Some(bias), c),
            ([_], _) => return Err(skipped("only one input was recorded")),
            _ => return Err(fused()),
        };
        let bias_length = bias.map(|bias| bias.bias_length().ok_or_else(fused)).transpose()?;
        let mut dtype = a.dtype()?;
        if b.dtype()? != dtype {
            return Err(skipped("A and B differ in dtype"));
        }
        let hf32 = self.hf32.and_then(|it| cell(row, it)).map(value::switch) == Some(Ok(true));
        if hf32 && dtype == Dtype::Fp32 {
            dtype = Dtype::Hf32;
        }
        let fit = tensor::fit(a.matrices()?, b.matrices()?, c.matrices()?, bias_length)
            .ok_or_else(|| skipped("the shapes fit no choice of transposes"))?;
        let mut problem = fit.problem.with_dtype(dtype);
        problem.out_dtype = c.dtype()?;
        problem.validate().map_err(|error| skipped(error.to_string()))?;

        let caveats = [
            (fit.ambiguous, AMBIGUOUS),
            ([a, b, c].iter().any(|tensor| tensor.is_nz()), NZ_AS_ND),
            (fit.padded, PADDED),
            (bias.is_some_and(|bias| bias.dtype != c.dtype), BIAS_DTYPE),
        ];
        let caveats = caveats.iter().filter(|it| it.0).map(|it| it.1).collect();
        Ok(Launch { problem, duration_us: self.duration_us(row)?, caveats })
    }

    fn duration_us(&self, row: &StringRecord) -> Result<Option<f64>, Unusable> {
        let Some(column) = self.duration else { return Ok(None) };
        let time = cell(row, column).map(|text| value::microseconds(text, self.decimal_comma));
        time.transpose().map_err(|cause| Unusable::Malformed { column, cause })
    }
}

/// The launches of one problem.
struct Launches {
    first: Place,
    count: u64,
    timed: u64,
    total_us: f64,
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
    let columns = Columns {
        op_type: table.position(&TYPE).expect("a profile's header has a type column"),
        duration: table.position(&DURATION),
        hf32: table.position(&["hf32eligible"]),
        inputs: TensorColumns::find(&table, "Input")?,
        outputs: TensorColumns::find(&table, "Output")?,
        decimal_comma: table.decimal_comma,
    };
    let mut problems: HashMap<Problem, Launches> = HashMap::new();
    let mut remarks = Remarks::default();
    let mut other_rows = 0;
    while let Some(row) = table.next_row() {
        let (place, row) = match row {
            Ok(row) => row,
            Err(issue) => {
                collector.reject(issue)?;
                continue;
            }
        };
        let op_type = cell(&row, columns.op_type).unwrap_or_default();
        let launch = if MATMUL_TYPES.iter().any(|it| it.eq_ignore_ascii_case(op_type)) {
            columns.launch(&row)
        } else if op_type.to_ascii_lowercase().contains("matmul") {
            Err(skipped(format!("{op_type} is not a plain batch matmul")))
        } else {
            other_rows += 1;
            continue;
        };
        match launch {
            Ok(launch) => {
                launch.caveats.iter().for_each(|&caveat| remarks.add(caveat.into(), &place));
                let fresh = Launches { first: place, count: 0, timed: 0, total_us: 0.0 };
                let launches = problems.entry(launch.problem).or_insert(fresh);
                launches.count += 1;
                launches.timed += u64::from(launch.duration_us.is_some());
                launches.total_us += launch.duration_us.unwrap_or(0.0);
            }
            Err(Unusable::Skipped(reason)) => remarks.add(format!("skipped: {reason}"), &place),
            Err(Unusable::Malformed { column, cause }) => {
                collector.reject(place.issue(Some(table.column_name(column)), cause))?;
            }
        }
    }

    let source = &table.place.source;
    if problems.is_empty() && collector.is_untouched() {
        let remarks: String = remarks.lines().map(|line| format!("\n{line}")).collect();
        bail!("{source} has no matmul rows that can be planned{remarks}");
    }
    let used: u64 = problems.values().map(|launches| launches.count).sum();
    if used > 0 {
        collector.warn(format!(
            "{source}: took {} as {}, and left {} of other operators",
            counted(used as usize, "matmul row"),
            counted(problems.len(), "case"),
            counted(other_rows, "row"),
        ));
    }
    remarks.lines().for_each(|line| collector.warn(line));

    let mut ranked: Vec<_> = problems.into_iter().collect();
    ranked.sort_by(|(_, a), (_, b)| {
        b.total_us.total_cmp(&a.total_us).then(a.first.line.cmp(&b.first.line))
    });
    ranked.into_iter().try_for_each(|(problem, launches)| {
        // The profiler counts in nanoseconds; more digits would be noise.
        let mean_us = (launches.total_us / launches.timed as f64 * 1e3).round() / 1e3;
        collector.add_case(Case {
            name: String::new(),
            count: launches.count,
            measured_us: (launches.timed > 0).then_some(mean_us),
            ..Case::new(problem, launches.first)
        })
    })
}

//! From rows of text cells to cases.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use anyhow::{Result, bail};
use cubesmith_verify::{Batch, Dtype, Problem, ProblemError};

use super::{BadCatalog, Catalog, Issue, Place, Reader, column, value};
use crate::catalog::LimitExceeded;
use crate::plan::Pins;

/// One row of a catalog.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub name: String,
    pub problem: Problem,
    pub pins: Pins,
    /// Calls per run.
    pub count: u64,
    /// The mean time of a call, where a profile gives it.
    pub measured_us: Option<f64>,
    /// The non-empty cells of [`Reader::extra_columns`]. Those named `_us` are plain numbers.
    pub extra: BTreeMap<&'static str, String>,
    pub place: Place,
}

impl Case {
    /// An unpinned case, named after its shape.
    pub fn new(problem: Problem, place: Place) -> Self {
        Self {
            name: default_name(&problem),
            problem,
            pins: Pins::default(),
            count: 1,
            measured_us: None,
            extra: BTreeMap::new(),
            place,
        }
    }
}

/// A name that tells the problem from every other, such as `b32_m64_n64_k512_bf16_tb`.
fn default_name(problem: &Problem) -> String {
    let Problem { m, n, k, batch_a, batch_b, dtype, out_dtype, .. } = *problem;
    let mut name = match batch_a == batch_b {
        true if batch_a == Batch::default() => String::new(),
        true => format!("b{batch_a}_"),
        false => format!("ba{batch_a}_bb{batch_b}_"),
    };
    let _ = write!(name, "m{m}_n{n}_k{k}_{dtype}");
    if out_dtype != dtype.stored() {
        let _ = write!(name, "_{out_dtype}");
    }
    let marks = [(problem.trans_a, "_ta"), (problem.trans_b, "_tb"), (problem.bias, "_bias")];
    name.extend(marks.iter().filter(|mark| mark.0).map(|mark| mark.1));
    name
}

/// A trimmed, non-empty value under its column's canonical name.
pub(super) struct Cell<'a> {
    pub column: &'static str,
    pub text: &'a str,
    /// Set where a case spans lines.
    pub line: Option<usize>,
}

pub(super) struct Row<'a> {
    pub place: Place,
    pub cells: Vec<Cell<'a>>,
    /// Whether a lone comma in a number is its decimal mark.
    pub decimal_comma: bool,
}

/// Reads the cells of one row and keeps every fault.
struct RowParser<'a> {
    row: &'a Row<'a>,
    issues: Vec<Issue>,
}

impl<'a> RowParser<'a> {
    fn cell(&self, column: &str) -> Option<&'a Cell<'a>> {
        self.row.cells.iter().find(|cell| cell.column == column)
    }

    fn fault(&mut self, column: Option<&str>, cause: impl ToString) {
        let line = column.and_then(|column| self.cell(column)?.line);
        let place = line.map_or_else(|| self.row.place.clone(), |line| self.row.place.at(line));
        self.issues.push(place.issue(column, cause.to_string()));
    }

    fn optional<T, E: ToString>(
        &mut self,
        column: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Option<T> {
        parse(self.cell(column)?.text).map_err(|cause| self.fault(Some(column), cause)).ok()
    }

    /// Microseconds, unless the cell says that nothing was measured.
    fn time(&mut self, column: &str) -> Option<f64> {
        self.cell(column).filter(|cell| !value::is_missing(cell.text))?;
        let decimal_comma = self.row.decimal_comma;
        self.optional(column, |text| value::microseconds(text, decimal_comma))
    }

    fn size(&mut self, column: &str) -> u64 {
        if self.cell(column).is_none() {
            self.fault(Some(column), "a value is required");
        }
        self.optional(column, value::whole).unwrap_or(0)
    }

    fn problem(&mut self) -> Problem {
        let dtype = |text: &str| value::plain(text).parse::<Dtype>();
        let mut problem = Problem::new(self.size("m"), self.size("n"), self.size("k"))
            .with_dtype(self.optional("dtype", dtype).unwrap_or_default());
        if let Some(out_dtype) = self.optional("out_dtype", dtype) {
            problem.out_dtype = out_dtype.stored();
        }
        let both = self.optional("batch", value::batch);
        problem.batch_a = self.optional("batch_a", value::batch).or(both).unwrap_or_default();
        problem.batch_b = self.optional("batch_b", value::batch).or(both).unwrap_or_default();
        problem.trans_a = self.optional("trans_a", value::switch).unwrap_or(false);
        problem.trans_b = self.optional("trans_b", value::switch).unwrap_or(false);
        problem.bias = self.optional("bias", value::switch).unwrap_or(false);
        // Checking a problem made of stand-ins for bad cells would only add false faults.
        if self.issues.is_empty()
            && let Err(error) = problem.validate()
        {
            let column = match &error {
                ProblemError::NoBroadcast(..) => Some("batch_b"),
                ProblemError::OutputDtype { .. } => Some("out_dtype"),
                ProblemError::ExtentTooLarge { name, .. } => self.cell(name).map(|it| it.column),
                _ => None,
            };
            self.fault(column, error);
        }
        problem
    }

    fn case(&mut self, extra_columns: &[&'static str]) -> Case {
        let mut case = Case::new(self.problem(), self.row.place.clone());
        case.name = self.cell("name").map(|cell| value::name(cell.text)).unwrap_or_default();
        case.count = self.optional("count", value::whole).unwrap_or(1);
        case.measured_us = self.time("measured_us");
        for key in Pins::KEYS.iter() {
            self.optional(key, |text| case.pins.set(key, &value::pin(text)));
        }
        for &column in extra_columns {
            let text = match column.ends_with("_us") {
                true => self.time(column).map(|us| us.to_string()),
                false => self.cell(column).map(|cell| cell.text.to_owned()),
            };
            case.extra.extend(text.map(|text| (column, text)));
        }
        case
    }
}

/// The cases, faults and warnings of every input so far. A case's name is empty until `finish` if
/// the input gave none.
pub(super) struct Collector<'a> {
    reader: &'a Reader,
    shared_pins: Vec<(&'static str, String)>,
    cases: Vec<Case>,
    issues: Vec<Issue>,
    warnings: Vec<String>,
    names: HashMap<String, Place>,
    unknown_columns: HashSet<String>,
    rows: usize,
}

impl<'a> Collector<'a> {
    pub fn new(reader: &'a Reader) -> Result<Self> {
        Ok(Self {
            reader,
            shared_pins: reader.pins.iter().map(|pin| shared_pin(pin)).collect::<Result<_>>()?,
            cases: Vec::new(),
            issues: Vec::new(),
            warnings: Vec::new(),
            names: HashMap::new(),
            unknown_columns: HashSet::new(),
            rows: 0,
        })
    }

    pub fn is_untouched(&self) -> bool {
        self.rows == 0 && self.issues.is_empty()
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// Notes a row that cannot be read at all.
    pub fn reject(&mut self, issue: Issue) -> Result<()> {
        self.issues.push(issue);
        self.count_row()
    }

    /// The canonical name of a column. An unknown one is warned about once.
    pub fn column(&mut self, name: &str, place: &Place) -> Option<&'static str> {
        let column = column::canonical(name, self.reader.extra_columns);
        if column.is_none() && self.unknown_columns.insert(name.to_owned()) {
            let nearest = column::nearest_known(name, self.reader.extra_columns);
            self.warn(format!(
                "{place}: ignoring unknown column `{name}`; the nearest known one is `{nearest}`"
            ));
        }
        column
    }

    pub fn add_row(&mut self, row: &Row) -> Result<()> {
        let mut parser = RowParser { row, issues: Vec::new() };
        for (index, cell) in row.cells.iter().enumerate() {
            let mut earlier = row.cells[..index].iter();
            if let Some(twin) = earlier.find(|it| it.column == cell.column && it.text != cell.text)
            {
                let cause = format!("is given twice, as `{}` and `{}`", twin.text, cell.text);
                parser.fault(Some(cell.column), cause);
            }
        }
        let case = parser.case(self.reader.extra_columns);
        if let Some(first) = self.names.get(&case.name) {
            parser.fault(Some("name"), format!("`{}` is already used at {first}", case.name));
        } else if !case.name.is_empty() {
            self.names.insert(case.name.clone(), row.place.clone());
        }
        self.issues.append(&mut parser.issues);
        self.add_case(case)
    }

    pub fn add_case(&mut self, mut case: Case) -> Result<()> {
        for (key, text) in &self.shared_pins {
            if let Err(cause) = case.pins.set(key, text) {
                self.issues.push(case.place.issue(Some(key), cause));
            }
        }
        self.cases.push(case);
        self.count_row()
    }

    fn count_row(&mut self) -> Result<()> {
        self.rows += 1;
        if self.rows > self.reader.max_rows {
            let limit = self.reader.max_rows as u64;
            bail!(LimitExceeded { what: "catalog rows", limit, flag: "--max-rows" });
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Catalog> {
        if !self.issues.is_empty() {
            bail!(BadCatalog { issues: self.issues, warnings: self.warnings });
        }
        let mut uses: HashMap<String, usize> = HashMap::new();
        for case in self.cases.iter_mut().filter(|case| case.name.is_empty()) {
            let stem = default_name(&case.problem);
            let used = uses.entry(stem.clone()).or_default();
            while case.name.is_empty() || self.names.contains_key(&case.name) {
                *used += 1;
                case.name = if *used == 1 { stem.clone() } else { format!("{stem}_{used}") };
            }
        }
        Ok(Catalog { cases: self.cases, warnings: self.warnings })
    }
}

fn shared_pin(argument: &str) -> Result<(&'static str, String)> {
    let Some((name, text)) = argument.split_once('=') else {
        bail!("--pin {argument}: write a pin as KEY=VALUE, such as grid_k=1");
    };
    let Some(key) = column::canonical(name, &[]).filter(|key| Pins::KEYS.contains(key)) else {
        bail!("--pin {argument}: `{name}` is not a pin; the pins are {}", Pins::KEYS.join(", "));
    };
    let text = value::pin(text.trim());
    if let Err(cause) = Pins::default().set(key, &text) {
        bail!("--pin {argument}: {cause}");
    }
    Ok((key, text))
}

//! From one row of text cells to a case, with every fault that the row has.

use std::fmt::Display;

use cubesmith_verify::problem::MAX_AXES;
use cubesmith_verify::{Problem, ProblemError};

use super::case::Case;
use super::column::{COLUMNS, Draft, REQUIRED};
use super::heading::Heading;
use super::issue::{Issue, Place};
use super::{range, routing, value};

/// A trimmed, non-empty value.
pub(super) struct Cell<'a> {
    /// The column's name as the user wrote it.
    pub label: &'a str,
    pub heading: Heading,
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

impl Row<'_> {
    /// The case means nothing unless there are no faults. Its name is empty if the row gives none.
    pub fn case(&self) -> (Case, Vec<Issue>) {
        let (draft, mut issues) = self.draft();
        let mut problem = draft.problem();
        // Checking a problem made of stand-ins for bad cells would only add false faults.
        if issues.is_empty() {
            issues = self.check(&problem, draft.group_rows.as_deref());
        }
        if let Some(m_from) = draft.m_from.filter(|_| issues.is_empty()) {
            issues.extend(range::check(&problem, m_from).err().map(|cause| self.issue("m", cause)));
        }
        problem = if issues.is_empty() { problem.canonical() } else { Problem::new(0, 0, 0) };
        let Draft { name, count, m_from, group_rows, .. } = draft;
        let mut case =
            Case { name, count, m_from, group_rows, ..Case::new(problem, self.place.clone()) };
        for (at, cell) in self.cells.iter().enumerate() {
            let mut earlier = self.cells[..at].iter();
            let twin =
                earlier.find(|it| it.text != cell.text && are_twins(it.heading, cell.heading));
            let read = match twin {
                Some(twin) => Err(given_twice(twin, cell)),
                None => self.read_beside_problem(cell, &mut case),
            };
            issues.extend(read.err().map(|cause| self.issue_at(cell, cause)));
        }
        (case, issues)
    }

    /// A fault in the column that the docs call `column`.
    pub fn issue(&self, column: &str, cause: impl Display) -> Issue {
        match self.cell(column) {
            Some(cell) => self.issue_at(cell, cause),
            None => self.place.issue(Some(column), cause),
        }
    }

    fn cell(&self, column: &str) -> Option<&Cell<'_>> {
        self.cells.iter().find(|cell| cell.heading.is(column))
    }

    fn issue_at(&self, cell: &Cell, cause: impl Display) -> Issue {
        let place = cell.line.map_or_else(|| self.place.clone(), |line| self.place.at(line));
        place.issue(Some(cell.label), cause)
    }

    fn draft(&self) -> (Draft, Vec<Issue>) {
        let (mut draft, mut issues) = (Draft::default(), Vec::new());
        let mut read: Vec<(&Cell, usize)> = Vec::new();
        for (at, column) in COLUMNS.iter().enumerate() {
            if REQUIRED.contains(&column.name) && self.cell(column.name).is_none() {
                issues.push(self.issue(column.name, "a value is required"));
            }
            let is_here = |cell: &&Cell| matches!(cell.heading, Heading::Column(it) if it == at);
            for cell in self.cells.iter().filter(is_here) {
                match (column.read)(&mut draft, cell.text) {
                    Ok(()) => read.push((cell, at)),
                    Err(cause) => issues.push(self.issue_at(cell, cause)),
                }
            }
        }
        // Two names may set one field. A cell that would change it back was contradicted.
        let undoes = |draft: &Draft, &(cell, at): &(&Cell, usize)| {
            let mut again = draft.clone();
            ((COLUMNS[at].read)(&mut again, cell.text).is_ok() && again != *draft).then_some(again)
        };
        for (position, first) in read.iter().enumerate() {
            if let Some(undone) = undoes(&draft, first)
                && let Some(second) =
                    read[position + 1..].iter().find(|it| undoes(&undone, it).is_some())
            {
                issues.push(self.issue_at(first.0, given_twice(first.0, second.0)));
                break;
            }
        }
        (draft, issues)
    }

    /// Why cubesmith lacks the form that this row describes, if its cells are sound and it does.
    pub fn lacking_form(&self) -> Option<ProblemError> {
        let (draft, issues) = self.draft();
        let error = draft.problem().validate().err().filter(|_| issues.is_empty())?;
        matches!(error, ProblemError::Form { .. }).then_some(error)
    }

    fn check(&self, problem: &Problem, group_rows: Option<&[u64]>) -> Vec<Issue> {
        if let Err(error) = problem.validate() {
            let column = match &error {
                ProblemError::NoBroadcast(..) => Some("batch_b"),
                ProblemError::OutputDtype { .. } => Some("out_dtype"),
                ProblemError::ExtentTooLarge { name, .. } => self.cell(name).and(Some(*name)),
                ProblemError::Form { field, .. } => Some(*field),
                _ => None,
            };
            let unplaced = || self.place.issue(None, &error);
            return vec![column.map_or_else(unplaced, |column| self.issue(column, &error))];
        }
        let routing = group_rows.and_then(|rows| routing::check(problem, rows).err());
        let foreign = self.cells.iter().filter_map(|cell| match cell.heading {
            Heading::Foreign(foreign) => {
                foreign.check(problem, cell.text).err().map(|cause| self.issue_at(cell, cause))
            }
            Heading::Types(column) => {
                column.check(problem, cell.text).err().map(|cause| self.issue_at(cell, cause))
            }
            _ => None,
        });
        let routing = routing.map(|cause| self.issue("group_rows", cause));
        routing.into_iter().chain(self.surplus_strides(problem)).chain(foreign).collect()
    }

    /// A stride without an axis is a slip, such as `0x4000` meant as hexadecimal. All four
    /// axes, with zeros for those that the batch lacks, are the C API's spelling and no slip.
    fn surplus_strides(&self, problem: &Problem) -> impl Iterator<Item = Issue> {
        let tensors = [
            ("stride_a", problem.stride_a, problem.a().batch),
            ("stride_b", problem.stride_b, problem.b().batch),
            ("stride_c", problem.stride_c, problem.c().batch),
        ];
        tensors.into_iter().filter_map(|(column, strides, batch)| {
            let strides = strides?;
            let surplus =
                &strides.axes()[..strides.axes().len().saturating_sub(batch.axes().len())];
            let is_padded = strides.axes().len() == MAX_AXES && surplus.iter().all(|&it| it == 0);
            if surplus.is_empty() || is_padded {
                return None;
            }
            let cause = format!(
                "`{strides}` is {} strides, more than the batch {batch} has axes; write one for \
                 each axis, in decimal",
                strides.axes().len()
            );
            Some(self.issue(column, cause))
        })
    }

    /// Whether the row gives the type of a bias, and does not say whether there is one.
    pub fn has_stray_bias_dtype(&self) -> bool {
        self.cell("bias_dtype").is_some() && self.cell("bias").is_none() && {
            let problem = self.draft().0.problem();
            problem.bias_dtype.is_some() && !problem.bias
        }
    }

    /// A stride that steps to no other matrix, and is too short to. CUTLASS calls a pitch so.
    pub fn stride_meant_as_pitch(&self) -> Option<(&'static str, &'static str)> {
        const NAMES: [(&str, &str); 3] =
            [("stride_a", "lda"), ("stride_b", "ldb"), ("stride_c", "ldc")];
        NAMES.iter().find_map(|(stride, _)| self.cell(stride))?;
        let problem = Some(self.draft().0.problem()).filter(|it| it.validate().is_ok())?;
        let tensors = [
            (problem.stride_a, problem.a()),
            (problem.stride_b, problem.b()),
            (problem.stride_c, problem.c()),
        ];
        let is_stray = tensors.map(|(strides, tensor)| {
            let is_short = |&stride: &u64| stride > 0 && stride < tensor.rows * tensor.columns;
            problem.batch().count() == 1
                && tensor.batch.count() == 1
                && strides.is_some_and(|it| it.axes().iter().any(is_short))
        });
        NAMES.into_iter().zip(is_stray).find_map(|(names, is_stray)| is_stray.then_some(names))
    }

    fn read_beside_problem(&self, cell: &Cell, case: &mut Case) -> Result<(), String> {
        let time = || {
            let measured = Some(cell.text).filter(|text| !value::is_missing(text));
            measured.map(|text| value::microseconds(text, self.decimal_comma)).transpose()
        };
        match cell.heading {
            Heading::MeasuredTime => case.measured_us = time()?,
            Heading::Pin(key) => {
                case.pins.set(key, &value::pin(cell.text)).map_err(|error| error.to_string())?;
            }
            Heading::Extra(_) if case.m_from.is_some() => {
                return Err("belongs to one size, but m is a range".into());
            }
            Heading::Extra(column) if column.ends_with("_us") => {
                case.extra.extend(time()?.map(|us| (column, us.to_string())));
            }
            Heading::Extra(column) => case.extra.extend([(column, cell.text.to_owned())]),
            Heading::Column(_) | Heading::Foreign(_) | Heading::Types(_) | Heading::Ignored => {}
        }
        Ok(())
    }
}

/// Whether two headings are the same one, of those that the draft does not hold.
fn are_twins(first: Heading, second: Heading) -> bool {
    match (first, second) {
        (Heading::Pin(a), Heading::Pin(b)) | (Heading::Extra(a), Heading::Extra(b)) => a == b,
        (Heading::MeasuredTime, Heading::MeasuredTime) => true,
        _ => false,
    }
}

fn given_twice(first: &Cell, second: &Cell) -> String {
    format!(
        "is given twice, as `{}` and `{}` (columns `{}` and `{}`)",
        first.text, second.text, first.label, second.label
    )
}

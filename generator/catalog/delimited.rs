//! CSV and TSV as spreadsheets save them: any usual separator, with a title above the header and
//! empty rows or totals below it.

use anyhow::{Result, bail};
use csv::StringRecord;

use super::collector::Collector;
use super::column::REQUIRED;
use super::heading::Heading;
use super::issue::{Issue, Place};
use super::row::{Cell, Row};
use super::spelling::fold;
use super::value;
use crate::text::formula::unescape_formula;

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
/// How many rows may stand above the header.
const MAX_TITLE_ROWS: usize = 50;
const TOTAL_LABELS: [&str; 6] = ["total", "totals", "sum", "grandtotal", "合计", "总计"];

/// The records of a text, each with the line on which it starts.
struct Records<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    offset: usize,
    line: usize,
}

struct Record {
    cells: StringRecord,
    line: usize,
    /// A quote opens and never closes, so the record has swallowed the rest of the file.
    unclosed: bool,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        Self { text, reader: builder.from_reader(text.as_bytes()), offset: 0, line: 1 }
    }
}

impl Iterator for Records<'_> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        let mut cells = StringRecord::new();
        // Reading valid text from memory, with rows of any length, cannot fail.
        if !self.reader.read_record(&mut cells).ok()? {
            return None;
        }
        let end = self.reader.position().byte() as usize;
        let raw = &self.text[self.offset..end];
        let body = raw.trim_start_matches('\n');
        let line = self.line + raw.len() - body.len();
        (self.offset, self.line) = (end, line + body.matches('\n').count());
        let unclosed = end == self.text.len()
            && body.matches('"').count() % 2 == 1
            && cells.iter().next_back().is_some_and(|cell| cell.contains('\n'));
        Some(Record { cells, line, unclosed })
    }
}

/// A header and the rows below it.
pub(super) struct Table<'a> {
    /// The header's line.
    pub place: Place,
    pub decimal_comma: bool,
    header: StringRecord,
    folded_header: Vec<String>,
    is_other_header: fn(&[String]) -> bool,
    records: Records<'a>,
}

impl<'a> Table<'a> {
    /// Finds the separator and the row that make a header: a catalog's, or one whose folded names
    /// `is_other_header` accepts.
    pub fn find(
        source: &str,
        text: &'a str,
        is_other_header: fn(&[String]) -> bool,
    ) -> Result<Self> {
        let file = Place::new(source);
        let mut closest: Option<(usize, Vec<&str>)> = None;
        for separator in SEPARATORS {
            let mut records = Records::new(text, separator);
            for _ in 0..=MAX_TITLE_ROWS {
                let Some(Record { cells: header, line, .. }) = records.next() else { break };
                let folded_header: Vec<String> = header.iter().map(fold).collect();
                // NumPy writes its header as a comment, so one counts unless a header follows.
                if is_comment(&header[0]) && starts_with_header(&text[records.offset..]) {
                    continue;
                }
                let missing = missing_sizes(&folded_header);
                if missing.is_empty() || is_other_header(&folded_header) {
                    let (place, decimal_comma) = (file.at(line), separator != b',');
                    return Ok(Self {
                        place,
                        decimal_comma,
                        header,
                        folded_header,
                        is_other_header,
                        records,
                    });
                }
                if folded_header.iter().any(|name| name == "subblockid") {
                    bail!(
                        "{source} is an `msprof op` table, which has no shapes; use \
                         op_summary_*.csv or kernel_details.csv"
                    );
                }
                if missing.len() < closest.as_ref().map_or(REQUIRED.len(), |it| it.1.len()) {
                    closest = Some((line, missing));
                }
            }
        }
        match closest {
            Some((line, missing)) => {
                bail!("{source}:{line}: the header has no column `{}`", missing.join("` or `"))
            }
            None => bail!(
                "{source}:1: found no header row; a catalog needs the columns m, n and k, parted \
                 by commas, semicolons or tabs"
            ),
        }
    }

    pub fn has_sizes(&self) -> bool {
        missing_sizes(&self.folded_header).is_empty()
    }

    /// The index of the column that has one of these folded names.
    pub fn position(&self, names: &[&str]) -> Option<usize> {
        self.folded_header.iter().position(|name| names.contains(&name.as_str()))
    }

    pub fn column_name(&self, index: usize) -> &str {
        self.header[index].trim()
    }

    /// A column whose folded name has this in it.
    pub fn name_like(&self, part: &str) -> Option<&str> {
        let found = self.folded_header.iter().position(|name| name.contains(part));
        found.map(|index| self.column_name(index))
    }

    /// Profiles that are joined end to end may each have other columns.
    fn takes_as_header(&mut self, cells: &StringRecord, line: usize) -> bool {
        // Folding is too slow for every row.
        if cells.iter().any(|cell| cell.starts_with(|it: char| it.is_ascii_digit())) {
            return false;
        }
        let folded = Vec::from_iter(cells.iter().map(fold));
        let is_header = (self.is_other_header)(&folded) && !self.has_sizes();
        if is_header {
            (self.header, self.folded_header) = (cells.clone(), folded);
            self.place = self.place.at(line);
        }
        is_header
    }

    /// The next row that holds data. It is read by the header at `place`, which may have moved.
    pub fn next_row(&mut self) -> Option<Result<(Place, StringRecord), Issue>> {
        loop {
            let Record { mut cells, line, unclosed } = self.records.next()?;
            // Files joined end to end repeat their header.
            // Text pasted from Markdown ends in a fence.
            if cells == self.header || cells.len() == 1 && cells[0].trim() == "```" {
                continue;
            }
            if self.takes_as_header(&cells, line) {
                continue;
            }
            cells.trim();
            let filled = cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
            let Some((last, _)) = filled.last() else { continue };
            let place = self.place.at(line);
            return Some(if unclosed {
                Err(place.issue(None, "a quote opens here and never closes"))
            } else if last >= self.header.len() {
                let (cells, columns) = (last + 1, self.header.len());
                let cause = format!(
                    "the row has {cells} cells and the header {columns}; put quotes around a value \
                     that holds the separator"
                );
                Err(place.issue(None, cause))
            } else {
                Ok((place, cells))
            });
        }
    }

    pub fn read_cases(mut self, collector: &mut Collector) -> Result<()> {
        let header = self.header.clone();
        let names = header.iter().map(str::trim);
        let columns =
            Vec::from_iter(names.map(|name| (name, collector.heading(name, &self.place))));
        let mut totals = Totals::default();
        while let Some(row) = self.next_row() {
            let (place, record) = match row {
                Ok(row) => row,
                Err(issue) => {
                    collector.reject(issue)?;
                    continue;
                }
            };
            let cells = columns.iter().zip(&record).filter(|(_, text)| !text.is_empty());
            let cells: Vec<Cell> = cells
                .map(|(&(label, heading), text)| Cell {
                    label,
                    heading,
                    text: unescape_formula(text),
                    line: None,
                })
                .collect();
            let sizes = REQUIRED.map(|name| cells.iter().find(|cell| cell.heading.is(name)));
            let sizes = sizes.map(|cell| value::whole(cell?.text).ok());
            if record[0].starts_with('#') {
                // `#1 layer` may be a name, but a `#` before any other column can only be a comment.
                let first = columns[0].1;
                if !first.is("name") && !matches!(first, Heading::Ignored) || sizes == [None; 3] {
                    continue;
                }
                collector.warn(format!(
                    "{place}: this row starts with `#` but has sizes, so it is read as a case"
                ));
            }
            if totals.are_in(&record, sizes) {
                collector.warn(format!("{place}: ignoring a row of totals"));
                continue;
            }
            totals.add(sizes);
            for (at, ((name, _), text)) in columns.iter().zip(&record).enumerate() {
                if name.is_empty() && !text.is_empty() {
                    let warning = format!("ignoring column {}, which has no name", at + 1);
                    collector.warn_once(&place, warning);
                }
            }
            collector.add_row(&Row { place, cells, decimal_comma: self.decimal_comma })?;
        }
        Ok(())
    }
}

pub(super) fn is_total_label(cell: &str) -> bool {
    TOTAL_LABELS.contains(&fold(cell).as_str())
}

/// A lone `#` heads a column of row numbers.
fn is_comment(first_cell: &str) -> bool {
    first_cell.trim().strip_prefix('#').is_some_and(|rest| !rest.is_empty())
}

/// Whether the first row that is neither empty nor a comment is a catalog's header.
fn starts_with_header(text: &str) -> bool {
    SEPARATORS.into_iter().any(|separator| {
        let mut rows = Records::new(text, separator).map(|it| it.cells).take(MAX_TITLE_ROWS);
        let first = rows.find(|row| !is_comment(&row[0]) && !fold(row.as_slice()).is_empty());
        first.is_some_and(|row| missing_sizes(&Vec::from_iter(row.iter().map(fold))).is_empty())
    })
}

fn missing_sizes(header: &[String]) -> Vec<&'static str> {
    let headings = Vec::from_iter(header.iter().filter_map(|name| Heading::known(name, &[])));
    REQUIRED.into_iter().filter(|size| !headings.iter().any(|it| it.is(size))).collect()
}

/// The sums of m, n and k so far, by which a spreadsheet's row of totals is told from a case that
/// is merely named `total`.
#[derive(Default)]
struct Totals {
    rows: usize,
    sums: [u64; 3],
}

impl Totals {
    fn add(&mut self, sizes: [Option<u64>; 3]) {
        self.rows += 1;
        for (sum, size) in self.sums.iter_mut().zip(sizes) {
            *sum = sum.saturating_add(size.unwrap_or(0));
        }
    }

    fn are_in(&self, record: &StringRecord, sizes: [Option<u64>; 3]) -> bool {
        self.rows > 1
            && sizes.iter().zip(self.sums).all(|(size, sum)| size.is_none_or(|size| size == sum))
            && record.iter().any(is_total_label)
    }
}

//! Rows of text, laid out for a terminal, a spreadsheet or a pull request. Each layout keeps the
//! cells inert in its own way.

use comfy_table::{CellAlignment, presets};

use super::formula::escape_formula;
use crate::text::printable;

pub(crate) struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = impl Into<String>>) {
        self.rows.push(row.into_iter().map(Into::into).collect());
    }

    /// Drops the columns that no row fills.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.cells(column).all(str::is_empty) {
                self.header.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |row| row.get(column)).map(String::as_str)
    }

    fn is_numeric(&self, column: usize) -> bool {
        let number =
            |cell: &str| cell.split([' ', '%']).next().is_some_and(|it| it.parse::<f64>().is_ok());
        column > 0 && self.cells(column).all(|cell| cell.is_empty() || number(cell))
    }

    /// Aligned columns, with numbers to the right.
    pub fn to_text(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(&self.header);
        table.add_rows(self.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            if self.is_numeric(index) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt() + "\n"
    }

    pub fn to_csv(&self) -> String {
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        for row in std::iter::once(&self.header).chain(&self.rows) {
            // A negative number starts as a formula does, and must stay a number.
            let is_number = |cell: &str| cell.parse::<f64>().is_ok_and(f64::is_finite);
            let cells = row.iter().map(|cell| {
                if is_number(cell) { cell.clone() } else { escape_formula(cell).into_owned() }
            });
            writer.write_record(cells).expect("writing to memory cannot fail");
        }
        let bytes = writer.into_inner().expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("the cells are text")
    }

    pub fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rule = |column| if self.is_numeric(column) { "--:" } else { "---" }.to_owned();
        let rows = self.rows.iter().map(|row| line(row.iter().map(|it| markdown(it)).collect()));
        let top = [self.header.clone(), (0..self.header.len()).map(rule).collect()];
        top.map(line).into_iter().chain(rows).collect()
    }
}

/// `text` as Markdown that shows it literally.
pub(crate) fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Table {
        let mut table = Table::new(["case", "time", "note"]);
        table.push(["注意力", "12.5", ""]);
        table.push(["=a|<b>\n", "3", ""]);
        table
    }

    #[test]
    fn text_aligns_wide_characters_and_spells_out_controls() {
        let text = sample().without_empty_columns().to_text();
        assert_eq!(text, "case      time\n注意力    12.5\n=a|<b>\\n     3\n");
    }

    #[test]
    fn csv_defuses_formulas() {
        assert_eq!(sample().to_csv(), "case,time,note\n注意力,12.5,\n\"'=a|<b>\n\",3,\n");
    }

    #[test]
    fn markdown_keeps_markup_literal() {
        assert!(sample().to_markdown().ends_with("| =a\\|&lt;b>\\\\n | 3 |  |\n"));
    }
}

//! Catalogs in TOML: one `[[case]]` table a case.

use std::borrow::Cow;

use anyhow::{Result, bail};
use cubesmith_verify::toml_cause;
use toml::de::{DeTable, DeValue};

use super::collector::Collector;
use super::heading::Heading;
use super::issue::{BadCatalog, Place};
use super::row::{Cell, Row};
use super::spelling::fold;

pub(super) fn read(source: &str, text: &str, collector: &mut Collector) -> Result<()> {
    let file = Place::new(source);
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line_of = |offset: usize| line_ends.partition_point(|&end| end < offset) + 1;

    let (document, errors) = DeTable::parse_recoverable(text);
    if !errors.is_empty() {
        let line = |error: &toml::de::Error| line_of(error.span().map_or(0, |span| span.start));
        let lines = Vec::from_iter(text.lines());
        let issue = |error| {
            let at = line(error);
            file.at(at).issue(None, toml_cause(error, lines.get(at - 1).unwrap_or(&"")))
        };
        let mut issues: Vec<_> = errors.iter().map(issue).collect();
        issues.sort_by_key(|issue| issue.place.line);
        issues.dedup_by_key(|issue| issue.place.line);
        bail!(BadCatalog { issues, warnings: Vec::new() });
    }
    for (key, value) in document.get_ref() {
        let place = file.at(line_of(key.span().start));
        let (tables, "case") = (value.get_ref(), fold(key.get_ref()).as_str()) else {
            collector
                .reject(place.issue(None, format!("`{key}` is outside any [[case]] table")))?;
            continue;
        };
        let tables = tables.as_array().map_or(std::slice::from_ref(value), |array| array);
        for table in tables {
            let place = file.at(line_of(table.span().start));
            match table.get_ref().as_table() {
                Some(table) => read_case(table, place, &line_of, collector)?,
                None => collector.reject(place.issue(None, "a case must be a [[case]] table"))?,
            }
        }
    }
    Ok(())
}

fn read_case(
    table: &DeTable,
    place: Place,
    line_of: &impl Fn(usize) -> usize,
    collector: &mut Collector,
) -> Result<()> {
    let mut values = Vec::new();
    for (key, value) in table {
        let line = line_of(key.span().start);
        let label: &str = key.get_ref();
        let heading = collector.heading(label, &place.at(line));
        if matches!(heading, Heading::Ignored) {
            continue;
        }
        let separator = if heading.is("group_rows") { " " } else { "x" };
        let Some(text) = cell_text(value.get_ref(), separator) else {
            let cause = format!("this {} is not a value for it", value.get_ref().type_str());
            return collector.reject(place.at(line).issue(Some(label), cause));
        };
        values.push((label, heading, text, line));
    }
    let cells = values
        .iter()
        .map(|(label, heading, text, line)| Cell {
            label,
            heading: *heading,
            text: text.trim(),
            line: Some(*line),
        })
        .filter(|cell| !cell.text.is_empty());
    collector.add_row(&Row { place, cells: cells.collect(), decimal_comma: false })
}

/// A value as it would stand in a CSV cell. An array's items are parted by `separator`.
fn cell_text<'a>(value: &'a DeValue, separator: &str) -> Option<Cow<'a, str>> {
    Some(match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map_or(number.as_str().into(), |number| number.to_string().into()),
        DeValue::Float(number) => number.as_str().into(),
        DeValue::Boolean(switch) => switch.to_string().into(),
        DeValue::Array(axes) => {
            let axes = axes.iter().map(|axis| cell_text(axis.get_ref(), separator));
            axes.collect::<Option<Vec<_>>>()?.join(separator).into()
        }
        DeValue::Datetime(_) | DeValue::Table(_) => return None,
    })
}

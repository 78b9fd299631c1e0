//! A catalog with its plans as pins, which reads back to the same plans.

use std::collections::HashSet;

use cubesmith_verify::Problem;
use serde_json::Value;

use super::column::{COLUMNS, DENSE_COLUMNS, RESULT_COLUMNS};
use super::planned::Planned;
use super::routing;
use crate::plan::Pins;
use crate::text::describe;
use crate::text::table::Table;

/// A problem as the cells of a catalog row, each with its column: those of a dense product, then
/// any others that are not at their defaults.
pub(crate) fn problem_cells(problem: &Problem) -> impl Iterator<Item = (&'static str, String)> {
    let batches = [problem.batch_a, problem.batch_b].map(|batch| batch.to_string());
    let sizes = [problem.m, problem.n, problem.k].map(|size| size.to_string());
    let dtypes = [problem.dtype, problem.out_dtype].map(|dtype| dtype.to_string());
    let switches =
        [problem.trans_a, problem.trans_b, problem.bias].map(|on| u8::from(on).to_string());
    let dense = batches.into_iter().chain(sizes).chain(dtypes).chain(switches);
    let extensions = problem.extensions().into_iter().map(|(field, value)| {
        let column = COLUMNS.iter().find(|column| column.name == field);
        let text = match value {
            Value::Bool(on) => u8::from(on).to_string(),
            value => describe::value(Some(&value)),
        };
        (column.expect("each field of a problem has a column").name, text)
    });
    DENSE_COLUMNS.into_iter().zip(dense).chain(extensions)
}

/// The columns that these cases need: those of a dense product, then any others that one of them sets.
fn needed_columns(cases: &[Vec<(&'static str, String)>]) -> Vec<&'static str> {
    let set: HashSet<_> = cases.iter().flatten().map(|cell| cell.0).collect();
    let others = COLUMNS.iter().map(|column| column.name);
    let others = others.filter(|name| set.contains(name) && !DENSE_COLUMNS.contains(name));
    DENSE_COLUMNS.into_iter().chain(others).collect()
}

/// No one plan is a range's, so it keeps the pins that it was given.
fn written_pins(Planned { case, plan }: &Planned) -> Pins {
    if case.m_from.is_some() { case.pins } else { plan.pins() }
}

pub(crate) fn pinned_csv(cases: &[Planned]) -> String {
    let measured = cases.iter().any(|planned| planned.case.measured_us.is_some());
    let cells = Vec::from_iter(cases.iter().map(|Planned { case, .. }| {
        let routing = case.group_rows.as_ref().map(|rows| ("group_rows", routing::text(rows)));
        let with_range = |(column, text)| match column {
            "m" => (column, describe::sizes_of_m(&case.problem, case.m_from)),
            _ => (column, text),
        };
        Vec::from_iter(problem_cells(&case.problem).map(with_range).chain(routing))
    }));
    let columns = needed_columns(&cells);
    let keys = Pins::keys_for(cases.iter().map(written_pins));
    let header = [&["name"][..], &columns, &["count"], &keys, &RESULT_COLUMNS].concat();
    let mut table = Table::new(header.into_iter().chain(measured.then_some("measured_us")));
    for (planned @ Planned { case, plan }, cells) in cases.iter().zip(cells) {
        let mut row = vec![case.name.clone()];
        let cell = |column| cells.iter().find(|cell| cell.0 == column).map(|cell| cell.1.clone());
        row.extend(columns.iter().map(|&column| cell(column).unwrap_or_default()));
        row.push(case.count.to_string());
        let pins = written_pins(planned);
        let mut pins = pins.entries().peekable();
        row.extend(keys.iter().map(|key| match pins.next_if(|pin| pin.0 == *key) {
            Some((_, text)) => text,
            None if *key == "branch" && case.m_from.is_none() => plan.branch().to_string(),
            None => String::new(),
        }));
        row.push(plan.max_workspace_bytes().to_string());
        row.extend([plan.estimate_us(), plan.bound_us()].map(|us| format!("{us:.3}")));
        row.extend(measured.then(|| case.measured_us.map(|us| us.to_string()).unwrap_or_default()));
        table.push(row);
    }
    table.to_csv()
}

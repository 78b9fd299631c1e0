//! A catalog with its plans as pins, which reads back to the same plans.

use cubesmith_verify::Problem;

use super::column::{PROBLEM_COLUMNS, RESULT_COLUMNS};
use crate::catalog::planned::Planned;
use crate::plan::Pins;
use crate::text::table::Table;

/// A problem as the cells of a catalog row, each with its column.
pub(crate) fn problem_cells(problem: &Problem) -> impl Iterator<Item = (&'static str, String)> {
    let batches = [problem.batch_a, problem.batch_b].map(|batch| batch.to_string());
    let sizes = [problem.m, problem.n, problem.k].map(|size| size.to_string());
    let dtypes = [problem.dtype, problem.out_dtype].map(|dtype| dtype.to_string());
    let switches =
        [problem.trans_a, problem.trans_b, problem.bias].map(|on| u8::from(on).to_string());
    PROBLEM_COLUMNS.into_iter().zip(batches.into_iter().chain(sizes).chain(dtypes).chain(switches))
}

pub(crate) fn pinned_csv(cases: &[Planned]) -> String {
    let measured = cases.iter().any(|planned| planned.case.measured_us.is_some());
    let header =
        [&["name"][..], &PROBLEM_COLUMNS, &["count"], Pins::KEYS, &RESULT_COLUMNS].concat();
    let mut table = Table::new(header.into_iter().chain(measured.then_some("measured_us")));
    for Planned { case, plan } in cases {
        let mut row = vec![case.name.clone()];
        row.extend(problem_cells(&case.problem).map(|(_, text)| text));
        row.push(case.count.to_string());
        let pins = plan.pins();
        let mut pins = pins.entries().peekable();
        row.extend(Pins::KEYS.iter().map(|key| match pins.next_if(|pin| pin.0 == *key) {
            Some((_, text)) => text,
            None if *key == "branch" => plan.branch().to_string(),
            None => String::new(),
        }));
        row.push(plan.workspace_bytes().to_string());
        row.extend([plan.estimate_us(), plan.bound_us()].map(|us| format!("{us:.3}")));
        row.extend(measured.then(|| case.measured_us.map(|us| us.to_string()).unwrap_or_default()));
        table.push(row);
    }
    table.to_csv()
}

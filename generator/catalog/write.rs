//! A catalog with its plans as pins, which reads back to the same plans.

use super::column::RESULT_COLUMNS;
use crate::plan::Pins;
use crate::planned::Planned;
use crate::table::Table;

const CASE_COLUMNS: [&str; 12] = [
    "name",
    "batch_a",
    "batch_b",
    "m",
    "n",
    "k",
    "dtype",
    "out_dtype",
    "trans_a",
    "trans_b",
    "bias",
    "count",
];

pub(crate) fn pinned_csv(cases: &[Planned]) -> String {
    let measured = cases.iter().any(|planned| planned.case.measured_us.is_some());
    let header = CASE_COLUMNS.iter().chain(Pins::KEYS).chain(&RESULT_COLUMNS).copied();
    let mut table = Table::new(header.chain(measured.then_some("measured_us")));
    for Planned { case, plan } in cases {
        let problem = &case.problem;
        let mut row = vec![case.name.clone()];
        row.extend([problem.batch_a, problem.batch_b].map(|batch| batch.to_string()));
        row.extend([problem.m, problem.n, problem.k].map(|size| size.to_string()));
        row.extend([problem.dtype, problem.out_dtype].map(|dtype| dtype.to_string()));
        row.extend(
            [problem.trans_a, problem.trans_b, problem.bias].map(|on| u8::from(on).to_string()),
        );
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

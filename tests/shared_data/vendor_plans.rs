//! The `vendor` policy against the decisions of the vendor's own tiling code.

use std::collections::HashMap;
use std::fs;

use serde_json::Value;

use crate::data;
use crate::support::Scratch;

/// All that the planner is told. The other columns are expected values.
const PROBLEM_COLUMNS: [&str; 10] =
    ["name", "batch_a", "batch_b", "m", "n", "k", "dtype", "trans_a", "trans_b", "bias"];

/// The vendor's columns and our fields, where the two mean the same for every strategy.
const SAME: [(&str, &str); 7] = [
    ("branch", "branch"),
    ("db_l0c", "db_l0c"),
    ("full_load", "resident"),
    ("l1_buffers", "l1_stages"),
    ("k_per_core", "slice_k"),
    ("batch_l0", "batch_l0"),
    ("l2_bypass", "l2_bypass"),
];

struct Row(HashMap<String, String>);

impl Row {
    fn number(&self, column: &str) -> Option<u64> {
        self.0[column].parse().ok()
    }

    /// Rows of the output after the fold.
    fn m(&self) -> u64 {
        let batches = self.0["batch_a"].split('x').map(|axis| axis.parse::<u64>().unwrap());
        self.number("m").unwrap() * if self.is_plain() { batches.product() } else { 1 }
    }

    fn is_plain(&self) -> bool {
        self.0["op"] == "mat_mul_v3"
    }

    /// Our fields with the values that this row calls for, in our kernels' terms.
    fn expected(&self) -> Vec<(&'static str, String)> {
        let strategy = self.0["strategy"].as_str();
        let (n, k) = (self.number("n").unwrap(), self.number("k").unwrap());
        let depth = self.number("k_per_core").unwrap_or(k);
        let clipped = |column, extent: u64| {
            let size = self.number(column).map(|size| size.min(extent).next_multiple_of(16));
            (column, size)
        };
        let mut numbers = vec![clipped("base_m", self.m()), clipped("base_n", n)];
        numbers.extend(["k_l1_a", "k_l1_b"].map(|column| clipped(column, depth)));
        // That strategy can fill all of L0A or L0B with one Mmad, where we keep two buffers.
        if strategy != "ITER_BATCH_BROADCAST_BASICAPI" {
            numbers.push(clipped("base_k", depth));
        }
        // The library's figure counts both stages.
        let stages = if strategy == "ITER_BATCH" { 2 } else { 1 };
        numbers.push(("batch_l1", self.number("batch_l1").map(|batches| batches / stages)));
        // The vendor launches idle cores beside a split K or a vector kernel.
        if self.0["k_per_core"].is_empty() && self.0["branch"] != "special" {
            numbers.push(("cores", self.number("cores")));
        }
        // Its kernel splits no tail under a batch, and ours deals a held operand's blocks singly.
        let held_blocks = match self.0["full_load"].as_str() {
            "a" => self.m().div_ceil(self.number("base_m").unwrap()),
            "b" => n.div_ceil(self.number("base_n").unwrap()),
            _ => 1,
        };
        if self.is_plain() && held_blocks == 1 {
            numbers.extend([("grid_m", self.number("tail_m")), ("grid_n", self.number("tail_n"))]);
        }
        let numbers = numbers.into_iter().filter_map(|(field, it)| Some((field, it?.to_string())));
        let words = SAME.map(|(column, field)| (field, self.0[column].clone()));
        // A split K reaches C through UB whichever way its slices leave L0C.
        let is_direct = self.0["out_path"] == "direct" || !self.0["k_per_core"].is_empty();
        let path = (!self.0["out_path"].is_empty())
            .then(|| ("out_path", if is_direct { "direct" } else { "ub" }.to_owned()));
        numbers.chain(words).chain(path).filter(|(_, value)| !value.is_empty()).collect()
    }
}

#[test]
fn the_vendor_policy_makes_the_vendors_decisions() {
    let text = fs::read_to_string(data("vendor_plans.csv")).unwrap();
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let mut rows: Vec<_> = reader.deserialize().map(|row| Row(row.unwrap())).collect();
    rows.retain(|row| row.0["origin"] == "tiling_run");
    let lines = rows.iter().map(|row| PROBLEM_COLUMNS.map(|column| row.0[column].as_str()));
    let catalog: String =
        [PROBLEM_COLUMNS].into_iter().chain(lines).map(|it| it.join(",") + "\n").collect();
    let scratch = Scratch::new();
    scratch.write("problems.csv", catalog);
    let plans = scratch.run("plan problems.csv --policy vendor --format json").exits(0).cases();
    assert!(!rows.is_empty() && plans.len() == rows.len());

    let mut differences = Vec::new();
    for (row, plan) in rows.iter().zip(&plans) {
        assert_eq!(plan["note"], Value::Null);
        for (field, expected) in row.expected() {
            if plan[field].to_string().trim_matches('"') != expected {
                differences
                    .push(format!("{}: {field} is {}, not {expected}", plan["name"], plan[field]));
            }
        }
    }
    assert!(differences.is_empty(), "of {} rows:\n{}", rows.len(), differences.join("\n"));
}

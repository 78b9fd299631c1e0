//! Every quantised and grouped shape, and every serving profile's row, is planned as what it says. The shapes pass.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::catalogs::assert_all_pass;
use crate::data;
use crate::support::{Scratch, number};

/// A field of a case as a catalog writes it.
fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(on) => u8::from(*on).to_string(),
        Value::Array(counts) => Vec::from_iter(counts.iter().map(cell)).join(" "),
        other => other.to_string(),
    }
}

fn assert_every_row_is_planned(file: &str) {
    let run = Scratch::new().run_with("plan --format json", [data(file)]).exits(0);
    assert_eq!(run.stderr, "");
    let mut reader = csv::Reader::from_path(data(file)).unwrap();
    let rows: Vec<BTreeMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    let cases = run.cases();
    assert_eq!(cases.len(), rows.len());
    for (row, case) in rows.iter().zip(&cases) {
        for (column, text) in row.iter().filter(|it| it.0 != "source" && !it.1.is_empty()) {
            assert_eq!(&cell(&case[column]), text, "{column} of {}", row["name"]);
        }
        assert!(number(case, "estimate_us") >= number(case, "bound_us"), "{case}");
    }
}

#[test]
fn every_quantised_shape_is_planned() {
    assert_every_row_is_planned("quant_shapes.csv");
}

#[test]
fn every_grouped_shape_is_planned() {
    assert_every_row_is_planned("grouped_shapes.csv");
}

#[test]
fn every_quantised_and_grouped_shape_passes() {
    for file in ["quant_shapes.csv", "grouped_shapes.csv"] {
        assert_all_pass(&fs::read_to_string(data(file)).unwrap(), "--policy best");
    }
}

#[test]
fn every_serving_form_is_taken_but_the_one_that_communicates() {
    let path = data("profiles/made_up_serving_forms.csv");
    let run = Scratch::new().run_with("plan --format json", [path]).exits(0).says("even routing");
    let keys = ["dtype_b", "out_dtype", "format_b", "scale_a", "trans_b", "groups", "lda", "ldc"];
    let form = |case: &Value| keys.map(|key| cell(&case[key])).join(" ");
    assert_eq!(
        Vec::from_iter(run.cases().iter().map(form)),
        [
            "int8 bf16 nz token 0 null 1536 896",
            "int8 int32 nz none 0 null 1536 384",
            "fp8_e4m3 bf16 nz mx 0 null 1280 640",
            "fp4_e2m1 bf16 nz mx 1 null 1280 768",
            "bf16 bf16 nd none 0 6 512 384",
            "int8 bf16 nz token 0 6 512 640",
            "fp8_e4m3 bf16 nz mx 0 1 1280 896",
            "fp4_e2m1 bf16 nz mx 1 5 768 640",
            "int8 int8 nz token 0 6 512 384",
            "bf16 bf16 nd none 0 null 512 1024",
            "bf16 bf16 nd none 0 null 1024 4096",
        ]
    );
    let profile = &run.json()["profile"];
    let times = ["total_us", "matmul_us", "taken_us"].map(|key| number(profile, key));
    assert_eq!(times, [130.0, 120.0, 110.0]);
    assert_eq!(profile["skipped"][0]["type"], "MatmulReduceScatterV2");
}

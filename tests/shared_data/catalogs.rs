//! Every shape passes under every policy. Set `CUBESMITH_ALL_SHAPES=1` for all of the vendor's
//! shapes in place of a sample.

use std::fs;

use serde_json::Value;

use crate::data;
use crate::support::Scratch;

const MAX_NUMERICS_FLOP: f64 = 2e10;
const MAX_NUMERICS_BYTES: u64 = 1_000_000_000;
/// A grouped case also runs on other routings.
const RUNS_WITH_GROUPS: u64 = 8;
const VENDOR_SAMPLE: usize = 40;

fn wants_numerics(case: &Value) -> bool {
    let problem: cubesmith::Problem = serde_json::from_value(case.clone()).unwrap();
    let bytes = problem.a_bytes() + problem.b_bytes() + problem.c_bytes();
    let runs = if problem.groups.is_some() { RUNS_WITH_GROUPS } else { 1 };
    problem.flop() <= MAX_NUMERICS_FLOP && runs * bytes <= MAX_NUMERICS_BYTES
}

/// Generates a catalog and verifies each case once: with numerics if it is small enough.
pub fn assert_all_pass(catalog: &str, flags: &str) {
    let scratch = Scratch::new();
    scratch.write("catalog.csv", catalog);
    let planned = scratch
        .run(&format!("generate catalog.csv --out out --format json {flags}"))
        .exits(0)
        .cases();
    for (numerics, mode) in [(true, ""), (false, "--timing-only")] {
        let cases = planned.iter().filter(|case| wants_numerics(case) == numerics);
        let names: Vec<_> =
            cases.map(|case| format!("--case={}", case["name"].as_str().unwrap())).collect();
        if names.is_empty() {
            continue;
        }
        let run = scratch.run_with(&format!("verify out --format json {mode}"), &names);
        let verdicts = run.cases();
        assert_eq!(verdicts.len(), names.len());
        let sound = |case: &&Value| {
            case["findings"] == serde_json::json!([])
                && case["status"] == "pass"
                && (case["numerics"] == true || !numerics)
                && case["time_us"].as_f64() >= case["bound_us"].as_f64()
        };
        let unsound: Vec<_> =
            verdicts.iter().filter(|case| !sound(case)).map(Value::to_string).collect();
        assert!(unsound.is_empty(), "{flags}:\n{}", unsound.join("\n"));
    }
}

/// The rows of all three files as one catalog, so that they share a bundle's compile time.
fn shapes() -> String {
    let [model, edge, vendor] = ["model", "edge", "vendor"]
        .map(|set| fs::read_to_string(data(&format!("{set}_shapes.csv"))).unwrap());
    let mut sample: Vec<&str> = vendor.lines().skip(1).collect();
    if std::env::var_os("CUBESMITH_ALL_SHAPES").is_none() {
        fastrand::Rng::with_seed(950).shuffle(&mut sample);
        sample.truncate(VENDOR_SAMPLE);
    }
    assert!([&edge, &vendor].iter().all(|file| file.lines().next() == model.lines().next()));
    model
        .lines()
        .chain(edge.lines().skip(1))
        .chain(sample)
        .map(|line| format!("{line}\n"))
        .collect()
}

#[test]
fn every_shape_passes_under_best() {
    assert_all_pass(&shapes(), "--policy best");
}

#[test]
fn every_shape_passes_under_analysis() {
    assert_all_pass(&shapes(), "--policy analysis");
}

#[test]
fn every_shape_passes_under_vendor() {
    assert_all_pass(&shapes(), "--policy vendor");
}

/// The default policy takes every shape, and the others the edge shapes.
#[test]
fn every_shape_passes_through_the_matmul_api() {
    assert_all_pass(&shapes(), "--api matmul");
    let edges = fs::read_to_string(data("edge_shapes.csv")).unwrap();
    for policy in ["analysis", "vendor"] {
        assert_all_pass(&edges, &format!("--api matmul --policy {policy}"));
    }
}

//! The built-in chip against published device times, held to the limits in docs/timing.md. The
//! costliest rows are left to the command there.

use std::fs;

use serde_json::Value;

use crate::data;
use crate::support::{Scratch, number};

fn compare(is_wanted: impl Fn(&[&str]) -> bool) -> Vec<Value> {
    compare_in("measured_timings.csv", is_wanted)
}

/// Measured and modelled times of the rows that `is_wanted` takes by their cells.
fn compare_in(file: &str, is_wanted: impl Fn(&[&str]) -> bool) -> Vec<Value> {
    let text = fs::read_to_string(data(file)).unwrap();
    let (header, rows) = text.split_once('\n').unwrap();
    assert!(header.starts_with("name,batch_a,batch_b,m,n,k,"));
    let rows =
        Vec::from_iter(rows.lines().filter(|row| is_wanted(&Vec::from_iter(row.split(',')))));
    let scratch = Scratch::new();
    let route = |row: &str| if row.starts_with("ubroute_") { "ub" } else { "" };
    let routed = String::from_iter(rows.iter().map(|row| format!("{row},{}\n", route(row))));
    scratch.write("rows.csv", format!("{header},out_path\n{routed}"));
    let cases = scratch.run("calibrate rows.csv --compare --format json").exits(0).cases();
    assert_eq!(cases.len(), rows.len());
    cases
}

#[track_caller]
fn assert_within(rows: &[Value], median: f64, worst: f64) {
    let error = |row| (number(row, "held_out_us") / number(row, "measured_us") - 1.0).abs();
    let mut errors = Vec::from_iter(rows.iter().map(error));
    errors.sort_by(f64::total_cmp);
    assert!(errors.len() >= 7, "{errors:?}");
    assert!(errors[errors.len() / 2] < median && errors[errors.len() - 1] < worst, "{errors:?}");
}

#[test]
fn the_devkit_series_matches_in_time_in_busy_times_and_step_by_step() {
    let rows = compare(|cells| cells[0].starts_with("devkit_") && cells[0] != "devkit_case0");
    assert_within(&rows, 0.03, 0.1);
    let row = |name: &str| rows.iter().find(|it| it["name"] == format!("devkit_{name}")).unwrap();
    for it in &rows {
        // The library chose that row's L1 depth and did not publish it, so its loads are not ours.
        let pipes = if it == row("case4") { 2 } else { 3 };
        for key in &["mac_error", "mte1_error", "mte2_error"][..pipes] {
            assert!(number(it, key).abs() < 0.1, "{key} of {it}");
        }
    }
    // Ping-pong in L1, UnitFlag, fp32 output.
    for (from, to) in [("case3", "case7"), ("case7", "case8"), ("basic2", "basic_f32out")] {
        let step = |key| number(row(to), key) - number(row(from), key);
        let ratio = step("held_out_us") / step("measured_us");
        assert!((0.5..2.0).contains(&ratio), "{from} to {to}: {ratio} of the device's step");
    }
}

#[test]
fn short_kernels_timed_by_the_profiler_match() {
    let rows = compare(|cells| cells[0].starts_with("dsl_") || cells[0].starts_with("vendor_"));
    assert_within(&rows, 0.12, 0.2);
}

/// The sweep's larger rows are cube-bound, which any model gets right.
#[test]
fn the_sweeps_long_memory_bound_rows_match() {
    let macs = |cells: &[&str]| -> f64 {
        cells[3..6].iter().map(|it| it.parse::<f64>().unwrap()).product()
    };
    let mut rows = compare(|cells| cells[0].starts_with("sweep_") && macs(cells) < 2e10);
    rows.retain(|row| number(row, "measured_us") > 100.0);
    assert_within(&rows, 0.05, 0.2);
}

#[test]
fn short_cold_kernels_match_with_aligned_and_unaligned_rows() {
    assert_within(&compare_in("measured_timings_short.csv", |_| true), 0.06, 0.2);
}

#[test]
fn the_devkit_mxfp4_series_matches_though_no_constant_rests_on_it() {
    let rows =
        compare_in("measured_timings_quant.csv", |cells| cells[0].starts_with("devkit_mxfp4"));
    assert_eq!(rows.len(), 4);
    for row in &rows {
        let error = number(row, "held_out_us") / number(row, "measured_us") - 1.0;
        assert!(error.abs() < 0.05 && number(row, "mac_error").abs() < 0.03, "{row}");
    }
}

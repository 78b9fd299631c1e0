//! The `analysis` and `vendor` policies, and how they take pins.

use serde_json::Value;

use crate::support::Scratch;

fn planned(arguments: &str) -> Value {
    Scratch::new().run(&format!("plan --format json {arguments}")).exits(0).cases().remove(0)
}

#[test]
fn the_analysis_merges_its_example_only_when_a_core_loads_enough() {
    let at = |k| planned(&format!("--policy analysis --shape batch=128,m=64,n=64,k={k}"));
    assert_eq!(at(512)["branch"], "merge_batch");
    assert_eq!(at(512)["batch_l0"], 2);
    assert_eq!(at(256)["branch"], "iter_batch");
}

#[test]
fn the_vendor_differs_from_the_analysis_on_that_example() {
    let at = |side| planned(&format!("--policy vendor --shape batch=128,m={side},n={side},k=512"));
    assert_eq!(at(64)["branch"], "iter_batch");
    assert_eq!(at(32)["branch"], "merge_batch");
}

#[test]
fn the_analysis_reads_its_constants_from_the_chip_file() {
    let scratch = Scratch::new();
    scratch.write("chip.toml", "name = \"eager\"\n[assumed]\nanalysis_min_core_bytes = 262144\n");
    let line = "plan --policy analysis --chip chip.toml --format json";
    let cases = scratch.run(&format!("{line} --shape batch=128,m=64,n=64,k=256")).exits(0).cases();
    assert_eq!(cases[0]["branch"], "merge_batch");
}

#[test]
fn both_fold_a_shared_b_and_only_the_analysis_counts_one_batch_as_folded() {
    for (policy, single) in [("analysis", "to_matmul"), ("vendor", "asw")] {
        let at = |shape| planned(&format!("--policy {policy} --shape m=2048,n=2048,k=64,{shape}"));
        assert_eq!(at("batch=1")["branch"], single);
        assert_eq!(at("batch_a=3x2")["branch"], "to_matmul");
        assert_eq!(at("batch_a=3x2")["fold"], 6);
        assert_eq!(at("batch_a=3x2,trans_a=1")["branch"], "asw");
    }
}

#[test]
fn what_the_vendor_refuses_gets_another_plan_and_a_note() {
    let run = Scratch::new().run("plan --policy vendor --shape m=9,n=9,k=0,bias=1 --format json");
    let case = run.exits(0).says("warning: ").cases().remove(0);
    assert_eq!(case["branch"], "special");
    assert!(case["note"].as_str().unwrap().contains("the vendor policy refuses this problem"));
    assert_eq!(planned("--policy vendor --shape m=9,n=9,k=0")["note"], Value::Null);
}

#[test]
fn a_pin_moves_a_policy_to_its_next_strategy() {
    for policy in ["analysis", "vendor"] {
        let line = format!("--policy {policy} --shape batch=2,m=64,n=64,k=8192");
        assert_eq!(planned(&line)["branch"], "stream_k");
        for pin in ["grid_k=1", "branch=asw"] {
            let case = planned(&format!("{line} --pin {pin}"));
            assert_eq!((&case["grid_k"], &case["note"]), (&1.into(), &Value::Null), "{case}");
        }
        assert_eq!(planned(&format!("{line} --pin branch=asw"))["branch"], "asw");
        assert_eq!(planned(&format!("{line} --pin cores=8"))["grid_k"], 4);
    }
}

#[test]
fn a_pin_that_no_strategy_has_is_honoured_within_the_branch() {
    for policy in ["analysis", "vendor"] {
        let line = format!("--policy {policy} --shape batch=2,m=64,n=64,k=8192");
        let case = planned(&format!("{line} --pin base_k=48"));
        assert_eq!((&case["branch"], &case["base_k"]), (&"stream_k".into(), &48.into()));
        assert!(case["note"].as_str().unwrap().contains("has no tiling with these pins"));
        let impossible = format!("plan {line} --pin base_m=512,base_n=512");
        Scratch::new().run(&impossible).exits(2).says("L0C needs");
    }
}

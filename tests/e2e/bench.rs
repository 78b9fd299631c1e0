//! `bench`, and the properties of `best` that it measures.

use crate::support::{Scratch, number};

#[test]
fn sensitivity_moves_each_doubtful_constant_and_then_all_against_best() {
    let bench = "bench --shape m=16,n=1024,k=1024 --shape m=200,n=300,k=64 --sensitivity";
    let report = Scratch::new().run(&format!("{bench} --format json")).exits(0).json();
    let outcomes = report["summary"]["sensitivity"].as_array().unwrap();
    let speedup = |change: &str| {
        let found = outcomes.iter().find(|it| it["change"].as_str().unwrap().starts_with(change));
        number(found.unwrap_or_else(|| panic!("no {change} in {outcomes:?}")), "speedup")
    };
    let as_modelled = number(&report["summary"]["groups"][0], "best_speedup");
    for change in ["cold_start_cycles=", "launch_us=", "all against best"] {
        assert!(speedup(change) < as_modelled, "{change} in {outcomes:?}");
    }
    assert!(speedup("all against best") < speedup("cold_start_cycles="));
    assert_ne!(speedup("l2=warm"), as_modelled);
}

#[test]
fn a_shape_whose_output_sets_the_bound_is_write_bound() {
    let cases = Scratch::new().run("bench --shape m=2048,n=2048,k=16 --format json").cases();
    assert_eq!(cases[0]["kinds"], serde_json::json!(["write_bound", "no_broadcast"]));
}

#[test]
fn a_decode_plan_for_a_cold_l2_loses_little_on_a_dirty_one() {
    let scratch = Scratch::new();
    scratch.write("c.csv", "m,n,k,trans_b\n1,4096,4096,1\n16,2560,3584,1\n8,1024,8192,1\n");
    scratch.run("generate c.csv --out kernels").exits(0);
    let [cold, dirty] = ["cold", "dirty"].map(|l2| {
        scratch.run(&format!("verify kernels --timing-only --l2 {l2} --format json")).cases()
    });
    assert_eq!(cold.len(), 3);
    for (cold, dirty) in cold.iter().zip(&dirty) {
        assert!(number(dirty, "time_us") < 1.1 * number(cold, "time_us"), "{cold}\n{dirty}");
    }
}

#[test]
fn slices_past_l2_are_estimated_as_they_run_and_keep_up_with_the_vendors() {
    // The second has six rows of blocks, which one window takes together.
    for shape in ["m=715,n=768,k=63680,dtype=bf16,trans_a=1", "m=1472,n=1008,k=34160,trans_b=1"] {
        let case =
            &Scratch::new().run(&format!("bench --shape {shape} --format json")).exits(0).cases()
                [0];
        let best = number(case, "best_us");
        assert!((number(case, "estimate_us") / best - 1.0).abs() < 0.08, "{case}");
        assert!(best < 1.03 * number(case, "vendor_us"), "{case}");
    }
}

#[test]
fn what_a_form_adds_to_its_product_is_estimated_too() {
    let scratch = Scratch::new();
    for shape in [
        "m=4096,n=4096,k=256,out_dtype=fp32,accumulate=1",
        "m=4096,n=4096,k=0,out_dtype=fp32,accumulate=1",
        "m=4096,n=2048,k=64,dtype=int8,scale_a=token,scale_b=channel,epilogue=swiglu_quant",
        "m=1024,n=1536,k=512,groups=12,group_axis=k,group_rows=512 0 0 0 0 0 0 0 0 0 0 0",
    ] {
        let case =
            &scratch.run(&format!("bench --format json --shape '{shape}'")).exits(0).cases()[0];
        assert!(
            (number(case, "estimate_us") / number(case, "best_us") - 1.0).abs() < 0.25,
            "{case}"
        );
    }
}

#[test]
fn a_large_block_with_unaligned_rows_goes_through_ub_although_fixpipe_is_seldom_busy() {
    let plan = "plan --shape m=1024,n=50257,k=3072,dtype=fp8_e4m3,trans_b=1,scale_a=mx,scale_b=mx --format json";
    let case = &Scratch::new().run(plan).exits(0).cases()[0];
    assert_eq!(case["out_path"], "ub");
    assert!(number(case, "estimate_us") < 1.1 * number(case, "bound_us"), "{case}");
}

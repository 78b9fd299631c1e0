//! `plan`, and the ways to give it a catalog.

use std::fs::File;

use serde_json::json;

use crate::support::{Run, Scratch};

#[test]
fn json_repeats_the_case_in_canonical_form_with_its_plan() {
    let shape =
        "name=qkv,m=2048,n=6144,k=4096,dtype=torch.bfloat16,batch_a=2x1,trans_b=yes,count=3";
    let run = Scratch::new().run(&format!("plan --shape {shape} --pin base_m=128 --format json"));
    let case = &run.exits(0).cases()[0];
    let expected = json!({
        "name": "qkv", "m": 2048, "n": 6144, "k": 4096, "batch_a": "2x1", "batch_b": "1",
        "dtype": "bf16", "out_dtype": "bf16", "trans_a": false, "trans_b": true, "bias": false,
        "count": 3, "base_m": 128,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&case[key], value, "{key}");
    }
    for key in
        ["cores", "base_n", "base_k", "k_l1_a", "k_l1_b", "db_l0c", "grid_k", "workspace_bytes"]
    {
        assert!(case[key].is_u64(), "{key}");
    }
    assert!(case["branch"].is_string() && case["unit_flag"].is_boolean());
    assert!(case["estimate_us"].as_f64().unwrap() >= case["bound_us"].as_f64().unwrap());
}

#[test]
fn standard_input_and_shapes_keep_their_order() {
    let scratch = Scratch::new();
    scratch.write("in", "name,m,n,k\nz,64,64,64\na,32,32,32\n");
    let mut command = scratch.command("plan - --shape name=last,m=1,n=1,k=1 --format json");
    let run = Run::from(command.stdin(File::open(scratch.path("in")).unwrap()).output().unwrap());
    let names: Vec<_> = run.exits(0).cases().iter().map(|case| case["name"].clone()).collect();
    assert_eq!(names, ["z", "a", "last"]);
}

#[test]
fn bad_usage_and_input_exit_2_and_name_the_cause() {
    let scratch = Scratch::new();
    scratch.write("pins.csv", "name,m,n,k,base_m,base_n\na,4096,4096,64,1024,1024\n");
    for (line, cause) in [
        ("plan", "CATALOG"),
        ("plan absent.csv", "cannot read absent.csv"),
        ("plan --shape m=1,n=1", "column `k`: a value is required"),
        ("plan --shape m=1,n=1,k=1,dtyp=bf16", "the nearest known one is `dtype`"),
        ("plan --shape m=1,n=1,k=1 --pin m=2", "`m` is not a pin"),
        ("plan --shape m=1,n=1,k=1 --chip 960", "950pr"),
        ("plan pins.csv", "pins.csv:2: case `a`: "),
    ] {
        assert_eq!(scratch.run(line).exits(2).says(cause).stdout, "");
    }
}

#[test]
fn a_pin_that_rules_nothing_out_changes_no_plan() {
    let (scratch, catalog) = (Scratch::new(), [crate::support::repository("examples/llm.csv")]);
    let plans =
        |pin| scratch.run_with(&format!("plan --format csv {pin}"), &catalog).exits(0).stdout;
    assert_eq!(plans("--pin cores=32"), plans(""));
}

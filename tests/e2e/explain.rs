//! `cubesmith explain`.

use serde_json::{Value, json};

use crate::support::Scratch;

fn explained(arguments: &str) -> Value {
    Scratch::new().run(&format!("explain --format json {arguments}")).exits(0).cases().remove(0)
}

fn find<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|item| item[key] == value);
    found.unwrap_or_else(|| panic!("no {key} is {value} in {list}"))
}

#[test]
fn it_names_the_one_condition_that_kept_the_analysis_from_merging() {
    let case = explained("--policy analysis --shape batch=128,m=64,n=64,k=256");
    assert_eq!(find(&case["branches"], "branch", "iter_batch")["chosen"], true);
    let merge = find(&case["branches"], "branch", "merge_batch")["conditions"].as_array().unwrap();
    let unmet: Vec<_> = merge.iter().filter(|condition| condition["met"] == false).collect();
    let expected = json!({"name": "loads of a core", "value": 262144.0, "relation": ">=",
                          "limit": 491520.0, "unit": "bytes", "met": false});
    assert_eq!(unmet, [&expected]);
    let rejection = &find(&case["branches"], "branch", "special")["rejection"];
    assert!(rejection.as_str().unwrap().contains("K is 256"));
}

#[test]
fn intensity_and_prices_follow_from_the_sizes() {
    let case = explained("--shape batch=2,m=1024,n=3072,k=512");
    let intensity = &case["intensity"];
    assert_eq!(
        (&intensity["flop_per_element"], &intensity["bound_by"]),
        (&json!(1536.0), &json!("compute"))
    );
    assert_eq!(intensity["balance_point"], 540.672);
    assert_eq!(intensity["analysis_balance_point"], 607.5);
    let price = |axis| &find(&case["split_prices"], "axis", axis)["bytes_per_cut"];
    assert_eq!(
        ["batch", "m", "n", "k"].map(price),
        [0, 6 << 20, 2 << 20, 48 << 20].map(Value::from).each_ref()
    );
}

#[test]
fn no_runner_up_or_other_branch_beats_the_best_plan() {
    for shape in ["m=4096,n=4096,k=4096", "batch=300,m=9,n=40,k=700", "m=3,n=70,k=90000,bias=1"] {
        let case = explained(&format!("--shape {shape}"));
        let time = |it: &Value| it["estimate_us"].as_f64();
        let runners_up: Vec<_> = case["runners_up"].as_array().unwrap().iter().map(time).collect();
        assert!(runners_up.is_sorted() && runners_up[0] >= time(&case), "{case}");
        for branch in case["branches"].as_array().unwrap() {
            assert_ne!(branch["best"].is_null(), branch["rejection"].is_null(), "{branch}");
            assert!(time(&branch["best"]).is_none_or(|us| Some(us) >= time(&case)), "{branch}");
        }
    }
}

#[test]
fn the_buffer_map_and_the_handover_describe_the_plan() {
    let case = explained("--policy vendor --shape m=4096,n=4096,k=4096");
    assert_eq!(case["vendor_strategy"], "BASIC_ASWT");
    assert_eq!(case["limiting_pipe"], "mac");
    let a = json!({"memory": "L1", "holds": "A", "count": 2, "bytes_each": 131072,
                   "capacity": 524288, "addresses": [0, 262144]});
    assert_eq!(case["buffers"][0], a);
    let options = case["l0c_handover"]["options"].as_array().unwrap();
    let [unit_flag, two_buffers, _, neither] = &options[..] else { panic!("{options:?}") };
    assert_eq!(unit_flag["chosen"], true);
    assert_eq!(two_buffers["rejection"], "L0C needs 512 KiB, has 256 KiB");
    assert!(unit_flag["stall_us"].as_f64() < neither["stall_us"].as_f64());
}

#[test]
fn the_page_has_every_section_and_covers_the_selected_cases() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "name,m,n,k\nlong,16,16,65536\nzero,4,4,0\nempty,0,4,4\n");
    let page = scratch.run("explain a.csv --case long").exits(0);
    assert!(!page.stdout.contains("zero:"));
    let parts = [
        "balance point",
        "The price of one more cut",
        "rejected: there is only one batch",
        "cores for 32 slices",
        "Runners-up",
        "limiting",
        "to write the partial sums",
        "Buffer map",
        "UnitFlag or the L0C double buffer",
    ];
    parts.into_iter().fold(page, |page, part| page.says(part));
    scratch.run("explain a.csv").exits(0).says("vector cores").says("nothing is launched");
    scratch.run("explain a.csv --case lung").exits(2).says("the nearest is \"long\"");
}

#[test]
fn every_runner_up_shows_what_it_differs_in() {
    for shape in ["m=512,n=2560,k=5120,dtype=bf16,trans_b=1", "batch=300,m=9,n=40,k=700"] {
        let page = Scratch::new().run(&format!("explain --shape {shape}")).exits(0).stdout;
        let table = page.lines().skip_while(|line| !line.contains("differs in")).skip(1);
        let rows = Vec::from_iter(table.take_while(|line| !line.trim().is_empty()));
        assert!(!rows.is_empty() && rows.iter().all(|row| row.contains('=')), "{page}");
    }
}

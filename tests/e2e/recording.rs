//! What a recording tells of a launch, recording under a user's own limits, and unreadable listings.

use serde_json::json;

use crate::support::Scratch;

#[test]
fn each_case_has_the_origin_of_its_plan_and_its_blocks() {
    let scratch = Scratch::with_bundle();
    let planned = scratch.run("plan small.csv --format json").cases();
    let listed = scratch.run("verify out --timing-only --format json").exits(0).cases();
    for ((case, plan), origin) in listed.iter().zip(planned).zip(["catalog", "catalog", "empty"]) {
        assert_eq!((&case["origin"], &case["blocks"]), (&json!(origin), &plan["blocks"]));
    }
    let shapes = "--shape m=128,n=128,k=256 --shape m=2048,n=2048,k=64 --shape m=16,n=16,k=65536";
    let verify = format!("verify out --timing-only {shapes}");
    let cases = scratch.run(&format!("{verify} --format json")).exits(0).cases();
    let origins: Vec<_> = cases.iter().map(|case| case["origin"].as_str().unwrap()).collect();
    assert_eq!(origins, ["catalog", "rules", "rules"]);
    let table = scratch.run(&verify).says("origin").stdout;
    let row: Vec<_> = table.lines().nth(2).unwrap().split_whitespace().collect();
    assert_eq!(row[3..5], ["rules", &cases[1]["blocks"].to_string()]);

    // The analysis would split so deep a K, and its bundle has no kernel for that.
    scratch.run("generate --shape m=2048,n=2048,k=64 --policy analysis --out plain").exits(0);
    let deep = "verify plain --timing-only --shape m=16,n=16,k=65536 --format json";
    assert_eq!(scratch.run(deep).exits(0).cases()[0]["origin"], "general");
}

#[test]
fn a_lower_memory_limit_adds_nothing_to_a_compile_error() {
    let scratch = Scratch::new();
    scratch.write("k.asc", "#error mistake\n");
    let verify = "cubesmith verify k.asc --launch 'k<<<1>>>()' --shape m=8,n=8,k=8 --jobs 1";
    let run = scratch.shell(&format!("ulimit -v 4000000; ulimit -t 200; {verify}")).exits(3);
    assert!(!run.says("k.asc:1").stdout.contains("ulimit"));
}

#[test]
fn an_overlong_line_of_a_listing_is_called_too_long() {
    let scratch = Scratch::new();
    scratch.write("k.schedule", format!("cubesmith-schedule 1\n{}\n", "x".repeat(1 << 16)));
    scratch.run("verify k.schedule").exits(2).says("k.schedule:2: this line is too long");
}

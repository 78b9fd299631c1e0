//! `verify` on a bundle that someone has edited: what it shows, and what it admits to not judging.

use regex::Regex;
use serde_json::json;

use crate::support::{Run, Scratch};

const SCREEN_LINES: usize = 60;

fn bundle(shape: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!("generate --shape name=one,{shape} --out k")).exits(0);
    scratch
}

#[track_caller]
fn first_error(run: &Run) -> &str {
    assert!(run.stdout.lines().count() <= SCREEN_LINES, "{}", run.stdout);
    run.stdout.lines().find(|line| line.starts_with("error[")).expect("there is a finding")
}

#[test]
fn edited_files_that_no_case_runs_are_named() {
    let scratch = Scratch::with_bundle();
    let unjudged = || {
        let run = scratch.run("verify out --timing-only --format json").exits(0);
        run.json()["unjudged_files"].clone()
    };
    scratch.write("out/README.md", scratch.read("out/README.md").replace('\n', "\r\n"));
    scratch.edit("out/kernel/block_cube.h", "#pragma once", "#pragma once\n// Reviewed.");
    assert_eq!(unjudged(), json!([]));

    // The vector kernel is compiled, but serves only sizes that are not listed.
    scratch.edit("out/kernel/special.h", "#pragma once", "#pragma once\n// Reviewed.");
    scratch.edit("out/CMakeLists.txt", "-fPIC", "-fPIC -DFAST");
    std::fs::remove_file(scratch.path("out/runner/main.cpp")).unwrap();
    assert_eq!(unjudged(), json!(["CMakeLists.txt", "kernel/special.h", "runner/main.cpp"]));
    let run = scratch.run("verify out --shape m=8,n=8,k=1 --junit out.xml").exits(0);
    let sentence = "not judged by any case: CMakeLists.txt, kernel/block_cube.h, runner/main.cpp.";
    assert!(run.stdout.contains(sentence), "{}", run.stdout);
    assert!(scratch.read("out.xml").contains(sentence));
}

#[test]
fn an_error_in_the_operators_kernel_is_not_passed_in_silence() {
    let scratch = Scratch::new();
    scratch.run("generate --shape m=0,n=8,k=8 --project operator --out k").exits(0);
    let kernel = "operator/op_kernel/cubesmith_batch_matmul.cpp";
    scratch.write(&format!("k/{kernel}"), "#error broken\n");
    scratch.run("verify k --format csv").exits(0).says(&format!("by any case: {kernel}."));
}

#[test]
fn a_deleted_wait_is_the_first_finding_and_its_consequences_are_counted() {
    let scratch = Scratch::with_bundle();
    scratch.drop_a_wait("out");
    let run = scratch.run("verify out").exits(1).says("that may follow from the above");
    let first = first_error(&run);
    assert!(first.contains("flag MTE1_M ") && first.ends_with(" and 0 WaitFlag"), "{first}");
    assert!(!run.stdout.contains("error[race]"));
    scratch.run("verify out --all-findings").exits(1).says("error[race]");
    let findings = scratch.run("verify out --format json").cases()[0]["findings"].clone();
    let mut findings = findings.as_array().unwrap().iter();
    assert_eq!(findings.next().unwrap()["secondary"], false);
    assert!(findings.any(|it| it["code"] == "race" && it["secondary"] == true));
}

#[test]
fn an_overflow_is_one_finding_and_the_manifests_tiling_is_not_shown() {
    let scratch =
        bundle("m=256,n=256,k=1024,cores=1,base_m=256,base_n=256,base_k=64,k_l1_a=256,k_l1_b=256");
    scratch.run("verify k --timing-only").exits(0).says("256x256x64");
    let table = scratch.read("k/host/catalog.cpp");
    let edited = Regex::new(r"(baseK\D+)64").unwrap().replace(&table, "${1}256");
    assert_ne!(edited, table);
    scratch.write("k/host/catalog.cpp", edited.as_bytes());
    let run = scratch.run("verify k").exits(1);
    assert!(first_error(&run).starts_with("error[out-of-bounds]"), "{}", run.stdout);
    assert_eq!(run.stdout.matches("error[").count(), 1, "{}", run.stdout);
    assert!(!run.stdout.contains("256x256x64") && !run.stdout.contains("set a flag"));
}

#[test]
fn a_block_loop_that_never_advances_is_stopped_at_its_line() {
    let scratch = bundle("batch=3,m=100,n=150,k=300,branch=asw");
    let text = scratch.read("k/kernel/run_jobs.h");
    let line = 1 + text.lines().position(|line| line.contains("walk.Next(job)")).unwrap();
    scratch.edit("k/kernel/asw.h", "share_.first += share_.step", "share_.first += 0");
    let run = scratch.run("verify k --max-instructions 4000000").exits(3);
    assert!(!run.stdout.contains("--max-instructions"), "{}", run.stdout);
    run.says("looks like an endless loop").says(&format!("--> kernel/run_jobs.h:{line}:"));
}

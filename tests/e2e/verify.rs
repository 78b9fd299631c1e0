//! The flags, outputs and exit statuses of `verify`.

use serde_json::Value;

use crate::support::{Run, Scratch};

fn column(cases: &[Value], key: &str) -> Vec<Value> {
    cases.iter().map(|case| case[key].clone()).collect()
}

#[test]
fn one_command_generates_and_verifies_a_catalog() {
    let scratch = Scratch::with_bundle();
    let cases = scratch
        .run("generate small.csv --out out --verify --no-cache --format json")
        .exits(0)
        .cases();
    assert_eq!(column(&cases, "name"), ["square", "ragged", "empty"]);
    assert_eq!(column(&cases, "status"), ["pass"; 3]);
    assert_eq!(column(&cases, "numerics"), [true; 3]);
    for case in &cases[..2] {
        assert!(case["time_us"].as_f64().unwrap() >= case["bound_us"].as_f64().unwrap());
        assert!(case["busy_us"]["mmad"].as_f64().unwrap() > 0.0);
    }
    let skipped = scratch.run("verify out --timing-only --format json").exits(0).cases();
    assert_eq!(column(&skipped, "numerics"), [false, false, true]);
    assert_eq!(column(&skipped, "time_us"), column(&cases, "time_us"));
    scratch.run("verify out").exits(0).says("modelled us").says("3 cases, 3 passed");
}

#[test]
fn an_edited_kernel_fails_in_every_format_even_after_a_cached_pass() {
    let scratch = Scratch::with_bundle();
    scratch.run("verify out").exits(0);
    scratch.drop_a_wait("out");
    let cases = scratch.run("verify out --format json --junit ci/results.xml").exits(1).cases();
    assert_eq!(column(&cases, "status"), ["fail", "fail", "pass"]);
    let finding = &cases[0]["findings"][0];
    assert!(finding["file"].as_str().unwrap().starts_with("kernel/") && finding["line"].is_u64());
    let junit = scratch.read("ci/results.xml");
    assert!(junit.contains(r#"tests="3" failures="2" errors="0""#), "{junit}");
    assert_eq!(junit.matches("<failure ").count(), 2);
    scratch.run("verify out").exits(1).says("error[").says("2 failed");
    scratch.run("verify out --format csv").exits(1).says(",fail,");
}

#[test]
fn an_unchanged_case_is_not_interpreted_again() {
    let scratch = Scratch::with_bundle();
    // The tests share a cache, and no earlier run has used this seed.
    let seed = fastrand::u64(..);
    let run = |flags: &str| {
        scratch
            .run(&format!("verify out --case ragged --seed {seed} --format json {flags}"))
            .exits(0)
            .cases()
            .remove(0)
    };
    let (mut first, second) = (run(""), run(""));
    assert_eq!(first["cached"].take(), false);
    first["cached"] = true.into();
    assert_eq!(first, second);
    for flags in
        ["--no-cache", "--inputs random", "--l2 warm", "--chip 950dt", "--timing-only", "--dump d"]
    {
        assert_eq!(run(flags)["cached"], false, "{flags}");
    }
    scratch.run("generate small.csv --shape m=16,n=16,k=16 --out out").exits(0);
    assert_eq!(run("")["cached"], true, "another row does not change this case");
}

#[test]
fn shards_cover_each_case_once() {
    let scratch = Scratch::with_bundle();
    let names = |shard| {
        column(
            &scratch.run(&format!("verify out --shard {shard} --format json")).exits(0).cases(),
            "name",
        )
    };
    assert_eq!(names("1/2"), ["square"]);
    assert_eq!(names("2/2"), ["ragged", "empty"]);
    assert!(names("9/9").is_empty());
}

#[test]
fn a_bundle_serves_unlisted_sizes_but_not_other_types() {
    let scratch = Scratch::with_bundle();
    let cases = scratch.run("verify out --shape m=33,n=17,k=65,b=3 --format json").exits(0).cases();
    assert_eq!(column(&cases, "name"), ["b3_m33_n17_k65_fp16"]);
    let refused = scratch.run("verify out --shape m=8,n=8,k=8,dtype=fp32 --format json");
    assert_ne!(refused.cases()[0]["status"], "pass");
}

#[test]
fn a_saved_schedule_replays_without_a_compiler() {
    let scratch = Scratch::with_bundle();
    let recorded =
        scratch.run("verify out --case ragged --schedule r.schedule --trace r.json --format json");
    let mut replay = scratch.command("verify r.schedule --format json");
    let replayed = Run::from(replay.env("CXX", "/no/compiler").output().unwrap());
    assert_eq!(replayed.exits(0).cases()[0]["time_us"], recorded.exits(0).cases()[0]["time_us"]);
    let trace: Value = serde_json::from_str(&scratch.read("r.json")).unwrap();
    assert!(trace.to_string().contains("Mmad"));
}

#[test]
fn a_users_chip_travels_in_the_bundle() {
    let scratch = Scratch::new();
    scratch.write("slow.toml", "[measured]\nclock_ghz = 0.5\n");
    let time_us = |line: &str| scratch.run(line).exits(0).cases()[0]["time_us"].as_f64().unwrap();
    let on_slow = time_us(
        "generate --shape m=128,n=128,k=256 --chip slow.toml --out out --verify --format json",
    );
    std::fs::remove_file(scratch.path("slow.toml")).unwrap();
    assert_eq!(time_us("verify out --format json"), on_slow);
    assert!(time_us("verify out --chip 950pr --format json") < on_slow);
}

#[test]
fn what_cannot_be_verified_says_why() {
    let scratch = Scratch::with_bundle();
    for (line, cause) in [
        ("verify absent", "cannot open absent"),
        ("verify out/kernel", "it has no manifest.json"),
        ("verify small.csv", "generate --verify"),
        ("verify out --case sqare", "the nearest is \"square\""),
        ("verify out --trace t.json", "choose it with --case"),
        ("verify out --shard 0/2", "from 1 to N"),
        ("verify out --launch k --shape m=1,n=1,k=1", "--launch is for a kernel's source"),
    ] {
        scratch.run(line).exits(2).says(cause);
    }
    let no_compiler = scratch.command("verify out").env("CXX", "/no/compiler").output().unwrap();
    Run::from(no_compiler).exits(3).says("install g++");
    scratch.edit("out/manifest.json", "\"format\": 1", "\"format\": 3");
    scratch.run("verify out").exits(2).says("upgrade cubesmith");
}

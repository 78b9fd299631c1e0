//! `generate` and `generate --check`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{SMALL_CATALOG, Scratch, tree};

#[test]
fn output_does_not_depend_on_the_folder_or_the_threads() {
    let scratch = Scratch::with_bundle();
    scratch.run("generate small.csv --out 'a b/c' --jobs 1").exits(0);
    assert!(tree(&scratch.path("out")) == tree(&scratch.path("a b/c")));
}

#[test]
fn the_manifest_lists_the_cases_and_hashes_every_other_file() {
    let scratch = Scratch::with_bundle();
    let manifest: Value = serde_json::from_str(&scratch.read("out/manifest.json")).unwrap();
    assert_eq!(
        [&manifest["format"], &manifest["chip"], &manifest["policy"]],
        [&json!(1), &json!("950pr"), &json!("best")]
    );
    assert_eq!(manifest["cases"][1]["problem"]["n"], 70);
    let mut files = tree(&scratch.path("out"));
    files.remove("manifest.json");
    let hashes = files
        .iter()
        .map(|(path, bytes)| (path.clone(), format!("blake3:{}", blake3::hash(bytes)).into()));
    assert_eq!(manifest["files"], Value::Object(hashes.collect()));
}

#[test]
fn there_is_one_kernel_file_a_tiling_key_however_many_cases() {
    let scratch = Scratch::new();
    let rows: String =
        (1..=300).map(|row| format!("{},{},{}\n", row * 7, row * 13 % 900 + 1, row * 31)).collect();
    scratch.write("many.csv", format!("m,n,k\n{rows}"));
    let cases = scratch.run("generate many.csv --out out --format json").exits(0).cases();
    let planned: BTreeSet<_> = cases.iter().map(|case| case["kernel"].as_str().unwrap()).collect();
    let files = tree(&scratch.path("out/kernel")).into_keys().filter(|name| name.ends_with(".asc"));
    // Beside the planned ones, there are general kernels for K >= 1 and for K = 0.
    assert!((planned.len()..=planned.len() + 2).contains(&files.count()));
}

#[test]
fn regenerating_removes_orphans_and_touches_nothing_that_is_current() {
    let scratch = Scratch::with_bundle();
    let before = tree(&scratch.path("out"));
    let modified = || scratch.path("out/kernel/common.h").metadata().unwrap().modified().unwrap();
    let first_written = modified();
    scratch
        .run("generate small.csv --shape m=9,n=9,k=9,dtype=bf16 --out out --project operator")
        .exits(0);
    assert!(tree(&scratch.path("out")).len() > before.len());
    scratch.run("generate small.csv --out out").exits(0);
    assert!(tree(&scratch.path("out")) == before);
    assert_eq!(modified(), first_written);
}

#[test]
fn check_names_each_kind_of_drift_and_its_command_mends_them() {
    let scratch = Scratch::new();
    scratch.write("my shapes.csv", format!("{SMALL_CATALOG}outer,64,64,1\n"));
    scratch.run("generate 'my shapes.csv' --shape m=9,n=9,k=9,dtype=bf16 --out out").exits(0);
    scratch.write("out/kernel/mine.h", "// The user's own.\n");
    scratch.write("out/kernel/merged.h", scratch.read("out/kernel/common.h"));
    scratch.edit("out/kernel/common.h", "#pragma once", "#pragma once // by hand");
    fs::remove_file(scratch.path("out/include/cubesmith.h")).unwrap();
    let drifted = tree(&scratch.path("out"));

    let check = "generate 'my shapes.csv' --out out --check";
    scratch.run(check).exits(1).says("-#pragma once // by hand\n+#pragma once\n");
    let report = scratch.run(&format!("{check} --format json")).exits(1).json();
    assert!(tree(&scratch.path("out")) == drifted, "--check wrote something");
    let state = |part: &str| {
        let mut files = report["files"].as_array().unwrap().iter();
        files
            .find(|file| file["path"].as_str().unwrap().contains(part))
            .map(|file| file["state"].clone())
    };
    assert_eq!(
        ["manifest.json", "cubesmith.h", "common.h", "bf16", "merged.h", "mine.h"].map(state),
        [Some("stale"), Some("missing"), Some("edited"), Some("orphaned"), Some("orphaned"), None]
            .map(|state| state.map(Value::from))
    );

    scratch.shell(report["command"].as_str().unwrap()).exits(0);
    scratch.run(check).exits(0);
    assert!(scratch.path("out/kernel/mine.h").exists());
}

#[test]
fn check_fails_where_there_is_no_bundle_and_makes_none() {
    let scratch = Scratch::new();
    scratch.run("generate --shape m=8,n=8,k=8 --out a/b --check").exits(1).says("missing");
    assert!(!scratch.path("a").exists());
}

#[test]
fn tuning_is_never_slower_and_the_bundle_remembers_it() {
    let scratch = Scratch::new();
    // The closed form misjudges the first.
    scratch.write("a.csv", "batch,m,n,k,trans_b\n1,333,777,555,0\n1,64,64,256,0\n");
    scratch.run("generate a.csv --out plain").exits(0);
    scratch.run("generate a.csv --out tuned --tune").exits(0).says("tuning changed 1 of 2 plans");
    let diff = scratch.run("diff plain tuned --fail-slower 0 --format json").exits(0).json();
    assert!(diff["cases"][0]["new_us"].as_f64() < diff["cases"][0]["old_us"].as_f64());
    assert_eq!(diff["settings"][0]["field"], "tuned");

    scratch.run("generate a.csv --out tuned --tune --check").exits(0);
    scratch.run("generate a.csv --out tuned --check").exits(1).says("was generated with --tune");
    scratch.run("generate a.csv --out x --tune --policy vendor").exits(2).says("leave out one");
}

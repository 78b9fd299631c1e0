//! `diff`, and bundles of other releases.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Scratch, repository, tree};

fn by_name<'a>(diff: &'a Value, list: &str, key: &str, name: &str) -> &'a Value {
    diff[list].as_array().unwrap().iter().find(|it| it[key] == name).unwrap()
}

#[test]
fn equal_bundles_have_no_differences() {
    let scratch = Scratch::with_bundle();
    scratch.run("diff out out --patch").exits(0).says("No differences in 3 cases");
    let case = &scratch.run("diff out out --format json").exits(0).cases()[0];
    assert_eq!((&case["change"], &case["old_us"]), (&json!("same"), &case["new_us"]));
}

#[test]
fn cases_plans_and_times_are_compared_and_the_patch_applies() {
    let scratch = Scratch::with_bundle();
    scratch.write(
        "new.csv",
        "name,m,n,k,cores,grid_k\nsquare,128,128,256,1,\nragged,50,70,90,,\ndeep,16,16,4096,,4\n",
    );
    scratch.run("generate new.csv --out new").exits(0);
    let diff = scratch.run("diff out new --format json").exits(1).json();
    let changes = ["square", "ragged", "deep", "empty"]
        .map(|name| by_name(&diff, "cases", "name", name)["change"].clone());
    assert_eq!(changes, ["changed", "same", "added", "removed"]);
    let square = by_name(&diff, "cases", "name", "square");
    assert!(square["new_us"].as_f64().unwrap() > square["old_us"].as_f64().unwrap());
    assert_eq!(by_name(square, "fields", "field", "cores")["new"], 1);
    assert_eq!(by_name(&diff, "files", "path", "manifest.json")["change"], "changed");
    scratch.run("diff out new --format markdown").exits(1).says("| square | changed |");

    scratch.run("diff out new --fail-slower 1000").exits(1).says("case `empty` is gone");
    scratch.run("generate new.csv --shape name=empty,m=0,n=8,k=8 --out kept").exits(0);
    scratch.run("diff out kept --fail-slower 1").exits(1).says("case `square` is");
    scratch.run("diff out kept --fail-slower 1000").exits(0);

    // Going back removes the files that going forward adds.
    let [old, new] = ["out", "new"].map(|folder| tree(&scratch.path(folder)));
    scratch.write("back.patch", scratch.run("diff new out --patch").exits(1).stdout);
    scratch.shell("cubesmith diff out new --patch | git apply --directory out").exits(0);
    assert!(tree(&scratch.path("out")) == new);
    scratch.shell("git apply --directory out back.patch").exits(0);
    assert!(tree(&scratch.path("out")) == old);
}

#[test]
fn a_comment_is_told_from_a_lost_flag() {
    let scratch = Scratch::with_bundle();
    scratch.run("generate small.csv --out new").exits(0);
    scratch.edit("new/kernel/block_cube.h", "#pragma once", "// Reviewed.\n#pragma once");
    let run = scratch.run("diff out new").exits(1);
    run.says("No schedule changed").says("kernel/block_cube.h  comments only");

    scratch.write("new/README.md", b"\xd7\xa2\xca\xcd\n");
    scratch.run("diff out new --patch").exits(2).says("README.md is not UTF-8");

    scratch.run("generate small.csv --out new --force").exits(0);
    scratch.drop_a_wait("new");
    let diff = scratch.run("diff out new --format json").exits(1).json();
    assert_eq!(by_name(&diff, "files", "path", "kernel/block_cube.h")["comments_only"], false);
    let note = diff["cases"][0]["notes"][0].as_str().unwrap();
    assert!(note.starts_with("flags lost: ") && note.ends_with(" WaitFlag MTE1_M"), "{note}");
    scratch.run("diff out new").says("the new kernel fails its checks (deadlock, race)");
    // The gate must let a repair through.
    scratch.run("diff new out --fail-slower 1000").exits(0).says("the old kernel fails");
}

#[test]
fn splitting_k_is_named_as_workspace_and_summation_order() {
    let scratch = Scratch::new();
    for slices in [1, 4] {
        scratch
            .run(&format!(
                "generate --shape m=16,n=16,k=4096 --pin grid_k={slices} --out k{slices}"
            ))
            .exits(0);
    }
    let run = scratch.run("diff k1 k4").exits(1).says("grid_k 1 -> 4").says("more workspace");
    run.says("K in runs of 4096").says("-> K in runs of 1024").says("CrossCoreSetFlag");
}

#[test]
fn wrong_values_are_found_on_either_side_or_said_to_be_unchecked() {
    let scratch = Scratch::new();
    for folder in ["right", "wrong"] {
        scratch
            .run(&format!("generate --shape m=32,n=32,k=256,base_k=64,grid_k=1 --out {folder}"))
            .exits(0);
    }
    scratch.drop_partial_sums("wrong");
    for (line, side) in [("diff right wrong", "new"), ("diff wrong right", "old")] {
        let run = scratch.run(line).exits(1).says(&format!("the {side} kernel gives wrong values"));
        assert!(!run.stdout.contains("last bits"), "{}", run.stdout);
    }
    for flag in ["--timing-only", "--max-tensor-bytes 1000"] {
        let run = scratch.run(&format!("diff right wrong --format json {flag}")).exits(1);
        assert_eq!(run.says("values were not compared").cases()[0]["numerics"], false);
    }
}

/// Each note is checked against the bits that the two kernels give on the same random inputs.
#[test]
fn another_summation_order_is_noted_where_the_bits_change() {
    let plain =
        "cores=4,base_m=32,base_n=32,base_k=32,k_l1_a=64,k_l1_b=64,grid_k=1,stagger=1,deal=turns";
    let staggered = &plain.replace("stagger=1", "stagger=4")[..];
    let changes = [
        (plain, "stagger=1", "stagger=4", true),
        (plain, "base_m=32", "base_m=64", false),
        (plain, "k_l1_b=64", "k_l1_b=128", false),
        (plain, "deal=turns", "deal=runs", false),
        (staggered, "stagger=4", "stagger=2", true),
        (staggered, "deal=turns", "deal=runs", true),
        (staggered, "base_m=32", "base_m=64", true),
    ];
    let scratch = Scratch::new();
    for side in ["old", "new"] {
        let shapes = changes.iter().enumerate().map(|(index, &(pins, from, to, _))| {
            let pins = pins.replace(from, if side == "new" { to } else { from });
            format!("--shape=name={index},m=128,n=64,k=512,out_dtype=fp32,{pins}")
        });
        let generate = format!("generate --out {side} --inputs random --dump {side}-dump");
        scratch.run_with(&generate, shapes).exits(0);
    }
    let cases = scratch.run("diff old new --timing-only --format json").exits(1).cases();
    for (index, (_, _, to, reorders)) in changes.into_iter().enumerate() {
        let [old, new] = ["old", "new"]
            .map(|side| fs::read(scratch.path(&format!("{side}-dump/{index}/c.npy"))).unwrap());
        let is_noted = cases[index]["notes"].to_string().contains("another summation order");
        assert_eq!((is_noted, old != new), (reorders, reorders), "{index}: {to}");
    }
}

#[test]
fn a_changed_form_is_a_change_of_its_fields() {
    let scratch = Scratch::new();
    let generate = "generate --shape name=one,m=64,n=64,k=64,out_dtype=fp32";
    scratch.run(&format!("{generate} --out old")).exits(0);
    scratch.run(&format!("{generate},ldc=96,format_b=nz,accumulate=1 --out new")).exits(0);
    let run = scratch.run("diff old new --fail-slower 1000").exits(0);
    run.says("format_b nd -> nz, ldc 64 -> 96, accumulate false -> true");
}

/// The fixture is from the first commit that could write a bundle, and is never regenerated.
#[test]
fn a_format_1_bundle_still_verifies_and_diffs() {
    let scratch = Scratch::new();
    let fixture = repository("tests/fixtures/format-1");
    let cases = scratch.run_with("verify --format json", [&fixture]).exits(0).cases();
    assert_eq!((&cases[0]["name"], &cases[0]["numerics"]), (&json!("ragged"), &json!(true)));

    let generate = "generate --shape name=ragged,m=50,n=70,k=90 --out";
    scratch.run(&format!("{generate} today")).exits(0);
    tree(&fixture).iter().for_each(|(path, bytes)| scratch.write(&format!("old/{path}"), bytes));
    let case = &scratch.run("diff old today --format json").exits(1).cases()[0];
    assert_eq!(case["old_us"], cases[0]["time_us"]);
    assert!(case["new_us"].as_f64().unwrap() > 0.0);

    // Its files are known for generated ones, so an upgrade needs no --force.
    scratch.run(&format!("{generate} old")).exits(0);
    assert!(tree(&scratch.path("old")) == tree(&scratch.path("today")));
}

#[test]
fn fields_and_names_of_a_later_release_are_tolerated() {
    let scratch = Scratch::with_bundle();
    scratch.run("generate small.csv --out later").exits(0);
    let mut manifest: Value = serde_json::from_str(&scratch.read("later/manifest.json")).unwrap();
    (manifest["signature"], manifest["policy"]) = (json!({"new": true}), json!("learned"));
    manifest["cases"][0]["plan"]["prefetch"] = json!([1, 2]);
    manifest["cases"][0]["plan"]["estimate_us"] = json!(1e6);
    scratch.write("later/manifest.json", manifest.to_string());
    scratch.run("diff out later").exits(1).says("Cases: 3 same.").says("policy best -> learned");
    scratch.run("report later --out page.html").exits(0);
}

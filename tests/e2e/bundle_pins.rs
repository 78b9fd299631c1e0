//! `generate --pin` binds the sizes that the catalog does not list.

use regex::{Captures, Regex};
use serde_json::Value;

use crate::support::Scratch;

const LISTED: &str = "--shape m=48,n=80,k=16384,trans_b=1";

/// The verdicts on two unlisted sizes, and the schedule of the first, whose K the rules would split.
fn unlisted(pins: &str) -> (Vec<Value>, String) {
    let scratch = Scratch::new();
    let generated = scratch.run(&format!("generate --out out {LISTED} --pin {pins}")).exits(0);
    assert!(!generated.stderr.contains("listed cases only"), "{}", generated.stderr);
    let deep = "verify out --shape m=49,n=80,k=16384,trans_b=1 --schedule listing";
    let batched = "verify out --shape batch=40,m=70,n=90,k=64,trans_b=1";
    let cases = [deep, batched].into_iter().flat_map(|verify| {
        scratch.run(&format!("{verify} --format json --deny-warnings")).exits(0).cases()
    });
    (cases.collect(), scratch.read("listing"))
}

#[test]
fn cores_and_slices_are_limited() {
    let (cases, schedule) = unlisted("cores=8");
    assert!(cases.iter().all(|case| case["blocks"].as_u64().unwrap() <= 8), "{cases:?}");
    assert!(schedule.contains("workspace["));

    // Each slice of K stores a partial sum for every element of C.
    let partial = Regex::new(r"Fixpipe dst=workspace.* n_size=(\d+) m_size=(\d+)").unwrap();
    let elements = |store: Captures| store.extract::<2>().1.map(|it| it.parse::<u64>().unwrap());
    let stores = Vec::from_iter(partial.captures_iter(&unlisted("grid_k=4").1).map(elements));
    assert_eq!(stores.iter().map(|[n, m]| n * m).sum::<u64>(), 4 * 49 * 80);
}

#[test]
fn the_pipeline_and_the_cache_hints_are_kept() {
    let (_, schedule) = unlisted("grid_k=1,unit_flag=0,db_l0c=1,l2_bypass=b");
    assert!(!schedule.contains("workspace[") && !schedule.contains("unit_flag=3"), "{schedule}");
    assert!(schedule.contains("src=b[0]:f16:no-l2") && schedule.contains("src=a[0]:f16 "));
}

#[test]
fn generate_names_the_pins_that_cannot_bind() {
    Scratch::new()
        .run(&format!("generate --out out {LISTED} --pin base_m=48,grid_k=4"))
        .exits(0)
        .says("--pin base_m=48 holds for the listed cases only")
        .says("--pin grid_k=4 is only an upper limit");
}

#[test]
fn generate_warns_when_it_drops_a_pin() {
    let scratch = Scratch::new();
    let generate = format!("generate --out out {LISTED}");
    scratch.run(&format!("{generate} --pin cores=8")).exits(0);
    scratch.run(&generate).exits(0).says("was generated with --pin cores=8, and now with no --pin");
    assert!(!scratch.run(&generate).exits(0).stderr.contains("--pin"));
}

//! What users of release 0.1 have on disk still works. `library.rs` of the same fixtures is a test
//! of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::host_code::{BUNDLE, compiler, program, run};
use crate::support::{Scratch, number, repository, tree};

fn fixture(name: &str) -> PathBuf {
    repository("tests/fixtures/release-0.1").join(name)
}

fn copy_of_fixtures() -> Scratch {
    let scratch = Scratch::new();
    tree(&fixture("")).iter().for_each(|(path, bytes)| scratch.write(path, bytes));
    scratch
}

/// What each command line of one section of `outputs.json` gave.
fn outputs(section: &str) -> BTreeMap<String, Value> {
    let mut all: Value =
        serde_json::from_slice(&fs::read(fixture("outputs.json")).unwrap()).unwrap();
    serde_json::from_value(all[section].take()).unwrap()
}

#[test]
fn a_bundle_of_each_api_verifies_reports_and_upgrades_in_place() {
    let scratch = copy_of_fixtures();
    for api in ["basic", "matmul"] {
        let unlisted = "--shape m=33,n=17,k=200,dtype=bf16,trans_b=1,bias=1";
        for (more, count) in [("", 2), (unlisted, 1)] {
            let cases = scratch.run(&format!("verify {api} {more} --format json")).exits(0).cases();
            assert_eq!(cases.len(), count);
            assert!(cases.iter().all(|case| case["status"] == "pass" && case["numerics"] == true));
        }
        scratch.run(&format!("report {api} --out page.html")).exits(0);
        assert!(scratch.read("page.html").contains("ragged"));

        scratch.run(&format!("generate catalog.csv --api {api} --out today_{api}")).exits(0);
        scratch.run(&format!("generate catalog.csv --api {api} --out {api}")).exits(0);
        assert!(tree(&scratch.path(api)) == tree(&scratch.path(&format!("today_{api}"))));
    }
}

#[test]
fn a_pinned_catalog_keeps_its_problems_and_plans() {
    let scratch = copy_of_fixtures();
    let rows = |text: &str| -> Vec<BTreeMap<String, String>> {
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
    };
    for (file, policy) in [("pinned.csv", "best"), ("pinned_analysis.csv", "analysis")] {
        let today = scratch.run(&format!("plan {file} --policy {policy} --format csv")).exits(0);
        assert_eq!(today.stderr, "");
        let (then, now) = (rows(&scratch.read(file)), rows(&today.stdout));
        assert_eq!(then.len(), now.len());
        for (then, now) in then.iter().zip(&now) {
            let modelled = ["estimate_us", "bound_us"];
            for (column, text) in then.iter().filter(|it| !modelled.contains(&it.0.as_str())) {
                assert_eq!(&now[column], text, "{column} of {}", then["name"]);
            }
        }
    }
}

#[test]
fn a_chip_file_keeps_every_constant() {
    fn constants(text: &str) -> BTreeMap<String, f64> {
        let file: toml::Table = text.parse().unwrap();
        let pairs = file.values().filter_map(toml::Value::as_table).flatten();
        pairs.map(|(key, value)| (key.clone(), value.to_string().parse().unwrap())).collect()
    }
    let then = constants(&fs::read_to_string(fixture("chip.toml")).unwrap());
    let now = constants(&cubesmith::Chip::load(fixture("chip.toml")).unwrap().to_toml());
    assert!(then.len() > 40);
    then.iter().for_each(|(key, value)| assert_eq!(now.get(key), Some(value), "{key}"));
}

#[test]
fn a_listing_replays_as_its_bundle_runs() {
    let scratch = copy_of_fixtures();
    let replayed = &scratch.run("verify split.schedule --format json").exits(0).cases()[0];
    let recorded = &scratch.run("verify basic --case split --format json").exits(0).cases()[0];
    assert_eq!(replayed["numerics"], true);
    assert_eq!(number(replayed, "gm_write_bytes"), number(recorded, "gm_write_bytes"));
    assert_eq!(replayed["k"], 512);
}

/// The type at each path of `value`; `*` stands for any item of a list.
fn types(value: &Value, path: String, found: &mut Vec<(String, &'static str)>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| types(value, format!("{path}/{key}"), found));
        }
        Value::Array(items) => items.iter().for_each(|it| types(it, format!("{path}/*"), found)),
        Value::Bool(_) => found.push((path, "boolean")),
        Value::Number(_) => found.push((path, "number")),
        Value::String(_) => found.push((path, "string")),
        Value::Null => {}
    }
}

#[test]
fn every_command_keeps_its_json_fields_and_csv_columns() {
    let scratch = copy_of_fixtures();
    let listing = scratch.read("split.schedule");
    let wait = listing.lines().find(|line| line.starts_with("M    WaitFlag from=MTE1")).unwrap();
    scratch.write("racy.schedule", listing.replacen(&format!("{wait}\n"), "", 1));
    for (line, then) in outputs("json") {
        let mut now = Vec::new();
        types(&scratch.run(&format!("{line} --format json")).json(), String::new(), &mut now);
        for (path, kind) in then.as_object().unwrap() {
            let is_kept = now.iter().any(|it| it.0 == *path && it.1 == *kind);
            assert!(is_kept, "`{line}` has lost the {kind} at {path}");
        }
    }
    for (line, then) in outputs("csv") {
        let now = scratch.run(&format!("{line} --format csv")).stdout;
        let header = now.lines().next().unwrap_or_default();
        for column in then.as_str().unwrap().split(',') {
            assert!(header.split(',').any(|it| it == column), "`{line}` has lost {column}");
        }
    }
}

#[test]
fn every_command_keeps_its_flags() {
    for (command, flags) in outputs("flags") {
        let help = Scratch::new().run(&format!("{command} --help")).exits(0).stdout;
        let declared = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
        let declared: Vec<_> = declared.flat_map(|line| line.split([' ', ',']).take(3)).collect();
        for flag in flags.as_str().unwrap().split(' ') {
            assert!(declared.contains(&flag), "`{command}` has lost {flag}");
        }
    }
}

#[test]
fn a_c_program_runs_on_todays_library_whichever_header_it_was_built_with() {
    for (name, root) in [("caller_then", fixture("basic")), ("caller_now", BUNDLE.clone())] {
        let object = BUNDLE.join(name).with_extension("o");
        let mut compile = compiler(&root);
        compile.args(["-xc", "-std=c99", "-pedantic", "-c"]).arg(fixture("caller.c"));
        run(compile.arg("-o").arg(&object)).exits(0);
        run(&mut Command::new(program(name, &[], [object]))).exits(0);
    }
}

#[test]
fn a_rust_program_runs_on_todays_emitted_crate() {
    let scratch = Scratch::new();
    let package = BUNDLE.join("bindings/rust");
    let manifest = format!(
        "[package]\nname = 'caller'\nedition = '2021'\n\
         [dependencies]\ncubesmith-kernels = {{ path = '{}' }}\n[workspace]\n",
        package.display()
    );
    scratch.write("Cargo.toml", manifest);
    scratch.write("src/main.rs", fs::read(fixture("bindings.rs")).unwrap());
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(scratch.path("")).args(["run", "--offline"]);
    cargo.env("CARGO_TARGET_DIR", scratch.path("target")).env("RUSTFLAGS", "-D warnings");
    run(cargo.env("CUBESMITH_LIB_DIR", &*BUNDLE).env("LD_LIBRARY_PATH", &*BUNDLE)).exits(0);
}

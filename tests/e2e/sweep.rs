//! `cubesmith sweep`.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{Scratch, repository};

#[test]
fn the_analysis_reaches_all_seven_branches_and_the_table_agrees() {
    let scratch = Scratch::new();
    let json = scratch.run("sweep --policy analysis --format json").exits(0).json();
    let counts: BTreeMap<String, u64> = serde_json::from_value(json["branches"].clone()).unwrap();
    assert_eq!((json["total"].as_u64(), counts.values().sum()), (Some(20736), 20736));
    assert_eq!(counts.values().filter(|&&count| count > 0).count(), 7, "{counts:?}");
    // K is 1 at one point in twelve, and the batch at one in twelve of the rest.
    assert_eq!((counts["special"], counts["to_matmul"]), (1728, 1584));

    let table = scratch.run("sweep --policy analysis").exits(0).stdout;
    for (branch, count) in counts {
        let row = [branch, count.to_string()];
        assert!(table.lines().any(|line| line.split_whitespace().take(2).eq(&row)), "{table}");
    }
}

#[test]
fn a_pin_holds_for_every_case() {
    let run = Scratch::new().run("sweep --policy analysis --pin grid_k=1 --format json").exits(0);
    assert_eq!(
        (&run.json()["total"], &run.json()["branches"]["stream_k"]),
        (&20736.into(), &0.into())
    );
}

#[test]
fn every_policy_plans_every_case_itself_and_alike_on_any_number_of_threads() {
    let scratch = Scratch::new();
    for policy in ["best", "analysis", "vendor"] {
        let [one, three] = [1, 3].map(|jobs| {
            scratch.run(&format!("sweep --policy {policy} --format csv --jobs {jobs}")).exits(0)
        });
        assert_eq!((one.stdout.lines().count(), one.stderr.as_str()), (1 + 20736, ""));
        assert!(one.stdout == three.stdout, "{policy} depends on the number of threads");
    }
}

#[test]
fn the_rows_are_a_catalog_whose_pins_keep_a_policys_plans_under_the_default() {
    let scratch = Scratch::new();
    for policy in ["analysis", "vendor"] {
        let grid = scratch.run(&format!("sweep --policy {policy} --format csv")).exits(0).stdout;
        // A step that shares no factor with the grid's 12 reaches every point of each axis.
        let sample: String = grid.split_inclusive('\n').step_by(7).collect();
        scratch.write("sample.csv", &sample);
        for reader in ["best", policy] {
            let again = scratch.run(&format!("plan sample.csv --policy {reader} --format csv"));
            let again = again.exits(0);
            assert_eq!(again.stderr, "");
            assert_eq!(again.stdout.lines().count(), sample.lines().count());
            // The estimate may differ, since `best` reads a single column as a row.
            let without_times = |row: &str| row.rsplitn(3, ',').last().unwrap().to_owned();
            for (new, old) in again.stdout.lines().zip(sample.lines()) {
                assert_eq!(without_times(new), without_times(old));
            }
        }
    }
}

#[test]
fn the_map_gives_each_branch_its_cases_area_and_keeps_a_chips_name_as_text() {
    let scratch = Scratch::new();
    scratch.write("chip.toml", "name = \"<script>&\"\n");
    let line = "sweep --policy analysis --chip chip.toml --map map.svg --format json";
    let json = scratch.run(line).exits(0).json();
    let map = scratch.read("map.svg");
    assert!(map.starts_with("<svg ") && !map.contains("<script"));
    for (branch, count) in json["branches"].as_object().unwrap() {
        let layer = map.split(&format!("<title>{branch}</title>")).nth(1).unwrap();
        let outline = layer.split(" d=\"").nth(1).unwrap().split('"').next().unwrap();
        let width = |run: &str| run.split(['h', 'v']).nth(1).unwrap().parse::<u64>().unwrap();
        let pixels: u64 = outline.split_terminator('z').map(width).sum();
        assert_eq!(pixels / 5, count.as_u64().unwrap(), "{branch}");
    }
    scratch.run("sweep --policy analysis --map chip.toml/map.svg").exits(2).says("cannot write");
}

#[test]
fn the_map_in_the_docs_is_current() {
    let scratch = Scratch::new();
    let line = "sweep --policy analysis --map docs/branch-map.svg";
    scratch.run(line).exits(0);
    let committed = fs::read_to_string(repository("docs/branch-map.svg")).unwrap();
    assert!(
        committed == scratch.read("docs/branch-map.svg"),
        "run `cubesmith {line}`, and check the shares in docs/policies.md"
    );
}

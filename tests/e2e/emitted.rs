//! `emitted/` is what this build generates from `examples/`.

use std::fs;

use crate::support::{Run, cubesmith, repository};

/// Each folder of `emitted/`, with the arguments that generate it. Set `UPDATE_EMITTED=1` to rewrite them.
const BUNDLES: [(&str, &[&str]); 5] = [
    ("branches", &["examples/branches.csv", "--policy", "analysis"]),
    ("llm", &["examples/llm.csv"]),
    ("matmul", &["examples/branches.csv", "--policy", "analysis", "--api", "matmul"]),
    ("moe", &["examples/moe.csv"]),
    ("quantised", &["examples/quantised.csv"]),
];

#[test]
fn emitted_bundles_are_current() {
    let mode = if std::env::var_os("UPDATE_EMITTED").is_some() { "--force" } else { "--check" };
    for (name, arguments) in BUNDLES {
        let mut command = cubesmith();
        command.current_dir(repository("")).arg("generate").args(arguments);
        let run =
            Run::from(command.args(["--out", &format!("emitted/{name}"), mode]).output().unwrap());
        assert!(
            run.code == Some(0),
            "{}{}\nTo update every bundle, run:\n  UPDATE_EMITTED=1 cargo test --test e2e emitted",
            run.stdout,
            run.stderr
        );
    }
    let mut folders: Vec<_> =
        fs::read_dir(repository("emitted")).unwrap().map(|it| it.unwrap().file_name()).collect();
    folders.sort();
    assert_eq!(
        folders,
        BUNDLES.map(|bundle| bundle.0),
        "emitted/ holds something that nothing generates"
    );
}

#[test]
fn the_branches_example_shows_every_branch() {
    let mut command = cubesmith();
    command.current_dir(repository("")).args(["plan", "--format", "json"]).args(BUNDLES[0].1);
    let cases = Run::from(command.output().unwrap()).exits(0).cases();
    let branches: Vec<_> = cases.iter().take(7).map(|case| case["branch"].clone()).collect();
    assert_eq!(
        branches,
        ["merge_batch", "iter_batch", "asw", "stream_k", "asw_reduced", "to_matmul", "special"]
    );
}

//! Builds a program on the emitted host code, and feeds it problems.

use std::fs::{self, File};
use std::process::Command;

use cubesmith_verify::Problem;

use crate::emit::contents::Contents;
use crate::emit::library;

pub(super) fn line(words: &[u64]) -> String {
    words.iter().map(u64::to_string).collect::<Vec<_>>().join(" ") + "\n"
}

/// What `main`, linked with `sources`, prints for each problem.
pub(super) fn output(
    contents: &Contents,
    main: &str,
    sources: &[&str],
    problems: &[Problem],
) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut files = library(contents).unwrap().0.under(&Default::default());
    files.insert("main.cpp".into(), main.into());
    files
        .insert("read_problem.h".into(), include_str!("../../../tests/cann/read_problem.h").into());
    files.insert("print_plan.h".into(), include_str!("../../../tests/cann/print_plan.h").into());
    files.insert("problems".into(), problems.iter().map(|p| line(&p.api_words())).collect());
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let mut compiler = Command::new(std::env::var_os("CXX").unwrap_or("c++".into()));
    compiler.args(["-std=c++17", "-Wall", "-Wextra", "-Werror", "-o", "program"]);
    run(compiler.arg("main.cpp").args(sources));
    let input = File::open(folder.path().join("problems")).unwrap();
    let printed = run(Command::new(folder.path().join("program")).stdin(input));
    assert_eq!(printed.lines().count(), problems.len());
    printed
}

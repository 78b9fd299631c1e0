//! Every kernel in `tests/kernels` gets exactly the findings that its comments mark, and its repaired
//! twin gets none. `tests/kernels/tile.h` describes the marks.

use std::collections::BTreeSet;
use std::fs;

use cubesmith_verify::{Code, Finding, Label};
use regex::Regex;
use serde_json::json;
use walkdir::WalkDir;

use crate::driver;
use crate::support::{Scratch, repository};

const LAUNCH: &str = "kernel<<<1>>>(a, b, c)";
const SHAPE: &str = "m=64,n=64,k=128,out_dtype=fp32,trans_b=true";

/// A line, or 0 for none, and what is said of it: `error: race` or `note`.
type Mark = (u32, String);

struct Kernel {
    /// The path under `tests/kernels`.
    name: String,
    text: String,
}

impl Kernel {
    fn all() -> Vec<Self> {
        let root = repository("tests/kernels");
        let paths = WalkDir::new(&root).sort_by_file_name().into_iter();
        let paths = paths.map(|entry| entry.unwrap().into_path());
        let kernels = paths.filter(|path| path.extension().is_some_and(|it| it == "asc"));
        let read = |path: std::path::PathBuf| Self {
            name: path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned(),
            text: fs::read_to_string(path).unwrap(),
        };
        kernels.map(read).collect()
    }

    fn setting(&self, key: &str) -> Option<&str> {
        self.text.lines().find_map(|line| line.strip_prefix(&format!("// {key}: ")))
    }

    fn marks(&self) -> BTreeSet<Mark> {
        let pattern = Regex::new(r"^(.*)// ((?:error|warning): [a-z-]+|note)$").unwrap();
        let marks = (1..).zip(self.text.lines()).filter_map(|(line, text)| {
            let found = pattern.captures(text)?;
            Some((if found[1].is_empty() { 0 } else { line }, found[2].to_owned()))
        });
        marks.collect()
    }

    /// The cause is the first mark of its file.
    fn is_planted(&self, finding: &Finding) -> bool {
        let cause = self.marks().into_iter().find(|mark| mark.1 != "note");
        let marks = self.marks_for(std::slice::from_ref(finding));
        !finding.secondary && cause.is_some_and(|cause| marks.contains(&cause))
    }

    /// The marks that `findings` call for. A side is placed at its innermost line in this file.
    fn marks_for(&self, findings: &[Finding]) -> BTreeSet<Mark> {
        let line = |label: &Label| {
            let own = label.stack.iter().find(|location| location.file.ends_with(&self.name));
            own.map_or(0, |location| location.line)
        };
        let mut marks = BTreeSet::new();
        for finding in findings {
            let severity = json!(finding.severity);
            let blamed = finding.labels.first().map_or(0, line);
            marks.insert((blamed, format!("{}: {}", severity.as_str().unwrap(), finding.code)));
            let others = finding.labels.iter().map(line).filter(|&other| other != blamed);
            marks.extend(others.map(|other| (other, "note".to_owned())));
        }
        marks
    }
}

/// Case `2 * i` is kernel `i`, and the next is its twin.
fn write_bundle(kernels: &[Kernel], scratch: &Scratch) {
    let (mut includes, mut cases) = (String::new(), Vec::new());
    for header in ["groups.h", "matmul.h", "quantised.h", "tile.h"] {
        scratch.write(header, fs::read(repository("tests/kernels").join(header)).unwrap());
        includes += &format!("#include \"{header}\"\n");
    }
    for (case, kernel) in kernels.iter().flat_map(|kernel| [kernel; 2]).enumerate() {
        let name = &kernel.name;
        let switch = if case % 2 == 1 { "define" } else { "undef" };
        includes +=
            &format!("#{switch} REPAIRED\nnamespace case{case} {{\n#include \"{name}\"\n}}\n");
        cases.push(driver::Case {
            problem: driver::problem([SHAPE].into_iter().chain(kernel.setting("shape"))),
            launch: format!("case{case}::{}", kernel.setting("launch").unwrap_or(LAUNCH)),
            workspace_bytes: kernel.setting("workspace").map_or(0, |it| it.parse().unwrap()),
        });
        scratch.write(name, &kernel.text);
    }
    driver::write_bundle(scratch, &includes, &cases);
}

#[test]
fn each_fault_is_found_at_its_line_and_each_twin_passes() {
    let (kernels, scratch) = (Kernel::all(), Scratch::new());
    write_bundle(&kernels, &scratch);
    let [with_data, without_data] = ["", "--timing-only"].map(|flag| {
        scratch.run(&format!("verify . --no-cache --format json {flag}")).exits(1).cases()
    });
    let mut complaints = String::new();
    for (index, kernel) in kernels.iter().enumerate() {
        let (marked, none) = (kernel.marks(), BTreeSet::new());
        assert!(!marked.is_empty(), "{} marks no finding", kernel.name);
        // Only a wrong value needs data to be seen, and unlike a missing one it has a line.
        let mut marked_without_data = marked.clone();
        marked_without_data.retain(|(line, mark)| *line == 0 || mark != "error: mismatch");
        if marked_without_data.iter().all(|mark| mark.1 == "note") {
            marked_without_data.clear();
        }
        let runs = [
            ("", &with_data[2 * index], &marked),
            (" without data", &without_data[2 * index], &marked_without_data),
            (" repaired", &with_data[2 * index + 1], &none),
        ];
        for (run, case, expected) in runs {
            let findings: Vec<Finding> = serde_json::from_value(case["findings"].clone()).unwrap();
            let mut found = kernel.marks_for(&findings);
            found.retain(|mark| mark.1 != "note" || marked.contains(mark));
            if let Some(first) = findings.first().filter(|first| !kernel.is_planted(first)) {
                complaints +=
                    &format!("\n{}{run} is led by:\n{}", kernel.name, first.render(false));
            }
            if found != *expected {
                complaints +=
                    &format!("\n{}{run}: expected {expected:?}, found {found:?}\n", kernel.name);
                complaints.extend(findings.iter().map(|finding| finding.render(false) + "\n"));
            }
        }
    }
    assert!(complaints.is_empty(), "{complaints}");

    // If the findings of all kernels together fit a screen beside one row, so do those of each.
    let [shown, all] = ["", "--all-findings"].map(|flag| scratch.run(&format!("verify . {flag}")));
    let above_table = |text: &str| text.split("\ncase ").next().unwrap().to_owned();
    assert!(above_table(&shown.stdout).lines().count() <= 50, "{}", shown.stdout);
    for finding in above_table(&all.stdout).split("In case ") {
        assert!(finding.lines().count() <= 36, "this would be cut short: {finding}");
    }
}

#[test]
fn each_code_has_a_kernel_and_a_section_in_the_docs() {
    let (kernels, docs) = (Kernel::all(), include_str!("../../docs/checks.md"));
    for code in <Code as strum::IntoEnumIterator>::iter() {
        assert!(docs.contains(&format!("\n## `{code}`\n")), "docs/checks.md lacks {code}");
        let is_shown =
            kernels.iter().flat_map(Kernel::marks).any(|mark| mark.1 == format!("error: {code}"));
        // These two concern the host code and the verifier itself.
        assert!(
            is_shown || matches!(code, Code::Launch | Code::Unsupported),
            "no kernel shows {code}"
        );
    }
}

#[test]
fn a_fault_on_every_core_is_shown_once_with_both_sides_and_their_callers() {
    let scratch = Scratch::new();
    scratch.write("tile.h", include_str!("../kernels/tile.h"));
    scratch.write("race/kernel.asc", include_str!("../kernels/race/load_before_copy.asc"));
    let verify =
        format!("verify race/kernel.asc --launch 'kernel<<<32>>>(a, b, c)' --shape {SHAPE}");
    let cases = scratch.run(&format!("{verify} --format json")).exits(1).cases();
    assert_eq!(
        (&cases[0]["findings"][0]["code"], &cases[0]["findings"][0]["count"]),
        (&json!("race"), &json!(32))
    );
    scratch
        .run(&verify)
        .exits(1)
        .says("error[race]: MTE1 on cube core 0 reads L1[0..8192] while MTE2 on cube core 0 writes it")
        .says("LoadData(l0A, l1A, LoadParams(m));")
        .says("tile.LoadA();")
        .says("DataCopy(l1A, gmA[step * depth], FetchParams(m));")
        .says("tile.FetchA(0);")
        .says("occurs 32 times");
}

//! Nothing of the user's is lost, users' text stays text, and limits refuse cleanly.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::process::Stdio;

use serde_json::Value;

use crate::support::{Run, Scratch, tree};

/// Changes most files of the bundle in `out`.
const OTHER: &str = "generate --shape m=64,n=64,k=64,dtype=bf16 --policy analysis";

/// The old and the new content of `out`, each with a file of the user's.
fn old_and_new(scratch: &Scratch) -> [std::collections::BTreeMap<String, Vec<u8>>; 2] {
    scratch.run(&format!("{OTHER} --out new")).exits(0);
    ["out", "new"].map(|folder| {
        scratch.write(&format!("{folder}/kernel/notes/todo.txt"), "mine");
        tree(&scratch.path(folder))
    })
}

fn entries(scratch: &Scratch) -> Vec<String> {
    let entries = fs::read_dir(scratch.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_killed_run_leaves_the_old_bundle_or_the_new_one() {
    let scratch = Scratch::with_bundle();
    let [old, new] = old_and_new(&scratch);
    let work = scratch.path(".out.cubesmith-work");
    let swapped = || scratch.read("out/manifest.json").as_bytes() == new["manifest.json"];
    let moments: [&dyn Fn() -> bool; 3] =
        [&|| work.join("staged").exists(), &|| work.join("aside").exists(), &swapped];
    for moment in moments {
        let mut child = scratch.command(&format!("{OTHER} --out out"));
        let mut child = child.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !moment() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert!([&old, &new].contains(&&tree(&scratch.path("out"))));
        // The next run needs no help, and clears up.
        scratch.run("generate small.csv --out out").exits(0);
        assert!(tree(&scratch.path("out")) == old);
        assert_eq!(entries(&scratch), ["new", "out", "small.csv"]);
    }
}

#[test]
fn a_write_that_fails_leaves_the_old_bundle() {
    let scratch = Scratch::with_bundle();
    let [old, _] = old_and_new(&scratch);
    // A limit on file size fails a write part-way, as a full disk does.
    let run = scratch.shell(&format!("trap '' XFSZ; ulimit -f 4; cubesmith {OTHER} --out out"));
    run.exits(2).says("nothing was changed");
    assert!(tree(&scratch.path("out")) == old);
    assert_eq!(entries(&scratch), ["new", "out", "small.csv"]);
}

#[test]
fn simultaneous_runs_leave_one_whole_bundle() {
    let scratch = Scratch::with_bundle();
    let bundles = old_and_new(&scratch);
    std::thread::scope(|scope| {
        for line in [OTHER, "generate small.csv"].repeat(3) {
            scope.spawn(|| scratch.run_with(line, ["--out", "out"]).exits(0));
        }
    });
    assert!(bundles.contains(&tree(&scratch.path("out"))));
}

#[test]
fn the_folder_and_the_users_files_in_it_survive() {
    let scratch = Scratch::with_bundle();
    let [_, new] = old_and_new(&scratch);
    let inodes = || {
        ["out", "out/kernel/notes/todo.txt"].map(|it| scratch.path(it).metadata().unwrap().ino())
    };
    let before = inodes();
    scratch
        .shell(&format!("cd out && cubesmith {OTHER} --out . --force && test -f manifest.json"))
        .exits(0);
    assert!(tree(&scratch.path("out")) == new);
    assert_eq!(inodes(), before);
}

#[test]
fn only_force_replaces_or_removes_what_someone_wrote() {
    let scratch = Scratch::with_bundle();
    let kernel =
        tree(&scratch.path("out")).into_keys().find(|path| path.ends_with(".asc")).unwrap();
    for (file, cause) in [
        ("kernel/common.h", "was edited"),
        (&kernel, "was edited"),
        ("manifest.json", "was edited"),
    ] {
        let path = format!("out/{file}");
        scratch.write(&path, scratch.read(&path) + "\n");
        let before = tree(&scratch.path("out"));
        scratch
            .run(&format!("{OTHER} --out out"))
            .exits(2)
            .says(&format!("{file} {cause}"))
            .says("--force");
        assert!(tree(&scratch.path("out")) == before);
        scratch.run("generate small.csv --out out --force").exits(0);
    }
    scratch.write("theirs/README.md", "mine");
    scratch.run("generate small.csv --out theirs").exits(2).says("README.md");
    assert_eq!(tree(&scratch.path("theirs")).into_values().collect::<Vec<_>>(), [b"mine"]);
}

#[test]
fn a_manifest_cannot_lead_a_command_out_of_its_bundle() {
    let scratch = Scratch::with_bundle();
    scratch.run("generate small.csv --out clean").exits(0);
    scratch.write("secret.h", "outside");
    scratch.write("chip.toml", "cube_cores = 8\n");
    let clean: Value = serde_json::from_str(&scratch.read("out/manifest.json")).unwrap();
    let (hash, absolute) =
        (format!("blake3:{}", blake3::hash(b"outside")), scratch.path("secret.h"));
    let forgeries: [&dyn Fn(&mut Value); 5] = [
        &|manifest| manifest["files"]["../secret.h"] = hash.as_str().into(),
        &|manifest| manifest["files"][absolute.to_str().unwrap()] = hash.as_str().into(),
        &|manifest| manifest["entry"]["sources"][0] = "../secret.h".into(),
        &|manifest| manifest["entry"]["include_dirs"][0] = "..".into(),
        &|manifest| manifest["chip"] = "chip.toml".into(),
    ];
    for forge in forgeries {
        let mut manifest = clean.clone();
        forge(&mut manifest);
        scratch.write("out/manifest.json", manifest.to_string());
        for line in ["verify out", "diff out out --patch", "report out --out page.html"] {
            assert_eq!(scratch.run(line).exits(2).stdout, "", "{line}");
        }
        scratch.run("generate small.csv --out out --force").exits(0);
        assert_eq!(scratch.read("secret.h"), "outside");
    }
}

#[test]
fn a_link_cannot_lead_a_command_out_of_a_bundle() {
    let scratch = Scratch::with_bundle();
    fs::rename(scratch.path("out/kernel"), scratch.path("elsewhere")).unwrap();
    symlink("../elsewhere", scratch.path("out/kernel")).unwrap();
    let outside = tree(&scratch.path("elsewhere"));
    scratch.run("verify out").exits(2).says("leads out of the bundle");
    scratch.run("diff out out").exits(2).says("leads out of the bundle");
    scratch.run(&format!("{OTHER} --out out --force")).exits(2).says("is a link");
    assert!(tree(&scratch.path("elsewhere")) == outside);
}

#[test]
fn awkward_names_stay_text_everywhere() {
    let names = ["*/ \"x\" <b>", "../x", "=1+1", "a\\\n#error `b` | \u{1b}[31m??/", "..", "注意力"];
    let scratch = Scratch::new();
    let rows =
        (1..).zip(names).map(|(m, name)| format!("\"{}\",{m},16,16\n", name.replace('"', "\"\"")));
    scratch.write("names.csv", format!("name,m,n,k\n{}", rows.collect::<String>()));

    let run = scratch.run(
        "generate names.csv --out out --dump work/dump --junit work/results.xml --format json",
    );
    let cases = run.exits(0).cases();
    assert_eq!(cases.iter().map(|case| case["name"].clone()).collect::<Vec<_>>(), names);
    let written: Vec<_> =
        tree(&scratch.path("work")).into_keys().filter(|it| it.ends_with("c.npy")).collect();
    assert_eq!(written.len(), names.len());
    assert!(
        written.iter().all(|path| path.starts_with("dump/") && path.split('/').count() == 3),
        "{written:?}"
    );
    assert!(written.contains(&"dump/注意力/c.npy".to_owned()));

    scratch.run("report out --out page.html").exits(0);
    scratch.run("generate --shape m=1,n=16,k=16 --out other").exits(0);
    let markdown = scratch.run("diff other out --format markdown").exits(1).stdout;
    for markup in [scratch.read("work/results.xml"), scratch.read("page.html"), markdown] {
        assert!(markup.contains("注意力") && !markup.contains("<b>") && !markup.contains('\u{1b}'));
    }
    for line in ["plan names.csv", "verify out", "diff other out"] {
        assert!(!scratch.run(line).says("../x").stdout.contains('\u{1b}'), "{line}");
        scratch.run(&format!("{line} --format csv")).says("\n'=1+1,");
    }
}

#[test]
fn input_past_a_limit_is_refused_with_the_way_to_raise_it() {
    let scratch = Scratch::with_bundle();
    scratch.write("long.csv", format!("m,n,k\n{}", "1,1,1\n".repeat(100_001)));
    scratch.run("generate --shape m=400000,n=400000,k=400000 --out huge").exits(0);
    scratch
        .run("generate --shape m=1,n=1,k=2,batch=2000000000 --pin batch_l0=1 --out thin")
        .exits(0);
    scratch.run("generate --shape m=500000,n=1000000,k=0 --out zeros").exits(0);
    for (line, code, message) in [
        ("plan --shape m=3000000000,n=1,k=1", 2, "above the limit of 2147483647"),
        ("plan --shape m=2000000,n=2000000,k=1", 2, "smaller than 1 TiB"),
        ("plan long.csv", 3, "--max-rows"),
        ("plan small.csv --max-catalog-bytes 10", 3, "--max-catalog-bytes"),
        ("verify huge", 3, "--timing-only"),
        ("verify huge --timing-only", 3, "--max-instructions"),
        ("verify thin --timing-only", 3, "--max-instructions"),
        ("verify zeros --timing-only", 3, "--max-instructions"),
        ("verify out --case square --max-tensor-bytes 1KiB", 3, "--max-tensor-bytes"),
    ] {
        // With no compiler to be had, the refusal can only have come before any real work.
        let run = scratch.command(line).env("CXX", "/no/compiler").output().unwrap();
        Run::from(run).exits(code).says(message);
    }
    scratch.run("plan small.csv --max-rows 3").exits(0);
}

#[test]
fn a_closed_pipe_is_no_panic_and_keeps_the_exit_status() {
    let scratch = Scratch::new();
    for (line, code) in [
        ("plan --shape m=1,n=1,k=1 --format json", 0),
        ("completions bash", 0),
        ("generate --shape m=1,n=1,k=1 --out out --check", 1),
        ("plan absent.csv", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status =
            scratch.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).status();
        assert_eq!(status.unwrap().code(), Some(code), "{line}");
    }
}

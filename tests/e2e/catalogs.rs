//! What the commands do with catalogs, profiles and the settings of a bundle.

use serde_json::{Value, json};

use crate::support::{Scratch, number, repository};

/// A plain matmul, one that the Matmul API declines, one fused with communication, and a norm.
const PROFILE: &str = "\
Type,Duration(us),Input Shapes,Input Data Types,Output Shapes,Output Data Types
MatMulV3,30,\"50,90;90,70\",FLOAT16;FLOAT16,\"50,70\",FLOAT16
MatMulV3,4,\"8,64;64,32\",INT8;INT8,\"8,32\",INT32
AllGatherMatmul,6,\"8,64;64,32\",FLOAT16;FLOAT16,\"16,32\",FLOAT16
RmsNorm,60,\"8,64;64\",FLOAT16;FLOAT16,\"8,64\",FLOAT16
";

#[test]
fn plan_and_generate_say_how_much_of_a_profile_they_cover() {
    let scratch = Scratch::new();
    scratch.write("p.csv", PROFILE.replace("INT8;INT8", "INT4;INT4"));
    for command in ["plan p.csv", "generate p.csv --out k", "generate p.csv --out k --timing-only"]
    {
        let profile = &scratch.run(&format!("{command} --format json")).exits(0).json()["profile"];
        let times = ["total_us", "matmul_us", "taken_us"].map(|key| profile[key].as_f64().unwrap());
        assert_eq!(times, [100.0, 40.0, 30.0], "{command}");
        assert_eq!(
            (&profile["skipped"][1]["type"], &profile["skipped"][1]["us"]),
            (&json!("MatMulV3"), &json!(4.0))
        );
        assert!(
            scratch
                .run(command)
                .exits(0)
                .stdout
                .contains("(40%), and these cases 30.00 us of that (75%)")
        );
    }
    assert_eq!(scratch.run("plan --shape m=1,n=1,k=1 --format json").json().get("profile"), None);
}

#[test]
fn a_profiles_row_that_the_target_declines_is_skipped_and_a_catalogs_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("p.csv", PROFILE);
    let run =
        scratch.run("plan p.csv --api matmul --format json").exits(0).says("p.csv:3: skipped case");
    assert_eq!((run.cases().len(), &run.json()["profile"]["taken_us"]), (1, &json!(30.0)));
    let explained = scratch.run("explain p.csv --api matmul --format json").exits(0);
    assert_eq!(explained.says("p.csv:3: skipped case").cases().len(), 1);
    scratch.run("plan p.csv --api matmul --shape m=8,n=8,k=8,dtype=int8").exits(2);
}

#[test]
fn check_names_the_settings_that_differ_and_gives_both_commands() {
    for (generated, checked, named) in [
        ("--chip 950pr_957b", "", "with --chip 950pr_957b, and this run has --chip 950pr"),
        ("--chip lab.toml", "--chip=950dt", "with --chip lab.toml, and this run has --chip 950dt"),
        ("", "--policy vendor --l2 warm", "with --policy best and --l2 cold, and"),
        ("--ranges --gradients", "", "with --ranges and --gradients, and this run has no --ranges"),
        ("--project operator --pin cores=2", "", "with --project operator and --pin cores=2, and"),
    ] {
        let scratch = Scratch::new();
        scratch.write("lab.toml", "cube_cores = 24\n");
        let generate = "generate --shape m=50,n=70,k=90 --out k";
        scratch.run(&format!("{generate} {generated}")).exits(0);
        let check = format!("{generate} --check {checked}");
        let advice = scratch.run(&check).exits(1).says(named).stdout;
        let commands =
            Vec::from_iter(advice.lines().filter(|it| it.starts_with("  cubesmith generate")));
        scratch.shell(commands[0]).exits(0).says("k is current");
        scratch.shell(commands[1]).exits(0).says("warning: k was generated with --");
        scratch.run(&check).exits(0);
    }
}

#[test]
fn two_chip_files_of_one_name_are_told_apart() {
    let scratch = Scratch::new();
    scratch.write("a/lab.toml", "cube_cores = 24\n");
    scratch.write("b/lab.toml", "cube_cores = 30\n");
    let generate = |chip, more| {
        scratch.run(&format!("generate --shape m=50,n=70,k=90 --chip {chip}/lab.toml {more}"))
    };
    for out in ["--out old", "--out new"] {
        generate("a", out).exits(0);
    }
    let then = "generated with --chip lab.toml (cube_cores = 24), and";
    let check = generate("b", "--out new --check").exits(1).says(then).says("(cube_cores = 30)");
    assert!(!check.stdout.contains("with its own settings"));
    generate("b", "--out new").exits(0).says(then);
    let diff = scratch.run("diff old new --format json --timing-only").json();
    assert_eq!(
        diff["settings"],
        serde_json::json!([{"field": "cube_cores", "old": 24, "new": 30}])
    );
}

#[test]
fn a_manifest_with_a_problem_that_this_release_would_misread_is_refused() {
    let scratch = Scratch::with_bundle();
    let manifest: Value = serde_json::from_str(&scratch.read("out/manifest.json")).unwrap();
    assert_eq!(manifest["format"], 1);
    for (path, key, value, cause) in [
        ("/cases/0/problem", "sparsity", json!("2:4"), "does not know the field `sparsity`"),
        ("/cases/0/problem", "epilogue", json!("gelu"), "gelu"),
        ("/cases/0", "group_rows", json!([1, 2]), "groups is not set"),
    ] {
        let mut edited = manifest.clone();
        edited.pointer_mut(path).unwrap()[key] = value;
        scratch.write("out/manifest.json", edited.to_string());
        scratch.run("verify out").exits(2).says("manifest.json").says(cause);
    }
}

#[test]
fn a_bundle_with_a_new_form_has_a_format_that_the_first_release_refuses() {
    let scratch = Scratch::new();
    for (keys, format) in [("lda=90,format_b=nd", 1), ("lda=96", 2), ("format_b=nz", 2)] {
        scratch.run(&format!("generate --shape m=50,n=70,k=90,{keys} --out k")).exits(0);
        let manifest: Value = serde_json::from_str(&scratch.read("k/manifest.json")).unwrap();
        assert_eq!(manifest["format"], format, "{keys}");
    }
}

#[test]
fn a_sweep_counts_the_cases_that_its_pins_exclude() {
    let scratch = Scratch::new();
    let run = scratch
        .run("sweep --policy analysis --pin branch=special --map map.svg --format json")
        .exits(0)
        .says("the pins exclude");
    let (sweep, count) = (run.json(), |value: &Value| value.as_u64().unwrap());
    let (special, excluded) = (count(&sweep["branches"]["special"]), count(&sweep["excluded"]));
    assert!(special > 0 && excluded > 0);
    assert_eq!(special + excluded, count(&sweep["total"]));
    assert_eq!(scratch.read("map.svg").matches(" d=\"M").count(), 1);
}

#[test]
fn a_size_just_over_its_limit_reads_as_larger() {
    let scratch = Scratch::with_bundle();
    let run = scratch.run("verify out --case square --max-tensor-bytes 163839").exits(3);
    run.says("163840 bytes, above the limit of 163839 bytes");
}

#[test]
fn git_ignores_what_the_readmes_commands_write() {
    let [readme, ignored] =
        ["README.md", ".gitignore"].map(|it| std::fs::read_to_string(repository(it)).unwrap());
    let written = Vec::from_iter(
        readme.split(" --out ").skip(1).filter_map(|it| it.split_whitespace().next()),
    );
    assert!(written.contains(&"kernels"));
    for path in written {
        assert!(ignored.lines().any(|line| line == format!("/{path}")), "{path}");
    }
}

/// Launches of 16-bit matmuls as `(m, n, k, us, blocks)`.
fn timed_profile(launches: &[(u64, u64, u64, f64, u64)]) -> String {
    let header = "Type,Duration(us),Block Dim,Input Shapes,Input Data Types,Output Shapes,Output Data Types\n";
    let rows = launches.iter().map(|(m, n, k, us, blocks)| {
        format!("MatMulV3,{us},{blocks},\"{m},{k};{k},{n}\",FLOAT16;FLOAT16,\"{m},{n}\",FLOAT16\n")
    });
    header.to_owned() + &rows.collect::<String>()
}

#[test]
fn a_saving_is_the_vendors_plan_less_ours_whatever_was_measured() {
    let scratch = Scratch::new();
    let small = (300, 1100, 2000, 40.0, 32);
    let launches = [(4000, 4096, 4100, 9000.0, 32), small, small, (8, 1100, 2000, 30.0, 32)];
    scratch.write("p.csv", timed_profile(&launches));
    let [ours, vendors] = ["best", "vendor"]
        .map(|policy| scratch.run(&format!("plan p.csv --format json --policy {policy}")).exits(0));
    let profile = &ours.json()["profile"];
    let savings = profile["savings"].as_array().unwrap();
    for (ours, vendors) in ours.cases().iter().zip(vendors.cases()) {
        let each = number(&vendors, "estimate_us") - number(ours, "estimate_us");
        let row = savings.iter().find(|row| row["name"] == ours["name"]).unwrap();
        assert!((number(row, "saving_us") - each * number(ours, "count")).abs() < 0.01, "{row}");
    }
    assert!(savings.is_sorted_by(|a, b| number(a, "saving_us") >= number(b, "saving_us")));
    assert!(number(profile, "saving_us") > 0.0);
    assert_eq!(profile["warnings"], json!([]));
    assert_eq!(vendors.json()["profile"]["saving_us"], 0.0);

    let joined = &scratch.run("plan p.csv --ranges --format json").exits(0).json()["profile"];
    assert!((number(joined, "saving_us") - number(profile, "saving_us")).abs() < 0.01);
}

#[test]
fn a_profile_of_another_chip_is_warned_of_in_the_plan_and_in_the_report() {
    let scratch = Scratch::new();
    for (launch, warning) in [
        ((4096, 4096, 4100, 900.0, 20), "at most 20 blocks, and 950pr has 32"),
        ((64, 64, 60, 9.0, 36), "at most 36 blocks"),
        ((512, 512, 4100, 1.0, 32), "took 1.00 us, against a bound of"),
    ] {
        scratch.write("p.csv", timed_profile(&[launch]));
        scratch.run("plan p.csv").exits(0).says(warning);
    }
    scratch.run("generate p.csv --out k").exits(0);
    scratch.run("report k --out r.html --timing-only").exits(0).says("against a bound of");
    let page = scratch.read("r.html");
    assert!(page.contains("Matmuls take 1.00 of") && page.contains("these plans save"));

    scratch.write("p.csv", timed_profile(&[(64, 64, 60, 9.0, 4)]));
    assert!(!scratch.run("plan p.csv").exits(0).stderr.contains("another chip"));
}

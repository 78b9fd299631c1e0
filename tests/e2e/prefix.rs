//! Two bundles with different prefixes, in one program.

use std::fmt::Write;
use std::process::Command;

use regex::Regex;

use crate::host_code::{compiler, run, sources};
use crate::support::{Scratch, tree};

/// The first is also a function of the C library.
const BUNDLES: [(&str, &str); 2] = [
    ("gamma", "name,m,n,k\ncubesmith_a,64,64,64\n"),
    ("my_ops", "name,m,n,k\nb,32,48,80\nc,8,8,8\n"),
];

const C_PROGRAM: &str = r#"
#include <math.h>
#include <stdio.h>
#include "gamma.h"
#include "my_ops.h"
int main(void)
{
    static float memory[1];
    printf("%s of %u\n", gamma_case_name(0), gamma_case_count());
    printf("%s of %u\n", my_ops_case_name(0), my_ops_case_count());
    return gamma_case_launch(0, memory, memory, NULL, memory, memory, NULL) != GAMMA_OK ||
        my_ops_case_launch(0, memory, memory, NULL, memory, memory, NULL) != MY_OPS_OK;
}
"#;

const RUST_PACKAGE: &str = r#"
[package]
name = "both"
edition = "2021"
[dependencies]
gamma-kernels.path = "../gamma/bindings/rust"
my_ops-kernels.path = "../my_ops/bindings/rust"
[workspace]
"#;

const RUST_PROGRAM: &str = r#"
fn main() {
    println!("{:?}", Vec::from_iter(gamma_kernels::Case::all().map(|case| case.name())));
    println!("{:?}", Vec::from_iter(my_ops_kernels::Case::all().map(|case| case.name())));
}
"#;

/// Builds `lib<prefix>.so` from a bundle's host code, with launchers that say whose they are.
fn build_library(scratch: &Scratch, prefix: &str) {
    let dispatch = scratch.read(&format!("{prefix}/host/launchers.cpp"));
    let mut text = String::from("#include <cstdio>\n#include \"host/launchers.h\"\n");
    for found in Regex::new(r"(?m)^Launcher (\w+);").unwrap().captures_iter(&dispatch) {
        let signature =
            format!("void {}(uint32_t, void*, const Buffers&, const Tiling& tiling)", &found[1]);
        let body = format!("std::printf(\"{prefix} launches m=%d\\n\", int(tiling.layout.m));");
        writeln!(text, "namespace {prefix}_impl {{ {signature} {{ {body} }} }}").unwrap();
    }
    scratch.write(&format!("{prefix}/says.cpp"), text);
    let bundle = scratch.path(prefix);
    let mut link = compiler(&bundle);
    link.args(["-std=c++17", "-shared", "-fPIC", "says.cpp", "-o", &format!("../lib{prefix}.so")]);
    link.arg(format!("-D{}_CPU_MODE", prefix.to_uppercase()));
    run(link.args(sources(&bundle, "host"))).exits(0);
}

#[test]
fn two_bundles_work_in_one_c_program_and_in_one_rust_program() {
    let scratch = Scratch::new();
    for (prefix, catalog) in BUNDLES {
        scratch.write("c.csv", catalog);
        scratch.run(&format!("generate c.csv --out {prefix} --prefix {prefix}")).exits(0);
        build_library(&scratch, prefix);
    }
    let root = scratch.path("");
    scratch.write("both.c", C_PROGRAM);
    let mut link = compiler(&root);
    link.args([
        "-Igamma/include",
        "-Imy_ops/include",
        "-xc",
        "both.c",
        "-L.",
        "-lgamma",
        "-lmy_ops",
    ]);
    run(&mut link).exits(0);
    let ran = run(Command::new(scratch.path("a.out")).env("LD_LIBRARY_PATH", &root)).exits(0);
    assert_eq!(ran.stdout, "cubesmith_a of 1\nb of 2\ngamma launches m=64\nmy_ops launches m=32\n");

    scratch.write("both/Cargo.toml", RUST_PACKAGE);
    scratch.write("both/src/main.rs", RUST_PROGRAM);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(scratch.path("both")).args(["run", "--offline", "--target-dir", "target"]);
    let folders = ["GAMMA_LIB_DIR", "MY_OPS_LIB_DIR", "LD_LIBRARY_PATH"].map(|name| (name, &root));
    assert_eq!(run(cargo.envs(folders)).exits(0).stdout, "[\"cubesmith_a\"]\n[\"b\", \"c\"]\n");
}

#[test]
fn a_prefixed_bundle_verifies_and_names_the_tool_only_in_its_commands() {
    let scratch = Scratch::new();
    let generate = "generate --shape m=40,n=50,k=60 --out k --project operator";
    scratch.run(&format!("{generate} --prefix llm --verify")).exits(0).says("1 passed");
    let stray = Regex::new(r"(?im)(^|[^`])cubesmith|`cubesmith\S").unwrap();
    for (path, bytes) in tree(&scratch.path("k")) {
        // The `source` column of timings.csv is data, and the same under any prefix.
        let text =
            format!("{path}\n{}", String::from_utf8(bytes).unwrap()).replace(",cubesmith_run,", "");
        assert_eq!(text.lines().find(|line| stray.is_match(line)), None, "{path}");
    }
    scratch.run(&format!("{generate} --check")).exits(1).says("--prefix llm");
    scratch.run(generate).exits(0);
    assert!(!scratch.path("k/include/llm.h").exists());
}

#[test]
fn a_prefix_that_would_not_build_is_refused() {
    let scratch = Scratch::new();
    for (flags, cause) in [
        ("--prefix My-Ops", "lower-case letters"),
        ("--prefix torch", "already names"),
        ("--prefix tiling", "host/tiling.h would hide"),
        ("--prefix qwen_7b --project operator", "must start with a letter"),
    ] {
        scratch.run(&format!("generate --shape m=8,n=8,k=8 --out k {flags}")).exits(2).says(cause);
    }
    assert!(!scratch.path("k").exists());
}

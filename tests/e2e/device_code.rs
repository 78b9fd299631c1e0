//! What only a stricter compiler than `verify`'s own finds in the kernels and the recording headers.
//! These tests depend on the compilers' versions, so `.ci/run` asks for them by name.

use std::fs;
use std::process::Command;

use regex::Regex;

use crate::support::{Run, Scratch, repository};

const WARNINGS: [&str; 3] = ["-Wall", "-Wextra", "-Werror"];
const EVERY_KERNEL: &str = "tests/cann/every_kernel.csv";
/// A catalog for each API.
const CATALOGS: [(&str, &str); 2] = [(EVERY_KERNEL, "basic"), ("examples/llm.csv", "matmul")];
const OPERATOR_KERNEL: &str = "bundle/operator/op_kernel/cubesmith_batch_matmul.cpp";
/// Every variant's entry file in one, without the launches, which are host code.
const ENTRIES: &str = "bundle/kernel/entries.cpp";

fn bundle(catalog: &str, api: &str) -> Scratch {
    let scratch = Scratch::new();
    let constants = if api == "basic" { "--specialise" } else { "" };
    let generate = format!("generate --out bundle --project operator --api {api} {constants}");
    scratch.run_with(&generate, [repository(catalog)]).exits(0);

    let launch = Regex::new(r"(?s)\nvoid Launch.*?\n\}\n").unwrap();
    let paths = fs::read_dir(scratch.path("bundle/kernel")).unwrap().map(|it| it.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == "asc").collect();
    paths.sort();
    let entries: String = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    scratch.write(ENTRIES, launch.replace_all(&entries, "").as_bytes());
    scratch
}

fn check_syntax(compiler: &mut Command, scratch: &Scratch, source: &str) -> Run {
    compiler.args(["-std=c++17", "-fsyntax-only", "-Ibundle/kernel"]).args(WARNINGS).arg(source);
    let output = compiler.current_dir(scratch.path("")).output();
    output.unwrap_or_else(|error| panic!("{compiler:?}: {error}")).into()
}

/// A host compiler ignores `__gm__` and `__aicore__`, and the device compiler does not. Clang's
/// address spaces and CUDA mode enforce both.
fn as_device_code(scratch: &Scratch, source: &str) -> Run {
    let mut clang = Command::new("clang++");
    clang.args(["-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "-ferror-limit=1"]);
    clang.args(["-Xclang", "-fno-cuda-host-device-constexpr"]);
    clang.args(["-Xclang", "-fcuda-allow-variadic-functions"]);
    clang.arg("-isystem").arg(repository("verify/include"));
    clang.arg("-include").arg(repository("tests/cann/device_compiler.h"));
    check_syntax(&mut clang, scratch, source)
}

#[test]
fn the_catalogs_of_these_tests_reach_every_kernel_header() {
    let bundles = CATALOGS.map(|(catalog, api)| bundle(catalog, api));
    for entry in fs::read_dir(repository("templates/kernel")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let is_emitted = |it: &Scratch| it.path("bundle/kernel").join(&name).exists();
        assert!(!name.ends_with(".h") || bundles.iter().any(is_emitted), "no case needs {name}");
    }
}

#[test]
#[ignore = "needs clang++"]
fn every_gm_pointer_and_device_function_is_marked() {
    for (catalog, api) in CATALOGS {
        let scratch = bundle(catalog, api);
        as_device_code(&scratch, ENTRIES).exits(0);
        as_device_code(&scratch, OPERATOR_KERNEL).exits(0);
    }
}

#[test]
#[ignore = "needs clang++"]
fn a_missing_mark_is_an_error() {
    let scratch = bundle(EVERY_KERNEL, "basic");
    for (file, marked, unmarked, message) in [
        ("bundle/kernel/common.h", "__gm__ ", "", "is not allowed"),
        ("bundle/kernel/rules.h", "__aicore__ ", "", "__host__ function"),
        ("bundle/kernel/tile_cube.h", "__aicore__ ", "", "__host__ function"),
        (ENTRIES, "GM_ADDR c", "uint8_t* c", "address space"),
    ] {
        let original = scratch.read(file);
        scratch.edit(file, marked, unmarked);
        as_device_code(&scratch, ENTRIES).exits(1).says(message);
        scratch.write(file, original);
    }
}

#[test]
#[ignore = "another compiler may warn of more"]
fn the_kernels_and_the_recording_headers_have_no_warnings() {
    for (catalog, api) in CATALOGS {
        let mut compiler = Command::new("c++");
        compiler.arg("-I").arg(repository("verify/include"));
        check_syntax(&mut compiler, &bundle(catalog, api), ENTRIES).exits(0);
    }
}

#[test]
#[ignore = "another compiler may warn of more"]
fn the_recorder_and_a_launch_have_no_warnings() {
    let scratch = Scratch::with_bundle();
    let strict = format!("c++ {}", WARNINGS.join(" "));
    Run::from(scratch.command("verify out").env("CXX", strict).output().unwrap()).exits(0);
}

/// The vendor's compiler is a clang, which links some definitions otherwise than g++ does.
#[test]
#[ignore = "needs clang++"]
fn bundles_of_both_apis_link_and_pass_under_clang() {
    for bundle in ["emitted/branches", "emitted/matmul"] {
        let scratch = Scratch::new();
        let mut command = scratch.command("verify --timing-only");
        Run::from(command.arg(repository(bundle)).env("CXX", "clang++").output().unwrap()).exits(0);
    }
}

//! A host compiler ignores `__gm__` and `__aicore__`, and the device compiler does not. Clang's
//! address spaces and CUDA mode enforce both here.

use std::fs;
use std::process::Command;

use regex::Regex;

use crate::support::{Run, Scratch, repository};

const OPERATOR_KERNEL: &str = "bundle/operator/op_kernel/cubesmith_batch_matmul.cpp";
/// Every variant's entry file in one, without the launches, which are host code.
const ENTRIES: &str = "bundle/kernel/entries.cpp";

fn bundle(catalog: &str, api: &str) -> Scratch {
    let scratch = Scratch::new();
    let generate = format!("generate --out bundle --project operator --api {api}");
    scratch.run_with(&generate, [repository(catalog)]).exits(0);

    let launch = Regex::new(r"(?s)\nvoid Launch.*?\n\}\n").unwrap();
    let paths = fs::read_dir(scratch.path("bundle/kernel")).unwrap().map(|it| it.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == "asc").collect();
    paths.sort();
    let entries: String = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    scratch.write(ENTRIES, launch.replace_all(&entries, "").as_bytes());
    scratch
}

fn compile(scratch: &Scratch, source: &str) -> Run {
    let mut clang = Command::new("clang++");
    clang.args(["-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "-fsyntax-only"]);
    clang.args(["-Xclang", "-fno-cuda-host-device-constexpr"]);
    clang.args(["-Xclang", "-fcuda-allow-variadic-functions"]);
    clang.args(["-std=c++17", "-Wall", "-Wextra", "-Werror", "-Ibundle/kernel"]);
    clang.arg("-isystem").arg(repository("verify/include"));
    clang.arg("-include").arg(repository("tests/cann/device_compiler.h"));
    clang.arg(source).current_dir(scratch.path("")).output().expect("clang++ is installed").into()
}

#[test]
#[ignore = "needs clang++; .ci/run runs it"]
fn every_gm_pointer_and_device_function_is_marked() {
    for (catalog, api) in [("tests/cann/every_kernel.csv", "basic"), ("examples/llm.csv", "matmul")]
    {
        let scratch = bundle(catalog, api);
        compile(&scratch, ENTRIES).exits(0);
        compile(&scratch, OPERATOR_KERNEL).exits(0);
    }
}

#[test]
#[ignore = "needs clang++; .ci/run runs it"]
fn a_missing_mark_is_an_error() {
    let scratch = bundle("tests/cann/every_kernel.csv", "basic");
    for (file, marked, unmarked, message) in [
        ("bundle/kernel/common.h", "__gm__ ", "", "is not allowed"),
        ("bundle/kernel/rules.h", "__aicore__ ", "", "__host__ function from __device__ function"),
        ("bundle/kernel/tile_cube.h", "__aicore__ ", "", "__host__ function from __device__"),
        (ENTRIES, "GM_ADDR c", "uint8_t* c", "no known conversion from 'uint8_t *'"),
    ] {
        let original = scratch.read(file);
        scratch.edit(file, marked, unmarked);
        compile(&scratch, ENTRIES).exits(1).says(message);
        scratch.write(file, original);
    }
}

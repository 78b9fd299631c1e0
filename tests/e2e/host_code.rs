//! Builds a bundle's host code, runner, operator and Rust bindings against our own declarations of
//! the CANN calls, with a loop on the CPU in place of the kernels, and runs them.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use regex::Regex;

use crate::support::{Run, Scratch, cubesmith, repository};

const WARNINGS: [&str; 4] = ["-Wall", "-Wextra", "-Wshadow", "-Werror"];
const SANITIZER: [&str; 2] = ["-fsanitize=undefined", "-fno-sanitize-recover"];

pub fn run(command: &mut Command) -> Run {
    command.output().unwrap_or_else(|error| panic!("{command:?}: {error}")).into()
}

pub fn fixture(name: &str) -> PathBuf {
    repository("tests/cann").join(name)
}

/// The C++ compiler, run in `bundle`.
pub fn compiler(bundle: &Path) -> Command {
    let mut command = Command::new(env::var_os("CXX").unwrap_or(OsString::from("c++")));
    command.current_dir(bundle).args(WARNINGS).args(SANITIZER).args(["-I.", "-Iinclude"]);
    command.arg("-I").arg(fixture("")).arg("-I").arg(fixture("include"));
    command
}

/// The C++ files of one folder of the bundle.
pub fn sources(bundle: &Path, folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(bundle.join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "cpp")).collect()
}

/// Each kernel file's launcher, with the key that the file states, over the stand-in.
fn stand_in_launchers(bundle: &Path) -> String {
    let launcher = Regex::new(r"(?s)Tiling key (\d+).*void (Launch\w+)\(").unwrap();
    let mut text = String::from("#include \"stand_in.h\"\nnamespace cubesmith {\n");
    for entry in fs::read_dir(bundle.join("kernel")).unwrap() {
        if let Some(found) = launcher.captures(&fs::read_to_string(entry.unwrap().path()).unwrap())
        {
            let (_, [key, name]) = found.extract();
            let parameters = "uint32_t, void* stream, const Buffers& buffers, const Tiling& tiling";
            writeln!(
                text,
                "void {name}({parameters}) {{ StandIn({key}, stream, buffers, tiling); }}"
            )
            .unwrap();
        }
    }
    text + "}\n"
}

/// The bundle of `tests/cann/catalog.csv`, with its `libcubesmith.so`.
pub static BUNDLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let bundle = Path::new(env!("CARGO_TARGET_TMPDIR")).join("host_code");
    let mut generate = cubesmith();
    generate.arg("generate").arg(fixture("catalog.csv")).arg("--out").arg(&bundle);
    run(generate.args(["--project", "operator", "--force"])).exits(0);

    fs::write(bundle.join("launchers.cpp"), stand_in_launchers(&bundle)).unwrap();
    let mut link = compiler(&bundle);
    link.args(["-std=c++17", "-shared", "-fPIC", "-o", "libcubesmith.so", "launchers.cpp"]);
    run(link.args(sources(&bundle, "host")).arg(fixture("stand_in.cpp"))).exits(0);
    bundle
});

/// Links a program against the library, and returns its path.
pub fn program(
    name: &str,
    language: &[&str],
    sources: impl IntoIterator<Item = PathBuf>,
) -> PathBuf {
    let mut link = compiler(&BUNDLE);
    link.args(language).args(sources).args(["-o", name, "-L.", "-lcubesmith"]);
    run(link.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(&*BUNDLE)).exits(0);
    BUNDLE.join(name)
}

static RUNNER: LazyLock<PathBuf> = LazyLock::new(|| {
    let sources = sources(&BUNDLE, "runner").into_iter().chain([fixture("runtime.cpp")]);
    program("cubesmith_run", &["-std=c++17"], sources)
});

fn runner(scratch: &Scratch, arguments: &[&str]) -> Command {
    let mut command = Command::new(&*RUNNER);
    command.current_dir(scratch.path("")).args(arguments);
    command
}

#[test]
fn the_c_api_checks_its_arguments_and_picks_the_table_or_the_rules() {
    let mut compile = compiler(&BUNDLE);
    run(compile.args(["-xc", "-std=c99", "-pedantic", "-c"]).arg(fixture("check_api.c"))).exits(0);
    run(&mut Command::new(program("check_api", &[], [BUNDLE.join("check_api.o")]))).exits(0);
}

#[test]
fn the_operator_infers_shapes_and_tiles_as_the_direct_launch_does() {
    let sources = sources(&BUNDLE, "operator/op_host").into_iter();
    let sources = sources.chain([fixture("check_operator.cpp")]);
    run(&mut Command::new(program("check_operator", &["-std=c++17"], sources))).exits(0);
}

#[test]
fn the_operator_gives_the_matmul_library_the_tiling_that_the_direct_launch_does() {
    let scratch = Scratch::new();
    let generate = "generate --api matmul --project operator --out bundle";
    scratch.run_with(generate, [fixture("catalog.csv")]).exits(0);
    let bundle = scratch.path("bundle");
    fs::write(bundle.join("launchers.cpp"), stand_in_launchers(&bundle)).unwrap();
    let mut link = compiler(&bundle);
    link.arg("-I").arg(repository("verify/include"));
    link.args(["-std=c++17", "-DMATMUL_API", "-o", "check_operator", "launchers.cpp"]);
    link.args(sources(&bundle, "host")).args(sources(&bundle, "operator/op_host"));
    run(link.args(["stand_in.cpp", "check_operator.cpp"].map(fixture))).exits(0);
    run(&mut Command::new(bundle.join("check_operator"))).exits(0);
}

#[test]
fn the_runner_writes_times_whose_rows_plan_as_the_catalog_did() {
    let scratch = Scratch::new();
    run(&mut runner(&scratch, &[]))
        .exits(0)
        .says("9 of 9 cases pass")
        .says("plain: pass, 12.50 us");

    let mut timings = csv::Reader::from_path(scratch.path("timings.csv")).unwrap();
    let time = timings.headers().unwrap().iter().position(|name| name == "time_us").unwrap();
    let rows: Vec<_> = timings.records().map(Result::unwrap).collect();
    assert!(rows.iter().all(|row| &row[time] == "12.5"));
    assert!(rows[2][0].starts_with("'=*/"), "a spreadsheet would run {}", &rows[2][0]);

    let mut listed =
        scratch.run_with("plan --format json", [fixture("catalog.csv")]).exits(0).cases();
    listed.retain(|case| case["name"] != "empty");
    assert_eq!(scratch.run("plan timings.csv --format json").exits(0).cases(), listed);
    let compared = scratch.run("calibrate timings.csv --compare --format json").exits(0);
    assert!(!compared.stderr.contains("warning"), "{}", compared.stderr);
    assert_eq!(compared.cases().len(), listed.len());
    assert!(compared.cases().iter().all(|row| row["measured_us"] == 12.5));
}

#[test]
fn calibrate_reads_the_runners_file() {
    let scratch = Scratch::new();
    run(&mut runner(&scratch, &["--case", "plain"])).exits(0);
    scratch.run("calibrate timings.csv --compare --format csv").exits(0).says("plain").says("12.5");
}

#[test]
fn the_ex_calls_take_any_version_and_a_launch_checks_addresses_cores_and_the_runtime() {
    let mut compile = compiler(&BUNDLE);
    run(compile.args(["-xc", "-std=c99", "-pedantic", "-c"]).arg(fixture("check_api_ex.c")))
        .exits(0);
    let check = program("check_api_ex", &[], [BUNDLE.join("check_api_ex.o")]);
    run(Command::new(&check).env("STAND_IN_CORES", "6")).exits(0);
    run(Command::new(&check).env("STAND_IN_VECTOR_CORES", "13")).exits(0);
}

#[test]
fn the_library_makes_no_call_that_the_cpu_mode_lacks() {
    let mut compile = compiler(&BUNDLE);
    compile.args(["-std=c++17", "-fsyntax-only", "-DCUBESMITH_CPU_MODE", "host/launch.cpp"]);
    run(&mut compile).exits(0);
}

#[test]
fn the_runner_fails_a_wrong_kernel_and_gives_it_no_time() {
    for (fault, message) in [("short_k", "FAIL, C[0, "), ("overrun", "past the end of C")] {
        let scratch = Scratch::new();
        let mut command = runner(&scratch, &["--case", "plain", "--out", "times.csv"]);
        run(command.env("STAND_IN_FAULT", fault)).exits(1).says(message).says("0 of 1 cases");
        assert_eq!(scratch.read("times.csv").lines().count(), 1);
    }
}

#[test]
fn the_runner_says_why_it_cannot_run() {
    let scratch = Scratch::new();
    run(runner(&scratch, &[]).env("STAND_IN_CORES", "28")).exits(3).says("the device has 28");
    run(runner(&scratch, &[]).env("STAND_IN_FAULT", "refused")).exits(3).says("runtime refused");
    for (arguments, code, message) in [
        (["--device", "1"], 3, "aclrtSetDevice"),
        (["--out", "missing/times.csv"], 3, "cannot write missing/times.csv"),
        (["--case", "other"], 2, "no case is named other"),
        (["--device", "0x"], 2, "usage"),
        (["--devices", "0"], 2, "usage"),
    ] {
        run(&mut runner(&scratch, &arguments)).exits(code).says(message);
    }
}

#[test]
fn the_rust_bindings_build_and_reach_the_tiling() {
    let package = BUNDLE.join("bindings/rust");
    fs::create_dir_all(package.join("examples")).unwrap();
    fs::copy(fixture("check_bindings.rs"), package.join("examples/check.rs")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&package).args(["run", "--offline", "--example", "check"]);
    cargo.env("CARGO_TARGET_DIR", package.join("target")).env("RUSTFLAGS", "-D warnings");
    run(cargo.env("CUBESMITH_LIB_DIR", &*BUNDLE).env("LD_LIBRARY_PATH", &*BUNDLE)).exits(0);
}

//! The runner and the bindings on every form, with the bundle's real kernels behind them: a stand-in
//! for the launch hands their tensors to `verify`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use crate::host_code::{compiler, fixture, run, sources};
use crate::support::{Run, Scratch, cubesmith};

/// The bundle of `tests/cann/forms.csv`, with its `libcubesmith.so`.
static BUNDLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let bundle = Path::new(env!("CARGO_TARGET_TMPDIR")).join("host_forms");
    let mut generate = cubesmith();
    generate.arg("generate").arg(fixture("forms.csv")).arg("--out").arg(&bundle);
    run(generate.args(["--project", "operator", "--force"])).exits(0);

    let launches = |path: &PathBuf| path.ends_with("launch.cpp") || path.ends_with("launchers.cpp");
    let mut link = compiler(&bundle);
    link.args(["-std=c++17", "-shared", "-fPIC", "-o", "libcubesmith.so"]);
    link.args(sources(&bundle, "host").into_iter().filter(|path| !launches(path)));
    run(link.arg(fixture("verifier_launch.cpp"))).exits(0);
    bundle
});

fn program(name: &str, arguments: impl FnOnce(&mut Command) -> &mut Command) -> PathBuf {
    let mut link = compiler(&BUNDLE);
    arguments(&mut link).args(["-o", name, "-L.", "-lcubesmith"]);
    run(link.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(&*BUNDLE)).exits(0);
    BUNDLE.join(name)
}

fn run_on_verifier(command: &mut Command) -> Run {
    let (scratch, binary) = (Scratch::new(), cubesmith());
    command.envs(binary.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("CUBESMITH", binary.get_program()).env("BUNDLE", &*BUNDLE);
    run(command.current_dir(scratch.path("")))
}

/// As CANN's cpu mode builds it.
static RUNNER: LazyLock<PathBuf> = LazyLock::new(|| {
    program("cubesmith_run", |link| {
        link.args(["-std=c++17", "-DCUBESMITH_CPU_MODE", "-DCUBESMITH_CHECK_ONLY"]);
        link.args(sources(&BUNDLE, "runner")).arg(fixture("runtime.cpp"))
    })
});

#[test]
fn the_runner_agrees_with_the_kernels_of_every_form() {
    let cases = fs::read_to_string(fixture("forms.csv")).unwrap().lines().count() - 1;
    let summary = format!("{cases} of {cases} cases pass; this build takes no times");
    run_on_verifier(&mut Command::new(&*RUNNER)).exits(0).says(&summary);
}

#[test]
fn the_runner_sees_one_wrong_bit() {
    for (case, tensor, byte, message) in [
        ("heads", "c", 144 + 48 + 3, "C[1, 1, 1] is"),
        ("gradient", "c", 7, "C[0, 0, 1] is"),
        ("experts", "c", 36 * 48 * 2, "an unused row of C"),
        ("gated_by_token", "scale_c", 7, "scale_c[0, 0, 1] is"),
        ("gated_mx", "c", 1, "C[0, 0, 1] is"),
    ] {
        let mut runner = Command::new(&*RUNNER);
        runner.args(["--case", case]).env("STAND_IN_FAULT", tensor);
        run_on_verifier(runner.env("STAND_IN_BYTE", byte.to_string())).exits(1).says(message);
    }
}

#[test]
fn the_operators_tile_every_form_as_the_direct_launch_does() {
    let check = program("check_operator", |link| {
        link.arg("-std=c++17").args(sources(&BUNDLE, "operator/op_host"));
        link.arg(fixture("check_operator.cpp"))
    });
    run(&mut Command::new(check)).exits(0);
}

#[test]
fn an_operator_project_refuses_a_layout_with_gaps() {
    let scratch = Scratch::new();
    let generate = "generate --out bundle --project operator --shape name=slice,m=8,n=8,k=8,ldb=24";
    scratch.run(generate).exits(2).says("case `slice`").says("ldb").says("--project direct");
    assert!(!scratch.path("bundle").exists());
}

#[test]
#[ignore = "needs PyTorch's C++ library, in the folder that LIBTORCH names"]
fn the_pytorch_operators_agree_with_pytorch() {
    let torch = PathBuf::from(env::var_os("LIBTORCH").expect("LIBTORCH is set"));
    let device = BUNDLE.join("bindings/torch/npu.h");
    fs::write(&device, fs::read_to_string(&device).unwrap().replace("PrivateUse1", "CPU")).unwrap();
    let check = program("check_torch", |link| {
        link.args(["-std=c++20", "-fno-sanitize=all", "-isystem"]).arg(torch.join("include"));
        link.arg(fixture("check_torch.cpp")).arg("-L").arg(torch.join("lib"));
        link.args(["-ltorch_cpu", "-lc10", "-Xlinker", "-rpath", "-Xlinker"]).arg(torch.join("lib"))
    });
    run_on_verifier(&mut Command::new(check)).exits(0);
}

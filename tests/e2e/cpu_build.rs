//! The CPU build of a bundle, held to the bundle's kernels.

use std::fs;
use std::process::Command;

use crate::host_code::{compiler, fixture, run, sources};
use crate::support::Scratch;

#[test]
fn the_cpu_build_gives_what_the_kernels_of_every_form_do() {
    let scratch = Scratch::new();
    scratch.run_with("generate --out bundle", [fixture("forms.csv")]).exits(0);
    let bundle = scratch.path("bundle");
    let mut host = sources(&bundle, "host");
    host.retain(|path| !path.ends_with("launch.cpp") && !path.ends_with("launchers.cpp"));
    let mut link = compiler(&bundle);
    link.args(["-std=c++17", "-DCUBESMITH_CPU_REFERENCE", "-o", "launch_dump", "cpu/launch.cpp"]);
    run(link.args(host).arg(fixture("launch_dump.cpp"))).exits(0);

    for inputs in ["exact", "random"] {
        let verify = format!("verify bundle --own-routing --inputs {inputs} --dump {inputs}");
        let cases = scratch.run(&format!("{verify} --format json")).exits(0).cases();
        run(Command::new(bundle.join("launch_dump")).current_dir(scratch.path(inputs))).exits(0);
        for case in cases {
            let name = case["name"].as_str().unwrap();
            let folder = scratch.path(inputs).join(name);
            let read = |file| fs::read(folder.join(file)).unwrap();
            if inputs == "exact" && case["epilogue"] != "swiglu_quant" {
                assert!(read("launched.bin") == read("c.bin"), "{name}");
            } else {
                // The two round differently, so `verify` judges their distance by its bound.
                fs::rename(folder.join("launched.bin"), folder.join("expected.bin")).unwrap();
                scratch
                    .run(&format!("verify bundle --case {name} --data {inputs}/{name}"))
                    .exits(0);
            }
        }
    }
}

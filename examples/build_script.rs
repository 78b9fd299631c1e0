//! A build script that generates kernels and fails the build unless they pass.
//!
//! Copy it to `build.rs`, name your own catalog, and add `cubesmith` to `[build-dependencies]`.
//! To try it here: `OUT_DIR=target cargo run --example build_script`.

use std::error::Error;
use std::path::PathBuf;

use cubesmith::{Options, Status, Target};

const CATALOG: &str = "examples/llm.csv";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={CATALOG}");
    let folder = PathBuf::from(std::env::var("OUT_DIR")?).join("kernels");
    for warning in cubesmith::generate(CATALOG, &folder, &Target::default())?.warnings {
        println!("cargo::warning={warning}");
    }

    // Every hazard check still runs; numerics are better left to CI.
    let mut options = Options::default();
    options.timing_only = true;
    for (name, verdict) in cubesmith::verify(&folder, &options)? {
        verdict.findings.iter().for_each(|finding| eprintln!("{}", finding.render(false)));
        if verdict.status != Status::Pass {
            return Err(format!("case {name}: {}", verdict.status).into());
        }
    }
    println!("cargo::rustc-env=KERNELS={}", folder.display());
    Ok(())
}

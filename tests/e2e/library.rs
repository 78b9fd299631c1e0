//! The Rust API gives what the program gives.

use cubesmith::{Options, Target};

use crate::support::{Scratch, tree};

#[test]
fn the_library_writes_the_programs_bundle() {
    let scratch = Scratch::with_bundle();
    let generated =
        cubesmith::generate(scratch.path("small.csv"), scratch.path("lib"), &Target::default());
    let names: Vec<_> = generated.unwrap().plans.into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["square", "ragged", "empty"]);
    assert!(tree(&scratch.path("lib")) == tree(&scratch.path("out")));
}

#[test]
fn a_library_error_carries_its_causes() {
    let scratch = Scratch::new();
    scratch.write("manifest.json", "{\n\"format\": }");
    let message = cubesmith::verify(scratch.path(""), &Options::default()).unwrap_err().to_string();
    assert!(message.contains("manifest.json") && message.contains("line 2"), "{message}");
}

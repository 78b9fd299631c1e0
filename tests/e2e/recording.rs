//! Recording under a user's own limits, and listings that cannot be read.

use crate::support::Scratch;

#[test]
fn a_lower_memory_limit_adds_nothing_to_a_compile_error() {
    let scratch = Scratch::new();
    scratch.write("k.asc", "#error mistake\n");
    let verify = "cubesmith verify k.asc --launch 'k<<<1>>>()' --shape m=8,n=8,k=8 --jobs 1";
    let run = scratch.shell(&format!("ulimit -v 4000000; ulimit -t 200; {verify}")).exits(3);
    assert!(!run.says("k.asc:1").stdout.contains("ulimit"));
}

#[test]
fn an_overlong_line_of_a_listing_is_called_too_long() {
    let scratch = Scratch::new();
    scratch.write("k.schedule", format!("cubesmith-schedule 1\n{}\n", "x".repeat(1 << 16)));
    scratch.run("verify k.schedule").exits(2).says("k.schedule:2: this line is too long");
}

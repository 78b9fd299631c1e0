//! No output of a command replaces one of its inputs.

use crate::support::{Scratch, tree};

#[test]
fn an_output_that_is_an_input_is_refused_before_anything_is_written() {
    let scratch = Scratch::with_bundle();
    scratch.write("chip.toml", "");
    scratch.write("chips/lab.toml", "extends = '../chip.toml'");
    scratch.write("k.asc", "#include \"inner.h\"\n");
    scratch.write("headers/inner.h", "#if 0\n#  include <deep>\n#endif\n");
    scratch.write("headers/deep", "");
    scratch.write("k.schedule", "");
    scratch.write("other/README.md", "m,n,k\n8,8,8\n");
    scratch.write("out/kernel/mine.h", "");
    scratch.edit("out/kernel/asw.h", "#pragma once", "#pragma once\n#include \"mine.h\"");
    scratch.shell("ln -s out/kernel/asw.h soft && ln out/kernel/asw.h hard").exits(0);
    let before = tree(&scratch.path(""));
    let foreign = "verify k.asc --launch 'k<<<1>>>()' --shape m=8,n=8,k=8 -I headers";
    for line in [
        "report out --out out/manifest.json",
        "report out --out out/new/../CMakeLists.txt",
        "report out --chip chip.toml --out chip.toml",
        "verify out --junit out/kernel/asw.h",
        "verify out --junit out/kernel/mine.h",
        "verify out/manifest.json --case square --schedule soft",
        "verify out --case square --trace hard",
        "verify k.schedule --schedule ./k.schedule",
        &format!("{foreign} --trace k.asc"),
        &format!("{foreign} --junit headers/deep"),
        "generate small.csv --out new --junit small.csv",
        "generate small.csv --out new --junit new/manifest.json",
        "generate other/README.md --out other --force",
        "bench small.csv --plot small.csv",
        "sweep --chip chip.toml --map chip.toml",
        "calibrate small.csv --chip chips/lab.toml --out chip.toml",
    ] {
        scratch.run(line).exits(2).says("which this command reads");
    }
    scratch.shell("cubesmith bench - --plot small.csv < small.csv").exits(2).says("would replace");
    scratch.run("verify out --case square --trace x --junit ./x").exits(2).says("both name");
    assert!(tree(&scratch.path("")) == before);
}

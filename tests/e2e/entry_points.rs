//! Which of a kernel's entry points a launch takes, seen by emptying the others.

use regex::Regex;

use crate::support::{Scratch, tree};

const WIDE: &str = "const Tiling tiling";

/// Makes the entry points whose last parameter is `parameter` do nothing.
fn empty(scratch: &Scratch, parameter: &str) {
    let opening = Regex::new(&format!(r"{parameter}\)\n\{{")).unwrap();
    for path in tree(&scratch.path("out")).keys().filter(|path| path.ends_with(".asc")) {
        let path = format!("out/{path}");
        scratch.write(&path, opening.replace(&scratch.read(&path), "$0 return;").as_bytes());
    }
}

/// Whether each case of the verdict passes.
fn passes(scratch: &Scratch, options: &str) -> Vec<bool> {
    let cases = scratch.run(&format!("verify out --format json {options}")).cases();
    cases.iter().map(|case| case["status"] == "pass").collect()
}

#[test]
fn the_tiling_is_packed_unless_it_has_two_batch_axes_or_a_value_too_large() {
    let scratch = Scratch::new();
    scratch.write(
        "cases.csv",
        "m,n,k,batch_a,batch_b,stride_a,branch\n\
         70,90,200,1,1,,asw\n\
         70,90,900,1,1,,stream_k\n\
         20,24,40,64,64,,iter_batch\n\
         70,90,1,1,1,,special\n\
         70,90,200,2,2,4294967295,asw\n\
         70,90,200,2,2,4294967296,asw\n\
         70,90,200,2x1,1x3,,asw\n",
    );
    scratch.run("generate cases.csv --out out").exits(0);
    assert_eq!(passes(&scratch, "--timing-only"), [true; 7]);
    empty(&scratch, WIDE);
    assert_eq!(passes(&scratch, "--timing-only"), [true, true, true, true, true, false, false]);
}

#[test]
fn specialised_cases_need_no_other_entry_point_and_unlisted_sizes_do() {
    let scratch = Scratch::new();
    scratch.write(
        "cases.csv",
        "name,m,n,k,batch,dtype,scale_a,scale_b,groups,branch\n\
         plain,70,90,200,,,,,,asw\n\
         */ the same \\,70,90,200,,,,,,asw\n\
         other_sizes,50,300,100,,,,,,asw\n\
         split,70,90,900,,,,,,stream_k\n\
         batches,20,24,40,64,,,,,iter_batch\n\
         vector,70,90,1,,,,,,special\n\
         experts,70,96,128,,int8,token,channel,3,\n",
    );
    let generate = "generate cases.csv --out out --prefix mlp";
    scratch.run(&format!("{generate} --specialise")).exits(0);
    scratch.run(&format!("{generate} --check")).exits(1).says("--specialise");
    empty(&scratch, "Tiling tiling");
    assert_eq!(passes(&scratch, "--deny-warnings"), [true; 7]);
    assert_eq!(passes(&scratch, "--shape m=71,n=90,k=200"), [false]);
}

#[test]
fn the_matmul_api_is_not_specialised() {
    let run =
        Scratch::new().run("generate --shape m=64,n=64,k=64 --out out --api matmul --specialise");
    run.exits(2).says("--specialise needs --api basic");
}

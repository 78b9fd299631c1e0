//! `verify` covers every call that launches a problem, and the look-up behind them.

use crate::support::Scratch;

#[test]
fn an_edit_of_any_way_to_launch_fails_a_listed_case() {
    let scratch = Scratch::new();
    let shapes = "--shape m=16,n=16,k=16 --shape m=16,n=16,k=16,lda=32";
    scratch.run(&format!("generate --out out {shapes} --verify")).exits(0);
    for (file, from, to, message) in [
        (
            "api.cpp",
            "ByProblem(problem), a, b,",
            "ByProblem(problem), b, a,",
            "`cubesmith_launch` does not launch what `cubesmith_case_launch` does: the kernel's tensors",
        ),
        ("api.cpp", "ByIndex(index), tensors, stream", "ByIndex(index), tensors, 0", "stream"),
        ("api.cpp", "plan->blocks = ", "plan->blocks = 1 + ", "the plan that is reported"),
        ("lookup.cpp", "Compare(Canonical(", "CompareForms(Canonical(", "`cubesmith_launch_ex`"),
    ] {
        let file = format!("out/host/{file}");
        let original = scratch.read(&file);
        scratch.edit(&file, from, to);
        scratch.run("verify out --timing-only").exits(1).says("error[launch]").says(message);
        scratch.write(&file, original);
    }
}

#[test]
fn an_edit_that_would_make_a_caller_allocate_too_little_fails() {
    let scratch = Scratch::new();
    scratch
        .run("generate --out out --prefix own --shape m=1..3,n=32,k=512,grid_k=2 --timing-only")
        .exits(0);
    for (file, from, to, call) in [
        (
            "catalog.cpp",
            "MAX_WORKSPACE_BYTES = ",
            "MAX_WORKSPACE_BYTES = 0 * ",
            "own_max_workspace_size",
        ),
        (
            "api.cpp",
            "= LargestWorkspace(",
            "= 0 * LargestWorkspace(",
            "own_case_max_workspace_size",
        ),
        ("api.cpp", ".SpanBytes();", ".SpanBytes() / 2;", "own_tensor_size_ex"),
    ] {
        let file = format!("out/host/{file}");
        let original = scratch.read(&file);
        scratch.edit(&file, from, to);
        scratch
            .run("verify out --timing-only")
            .exits(1)
            .says("3 failed")
            .says(&format!("`{call}`"));
        scratch.write(&file, original);
    }
}

#[test]
fn a_refusal_names_the_rule_that_the_problem_breaks() {
    let scratch = Scratch::new();
    scratch.run("generate --out out --shape m=16,n=16,k=16,groups=2").exits(0);
    scratch.run("verify out --shape m=16,n=16,k=0,groups=2").exits(1).says("needs a k above 0");
}

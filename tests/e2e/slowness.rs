//! Why a kernel is slow: causes that are planted and mended, and the commands that show them.

use serde_json::Value;

use crate::support::{Scratch, number};

const KERNEL: &str = include_str!("../fixtures/pipelined.asc");
const SHAPE: &str = "--shape name=gemm,m=2048,n=2048,k=2048,trans_b=1";

fn with_kernel() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("k.asc", KERNEL);
    scratch
}

fn launch(blocks: u32) -> String {
    format!("'matmul<<<{blocks}>>>(a, b, c, m, n, k, k)'")
}

fn planted_line(name: &str) -> usize {
    1 + KERNEL.lines().position(|line| line.ends_with(&format!("planted: {name}"))).unwrap()
}

fn timed(scratch: &Scratch, blocks: u32, flags: &str) -> Value {
    let launch = launch(blocks);
    let line =
        format!("verify k.asc --launch {launch} {SHAPE} --timing-only --format json {flags}");
    scratch.run(&line).exits(0).cases().remove(0)
}

/// Asserts that the first cause is of this kind, and that mending it gains what it says.
fn slowed(blocks: u32, flags: &str, kind: &str) -> Value {
    let scratch = with_kernel();
    let (slow, mended) = (timed(&scratch, blocks, flags), timed(&scratch, 32, ""));
    let causes = slow["causes"].as_array().unwrap();
    assert_eq!(causes[0]["kind"], kind, "{causes:#?}");
    let predicted = number(&causes[0], "us");
    let gained = number(&slow, "time_us") - number(&mended, "time_us");
    assert!((gained - predicted).abs() <= predicted / 3.0, "{predicted} us, but {gained}");
    let all: f64 = causes.iter().map(|cause| number(cause, "us")).sum();
    let above_bound = number(&slow, "time_us") - number(&slow, "bound_us");
    assert!((all - above_bound).abs() < 0.01, "{all} us of {above_bound}");
    slow
}

#[test]
fn a_barrier_in_the_k_loop_is_the_first_cause() {
    let slow = slowed(32, "-D BARRIER", "barrier");
    for first in [&slow["causes"][0], &slow["stalls"][0]] {
        assert_eq!(first["file"], "k.asc");
        assert_eq!(first["line"], planted_line("BARRIER"));
    }
}

#[test]
fn a_single_stage_of_l1_is_the_first_cause() {
    let slow = slowed(32, "-D L1_STAGES=1", "buffer");
    assert_eq!(slow["stalls"][0]["line"], planted_line("L1_STAGES"));
    assert_eq!(slow["stalls"][0]["pipe"], "mte2");
}

#[test]
fn half_the_cores_is_the_first_cause() {
    let slow = slowed(16, "", "idle-cores");
    assert_eq!(slow["causes"][0]["message"], "only 16 of 32 cube cores have work");
}

#[test]
fn a_last_wave_of_few_blocks_is_the_first_cause() {
    slowed(48, "", "idle-cores");
}

#[test]
fn a_cached_pass_names_the_lines_of_the_file_as_it_is_now() {
    let scratch = with_kernel();
    timed(&scratch, 32, "-D BARRIER");
    scratch.write("k.asc", format!("\n{KERNEL}"));
    let moved = timed(&scratch, 32, "-D BARRIER");
    assert_eq!(moved["cached"], true);
    assert_eq!(moved["stalls"][0]["line"], planted_line("BARRIER") + 1);
}

#[test]
fn verify_explain_and_report_quote_the_line_beside_what_best_reaches() {
    let scratch = with_kernel();
    let kernel = format!("k.asc --launch {} {SHAPE} -D BARRIER --timing-only", launch(32));
    let place = format!("k.asc:{}", planted_line("BARRIER"));
    scratch.run(&format!("verify {kernel}")).exits(0).says(&format!("of its time at {place}"));
    scratch.run(&format!("verify {kernel} --causes")).exits(0).says("slow[barrier]").says(&place);

    scratch.run(&format!("generate {SHAPE} --out best")).exits(0);
    let best = &scratch.run("verify best --timing-only --format json").exits(0).cases()[0];
    let explained = &scratch.run(&format!("explain {kernel} --format json")).exits(0).cases()[0];
    assert_eq!(explained["best"]["time_us"], best["time_us"]);
    let reaches = format!("`best` reaches {:.2} us", number(best, "time_us"));
    let explained = scratch.run(&format!("explain {kernel}")).exits(0);
    explained.says(&reaches).says("PipeBarrier<PIPE_ALL>();").says("Values were not compared");

    scratch.run(&format!("report {kernel} --out r.html")).exits(0);
    let page = scratch.read("r.html");
    assert!(page.contains(&reaches) && page.contains(&place));
    assert!(!page.contains("<PIPE_ALL>") && !page.contains("<<<"), "source text is escaped");
    scratch.run(&format!("report {kernel} --out k.asc")).exits(2).says("would replace");
}

#[test]
fn diff_says_which_causes_an_edit_changed() {
    let scratch = with_kernel();
    let diff = |sides: &str, flags: &str| {
        scratch.run(&format!("diff {sides} --launch {} {SHAPE} --timing-only {flags}", launch(32)))
    };
    diff("k.asc k.asc", "").exits(0).says("No differences");
    scratch.write("slow.asc", KERNEL.replace("#ifdef BARRIER", "#ifndef BARRIER"));
    let mended = diff("slow.asc k.asc", "--patch").exits(1);
    mended.says("causes: barrier ").says("+#ifdef BARRIER");

    let flags = "-D L1_STAGES=2 --new-define L1_STAGES=1 --format json";
    let first = &diff("k.asc k.asc", flags).exits(1).cases()[0]["causes"][0];
    assert_eq!(first["kind"], "buffer");
    assert!(number(first, "new_us") > number(first, "old_us"));
    let halved = format!("--new-launch {} --fail-slower 50", launch(16));
    diff("k.asc k.asc", &halved).exits(1).says("causes: idle-cores").says("% slower");

    scratch.run(&format!("generate {SHAPE} --out best")).exits(0);
    diff("slow.asc best", "--fail-slower 0").exits(0).says("causes: barrier ");
    diff("k.asc best", "--patch").exits(2).says("no patch");
    diff("k.asc best", "--new-define X").exits(2).says("best is a bundle");
    diff("best best", "").exits(2).says("--launch is for a kernel's source file");
}

#[test]
fn a_faulty_kernel_or_a_missing_flag_is_said_so() {
    let scratch = with_kernel();
    for command in ["explain k.asc", "report k.asc --out r.html", "diff k.asc k.asc"] {
        scratch.run(command).exits(2).says("add --launch and --shape");
    }
    let explain = format!("explain k.asc --launch {} {SHAPE} --timing-only", launch(32));
    scratch.run(&format!("{explain} --policy vendor")).exits(2).says("cannot be used with");
    scratch.run(&explain.replace("k.asc", "")).exits(2).says("needs a kernel's source file");
    scratch.edit("k.asc", "WaitFlag<HardEvent::M_FIX>(inL0C);", "WaitFlag<HardEvent::M_FIX>(5);");
    scratch.run(&explain).exits(1).says("error[deadlock]");
}

//! Ranges of M, from a catalog to verdicts, diffs and the report.

use serde_json::Value;

use crate::support::{Scratch, number};

const SMALL: &str = "--shape name=w,m=1..100,n=96,k=64,cores=4";

fn ends(case: &Value) -> Vec<[f64; 2]> {
    let intervals = case["intervals"].as_array().unwrap();
    intervals.iter().map(|it| [number(it, "m_from"), number(it, "m_to")]).collect()
}

#[test]
fn a_range_is_one_case_whose_intervals_cover_it_and_it_reads_back() {
    let scratch = Scratch::new();
    scratch.write("c.toml", "[[case]]\nm = \"5..700\"\nn = 2048\nk = 1024\ngrid_k = 1\n");
    let cases = scratch.run("plan c.toml --format json").exits(0).cases();
    let ends = ends(&cases[0]);
    assert_eq!((cases.len(), &cases[0]["m"]), (1, &"5..700".into()));
    assert_eq!([ends[0][0], ends[ends.len() - 1][1]], [5.0, 700.0]);
    assert!(ends.len() > 1 && ends.windows(2).all(|pair| pair[0][1] + 1.0 == pair[1][0]));

    scratch.write("pinned.csv", scratch.run("plan c.toml --format csv").exits(0).stdout);
    assert_eq!(scratch.run("plan pinned.csv --format json").exits(0).cases(), cases);
    let first = format!("5..{}", ends[0][1]);
    scratch.run("plan c.toml").exits(0).says(&first);
    scratch.run("explain c.toml").exits(0).says(&first);
    scratch.run("plan --shape m=1..64,n=8,k=8,trans_a=1,lda=64").exits(2).says("dense at m=64");
}

#[test]
fn the_sizes_of_one_weight_join_into_a_range() {
    let scratch = Scratch::new();
    scratch.write("c.csv", "m,n,k,count\n40,64,64,2\n8,32,64,1\n3,64,64,5\n90,64,64,1\n");
    let cases = scratch.run("plan c.csv --ranges --format json").exits(0).cases();
    let seen = Vec::from_iter(cases.iter().map(|it| format!("{} {}", it["m"], it["count"])));
    assert_eq!(seen, ["\"3..90\" 8", "8 1"]);
    scratch.write("c.csv", "m,n,k,cores\n40,64,64,2\n3,64,64,5\n");
    scratch
        .run("plan c.csv --ranges")
        .exits(0)
        .says("c.csv:3: --ranges does not join this row with line 2");
}

#[test]
fn a_range_that_another_would_hide_or_rename_is_told() {
    let plan = |first: &str, second: &str| {
        Scratch::new().run(&format!("plan --shape n=64,k=64,{first} --shape n=64,k=64,{second}"))
    };
    let (wide, narrow) = ("name=w,m=1..64", "name=few,m=33..60,cores=4");
    plan(wide, narrow)
        .exits(0)
        .says("case `few`: m=33..59 gets the plans and pins of the earlier `w`");
    for harmless in ["name=alike,m=33..60", "name=above,m=65..90,cores=4"] {
        assert_eq!(plan(wide, harmless).exits(0).stderr, "");
    }
    assert_eq!(plan(narrow, &format!("{wide},grid_k=1")).exits(0).stderr, "");
    plan(wide, "name=w@m=8,m=9").exits(2).says("is the name of a size of the range `w`");
}

#[test]
fn any_size_of_a_range_can_be_judged_by_name() {
    let scratch = Scratch::new();
    scratch.run(&format!("generate {SMALL} --out out")).exits(0);
    let cases =
        scratch.run("verify out --case w@m=77 --case w@m=78 --format json").exits(0).cases();
    assert_eq!(Vec::from_iter(cases.iter().map(|it| &it["name"])), ["w@m=77", "w@m=78"]);
    scratch.run("verify out --case w@m=101").exits(2).says("has m=1..100, and not 101");
    let count = |cases: &str| {
        scratch.run(&format!("verify out --timing-only --format json {cases}")).cases().len()
    };
    assert_eq!(count("--case w --case w@m=100"), count("--case w"));
}

#[test]
fn an_unnamed_range_is_the_same_case_when_its_ends_move() {
    let scratch = Scratch::new();
    scratch.run("generate --shape m=1..32,n=96,k=64,cores=4 --out old").exits(0);
    scratch.run("generate --shape m=1..64,n=96,k=64,cores=4 --out new").exits(0);
    let cases = scratch.run("diff old new --format json --fail-slower 5").exits(0).cases();
    assert!(number(&cases[0], "old_us") > 0.0 && number(&cases[0], "new_us") > 0.0);
    scratch.run("diff new old --fail-slower 5").exits(1).says("@m=64` is gone");
}

#[test]
fn verify_judges_the_ends_of_each_interval_and_names_the_size_that_fails() {
    let scratch = Scratch::new();
    let planned =
        scratch.run(&format!("generate {SMALL} --out out --format json")).exits(0).cases();
    assert!(scratch.read("out/manifest.json").contains("\"format\": 2"));
    let cases = scratch.run("verify out --format json --deny-warnings").exits(0).cases();
    assert!(cases.iter().all(|case| case["origin"] == "range" && case["numerics"] == true));
    let ends = ends(&planned[0]).concat();
    let sizes = Vec::from_iter(cases.iter().map(|case| number(case, "m")));
    assert!(ends.iter().all(|m| sizes.contains(m)) && sizes.iter().any(|m| !ends.contains(m)));

    // Only sizes below the top of an interval go through this line.
    scratch.edit("out/host/rules.h", "fit.tiling.layout = LayoutLike(top, shape, stored);", "");
    scratch.run("verify out --case w@m=100").exits(0);
    let cases = scratch.run("verify out --format json").exits(1).cases();
    let failed = cases.iter().find(|case| case["status"] == "fail").unwrap();
    assert_eq!(failed["name"], format!("w@m={}", failed["m"]));
}

#[test]
fn fitted_plans_of_each_family_and_form_pass() {
    let scratch = Scratch::new();
    scratch.write(
        "c.csv",
        "m,n,k,batch,dtype,scale_a,scale_b,groups,group_rows,cores,branch,grid_k\n\
         1..70,48,1024,,,,,,,3,stream_k,2\n\
         1..24,16,32,9,,,,,,2,merge_batch,\n\
         1..40,16,32,9,,,,,,2,iter_batch,\n\
         1..40,40,1,,,,,,,2,,\n\
         1..70,64,128,,fp8_e4m3,mx,mx,,,2,,\n\
         1..70,32,32,,,,,3,40 0 21,2,,\n",
    );
    let run = scratch.run("generate c.csv --out out --deny-warnings --own-routing --format json");
    assert!(run.exits(0).cases().iter().all(|case| case["origin"] == "range"));
}

#[test]
fn a_range_of_batches_serves_its_product_in_any_spelling_and_verify_shows_the_plan() {
    let scratch = Scratch::new();
    let weight = "n=96,k=160,trans_b=1";
    scratch.run(&format!("generate --out out --shape batch_a=4,m=1..50,{weight}")).exits(0);
    let sizes = ["batch_a=4,m=25", "m=100", "batch_a=2,m=50", "m=101"];
    let shapes = sizes.map(|size| format!("--shape {size},{weight}")).join(" ");
    let cases = scratch.run(&format!("verify out {shapes} --format json")).exits(0).cases();
    assert_eq!(cases[0]["origin"], "range");
    assert!(cases[..3].iter().all(|case| case["plan"] == cases[0]["plan"]), "{cases:#?}");
    assert_eq!(cases[3]["origin"], "rules");
}

#[test]
fn the_plan_that_verify_and_diff_show_is_the_host_codes() {
    let scratch = Scratch::new();
    let shape = "--shape m=17,n=96,k=4096";
    let pinned = "--pin branch=stream_k,base_m=32,base_n=48,grid_k=4 --format json";
    let planned = &scratch.run(&format!("generate --out old {shape} {pinned}")).exits(0).cases()[0];
    let verify = format!("verify old {shape} --timing-only");
    let shown = &scratch.run(&format!("{verify} --format json")).exits(0).cases()[0]["plan"];
    for field in ["kernel", "blocks", "workspace_bytes", "base_m", "base_n", "base_k", "grid_k"] {
        assert_eq!(shown[field], planned[field], "{field}");
    }
    scratch.run(&verify).says("stream_k_fp16_nn").says(" /4");
    scratch.run(&format!("generate --out new {shape} --pin grid_k=1")).exits(0);
    scratch.run(&format!("diff old new {shape} --timing-only")).exits(1).says("grid_k 4 -> 1");
}

#[test]
fn diff_and_report_go_along_m() {
    let scratch = Scratch::new();
    scratch.run(&format!("generate {SMALL} --out new")).exits(0);
    scratch.run(&format!("generate {SMALL} --out old --pin cores=1")).exits(0);
    let cases = scratch.run("diff old new --format json --timing-only").exits(1).cases();
    assert_eq!([&cases[0]["name"], &cases[cases.len() - 1]["name"]], ["w@m=1", "w@m=100"]);
    assert!(cases.iter().all(|it| number(it, "new_us") > 0.0 && number(it, "old_us") > 0.0));
    let unlisted = scratch.run("diff old new --format json --shape m=300,n=200,k=64").cases();
    assert!(unlisted.len() == 1 && number(&unlisted[0], "new_us") < number(&unlisted[0], "old_us"));

    scratch.run("report new --out page.html").exits(0);
    let page = scratch.read("page.html");
    assert!(["bundle", "vendor", "bound"].iter().all(|it| page.contains(&format!("{it} at m=1:"))));
}

#[test]
fn verify_holds_a_batch_invariant_range_to_one_order_of_summation() {
    let scratch = Scratch::new();
    let shape = "--shape name=w,m=1..40,n=64,k=1024,cores=2,base_n=32,batch_invariant=1";
    scratch.run(&format!("generate {shape} --out out --timing-only")).exits(0);
    let rotate = "fit.tiling.stagger = 2; fit.tiling.a.k = fit.tiling.b.k = 128;";
    let line = "fit.shape.m = shape.m;";
    for (edit, cause) in [("fit.tiling.baseK = 32;", "` sums K in runs"), (rotate, "out of order")]
    {
        scratch.run(&format!("generate {shape} --out out --force")).exits(0);
        scratch.edit("out/host/rules.h", line, &format!("{line} {edit}"));
        scratch
            .run("verify out --timing-only")
            .exits(1)
            .says("batch_invariant is broken")
            .says(cause);
    }
}

#[test]
fn report_and_diff_hold_a_case_to_its_order_of_summation_too() {
    let scratch = Scratch::new();
    let shape =
        "--shape m=64,n=64,k=1024,cores=2,base_n=32,k_l1_a=128,k_l1_b=128,batch_invariant=1";
    for out in ["old", "new"] {
        scratch.run(&format!("generate {shape} --out {out}")).exits(0);
    }
    scratch.edit("new/host/catalog.cpp", ".stagger = 1", ".stagger = 2");
    scratch.run("report new --out page.html").says("1 case did not pass");
    assert!(scratch.read("page.html").contains("batch_invariant is broken"));
    scratch.run("diff old new").says("the new kernel fails its checks (batch_invariant is broken");
}

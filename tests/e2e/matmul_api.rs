//! `--api matmul`: its kernels compute the right thing, and its plans keep to what the library can do.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::kernels::{batches, size};
use crate::support::{Scratch, repository};

/// Each type, transpose and bias form occurs, in few enough combinations to compile quickly.
const FAMILIES: [&str; 4] = [
    "dtype=bf16,trans_b=1,bias=1",
    "dtype=fp16,out_dtype=fp32,trans_a=1,bias=1",
    "dtype=fp32",
    "dtype=hf32,trans_a=1,trans_b=1",
];

fn problem(random: &mut Rng, most_k: u64, most_batches: u64) -> String {
    let (m, n, k) = (size(random, 100), size(random, 100), 30 + size(random, most_k));
    format!("m={m},n={n},k={k},{}", batches(random, most_batches))
}

/// Pins that give a small problem several blocks, copies and rounds.
fn pins(random: &mut Rng) -> String {
    let [base_m, base_n, base_k] = [(); 3].map(|()| 16 * random.u64(1..4));
    let [cores, l1_stages, l0_stages] = [random.u8(1..6), random.u8(1..3), random.u8(1..3)];
    let blocks = format!("base_m={base_m},base_n={base_n},base_k={base_k}");
    format!("{blocks},cores={cores},l1_stages={l1_stages},l0_stages={l0_stages}")
}

fn random_case(random: &mut Rng, form: usize) -> String {
    let depth = format!("k_l1_a={0},k_l1_b={0}", 96 * random.u64(1..3));
    let (problem, branch) = match form {
        0 => (problem(random, 300, 2), format!("asw,{depth}")),
        1 => (problem(random, 300, 2), "asw,grid_m=2,grid_n=3".to_owned()),
        2 => (problem(random, 400, 2), format!("stream_k,{depth},grid_k={}", random.u8(2..4))),
        3 => {
            (problem(random, 60, 9), format!("iter_batch,resident=ab,batch_l1={}", random.u8(1..3)))
        }
        _ => (problem(random, 300, 4), format!("iter_batch,resident=none,{depth}")),
    };
    format!("{problem},{},branch={branch}", pins(random))
}

fn shape_flags(shapes: &[String]) -> impl Iterator<Item = String> {
    shapes.iter().enumerate().map(|(index, shape)| format!("--shape=name=case{index},{shape}"))
}

#[track_caller]
fn assert_clean(shapes: &[String], verdicts: &[Value]) {
    assert_eq!(verdicts.len(), shapes.len());
    for (shape, verdict) in shapes.iter().zip(verdicts) {
        let is_clean = verdict["status"] == "pass" && verdict["findings"] == json!([]);
        assert!(is_clean && verdict["numerics"] == true, "{shape}\n{verdict:#}");
    }
}

/// Generates and verifies the shapes, and returns the scratch folder with its `bundle`.
#[track_caller]
fn passing_bundle(shapes: &[String], options: &str) -> Scratch {
    let scratch = Scratch::new();
    let generate = format!("generate --api matmul --out bundle {options}");
    scratch.run_with(&generate, shape_flags(shapes)).exits(0);
    assert_clean(shapes, &scratch.run("verify bundle --format json").cases());
    scratch
}

#[test]
fn random_problems_pass_in_every_kernel() {
    let mut random = Rng::with_seed(3510);
    let mut shapes = Vec::new();
    let l0c_forms = ["unit_flag=1", "unit_flag=0,db_l0c=2", "unit_flag=1", "unit_flag=0,db_l0c=1"];
    for (family, l0c) in FAMILIES.into_iter().zip(l0c_forms) {
        shapes.extend(
            (0..30).map(|at| format!("{family},{l0c},{}", random_case(&mut random, at % 5))),
        );
    }
    let scratch = passing_bundle(&shapes, "");
    assert_clean(&shapes, &scratch.run("verify bundle --format json --inputs random").cases());
}

#[test]
fn a_long_k_is_added_in_rounds_only_where_c_is_fp32() {
    let shapes =
        [FAMILIES[1], FAMILIES[0]].map(|family| format!("{family},m=20,n=40,k=17000,grid_k=1"));
    let scratch = passing_bundle(&shapes, "--pin cores=1 --pin base_m=32 --pin base_n=48");
    for (case, adds) in [("case0", 2), ("case1", 0)] {
        scratch.run(&format!("verify bundle --case {case} --schedule listing")).exits(0);
        assert_eq!(scratch.read("listing").matches("SetAtomicAdd element=").count(), adds);
    }
}

#[test]
fn unlisted_shapes_pass_and_the_verdict_states_its_scope() {
    let listed = ["m=64,n=64,k=9000", "m=32,n=32,k=32,batch=256", "m=256,n=256,k=2048,batch=32"];
    let listed = listed.map(|shape| format!("{},{shape}", FAMILIES[0]));
    let scratch = passing_bundle(&listed, "--policy analysis");
    let mut random = Rng::with_seed(16);
    let mut shapes = ["m=300,n=520,k=240", "m=9,n=9,k=0", "m=9,n=9,k=1"].map(String::from).to_vec();
    shapes.extend((0..40).map(|at| problem(&mut random, [60, 3000][at % 2], [70, 2][at % 2])));
    let shapes: Vec<_> = shapes.iter().map(|shape| format!("{},{shape}", FAMILIES[0])).collect();
    assert_clean(
        &shapes,
        &scratch.run_with("verify bundle --format json", shape_flags(&shapes)).cases(),
    );

    // The second run is answered from the cache.
    scratch.run("verify bundle").exits(0).says("unchanged").says("and not the vendor's library");
    let on_vector_cores =
        scratch.run_with("verify bundle --format json", shape_flags(&shapes[1..2]));
    assert_eq!(on_vector_cores.cases()[0].get("scope"), None);
}

#[test]
fn every_policy_plans_within_the_library_and_its_plans_pin_back() {
    let scratch = Scratch::new();
    for policy in ["best", "analysis", "vendor"] {
        for catalog in ["examples/branches.csv", "examples/llm.csv"].map(repository) {
            let plan = format!("plan --api matmul --policy {policy} --format");
            let cases = scratch.run_with(&format!("{plan} json"), [&catalog]).exits(0).cases();
            for case in cases.iter().filter(|case| case["branch"] != "special") {
                assert_ne!(case["branch"], "merge_batch");
                assert!(case["l1_stages"].as_u64() <= Some(2), "{case}");
                assert!(case["unit_flag"] == false || case["db_l0c"] == 1, "{case}");
            }
            scratch
                .write("pinned.csv", scratch.run_with(&format!("{plan} csv"), [&catalog]).stdout);
            let again = scratch.run("plan pinned.csv --api matmul --format json").exits(0).cases();
            let times =
                |cases: &[Value]| Vec::from_iter(cases.iter().map(|it| it["estimate_us"].clone()));
            assert_eq!(times(&again), times(&cases), "{policy}");
        }
    }
}

#[test]
fn what_the_library_lacks_is_said() {
    let scratch = Scratch::new();
    let tiny = "--api matmul --shape m=64,n=64,k=512,batch=128";
    let lack = "the Matmul library multiplies batches one by one";
    scratch.run(&format!("explain {tiny}")).exits(0).says(lack).says("has one accumulator");
    scratch
        .run(&format!("plan {tiny} --policy analysis"))
        .exits(0)
        .says("wants merge_batch")
        .says(lack);
    scratch.run(&format!("plan {tiny} --pin branch=merge_batch")).exits(2).says(lack);
    scratch.run(&format!("plan {tiny} --pin l1_stages=3")).exits(2).says("at most two L1 buffers");
}

#[test]
fn diff_and_report_read_such_a_bundle() {
    let scratch = Scratch::with_bundle();
    scratch.run("generate small.csv --api matmul --out library").exits(0);
    scratch.run("diff out library").exits(1).says("kernel/block_matmul.h");
    scratch.run("report library --out page.html").exits(0);
    assert!(scratch.read("page.html").contains("matmul"));
}

#[test]
fn a_part_of_the_library_that_is_not_modelled_is_named() {
    let scratch = Scratch::with_bundle();
    scratch.run("generate small.csv --api matmul --out library").exits(0);
    scratch.edit("library/kernel/block_matmul.h", "/*doMTE2Preload=*/0", "/*doMTE2Preload=*/1");
    scratch.run("verify library --case square").exits(3).says("`doMTE2Preload` is not modelled");
}

//! The emitted kernels compute the right thing, in every branch and form.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::Value;

use crate::support::Scratch;

/// Each type, transpose and bias form occurs, in few enough combinations to compile quickly.
const FAMILIES: [&str; 6] = [
    "dtype=fp16",
    "dtype=bf16,trans_b=1,bias=1",
    "dtype=fp16,out_dtype=fp32,trans_a=1,bias=1",
    "dtype=fp32,trans_a=1,bias=1",
    "dtype=fp32,trans_b=1",
    "dtype=hf32,trans_a=1,trans_b=1",
];

const BRANCHES: [&str; 7] =
    ["special", "to_matmul", "iter_batch", "merge_batch", "asw", "stream_k", "asw_reduced"];

/// A size near a multiple of 16 as often as not, since tails go wrong there.
pub fn size(random: &mut Rng, most: u64) -> u64 {
    let any = random.u64(1..=most);
    if random.bool() { any } else { (any / 16 * 16 + random.u64(0..3)).saturating_sub(1).max(1) }
}

/// Two batch axes, each of which either operand may broadcast.
pub fn batches(random: &mut Rng, most: u64) -> String {
    let axes = [random.u64(1..4), random.u64(1..=most)];
    let mut side = || axes.map(|axis| if random.u8(..4) == 0 { 1 } else { axis });
    let ([a1, a0], [b1, b0]) = (side(), side());
    format!("batch_a={a1}x{a0},batch_b={b1}x{b0}")
}

pub fn one_of<'a>(random: &mut Rng, options: &[&'a str]) -> &'a str {
    options[random.usize(..options.len())]
}

/// Pins that give a small problem several blocks, stages and rounds.
fn pipeline(random: &mut Rng) -> String {
    let base_k = 16 * random.u64(1..4);
    let [k_l1_a, k_l1_b] = [(); 2].map(|()| base_k * random.u64(1..4));
    let stagger = if k_l1_a == k_l1_b { random.u8(1..5) } else { 1 };
    let (l1_stages, l0_stages) = (random.u8(1..5), random.u8(1..3));
    format!(
        "base_k={base_k},k_l1_a={k_l1_a},k_l1_b={k_l1_b},stagger={stagger},\
         l1_stages={l1_stages},l0_stages={l0_stages}"
    )
}

fn blocks(random: &mut Rng) -> String {
    let [base_m, base_n] = [(); 2].map(|()| 16 * random.u64(1..5));
    let order = one_of(
        random,
        &[
            "swizzle=none",
            "swizzle=window,order_rows=2",
            "swizzle=diagonal,order_rows=2,order_cols=3",
        ],
    );
    format!("base_m={base_m},base_n={base_n},{order},cores={}", random.u8(1..8))
}

fn random_case(random: &mut Rng, branch: &str, family: &str) -> String {
    let (m, n, k) = (size(random, 130), size(random, 130), size(random, 150));
    let sizes = format!("m={m},n={n},k={k}");
    let held =
        ["deal=turns", "deal=runs,slots_a=10", "deal=runs,slots_b=10", "resident=a", "resident=b"];
    let pins = match branch {
        "special" => format!(
            "m={},n={},k={},{}",
            size(random, 600),
            size(random, 1200),
            random.u8(..2),
            batches(random, 3)
        ),
        "to_matmul" => {
            let batch = if family.contains("trans_a") { 1 } else { random.u64(1..9) };
            format!("{sizes},batch_a={batch},{}", blocks(random))
        }
        "asw" => {
            let form = one_of(random, &[&held[..], &["grid_m=2,grid_n=3"]].concat());
            format!("{sizes},{},{},{},{form}", batches(random, 2), blocks(random), pipeline(random))
        }
        "asw_reduced" => format!("{sizes},{}", batches(random, 2)),
        "stream_k" => {
            // Slices of NZ are whole fractals, so five of them need a longer K.
            let least = if family.contains("nz") { 330 } else { 30 };
            let sizes =
                format!("m={m},n={n},k={},grid_k={}", least + size(random, 400), random.u8(2..6));
            format!("{sizes},{},{},{}", batches(random, 2), blocks(random), pipeline(random))
        }
        "iter_batch" => match random.u8(..3) {
            0 => format!(
                "m={},n={},k={},{},batch_l1=5,cores=2",
                m % 40 + 1,
                n % 40 + 1,
                k % 50 + 1,
                batches(random, 17)
            ),
            1 => format!(
                "{sizes},{},{},batch_l1=2,batch_l0=1,base_k=32,l1_stages=1",
                batches(random, 5),
                blocks(random)
            ),
            _ => format!(
                "{sizes},{},{},{},{}",
                batches(random, 5),
                blocks(random),
                pipeline(random),
                one_of(random, &held)
            ),
        },
        _ => {
            let merged = format!(
                "batch_l0={},cores=3,{}",
                random.u8(2..5),
                one_of(random, &["deal=turns", "deal=runs"])
            );
            format!(
                "m={},n={},k={k},{},{merged},{}",
                m % 30 + 1,
                n % 30 + 1,
                batches(random, 17),
                pipeline(random)
            )
        }
    };
    format!("{family},branch={branch},{pins}")
}

/// The value of `key` in a case, as its axes.
fn axes(case: &str, key: &str, default: u64) -> Vec<u64> {
    let value = case.split(',').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
    value.map_or(vec![default], |text| text.split('x').map(|it| it.parse().unwrap()).collect())
}

/// Pitches and strides for a case: gaps between rows and matrices, matrices that share their rows'
/// pitch, and inputs that overlap.
pub fn spaced(random: &mut Rng, case: &str, may_change_folding: bool) -> String {
    let [m, n, k, trans_a, trans_b] =
        ["m", "n", "k", "trans_a", "trans_b"].map(|key| axes(case, key, 0)[0]);
    let (a, b) = (axes(case, "batch_a", 1), axes(case, "batch_b", 1));
    let c = Vec::from_iter(a.iter().zip(b.iter().cycle()).map(|(a, b)| *a.max(b)));
    let tensors = [
        ("a", a, if trans_a == 1 { [k, m] } else { [m, k] }),
        ("b", b, if trans_b == 1 { [n, k] } else { [k, n] }),
        ("c", c, [m, n]),
    ];
    let mut text = case.to_owned();
    for (name, batch, [rows, columns]) in tensors {
        let is_vector = name != "c" && case.contains("branch=special");
        if is_vector || name == "b" && case.contains("format_b=nz") {
            continue;
        }
        let kind = if may_change_folding { random.u8(..4) } else { 0 };
        let width = columns + random.u64(0..40);
        let pitch = if kind == 1 { width * batch.iter().product::<u64>() } else { width };
        let mut inside = match kind {
            0 => rows * pitch,
            1 => width,
            2 if name != "c" => random.u64(1..=rows * pitch),
            _ => rows * pitch + random.u64(1..99),
        };
        let mut strides = Vec::new();
        for count in batch.iter().rev() {
            strides.insert(0, inside.to_string());
            inside *= count;
        }
        write!(text, ",ld{name}={pitch},stride_{name}={}", strides.join("x")).unwrap();
    }
    text
}

/// Generates and verifies the shapes, and returns each one's verdict.
pub fn verdicts(shapes: &[String], options: &str) -> Vec<Value> {
    let named =
        shapes.iter().enumerate().map(|(index, shape)| format!("--shape=name=case{index},{shape}"));
    let scratch = Scratch::new();
    scratch.run_with("generate --out bundle", named).exits(0);
    scratch.run(&format!("verify bundle --format json {options}")).cases()
}

pub fn assert_all_pass(shapes: &[String], options: &str) {
    let verdicts = verdicts(shapes, options);
    assert_eq!(verdicts.len(), shapes.len());
    for (shape, verdict) in shapes.iter().zip(verdicts) {
        let is_clean = verdict["status"] == "pass" && verdict["findings"] == Value::Array(vec![]);
        assert!(is_clean && verdict["numerics"] != false, "{shape}\n{verdict:#}");
    }
}

#[test]
fn random_problems_pass_in_every_branch() {
    let mut random = Rng::with_seed(0x950);
    let mut shapes = Vec::new();
    for branch in BRANCHES {
        for family in FAMILIES {
            shapes.extend((0..8).map(|_| random_case(&mut random, branch, family)));
        }
    }
    assert_all_pass(&shapes, "");
    assert_all_pass(&shapes, "--inputs random");
}

#[test]
fn strides_nz_and_accumulation_pass_in_every_branch() {
    let forms = [
        "dtype=bf16,format_b=nz,bias=1,bias_dtype=fp32",
        "dtype=fp16,format_b=nz,trans_b=1,out_dtype=fp32,accumulate=1",
        "dtype=fp32,trans_a=1,bias=1,accumulate=1",
    ];
    let mut random = Rng::with_seed(0x951);
    let mut shapes = Vec::new();
    for branch in BRANCHES {
        for form in forms {
            for _ in 0..8 {
                let mut case = random_case(&mut random, branch, form);
                if branch == "special" && form.contains("nz") {
                    case = case.replace(",k=1,", ",k=0,");
                }
                shapes.push(spaced(&mut random, &case, branch != "to_matmul"));
            }
        }
    }
    assert_all_pass(&shapes, "");
}

#[test]
fn output_through_ub_passes() {
    let forms = [
        "dtype=bf16,trans_b=1,bias=1,epilogue=relu",
        "dtype=fp32,trans_a=1,accumulate=1",
        "dtype=fp16,out_dtype=fp32,epilogue=relu",
    ];
    let mut random = Rng::with_seed(0x956);
    let mut shapes = Vec::new();
    for branch in ["to_matmul", "asw", "iter_batch"] {
        for form in forms {
            for _ in 0..8 {
                let case = random_case(&mut random, branch, form) + ",out_path=ub";
                shapes.push(spaced(&mut random, &case, branch != "to_matmul"));
            }
        }
    }
    for form in [
        "dtype=int8,out_dtype=fp16,scale_b=tensor",
        "dtype=int8,out_dtype=bf16,scale_b=channel,scale_dtype=packed,bias=1,epilogue=relu",
        "dtype=fp8_e4m3,out_dtype=fp32,scale_b=channel,scale_dtype=packed",
        "dtype=fp8_e4m3,out_dtype=fp32,scale_b=tensor",
        "dtype=fp8_e4m3,scale_a=mx,scale_b=mx",
        "dtype=fp8_e4m3,dtype_b=fp4_e2m1,scale_a=mx,scale_b=mx",
    ] {
        for n in [192, 197, 203, 206] {
            shapes
                .push(format!("{form},m=150,n={n},k=256,trans_b=1,base_m=64,cores=2,out_path=ub"));
        }
    }
    assert_all_pass(&shapes, "");
}

#[test]
fn a_short_first_stage_passes() {
    let forms = [
        "dtype=fp16,trans_a=1,bias=1",
        "dtype=fp32,trans_b=1,format_b=nz",
        "dtype=fp8_e4m3,scale_a=mx,scale_b=mx,trans_a=1",
    ];
    let ways = ["grid_k=1", "grid_k=1,deal=runs,slots_a=10", "grid_k=1,resident=b", "grid_k=2"];
    let mut random = Rng::with_seed(0x957);
    let mut shapes = Vec::new();
    for form in forms {
        for way in ways.repeat(4) {
            let (m, n) = (size(&mut random, 150), size(&mut random, 90));
            let k = 520 + size(&mut random, 300);
            let [a, b] = [(); 2].map(|()| random.u64(2..5));
            let first = random.u64(1..a.min(b));
            let [k_l1_a, k_l1_b, k_l1_first] = [a, b, first].map(|steps| 64 * steps);
            let stagger = if a == b { random.u8(1..4) } else { 1 };
            shapes.push(format!(
                "{form},m={m},n={n},k={k},{way},base_m=32,base_n=32,base_k=64,cores=3,unit_flag=1,\
                 k_l1_a={k_l1_a},k_l1_b={k_l1_b},k_l1_first={k_l1_first},stagger={stagger},\
                 l1_stages={}",
                random.u8(1..4)
            ));
        }
    }
    assert_all_pass(&shapes, "");
}

#[test]
fn the_matmul_api_takes_pitches_and_strides() {
    let mut random = Rng::with_seed(0x952);
    let cases = [
        "m=70,n=90,k=200,batch_a=2x3,batch_b=2x3",
        "m=20,n=24,k=40,batch_a=80,batch_b=80,branch=iter_batch",
        "m=40,n=50,k=900,batch_a=2,batch_b=2,grid_k=3",
    ];
    let mut line = String::from("generate --out bundle --api matmul --verify");
    for case in [cases; 3].concat() {
        write!(line, " --shape {}", spaced(&mut random, case, true)).unwrap();
    }
    Scratch::new().run(&line).exits(0);
}

#[test]
fn every_form_of_l0c_passes() {
    let forms = [
        "unit_flag=0,db_l0c=1",
        "unit_flag=0,db_l0c=2",
        "unit_flag=1,db_l0c=1",
        "unit_flag=1,db_l0c=2",
    ];
    let shapes = forms.map(|form| format!("m=257,n=200,k=200,base_m=128,base_n=64,cores=2,{form}"));
    assert_all_pass(&shapes, "");
}

#[test]
fn rows_longer_than_16_bits_pass() {
    let shapes = ["m=3,n=65537,k=20", "m=3,n=20,k=70001"].map(String::from);
    assert_all_pass(&shapes, "");
}

#[test]
fn offsets_beyond_32_bits_stay_in_bounds() {
    let verdicts = verdicts(&["m=70000,n=70000,k=16".to_owned()], "--timing-only");
    assert_eq!(verdicts[0]["status"], "pass", "{:#}", verdicts[0]);
}

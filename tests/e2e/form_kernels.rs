//! Quantised forms, epilogues and groups compute the right thing at ragged sizes.

use fastrand::Rng;

use crate::kernels::{assert_all_pass, batches, one_of, size};
use crate::support::Scratch;

/// Each type, layout and way of scaling occurs, in few enough combinations to compile quickly.
const QUANTISED: [&str; 15] = [
    "dtype=fp8_e4m3,scale_a=mx,scale_b=mx,trans_b=1,bias=1",
    "dtype=fp8_e5m2,dtype_b=fp8_e4m3,scale_a=mx,scale_b=mx,trans_a=1,out_dtype=fp32,accumulate=1",
    "dtype=fp8_e4m3,scale_a=mx,scale_b=mx,format_b=nz",
    "dtype=fp4_e2m1,scale_a=mx,scale_b=mx,trans_b=1,format_b=nz,bias=1",
    "dtype=fp4_e2m1,dtype_b=fp4_e1m2,scale_a=mx,scale_b=mx,trans_a=1,out_dtype=fp16",
    "dtype=fp8_e4m3,dtype_b=fp4_e2m1,scale_a=mx,scale_b=mx,trans_b=1,bias=1",
    "dtype=fp8_e4m3,dtype_b=fp4_e2m1,scale_a=mx,scale_b=mx,trans_b=1,format_b=nz",
    "dtype=int8,trans_a=1,bias=1,epilogue=relu",
    "dtype=int8,scale_b=channel,out_dtype=int8,trans_b=1,bias=1",
    "dtype=int8,scale_b=tensor,scale_dtype=bf16,format_b=nz,trans_b=1",
    "dtype=int8,scale_a=token,scale_b=channel,format_b=nz,bias=1",
    "dtype=int8,scale_a=token,scale_b=channel,scale_dtype=bf16,trans_b=1,bias=1,bias_dtype=bf16",
    "dtype=fp8_e4m3,scale_a=tensor,scale_b=tensor,trans_b=1,epilogue=relu",
    "dtype=fp8_e5m2,scale_a=tensor,scale_b=channel,out_dtype=fp32,bias=1",
    "dtype=hif8,scale_b=channel,out_dtype=fp16",
];

const GATED: [&str; 4] = [
    "dtype=bf16,epilogue=swiglu,bias=1",
    "dtype=fp32,epilogue=swiglu,trans_b=1",
    "dtype=int8,scale_a=token,scale_b=channel,format_b=nz,epilogue=swiglu_quant",
    "dtype=fp8_e4m3,scale_a=mx,scale_b=mx,trans_b=1,epilogue=swiglu_quant",
];

/// Sizes that `form` takes. One in six of M and N is the least that it can be.
fn sizes(random: &mut Rng, form: &str) -> [u64; 3] {
    let unit = if form.contains("fp4") { 2 } else { 1 };
    let halves = match (form.contains("swiglu"), form.contains("nz")) {
        (true, true) => 64,
        (true, false) => 2,
        _ => 1,
    };
    let mut extent = |most| if random.u8(..6) == 0 { 1 } else { size(random, most) };
    let (m, n) = (extent(150), extent(200));
    let k = random.u64(1..700);
    [m.next_multiple_of(unit), n.next_multiple_of(unit * halves), k.next_multiple_of(unit)]
}

/// Pins that give a small problem several blocks, stages and rounds.
fn pipeline(random: &mut Rng, form: &str) -> String {
    let depth = 64 * random.u64(1..3);
    let scales = if form.contains("mx") {
        format!(",k_l1_scale={}", depth * random.u64(1..4))
    } else {
        String::new()
    };
    format!(
        "base_m=64,base_n={},base_k=64,k_l1_a={depth},k_l1_b={depth},l1_stages={},stagger={},cores={}{scales}",
        64 * random.u64(1..3),
        random.u8(1..5),
        random.u8(1..4),
        random.u8(1..6),
    )
}

fn dense_cases(random: &mut Rng, forms: &[&str]) -> Vec<String> {
    let mut cases = Vec::new();
    for form in forms {
        let whole_k = form.contains("channel") && !form.contains("scale_a")
            || form.contains("dtype_b=fp4_e2m1");
        for round in 0..10 {
            let [m, n, k] = sizes(random, form);
            let way = match round % 5 {
                0 => "branch=asw,grid_m=2,grid_n=2",
                1 if !whole_k && !form.contains("swiglu_quant") && k > 200 => {
                    "branch=stream_k,grid_k=2"
                }
                2 if form.contains("token") => "branch=iter_batch",
                _ => one_of(random, &["branch=asw", "branch=asw,deal=runs,slots_a=12"]),
            };
            let (batches, pins) = (batches(random, 2), pipeline(random, form));
            cases.push(format!("{form},m={m},n={n},k={k},{batches},{way},{pins},unit_flag=1"));
        }
    }
    cases
}

#[test]
fn quantised_forms_pass() {
    assert_all_pass(&dense_cases(&mut Rng::with_seed(0x953), &QUANTISED), "");
}

#[test]
fn gated_epilogues_pass() {
    let mut cases = dense_cases(&mut Rng::with_seed(0x954), &GATED);
    // Rows too long for one band of the quantiser.
    cases.extend(GATED[2..].iter().map(|form| format!("{form},m=3,n=16448,k=64,unit_flag=1")));
    assert_all_pass(&cases, "");
}

#[test]
fn groups_pass_on_random_routings() {
    let forms = [
        "dtype=bf16,bias=1,epilogue=relu",
        "dtype=fp16,trans_b=1,format_b=nz,group_list=cumulative",
        "dtype=fp32,trans_b=1",
        "dtype=bf16,group_axis=k",
        "dtype=fp16,group_axis=k,out_dtype=fp32,accumulate=1",
        "dtype=int8,scale_b=tensor,out_dtype=fp16,bias=1",
        "dtype=fp4_e2m1,scale_a=mx,scale_b=mx",
        "dtype=fp8_e4m3,dtype_b=fp4_e2m1,scale_a=mx,scale_b=mx,trans_b=1,format_b=nz,epilogue=swiglu",
        GATED[0],
        GATED[2],
        GATED[3],
    ];
    let mut random = Rng::with_seed(0x955);
    let mut cases = Vec::new();
    for form in forms {
        for round in 0..4 {
            let [mut m, n, mut k] = sizes(&mut random, form);
            let count = |random: &mut Rng| if random.u8(..3) == 0 { 0 } else { size(random, 150) };
            let rows: Vec<u64> = (0..random.u8(1..7)).map(|_| count(&mut random)).collect();
            *(if form.contains("axis=k") { &mut k } else { &mut m }) =
                rows.iter().sum::<u64>() + random.u64(1..9);
            let routing = Vec::from_iter(rows.iter().map(u64::to_string)).join(" ");
            let pins = match round {
                0 => String::new(),
                // Square blocks, which stretch.
                1 => ",base_m=128,base_n=128,cores=3".to_owned(),
                _ => format!(",{}", pipeline(&mut random, form)),
            };
            let groups = rows.len();
            cases.push(format!(
                "{form},m={m},n={n},k={k},groups={groups},group_rows={routing},unit_flag=1{pins}"
            ));
        }
    }
    assert_all_pass(&cases, "");
}

#[test]
fn forms_that_differ_only_in_their_tiling_share_a_kernel() {
    let grouped = "m=40,n=32,k=64,groups=2";
    let shapes = [
        "m=40,n=32,k=64".to_owned(),
        "m=40,n=32,k=64,batch_invariant=1".to_owned(),
        grouped.to_owned(),
        format!("{grouped},batch_invariant=1"),
        format!("{grouped},group_list=cumulative"),
    ];
    let shapes = shapes.map(|shape| format!("--shape={shape}"));
    Scratch::new().run_with("generate --out out --verify", shapes).exits(0);
}
